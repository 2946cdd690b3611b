//===- HostKernels.h - Where host kernels are declared ----------*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_CPU_HOSTKERNELS_H
#define TENSORC_LIB_CODEGEN_CPU_HOSTKERNELS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace tensorc::codegen {

/// The module of kernels, which the first call creates.
mlir::ModuleOp getHostKernels(mlir::ModuleOp parent);

/// The kernel's entry knows its last parameter for scratch memory by the size.
/// A kernel that needs none loses the parameter.
void declareScratch(mlir::func::FuncOp kernel, int64_t bytes);

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_CPU_HOSTKERNELS_H
