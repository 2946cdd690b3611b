//===- Assembly.h - Inline PTX as calls of models ---------------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_SIMULATOR_ASSEMBLY_H
#define TENSORC_LIB_TARGET_SIMULATOR_ASSEMBLY_H

#include "llvm/IR/IRBuilder.h"

#include <optional>

namespace tensorc::sim {

/// One instruction of a piece of inline assembly.
struct ModelCall {
  std::string name;
  llvm::SmallVector<llvm::Value *> operands;
};

/// The calls that do what `assembly` does; nothing if it has an instruction
/// with no model. `results` points at memory of the assembly's result type. The
/// tied operands are stored there now, and the calls update them in place.
std::optional<llvm::SmallVector<ModelCall, 1>>
translateAssembly(llvm::CallInst &assembly, llvm::Value *results,
                  llvm::IRBuilder<> &builder);

} // namespace tensorc::sim

#endif // TENSORC_LIB_TARGET_SIMULATOR_ASSEMBLY_H
