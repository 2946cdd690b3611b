//===- Loosen.h - A static program with `?` in place of some si -*- C++ -*-===//
//
// The sizes of a program are the extents of all its tensors, and the strides of
// those operands that are not dense. They are always taken in one order.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_JIT_LOOSEN_H
#define TENSORC_LIB_JIT_LOOSEN_H

#include "runtime/Size.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tensorc::jit {

/// Asks `isDynamic` about each size of `function`, and changes the function so
/// that those it picks come from the operands.
void loosen(mlir::func::FuncOp function,
            llvm::function_ref<bool(int64_t)> isDynamic);

/// What a loosened function makes of each size, in the same order. Nothing if
/// its operands do not decide them.
std::optional<std::vector<Size>> inferSizes(mlir::func::FuncOp function);

/// Whether some values of the symbols turn `formulas` into `sizes`.
bool admits(llvm::ArrayRef<Size> formulas, llvm::ArrayRef<int64_t> sizes);

} // namespace tensorc::jit

#endif // TENSORC_LIB_JIT_LOOSEN_H
