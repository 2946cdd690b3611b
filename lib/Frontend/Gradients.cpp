//===- Gradients.cpp - Checking requests for derivatives ------------------===//

#include "tensorc/Gradients.h"

#include "lib/Frontend/Node.h"
#include "lib/Frontend/Promotion.h"
#include "runtime/Errors.h"

#include "llvm/ADT/STLExtras.h"

using namespace tensorc;
using namespace tensorc::expr;
using namespace tensorc::frontend;

using Exprs = std::vector<Expr>;

/// A node with the type and the layout of `model`.
static Expr createLike(const Expr &model, Operation operation, Exprs operands) {
  return Node::create({std::move(operation), std::move(operands), model.dtype(),
                       model.shape(), Node::of(model).strides});
}

Expr expr::variable(const Expr &x) {
  return checked("variable", {x},
                 [&] { return createLike(x, Variable{}, {asTensor(x)}); });
}

Expr expr::detach(const Expr &x) {
  return checked("detach", {x}, [&] {
    return x.isScalar() ? x : createLike(x, Detach{}, {x});
  });
}

static Status checkVariables(const Exprs &variables) {
  for (auto [index, x] : llvm::enumerate(variables)) {
    if (!Node::of(x).as<Input>() && !Node::of(x).as<Variable>())
      return invalidArgument("variable ", index,
                             " was not made by Expr::input or expr::variable");
    if (categoryOf(x.dtype()) < Category::Real)
      return makeError(ErrorCode::InvalidType, "variable ", index, " is ",
                       spell(x), ", but must be real or complex");
  }
  return {};
}

/// `kind` is what the seeds are called, and `owner` what they belong to.
static Status checkSeeds(const Exprs &seeds, std::string_view kind,
                         const Exprs &owners, std::string_view owner) {
  if (seeds.size() != owners.size())
    return invalidArgument("the number of ", kind, "s is ", seeds.size(),
                           ", but that of ", owner, "s is ", owners.size());
  for (auto [index, seed, model] : llvm::enumerate(seeds, owners)) {
    bool losesPart = isComplex(seed.dtype()) && !isComplex(model.dtype());
    if (seed.shape() != model.shape() || losesPart)
      return makeError(losesPart ? ErrorCode::InvalidType
                                 : ErrorCode::InvalidArgument,
                       kind, " ", index, " is ", spell(seed), ", but its ",
                       owner, " is ", spell(model));
  }
  return {};
}

static Exprs derive(std::string_view name, bool isForward, const Exprs &outputs,
                    const Exprs &variables, const Exprs &seeds) {
  const Exprs &starts = isForward ? variables : outputs;
  const Exprs &ends = isForward ? outputs : variables;
  Exprs operands = outputs;
  std::ranges::transform(outputs, operands.begin(), asTensor);
  llvm::append_range(operands, variables);
  llvm::append_range(operands, seeds);
  Expr derivative = checked(name, operands, [&]() -> Result<Expr> {
    TC_TRY(checkVariables(variables));
    TC_TRY(isForward ? checkSeeds(seeds, "tangent", starts, "variable")
                     : checkSeeds(seeds, "cotangent", starts, "output"));
    for (auto [seed, start] :
         llvm::zip(llvm::reverse(operands), llvm::reverse(starts)))
      seed = cast(seed, start.dtype());
    return Node::create(
        {Derivative{isForward, std::ssize(outputs), std::ssize(variables)},
         operands});
  });
  Exprs results(ends.size(), derivative);
  if (derivative.status().ok())
    for (int64_t index = 0; index < std::ssize(ends); ++index)
      results[index] = createLike(ends[index], ResultOf{index}, {derivative});
  return results;
}

Exprs expr::jvp(const Exprs &outputs, const Exprs &variables,
                const Exprs &tangents) {
  return derive("jvp", /*isForward=*/true, outputs, variables, tangents);
}

Exprs expr::vjp(const Exprs &outputs, const Exprs &variables,
                const Exprs &cotangents) {
  return derive("vjp", /*isForward=*/false, outputs, variables, cotangents);
}

Exprs expr::grad(const Expr &output, const Exprs &variables) {
  Expr loss = checked("grad", {output}, [&]() -> Result<Expr> {
    if (output.shape().empty() && categoryOf(output.dtype()) == Category::Real)
      return output;
    return makeError(ErrorCode::InvalidType, "the output is ", spell(output),
                     ", but must be real and have no axes");
  });
  return derive("grad", /*isForward=*/false, {loss}, variables, {1});
}
