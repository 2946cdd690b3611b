//===- Node.cpp - Handles, inputs and literals ----------------------------===//

#include "lib/Frontend/Node.h"

#include "lib/Frontend/Promotion.h"
#include "runtime/Errors.h"
#include "runtime/InputLimits.h"
#include "runtime/Layout.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace tensorc;
using namespace tensorc::expr;
using namespace tensorc::frontend;

Expr Node::create(Node node) {
  return Expr(std::shared_ptr<const Node>(new Node(std::move(node)), destroy));
}

/// Recursion would overflow the stack on a long chain, so a node that dies
/// while another is being destroyed waits its turn.
void Node::destroy(Node *node) {
  static thread_local std::vector<Node *> *waiting = nullptr;
  if (waiting)
    return waiting->push_back(node);
  std::vector<Node *> dead = {node};
  waiting = &dead;
  while (!dead.empty()) {
    std::unique_ptr<Node> next(dead.back());
    dead.pop_back();
  }
  waiting = nullptr;
}

Expr expr::checked(std::string_view name, const std::vector<Expr> &operands,
                   llvm::function_ref<Result<Expr>()> build) {
  for (const Expr &operand : operands)
    if (!operand.status().ok())
      return operand;
  Result<Expr> built = build();
  Status error = built.ok()
                     ? runtime::checkRank("the result", built->shape().size())
                     : built.status();
  if (error.ok())
    return *built;
  return Node::create(
      {.status = makeError(error.code(), name, ": ", error.message())});
}

static Expr createLiteral(const Scalar &number) {
  // In the order of Scalar::Value.
  static constexpr DType kDTypes[] = {DType::Bool, DType::I64, DType::U64,
                                      DType::F64, DType::C128};
  // A size_t is an integer like any other, unless only u64 holds it.
  const auto *natural = std::get_if<uint64_t>(&number.value());
  if (natural && std::in_range<int64_t>(*natural))
    return createLiteral(static_cast<int64_t>(*natural));
  return Node::create({.operation = Literal{number},
                       .dtype = kDTypes[number.value().index()],
                       .isScalar = true});
}

Expr::Expr(const Scalar &number) : Expr(createLiteral(number)) {}

/// Dense strides with the axes in the order of `type`'s, if those have one.
static std::vector<int64_t> denseStridesLike(const TensorType &type) {
  if (runtime::isDynamic(type))
    return {};
  std::vector<int64_t> given = runtime::stridesOf(type);
  for (auto [extent, stride] : llvm::zip(type.shape, given))
    if (extent == 0 || (extent > 1 && stride == 0))
      return {};
  std::vector<size_t> order(given.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t axis) {
    return type.shape[axis] > 1 ? std::abs(given[axis]) : 0;
  });
  std::vector<int64_t> dense(given.size());
  int64_t stride = 1;
  for (size_t axis : llvm::reverse(order))
    dense[axis] = std::exchange(stride, stride * type.shape[axis]);
  return dense;
}

Expr Expr::input(const TensorType &type) {
  return checked("input", {}, [&]() -> Result<Expr> {
    TC_TRY(runtime::validate(runtime::smallestOf(type), "the tensor"));
    return Node::create({.operation = Input{type},
                         .dtype = type.dtype,
                         .shape = type.shape,
                         .strides = denseStridesLike(type)});
  });
}

Expr Expr::scalar(DType kind) {
  return checked("scalar", {}, [&]() -> Result<Expr> {
    TC_TRY(checkDType(kind));
    return Node::create({.operation = ScalarInput{},
                         .dtype = widestLike(kind),
                         .isScalar = true});
  });
}

const Status &Expr::status() const { return node->status; }
const std::vector<int64_t> &Expr::shape() const { return node->shape; }
bool Expr::isScalar() const { return node->isScalar; }

DType Expr::dtype() const {
  if (!isScalar() || categoryOf(node->dtype) < Category::Real)
    return node->dtype;
  return isComplex(node->dtype) ? DType::C64 : DType::F32;
}

Expr expr::asTensor(const Expr &x) { return cast(x, x.dtype()); }

Expr expr::roundResult(const Expr &x, DType dtype) {
  if (!x.status().ok() || x.dtype() == dtype)
    return x;
  return Node::create({Cast{/*roundsResult=*/true},
                       {x},
                       dtype,
                       x.shape(),
                       Node::of(x).strides});
}

std::string expr::spell(const Expr &x) {
  static constexpr const char *kScalars[] = {
      "a bool scalar", "an integer scalar", "a real scalar",
      "a complex scalar"};
  return x.isScalar() ? kScalars[static_cast<int>(categoryOf(x.dtype()))]
                      : toString(TensorType{x.dtype(), x.shape()});
}

std::string expr::spellAll(const std::vector<Expr> &operands) {
  std::string text;
  for (auto [index, operand] : llvm::enumerate(operands)) {
    if (index > 0)
      text += index + 1 < operands.size() ? ", " : " and ";
    text += spell(operand);
  }
  return text;
}

Status expr::checkDType(DType dtype) {
  return runtime::validate({dtype}, "the result");
}

Result<int64_t> expr::resolveAxis(int64_t axis, const Expr &x) {
  // A tensor with no axes counts as having one.
  int64_t rank = std::max<int64_t>(std::ssize(x.shape()), 1);
  if (axis < -rank || axis >= rank)
    return invalidArgument("the axis is ", axis, ", but those of ", spell(x),
                           " go from ", -rank, " to ", rank - 1);
  return axis < 0 ? axis + rank : axis;
}

Status expr::checkBroadcast(const Expr &x, const Shape &shape) {
  bool fits = x.shape().size() <= shape.size();
  for (auto [from, to] :
       llvm::zip(llvm::reverse(x.shape()), llvm::reverse(shape)))
    fits &= from == 1 || from == to || from == kDynamic || to == kDynamic;
  if (fits)
    return {};
  return invalidArgument(spell(x), " does not broadcast to the shape ",
                         formatList(shape));
}
