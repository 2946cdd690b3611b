//===- Sharing.h - One version of a program for many sizes ------*- C++ -*-===//
//
// Programs that differ only in their sizes are a family. When `x + y` has come
// as 10x64, 20x64 and now 30x64, the family gets a version for ?x64, which from
// then on serves every member that it can. Whether it can is decided by the
// sizes of all the member's tensors, so no front end needs to know of this.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_JIT_SHARING_H
#define TENSORC_LIB_JIT_SHARING_H

#include "lib/Jit/ProgramKey.h"

#include "mlir/IR/BuiltinOps.h"

namespace tensorc::jit {

/// The plan that `share` gave for `key`, until that has been asked for so often
/// that it deserves static code.
std::optional<Plan> findShared(const ProgramKey &key);

using Compiler =
    llvm::function_ref<Result<Plan>(const ProgramKey &, mlir::ModuleOp)>;

/// A plan for the static `program` that runs on its family's dynamic code,
/// which `compile` makes if need be. Nothing if the program should be compiled
/// itself.
std::optional<Plan> share(const ProgramKey &key, mlir::ModuleOp program,
                          const CompileOptions &resolved, Compiler compile);

} // namespace tensorc::jit

#endif // TENSORC_LIB_JIT_SHARING_H
