//===- BorrowedContext.h - One compilation's use of MLIR --------*- C++ -*-===//

#ifndef TENSORC_LIB_JIT_BORROWEDCONTEXT_H
#define TENSORC_LIB_JIT_BORROWEDCONTEXT_H

#include <memory>

namespace mlir {
class MLIRContext;
} // namespace mlir

namespace tensorc::jit {

struct PooledContext;

/// An MLIR context for one thread's compilation. Making a context takes as long
/// as compiling a small program, so contexts are reused; but one never frees
/// the types and attributes that it has seen, so each is retired in time. IR
/// must be destroyed before this is.
class BorrowedContext {
public:
  BorrowedContext();
  ~BorrowedContext();

  mlir::MLIRContext &operator*();

private:
  std::unique_ptr<PooledContext> borrowed;
};

} // namespace tensorc::jit

#endif // TENSORC_LIB_JIT_BORROWEDCONTEXT_H
