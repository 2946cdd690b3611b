//===- Compiler.h - One compilation's use of MLIR ---------------*- C++ -*-===//

#ifndef TENSORC_LIB_JIT_COMPILER_H
#define TENSORC_LIB_JIT_COMPILER_H

#include "tensorc/Compile.h"

namespace mlir {
class MLIRContext;
class ModuleOp;
} // namespace mlir

namespace tensorc::jit {

struct PooledContext;

/// Borrows an MLIR context for one thread's compilation. Making a context takes
/// as long as compiling a small program, so contexts are reused; but one never
/// frees the types and attributes that it has seen, so each is retired in time.
/// IR must be destroyed before the compiler is.
class Compiler {
public:
  Compiler();
  ~Compiler();

  mlir::MLIRContext &context();

  /// Compiles a module with one public function. `options` has been resolved.
  Result<Plan> compile(mlir::ModuleOp module, const CompileOptions &options);

private:
  std::unique_ptr<PooledContext> borrowed;
};

} // namespace tensorc::jit

#endif // TENSORC_LIB_JIT_COMPILER_H
