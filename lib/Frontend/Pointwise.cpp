//===- Pointwise.cpp - Checking and promoting pointwise expressions -------===//

#include "lib/Einsum/Network.h"
#include "lib/Frontend/Node.h"
#include "lib/Frontend/Promotion.h"
#include "lib/Ops/Ops.h"
#include "runtime/Errors.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace tensorc;
using namespace tensorc::expr;
using namespace tensorc::frontend;

static Result<Shape> broadcastShapes(const std::vector<Expr> &operands) {
  Shape shape;
  for (const Expr &operand : operands) {
    if (operand.shape().size() > shape.size())
      shape.insert(shape.begin(), operand.shape().size() - shape.size(), 1);
    for (auto [extent, own] :
         llvm::zip(llvm::reverse(shape), llvm::reverse(operand.shape()))) {
      if (extent == 1 || (extent == kDynamic && own != 1))
        extent = own;
      else if (own != 1 && own != kDynamic && own != extent)
        return invalidArgument(spellAll(operands),
                               " do not broadcast: the extents ", extent,
                               " and ", own, " differ, and neither is 1");
    }
  }
  TC_TRY(notation::checkShape(shape, "the result"));
  return shape;
}

static std::vector<int64_t> inheritStrides(const std::vector<Expr> &operands,
                                           const Shape &shape) {
  for (const Expr &operand : operands)
    if (const Node &node = Node::of(operand);
        node.shape == shape && !node.strides.empty())
      return node.strides;
  return {};
}

static Result<DType> commonType(const std::vector<Expr> &operands) {
  if (operands.empty())
    return invalidArgument("there are no operands to promote");
  llvm::SmallVector<Promotee> promotees;
  for (const Expr &operand : operands) {
    TC_TRY(operand.status());
    Priority ofTensor =
        operand.shape().empty() ? Priority::ZeroAxes : Priority::Tensor;
    promotees.push_back(
        {operand.dtype(), operand.isScalar() ? Priority::Scalar : ofTensor});
  }
  return promoteAsPyTorch(promotees);
}

Result<PromotedTypes> expr::promote(const std::vector<Expr> &operands,
                                    Promotion kind) {
  if (kind > Promotion::BoolToLong)
    return invalidArgument("there is no promotion kind with the number ",
                           static_cast<int>(kind));
  TC_TRY_LET(common, commonType(operands));
  return PromotedTypes{computeTypeOf(kind, common), resultTypeOf(kind, common)};
}

Expr expr::cast(const Expr &x, DType dtype) {
  return checked("cast", {x}, [&]() -> Result<Expr> {
    TC_TRY(checkDType(dtype));
    if (x.dtype() == dtype && !x.isScalar())
      return x;
    return Node::create({Cast{}, {x}, dtype, x.shape(), Node::of(x).strides});
  });
}

//===----------------------------------------------------------------------===//
// Named ops
//===----------------------------------------------------------------------===//

DType expr::operandTypeOf(const Node &node, unsigned operand) {
  auto [op, compute] = *node.as<NamedOp>();
  bool scales = op == Op::Mul || (op == Op::Div && operand == 1);
  if (scales && !isComplex(node.operands[operand].dtype()))
    return partOf(compute);
  return ops::operandType(op, operand, compute);
}

static Status checkOperandCount(const OpInfo &info, size_t count) {
  size_t most = info.arity + info.parameters.size();
  size_t least = most - llvm::count_if(info.parameters, [](OpParameter given) {
                   return given.fallback.has_value();
                 });
  if (count >= least && count <= most)
    return {};
  return invalidArgument("the number of operands is ", count, ", but must be ",
                         least,
                         least < most ? " to " + std::to_string(most) : "");
}

/// Checks a condition or a parameter, which promotion has not seen.
static Status checkUnpromoted(const OpInfo &info, unsigned position,
                              const Expr &operand, DType compute) {
  if (position < info.arity) {
    if (operand.dtype() == DType::Bool)
      return {};
    return makeError(ErrorCode::InvalidType, "the condition is ",
                     spell(operand), ", but must be bool");
  }
  DType wanted = ops::operandType(info.op, position, compute);
  bool isFactor =
      llvm::is_contained({Op::Add, Op::Sub, Op::Rsub, Op::Addcmul}, info.op);
  Category tolerated = isFactor ? Category::Integer : Category::Real;
  if (categoryOf(operand.dtype()) <= std::max(categoryOf(wanted), tolerated))
    return {};
  return makeError(
      ErrorCode::InvalidType, info.parameters[position - info.arity].name,
      " is ", spell(operand), ", but the op computes in ", toString(compute));
}

static bool isComparison(Op op) {
  return llvm::is_contained({Op::Eq, Op::Ne, Op::Lt, Op::Le, Op::Gt, Op::Ge},
                            op);
}

static bool choosesByOrder(Op op) {
  return llvm::is_contained({Op::Clamp, Op::ClampMin, Op::ClampMax, Op::Minimum,
                             Op::Maximum, Op::Fmin, Op::Fmax},
                            op);
}

static uint64_t largest(DType type) {
  return UINT64_MAX >> (64 - 8 * byteWidth(type) + !isUnsigned(type));
}

/// The integer `x`, or the nearest that the integer type `dtype` holds.
static Expr saturate(const Expr &x, DType dtype) {
  bool isNarrower = largest(dtype) < largest(x.dtype());
  Expr limited = isNarrower ? clamp_max(x, largest(dtype)) : x;
  if (isUnsigned(x.dtype()) || !(isNarrower || isUnsigned(dtype)))
    return limited;
  return clamp_min(
      limited, isUnsigned(dtype) ? 0 : ~static_cast<int64_t>(largest(dtype)));
}

/// Whether `x` is an integer that the integer type `dtype` might not hold.
static bool mayWrap(const Expr &x, DType dtype) {
  if (categoryOf(x.dtype()) != Category::Integer)
    return false;
  const auto *literal = Node::of(x).as<Literal>();
  const auto *number =
      literal ? std::get_if<int64_t>(&literal->number.value()) : nullptr;
  if (!number)
    return largest(x.dtype()) > largest(dtype) ||
           (isUnsigned(dtype) && !isUnsigned(x.dtype()));
  return *number < 0
             ? isUnsigned(dtype) || std::cmp_greater(~*number, largest(dtype))
             : std::cmp_greater(*number, largest(dtype));
}

/// Corrects `wrapped`, a comparison in an integer type that one operand may lie
/// beyond. Every number of that type then compares with it as zero does.
static Expr compareExactly(const Expr &wrapped) {
  const Node &node = Node::of(wrapped);
  auto [op, compute] = *node.as<NamedOp>();
  for (size_t position : {0, 1}) {
    const Expr &x = node.operands[position];
    if (!mayWrap(x, compute))
      continue;
    std::vector<Expr> withZero = node.operands;
    withZero[1 - position] = expr::cast(0, x.dtype());
    return where(saturate(x, compute) == x, wrapped, expr::apply(op, withZero));
  }
  return wrapped;
}

static Result<Expr> applyNamed(const OpInfo &info, std::vector<Expr> operands) {
  TC_TRY(checkOperandCount(info, operands.size()));
  TC_TRY_LET(shape, broadcastShapes(operands));
  std::vector<Expr> promoted;
  for (auto [position, operand] : llvm::enumerate(operands))
    if (ops::isPromoted(info.op, position))
      promoted.push_back(operand);
  TC_TRY_LET(common, commonType(promoted));

  ops::Types types =
      ops::refine(info.op, {computeTypeOf(info.promotion, common),
                            resultTypeOf(info.promotion, common)});
  // Arithmetic on scalars alone loses nothing, as if the caller had done it.
  bool isScalar = llvm::all_of(operands, std::mem_fn(&Expr::isScalar));
  if (isScalar)
    types = {widestLike(types.compute), widestLike(types.result)};
  if (!ops::supports(info.op, types.compute))
    return makeError(ErrorCode::InvalidType, "not defined for ",
                     toString(common), "; it was given ", spellAll(operands));

  // An f16 that holds 0.1 equals 0.1, although the two are compared in f32.
  bool comparesHalves = info.promotion == Promotion::AlwaysBool &&
                        withoutHalves(common) != common;
  bool narrowsIntegers = !isScalar && categoryOf(common) == Category::Integer;
  // A bound that wrapped would cut off what lies within it.
  bool saturates = narrowsIntegers && choosesByOrder(info.op);
  for (auto [position, operand] : llvm::enumerate(operands)) {
    if (!ops::isPromoted(info.op, position))
      TC_TRY(checkUnpromoted(info, position, operand, types.compute));
    else if (comparesHalves)
      operand = expr::cast(operand, common);
    else if (saturates && categoryOf(operand.dtype()) == Category::Integer)
      operand = saturate(operand, common);
  }
  std::vector<int64_t> strides = inheritStrides(operands, shape);
  Expr result =
      Node::create({NamedOp{info.op, types.compute}, std::move(operands),
                    types.result, shape, std::move(strides), isScalar});
  return narrowsIntegers && isComparison(info.op) ? compareExactly(result)
                                                  : result;
}

Expr expr::apply(Op op, const std::vector<Expr> &operands) {
  bool exists = static_cast<size_t>(op) < allOps().size();
  return checked(exists ? describe(op).name : "apply", operands,
                 [&]() -> Result<Expr> {
                   if (!exists)
                     return invalidArgument("there is no op with the number ",
                                            static_cast<int>(op));
                   return applyNamed(describe(op), operands);
                 });
}

//===----------------------------------------------------------------------===//
// The user's functions
//===----------------------------------------------------------------------===//

static Result<PromotedTypes> applyRule(const PromotionRule &rule,
                                       const std::vector<Expr> &operands) {
  std::vector<Expr> named;
  named.reserve(rule.operands.size());
  for (size_t position : rule.operands) {
    if (position >= operands.size())
      return invalidArgument("a promotion rule names operand ", position,
                             ", but the number of operands is ",
                             operands.size());
    named.push_back(operands[position]);
  }
  return promote(named.empty() ? operands : named, rule.kind);
}

/// The operand in a type that serves every rule that names it.
static Result<Expr> convertOperand(const Expr &operand, size_t position,
                                   const std::vector<PromotionRule> &rules,
                                   const std::vector<PromotedTypes> &types) {
  llvm::SmallVector<Promotee> computed;
  for (auto [rule, type] : llvm::zip(rules, types))
    if (rule.operands.empty() || llvm::is_contained(rule.operands, position))
      computed.push_back({type.compute, Priority::Tensor});
  if (computed.empty())
    return operand;
  TC_TRY_LET(dtype, promoteAsPyTorch(computed));
  return expr::cast(operand, dtype);
}

/// Whether each element of `result` depends on those of `operands` at its own
/// position alone.
static bool isElementwise(const Expr &result,
                          const std::vector<Expr> &operands) {
  llvm::SmallPtrSet<const Node *, 16> seen;
  for (const Expr &operand : operands)
    seen.insert(&Node::of(operand));
  llvm::SmallVector<const Node *> pending = {&Node::of(result)};
  while (!pending.empty()) {
    const Node *node = pending.pop_back_val();
    if (!seen.insert(node).second)
      continue;
    if (!node->operands.empty() && !node->as<NamedOp>() && !node->as<Cast>() &&
        !node->as<Broadcast>() && !node->as<Detach>())
      return false;
    for (const Expr &operand : node->operands)
      pending.push_back(&Node::of(operand));
  }
  return true;
}

static Result<std::vector<Expr>>
applyBody(const std::vector<Expr> &operands,
          const std::vector<PromotionRule> &rules, const PointwiseBody &body) {
  if (!body)
    return invalidArgument("there is no body");
  TC_TRY_LET(shape, broadcastShapes(operands));
  std::vector<PromotedTypes> types;
  types.reserve(rules.size());
  for (const PromotionRule &rule : rules) {
    TC_TRY_LET(promoted, applyRule(rule, operands));
    types.push_back(promoted);
  }
  std::vector<Expr> arguments;
  for (auto [position, operand] : llvm::enumerate(operands)) {
    TC_TRY_LET(converted, convertOperand(operand, position, rules, types));
    arguments.push_back(converted);
  }

  std::vector<Expr> results = body(arguments);
  if (results.size() != rules.size())
    return invalidArgument("the number of results is ", results.size(),
                           ", but that of promotion rules is ", rules.size());
  for (auto [result, type] : llvm::zip(results, types)) {
    if (!result.status().ok())
      continue;
    TC_TRY(checkBroadcast(result, shape));
    if (!isElementwise(result, operands))
      return invalidArgument("the body must be a function of scalars, but it "
                             "has a reduction, a view or an einsum");
    if (isComplex(result.dtype()) && !isComplex(type.result))
      return makeError(ErrorCode::InvalidType, "the body gives ", spell(result),
                       ", but its promotion rule gives ", toString(type.result),
                       ", which would lose the imaginary part");
    // The layout follows the operands, whichever of them the body used.
    result = Node::create({Cast{},
                           {broadcast(expr::cast(result, type.result), shape)},
                           type.result,
                           shape,
                           inheritStrides(operands, shape)});
  }
  return results;
}

std::vector<Expr> expr::pointwise(const std::vector<Expr> &operands,
                                  const std::vector<PromotionRule> &rules,
                                  const PointwiseBody &body) {
  std::vector<Expr> results;
  Expr outcome = checked("pointwise", operands, [&]() -> Result<Expr> {
    TC_TRY_LET(applied, applyBody(operands, rules, body));
    results = std::move(applied);
    return Expr(true);
  });
  results.resize(rules.size(), outcome);
  return results;
}
