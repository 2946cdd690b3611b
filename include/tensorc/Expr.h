//===- Expr.h - Programs written as expressions -----------------*- C++ -*-===//
//
//   Expr x = Expr::input({DType::BF16, {4096, 1024}});
//   Expr scale = Expr::scalar(DType::F64);
//   Result<Plan> plan = expr::prepare({x, scale}, {softmax(x * scale, -1)});
//
// Types, broadcasting and special values are PyTorch's. Negative axes count
// from the end. Argument-dependent lookup finds the functions that take an
// Expr; those that take lists need their `expr::`.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_EXPR_H
#define TENSORC_EXPR_H

#include "tensorc/Einsum.h"
#include "tensorc/Ops.h"

#include <functional>

namespace tensorc::expr {

struct Node;

/// A tensor or a scalar that a program computes, or else the first error on the
/// way to it: an op on a failed operand fails as that operand did. Immutable,
/// cheap to copy, and safe to use from any thread.
class TENSORC_API Expr {
public:
  /// A literal, which is compiled into the program.
  Expr(const Scalar &number);
  template <typename Number>
    requires std::constructible_from<Scalar, Number>
  Expr(Number number) : Expr(static_cast<const Scalar &>(Scalar(number))) {}

  /// A tensor that each run is given.
  static Expr input(const TensorType &type);
  /// A number that each run is given, and which promotes as a literal does.
  /// `kind` only says whether it is a bool, a signed or unsigned integer, real
  /// or complex: its precision is that of the ops that use it.
  static Expr scalar(DType kind);

  const Status &status() const;
  const std::vector<int64_t> &shape() const;
  /// For a scalar, the type that it has alone: bool, i64, u64, f32 or c64.
  DType dtype() const;
  /// Whether this is a literal, a run-time scalar, or a named op on those.
  bool isScalar() const;

private:
  friend Node;
  explicit Expr(std::shared_ptr<const Node> node) : node(std::move(node)) {}

  std::shared_ptr<const Node> node;
};

//===----------------------------------------------------------------------===//
// Compiling
//===----------------------------------------------------------------------===//

struct Output {
  /// Dense. Its axes lie in the order of the first input of its shape that
  /// reaches it through pointwise ops and scans, or else row-major.
  Output(Expr value) : value(std::move(value)) {}
  /// Converted to `type`, which has the value's shape and a dtype of the same
  /// or a later kind: bool, integer, real, complex.
  Output(Expr value, TensorType type)
      : value(std::move(value)), type(std::move(type)) {}

  Expr value;
  std::optional<TensorType> type;
};

/// Compiles a program, unless it has been seen before. `inputs` lists what
/// Expr::input and Expr::scalar made; the plan takes the tensors among them in
/// that order, and likewise the scalars.
TENSORC_API Result<Plan> prepare(const std::vector<Expr> &inputs,
                                 const std::vector<Output> &outputs,
                                 const CompileOptions &options = {});

//===----------------------------------------------------------------------===//
// Pointwise ops
//===----------------------------------------------------------------------===//

/// The op's operands, and then as many of its parameters as differ from their
/// defaults.
TENSORC_API Expr apply(Op op, const std::vector<Expr> &operands);

// A function for each op of Ops.def, such as floor_divide(x, y) and elu(x,
// 0.5).
#define TENSORC_OP(Name, name, arity, promotion)                               \
  template <std::convertible_to<Expr>... Rest>                                 \
  Expr name(const Expr &first, const Rest &...rest) {                          \
    return expr::apply(Op::Name, {first, rest...});                            \
  }
#include "tensorc/Ops.def"

// As in Python, `/` gives a real quotient and `%` has the divisor's sign.
inline Expr operator-(const Expr &x) { return neg(x); }
inline Expr operator~(const Expr &x) { return bitwise_not(x); }
inline Expr operator!(const Expr &x) { return logical_not(x); }
inline Expr operator+(const Expr &x, const Expr &y) { return add(x, y); }
inline Expr operator-(const Expr &x, const Expr &y) { return sub(x, y); }
inline Expr operator*(const Expr &x, const Expr &y) { return mul(x, y); }
inline Expr operator/(const Expr &x, const Expr &y) { return div(x, y); }
inline Expr operator%(const Expr &x, const Expr &y) { return remainder(x, y); }
inline Expr operator&(const Expr &x, const Expr &y) {
  return bitwise_and(x, y);
}
inline Expr operator|(const Expr &x, const Expr &y) { return bitwise_or(x, y); }
inline Expr operator^(const Expr &x, const Expr &y) {
  return bitwise_xor(x, y);
}
inline Expr operator<<(const Expr &x, const Expr &y) {
  return bitwise_left_shift(x, y);
}
inline Expr operator>>(const Expr &x, const Expr &y) {
  return bitwise_right_shift(x, y);
}
inline Expr operator==(const Expr &x, const Expr &y) { return eq(x, y); }
inline Expr operator!=(const Expr &x, const Expr &y) { return ne(x, y); }
inline Expr operator<(const Expr &x, const Expr &y) { return lt(x, y); }
inline Expr operator<=(const Expr &x, const Expr &y) { return le(x, y); }
inline Expr operator>(const Expr &x, const Expr &y) { return gt(x, y); }
inline Expr operator>=(const Expr &x, const Expr &y) { return ge(x, y); }

/// To any dtype. A scalar becomes a tensor with no axes.
TENSORC_API Expr cast(const Expr &x, DType dtype);

struct PromotedTypes {
  DType compute;
  DType result;
};

TENSORC_API Result<PromotedTypes> promote(const std::vector<Expr> &operands,
                                          Promotion kind);

/// What sets the dtype of one result of a user's pointwise function.
struct PromotionRule {
  Promotion kind = Promotion::Default;
  /// Positions among the operands; empty means all of them.
  std::vector<size_t> operands;
};

using PointwiseBody =
    std::function<std::vector<Expr>(const std::vector<Expr> &)>;

/// A user's pointwise function, with one result for each rule. `body` is called
/// once, with each operand converted to the computation type of the rules that
/// name it. Its results are broadcast to the operands' common shape and
/// converted to their rules' result types.
TENSORC_API std::vector<Expr> pointwise(const std::vector<Expr> &operands,
                                        const std::vector<PromotionRule> &rules,
                                        const PointwiseBody &body);

//===----------------------------------------------------------------------===//
// Contractions and views
//===----------------------------------------------------------------------===//

/// Promotes as NumPy does. Of the options, `dtype` and `optimize` apply.
TENSORC_API Expr einsum(const Expression &expression,
                        const std::vector<Expr> &operands,
                        const EinsumOptions &options = {});

/// Axis `i` of the result is axis `permutation[i]` of `x`.
TENSORC_API Expr transpose(const Expr &x,
                           const std::vector<int64_t> &permutation);
/// Keeps the row-major order. One extent may be -1, for whatever is left.
TENSORC_API Expr reshape(const Expr &x, const std::vector<int64_t> &shape);
TENSORC_API Expr broadcast(const Expr &x, const std::vector<int64_t> &shape);
/// Python's `start:stop:step` along one axis.
TENSORC_API Expr slice(const Expr &x, int64_t axis,
                       std::optional<int64_t> start,
                       std::optional<int64_t> stop, int64_t step = 1);

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

/// The axes to reduce: one, a list (which may be empty), or Axes::all().
class Axes {
public:
  Axes(int64_t axis) : chosen(std::vector{axis}) {}
  Axes(std::initializer_list<int64_t> axes) : chosen(axes) {}
  Axes(std::vector<int64_t> axes) : chosen(std::move(axes)) {}
  static Axes all() { return Axes(std::nullopt); }

  /// Nothing for all axes.
  const std::optional<std::vector<int64_t>> &list() const { return chosen; }

private:
  explicit Axes(std::nullopt_t) {}

  std::optional<std::vector<int64_t>> chosen;
};

/// Bool and integers give i64, except that u64 stays.
TENSORC_API Expr sum(const Expr &x, const Axes &axes = Axes::all(),
                     bool keepDims = false);
TENSORC_API Expr prod(const Expr &x, const Axes &axes = Axes::all(),
                      bool keepDims = false);
/// NaN if any element is.
TENSORC_API Expr min(const Expr &x, const Axes &axes = Axes::all(),
                     bool keepDims = false);
TENSORC_API Expr max(const Expr &x, const Axes &axes = Axes::all(),
                     bool keepDims = false);
/// The position of the first NaN, or else of the first extreme, counted in
/// row-major order through the reduced axes.
TENSORC_API Expr argmin(const Expr &x, const Axes &axes = Axes::all(),
                        bool keepDims = false);
TENSORC_API Expr argmax(const Expr &x, const Axes &axes = Axes::all(),
                        bool keepDims = false);
TENSORC_API Expr any(const Expr &x, const Axes &axes = Axes::all(),
                     bool keepDims = false);
TENSORC_API Expr all(const Expr &x, const Axes &axes = Axes::all(),
                     bool keepDims = false);
TENSORC_API Expr mean(const Expr &x, const Axes &axes = Axes::all(),
                      bool keepDims = false);
/// Divides by the number of elements less `correction`.
TENSORC_API Expr var(const Expr &x, const Axes &axes = Axes::all(),
                     bool keepDims = false, double correction = 1);
TENSORC_API Expr logsumexp(const Expr &x, const Axes &axes = Axes::all(),
                           bool keepDims = false);
TENSORC_API Expr cumsum(const Expr &x, int64_t axis);
TENSORC_API Expr softmax(const Expr &x, const Axes &axes);

// NOLINTBEGIN(readability-identifier-naming): ops have PyTorch's names.
/// `weight` and `bias` broadcast to the shape of `x`; the result has its dtype.
TENSORC_API Expr layer_norm(const Expr &x, const Axes &axes,
                            const std::optional<Expr> &weight = std::nullopt,
                            const std::optional<Expr> &bias = std::nullopt,
                            const Expr &epsilon = 1e-5);
/// `epsilon` is by default the machine epsilon of the computation type.
TENSORC_API Expr rms_norm(const Expr &x, const Axes &axes,
                          const std::optional<Expr> &weight = std::nullopt,
                          const std::optional<Expr> &epsilon = std::nullopt);

/// The first half of `x` along `axis`, times the sigmoid of the second.
TENSORC_API Expr glu(const Expr &x, int64_t axis = -1);

enum class LossReduction : uint8_t { None, Mean, Sum };

/// In these three, `target` and the weights broadcast to the shape of `input`.
TENSORC_API Expr mse_loss(const Expr &input, const Expr &target,
                          LossReduction reduction = LossReduction::Mean);
/// `input` holds probabilities, whose logarithms count as at least -100.
TENSORC_API Expr
binary_cross_entropy(const Expr &input, const Expr &target,
                     const std::optional<Expr> &weight = std::nullopt,
                     LossReduction reduction = LossReduction::Mean);
TENSORC_API Expr binary_cross_entropy_with_logits(
    const Expr &input, const Expr &target,
    const std::optional<Expr> &weight = std::nullopt,
    const std::optional<Expr> &positiveWeight = std::nullopt,
    LossReduction reduction = LossReduction::Mean);
// NOLINTEND(readability-identifier-naming)

} // namespace tensorc::expr

namespace tensorc {
using expr::Expr;
} // namespace tensorc

#endif // TENSORC_EXPR_H
