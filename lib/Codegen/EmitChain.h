//===- EmitChain.h - The kernel of a chain ----------------------*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_EMITCHAIN_H
#define TENSORC_LIB_CODEGEN_EMITCHAIN_H

#include "lib/Codegen/NestKernel.h"
#include "lib/Schedule/ChainLayout.h"

namespace tensorc::codegen {

/// `kernels` has one entry for each step of `chain`.
void emitChain(llvm::ArrayRef<NestKernel> kernels, const schedule::Chain &chain,
               const schedule::ChainLayout &layout,
               const schedule::DeviceInfo &device);

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_EMITCHAIN_H
