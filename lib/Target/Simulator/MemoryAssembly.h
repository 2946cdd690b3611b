//===- MemoryAssembly.h - Inline ld, st, atom and red -----------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_SIMULATOR_MEMORYASSEMBLY_H
#define TENSORC_LIB_TARGET_SIMULATOR_MEMORYASSEMBLY_H

#include "llvm/IR/IRBuilder.h"

namespace tensorc::sim {

/// Replaces inline assembly that is one such instruction by LLVM's own access,
/// which it gives; or else gives null.
llvm::Instruction *replaceMemoryAssembly(llvm::CallInst &assembly,
                                         llvm::IRBuilder<> &builder);

} // namespace tensorc::sim

#endif // TENSORC_LIB_TARGET_SIMULATOR_MEMORYASSEMBLY_H
