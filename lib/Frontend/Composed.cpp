//===- Composed.cpp - glu and the losses ----------------------------------===//

#include "lib/Frontend/Node.h"
#include "lib/Frontend/Promotion.h"
#include "runtime/Errors.h"

using namespace tensorc;
using namespace tensorc::expr;
using namespace tensorc::frontend;

static Result<PromotedTypes> promoteReals(const std::vector<Expr> &operands) {
  TC_TRY_LET(types, promote(operands, Promotion::Default));
  if (categoryOf(types.result) != Category::Real)
    return makeError(ErrorCode::InvalidType, "not defined for ",
                     toString(types.result), "; it was given ",
                     spellAll(operands));
  return types;
}

Expr expr::glu(const Expr &x, int64_t axis) {
  return checked("glu", {x}, [&]() -> Result<Expr> {
    TC_TRY_LET(types, promoteReals({x}));
    TC_TRY_LET(along, resolveAxis(axis, x));
    if (x.shape().empty() || x.shape()[along] % 2 != 0 ||
        x.shape()[along] == kDynamic)
      return invalidArgument("axis ", along, " of ", spell(x),
                             " must have an even extent");
    int64_t half = x.shape()[along] / 2;
    Expr value = cast(slice(x, along, 0, half), types.compute);
    Expr gate = cast(slice(x, along, half, std::nullopt), types.compute);
    return cast(value * sigmoid(gate), types.result);
  });
}

using Terms = llvm::function_ref<Expr(const Expr &input, const Expr &target)>;

/// `weights` broadcast to the shape of `input`, as `target` does.
static Expr loss(std::string_view name, const Expr &input, const Expr &target,
                 std::initializer_list<std::optional<Expr>> weights,
                 LossReduction reduction, Terms terms) {
  std::vector<Expr> operands = {input, target};
  for (const std::optional<Expr> &weight : weights)
    if (weight)
      operands.push_back(*weight);
  return checked(name, operands, [&]() -> Result<Expr> {
    if (reduction > LossReduction::Sum)
      return invalidArgument("there is no reduction with the number ",
                             static_cast<int>(reduction));
    TC_TRY(promoteReals(operands).status());
    for (const Expr &operand : operands)
      TC_TRY(checkBroadcast(operand, input.shape()));
    TC_TRY_LET(types, promoteReals({input, target}));
    Expr each = terms(cast(input, types.compute), cast(target, types.compute));
    if (reduction == LossReduction::None)
      return cast(each, types.result);
    return roundResult(reduction == LossReduction::Sum ? sum(each) : mean(each),
                       types.result);
  });
}

static Expr weighted(const Expr &x, const std::optional<Expr> &weight) {
  return weight ? x * *weight : x;
}

Expr expr::mse_loss(const Expr &input, const Expr &target,
                    LossReduction reduction) {
  return loss("mse_loss", input, target, {}, reduction,
              [](const Expr &x, const Expr &y) { return square(x - y); });
}

/// The `where` changes no value, but keeps 0 / 0 out of the gradient.
static Expr boundedLog(Op log, const Expr &x, int pole) {
  constexpr int kLeastLog = -100;
  return clamp_min(expr::apply(log, {where(x == pole, pole, x)}), kLeastLog);
}

Expr expr::binary_cross_entropy(const Expr &input, const Expr &target,
                                const std::optional<Expr> &weight,
                                LossReduction reduction) {
  return loss("binary_cross_entropy", input, target, {weight}, reduction,
              [&](const Expr &x, const Expr &y) {
                return weighted((y - 1) * boundedLog(Op::Log1p, -x, -1) -
                                    y * boundedLog(Op::Log, x, 0),
                                weight);
              });
}

Expr expr::binary_cross_entropy_with_logits(
    const Expr &input, const Expr &target, const std::optional<Expr> &weight,
    const std::optional<Expr> &positiveWeight, LossReduction reduction) {
  return loss(
      "binary_cross_entropy_with_logits", input, target,
      {weight, positiveWeight}, reduction, [&](const Expr &x, const Expr &y) {
        return weighted((y - 1) * log_sigmoid(-x) -
                            weighted(y, positiveWeight) * log_sigmoid(x),
                        weight);
      });
}
