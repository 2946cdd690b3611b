//===- Caches.h - Finding a plan, or else compiling it ----------*- C++ -*-===//

#ifndef TENSORC_LIB_JIT_CACHES_H
#define TENSORC_LIB_JIT_CACHES_H

#include "lib/Jit/ProgramKey.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace tensorc::jit {

/// A module with one public function.
using Program = mlir::OwningOpRef<mlir::ModuleOp>;
using ProgramBuilder = llvm::function_ref<Result<Program>(mlir::MLIRContext &)>;

/// The plan for `key` from memory, or from disk, or else compiled from what
/// `build` makes. `resolved` names the target and the architecture. Tuning
/// runs on `device`, or on the current GPU if that is the host.
Result<Plan> findOrCompile(const ProgramKey &key,
                           const CompileOptions &resolved, ProgramBuilder build,
                           Device device = {});

} // namespace tensorc::jit

#endif // TENSORC_LIB_JIT_CACHES_H
