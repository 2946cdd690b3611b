//===- SparseEinsum.h - Einsums of sparse tensors into steps ----*- C++ -*-===//

#ifndef TENSORC_LIB_TRANSFORMS_TC_SPARSEEINSUM_H
#define TENSORC_LIB_TRANSFORMS_TC_SPARSEEINSUM_H

#include "dialects/Tc/TcOps.h"
#include "runtime/Sparse/Program.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tensorc::tc {

bool isSparse(mlir::Type type);
/// Of a sparse tensor, unless its encoding is none of the three.
std::optional<runtime::SparseProgram::Value::Kind> formatOf(mlir::Type type);

/// Rewrites one function. Until it is cut into stages, each sparse step is a
/// placeholder op with one result.
class SparseRewriter {
public:
  using Step = runtime::SparseProgram::Step;

  explicit SparseRewriter(mlir::func::FuncOp function)
      : function(function), builder(function.getContext()) {}

  mlir::LogicalResult rewrite(EinsumOp op);
  /// Gives each result an op of its own, which can write it where it belongs.
  void separateResults();

  /// The placeholders' kinds and transpositions.
  llvm::DenseMap<mlir::Operation *, Step> steps;

private:
  class Lowering;

  mlir::Value addStep(Step::Kind kind, mlir::Type type,
                      mlir::ValueRange operands,
                      llvm::ArrayRef<bool> transposed = {});
  mlir::Value copy(mlir::Value tensor, mlir::Type element);

  mlir::func::FuncOp function;
  mlir::OpBuilder builder;
};

} // namespace tensorc::tc

#endif // TENSORC_LIB_TRANSFORMS_TC_SPARSEEINSUM_H
