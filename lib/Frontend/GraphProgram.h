//===- GraphProgram.h - From expressions to the tc dialect ------*- C++ -*-===//

#ifndef TENSORC_LIB_FRONTEND_GRAPHPROGRAM_H
#define TENSORC_LIB_FRONTEND_GRAPHPROGRAM_H

#include "lib/Frontend/Graph.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace tensorc::frontend {

/// A module with one function, @main, that computes the graph's results.
mlir::OwningOpRef<mlir::ModuleOp> buildGraph(mlir::MLIRContext &context,
                                             const expr::Graph &graph);

} // namespace tensorc::frontend

#endif // TENSORC_LIB_FRONTEND_GRAPHPROGRAM_H
