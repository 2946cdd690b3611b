//===- Graph.h - Expressions as a whole program -----------------*- C++ -*-===//

#ifndef TENSORC_LIB_FRONTEND_GRAPH_H
#define TENSORC_LIB_FRONTEND_GRAPH_H

#include "lib/Frontend/Node.h"

#include "llvm/ADT/DenseMap.h"

namespace tensorc::expr {

/// A checked program. Making one needs no MLIR.
struct Graph {
  /// The inputs must outlive the graph.
  static Result<Graph> of(const std::vector<Expr> &inputs,
                          const std::vector<Output> &outputs);

  int64_t positionOf(const Expr &value) const {
    return positions.at(&Node::of(value));
  }

  bool hasDerivatives() const;

  /// The inputs in their order, and then what the results need, with operands
  /// before their users.
  std::vector<const Node *> nodes;
  llvm::DenseMap<const Node *, int64_t> positions;
  /// Tensors that have their outputs' dtypes.
  std::vector<Expr> results;
  std::vector<TensorType> outputs;
};

} // namespace tensorc::expr

#endif // TENSORC_LIB_FRONTEND_GRAPH_H
