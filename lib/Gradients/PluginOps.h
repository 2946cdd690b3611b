//===- PluginOps.h - The derivatives of ops from outside --------*- C++ -*-===//

#ifndef TENSORC_LIB_GRADIENTS_PLUGINOPS_H
#define TENSORC_LIB_GRADIENTS_PLUGINOPS_H

#include "lib/Gradients/Changes.h"
#include "tensorc/compiler/Lowering.h"

namespace tensorc::gradients {

/// Lowers `op`, or else the ops in its regions, as far as no rule serves.
mlir::LogicalResult lowerUnlessRuled(mlir::Operation *op);

/// `push` and `pull`, by the op's own rule.
mlir::LogicalResult pushByRule(compiler::DerivativeInterface op,
                               Changes &tangents);
mlir::LogicalResult pullByRule(compiler::DerivativeInterface op,
                               unsigned operand, Changes &cotangents);

} // namespace tensorc::gradients

#endif // TENSORC_LIB_GRADIENTS_PLUGINOPS_H
