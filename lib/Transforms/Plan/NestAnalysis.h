//===- NestAnalysis.h - What the cost models see of a nest ------*- C++ -*-===//

#ifndef TENSORC_LIB_TRANSFORMS_PLAN_NESTANALYSIS_H
#define TENSORC_LIB_TRANSFORMS_PLAN_NESTANALYSIS_H

#include "dialects/Plan/PlanOps.h"
#include "lib/Schedule/Problem.h"

#include <array>
#include <optional>

namespace tensorc::plan {

/// On a function: "tf32" or "tf32x3", if its products of f32 may be rounded.
inline constexpr llvm::StringLiteral kPrecisionAttr = "plan.precision";

schedule::Problem describe(NestOp nest);

/// If `nest` sums, from zero, products of one value from each of two factors,
/// returns those values inside `term`. Value i depends on factor i alone, and
/// both have the type that Product::operandType names.
///
/// A last widening that both sides share is looked through: of halves to f32,
/// or of integers, whatever their signs. For `extf(a) * extf(negf(b))` the
/// values are `a` and `negf(b)`.
std::optional<std::array<mlir::Value, 2>> matchProduct(NestOp nest);

} // namespace tensorc::plan

#endif // TENSORC_LIB_TRANSFORMS_PLAN_NESTANALYSIS_H
