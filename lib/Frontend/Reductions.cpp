//===- Reductions.cpp - Reductions, and the ops composed of them ----------===//
//
// Each op converts its operand to the computation type first and its result
// last, so that nothing is rounded to 16 bits between the steps.
//
//===----------------------------------------------------------------------===//

#include "lib/Frontend/Node.h"
#include "lib/Frontend/Promotion.h"
#include "runtime/Errors.h"
#include "tensorc/Gradients.h"

#include <algorithm>
#include <limits>
#include <numeric>

using namespace tensorc;
using namespace tensorc::expr;
using namespace tensorc::frontend;

/// A longer row does not fit in a block's registers, so each reduction over it
/// reads it from memory again.
static constexpr int64_t kLongestHeldRow = 16384;

namespace {
/// A tensor seen as rows: each holds the elements that one result combines.
class Rows {
public:
  static Result<Rows> of(const Expr &x, const Axes &axes);

  /// kDynamic if it depends on a dynamic extent.
  int64_t length() const { return rowLength; }
  /// The same for the program to compute with, as a `dtype`.
  Expr count(const Expr &x, DType dtype) const;
  /// One value for each row of `x`, without the reduced axes.
  Expr reduce(Combiner combiner, const Expr &x) const;
  /// Brings those axes back, with one element each.
  Expr keep(const Expr &reduced) const { return reshape(reduced, keptShape); }

  Expr mean(const Expr &x) const {
    return reduce(Combiner::Sum, x) / count(x, partOf(x.dtype()));
  }

private:
  std::vector<int64_t> axes;
  Shape droppedShape;
  Shape keptShape;
  int64_t rowLength = 1;
};

/// The categories that an op takes.
struct Domain {
  Category first;
  Category last;
};

/// For each row, its maximum and the sum of exp(x - maximum).
struct MaxAndExpSum {
  Expr max;
  Expr sum;
};
} // namespace

static constexpr Domain kAnyType = {Category::Bool, Category::Complex};
static constexpr Domain kOrdered = {Category::Bool, Category::Real};
static constexpr Domain kInexact = {Category::Real, Category::Complex};
static constexpr Domain kReal = {Category::Real, Category::Real};

Result<Rows> Rows::of(const Expr &x, const Axes &axes) {
  std::vector<bool> isReduced(std::max<size_t>(x.shape().size(), 1),
                              !axes.list());
  for (int64_t given : axes.list().value_or(Shape())) {
    TC_TRY_LET(axis, resolveAxis(given, x));
    if (isReduced[axis])
      return invalidArgument(formatList(*axes.list()), " names axis ", axis,
                             " of ", spell(x), " twice");
    isReduced[axis] = true;
  }
  Rows rows;
  for (int64_t axis = 0; axis < std::ssize(x.shape()); ++axis) {
    int64_t extent = x.shape()[axis];
    rows.keptShape.push_back(isReduced[axis] ? 1 : extent);
    if (isReduced[axis]) {
      rows.axes.push_back(axis);
      bool isKnown = rows.rowLength != kDynamic && extent != kDynamic;
      rows.rowLength = isKnown ? rows.rowLength * extent : kDynamic;
    } else {
      rows.droppedShape.push_back(extent);
    }
  }
  return rows;
}

Expr Rows::count(const Expr &x, DType dtype) const {
  return expr::cast(axes.empty() ? Expr(1)
                                 : Node::create({Count{axes}, {x}, DType::I64}),
                    dtype);
}

Expr Rows::reduce(Combiner combiner, const Expr &x) const {
  bool givesIndex =
      combiner == Combiner::ArgMin || combiner == Combiner::ArgMax;
  Node node{Reduce{combiner, axes},
            {x},
            givesIndex ? DType::I64 : x.dtype(),
            droppedShape};
  if (axes.empty()) {
    Shape withUnitAxis = x.shape();
    withUnitAxis.push_back(1);
    node.operation = Reduce{combiner, {std::ssize(x.shape())}};
    node.operands = {reshape(x, withUnitAxis)};
  }
  return Node::create(std::move(node));
}

using RowFunction = llvm::function_ref<Result<Expr>(const Rows &)>;

static Expr overRows(std::string_view name, Domain domain, const Expr &x,
                     const Axes &axes, RowFunction build) {
  return checked(name, {x}, [&]() -> Result<Expr> {
    Category category = categoryOf(x.dtype());
    if (category < domain.first || category > domain.last)
      return makeError(ErrorCode::InvalidType, "not defined for ",
                       toString(x.dtype()), "; it was given ", spell(x));
    TC_TRY_LET(rows, Rows::of(x, axes));
    return build(rows);
  });
}

static Expr reduction(std::string_view name, Domain domain, const Expr &x,
                      const Axes &axes, bool keepDims, RowFunction build) {
  return overRows(name, domain, x, axes, [&](const Rows &rows) -> Result<Expr> {
    TC_TRY_LET(reduced, build(rows));
    return keepDims ? rows.keep(reduced) : reduced;
  });
}

static Expr widen(const Expr &x) {
  return expr::cast(x, withoutHalves(x.dtype()));
}

static DType sumTypeOf(DType dtype) {
  bool isExact = categoryOf(dtype) < Category::Real;
  return isExact && dtype != DType::U64 ? DType::I64 : dtype;
}

static Expr accumulate(std::string_view name, Combiner combiner, const Expr &x,
                       const Axes &axes, bool keepDims) {
  return reduction(name, kAnyType, x, axes, keepDims, [&](const Rows &rows) {
    DType dtype = sumTypeOf(x.dtype());
    return roundResult(rows.reduce(combiner, widen(expr::cast(x, dtype))),
                       dtype);
  });
}

Expr expr::sum(const Expr &x, const Axes &axes, bool keepDims) {
  return accumulate("sum", Combiner::Sum, x, axes, keepDims);
}

Expr expr::prod(const Expr &x, const Axes &axes, bool keepDims) {
  return accumulate("prod", Combiner::Product, x, axes, keepDims);
}

static Expr extreme(std::string_view name, Combiner combiner, DType dtype,
                    const Expr &x, const Axes &axes, bool keepDims) {
  return reduction(name, kOrdered, x, axes, keepDims,
                   [&](const Rows &rows) -> Result<Expr> {
                     if (rows.length() == 0)
                       return invalidArgument("the reduced axes of ", spell(x),
                                              " hold no element to choose");
                     return expr::cast(rows.reduce(combiner, widen(x)), dtype);
                   });
}

Expr expr::min(const Expr &x, const Axes &axes, bool keepDims) {
  return extreme("min", Combiner::Min, x.dtype(), x, axes, keepDims);
}

Expr expr::max(const Expr &x, const Axes &axes, bool keepDims) {
  return extreme("max", Combiner::Max, x.dtype(), x, axes, keepDims);
}

Expr expr::argmin(const Expr &x, const Axes &axes, bool keepDims) {
  return extreme("argmin", Combiner::ArgMin, DType::I64, x, axes, keepDims);
}

Expr expr::argmax(const Expr &x, const Axes &axes, bool keepDims) {
  return extreme("argmax", Combiner::ArgMax, DType::I64, x, axes, keepDims);
}

Expr expr::any(const Expr &x, const Axes &axes, bool keepDims) {
  return reduction("any", kAnyType, x, axes, keepDims, [&](const Rows &rows) {
    return rows.reduce(Combiner::Max, expr::cast(x, DType::Bool));
  });
}

Expr expr::all(const Expr &x, const Axes &axes, bool keepDims) {
  return reduction("all", kAnyType, x, axes, keepDims, [&](const Rows &rows) {
    return rows.reduce(Combiner::Min, expr::cast(x, DType::Bool));
  });
}

Expr expr::mean(const Expr &x, const Axes &axes, bool keepDims) {
  return reduction("mean", kInexact, x, axes, keepDims, [&](const Rows &rows) {
    return roundResult(rows.mean(widen(x)), x.dtype());
  });
}

static Expr squaredMagnitude(const Expr &x) {
  return isComplex(x.dtype()) ? square(real(x)) + square(imag(x)) : square(x);
}

/// Subtracting the mean first avoids the cancellation of E[x^2] - E[x]^2.
static Expr center(const Rows &rows, const Expr &x) {
  return x - rows.keep(rows.mean(x));
}

Expr expr::var(const Expr &x, const Axes &axes, bool keepDims,
               double correction) {
  return reduction("var", kInexact, x, axes, keepDims, [&](const Rows &rows) {
    Expr squares = squaredMagnitude(center(rows, widen(x)));
    Expr freedom =
        expr::cast(clamp_min(rows.count(squares, DType::F64) - correction, 0.0),
                   squares.dtype());
    return roundResult(rows.reduce(Combiner::Sum, squares) / freedom,
                       partOf(x.dtype()));
  });
}

Expr expr::cumsum(const Expr &x, int64_t axis) {
  return checked("cumsum", {x}, [&]() -> Result<Expr> {
    TC_TRY_LET(along, resolveAxis(axis, x));
    DType dtype = sumTypeOf(x.dtype());
    Expr terms = widen(expr::cast(x, dtype));
    if (x.shape().empty())
      return expr::cast(x, dtype);
    return roundResult(Node::create({Cumsum{along},
                                     {terms},
                                     terms.dtype(),
                                     x.shape(),
                                     Node::of(x).strides}),
                       dtype);
  });
}

static MaxAndExpSum reduceInOnePass(const Rows &rows, const Expr &x) {
  Expr max = rows.reduce(Combiner::MaxAndExpSum, x);
  return {max, Node::create({ResultOf{1}, {max}, max.dtype(), max.shape()})};
}

Expr expr::logsumexp(const Expr &x, const Axes &axes, bool keepDims) {
  return reduction(
      "logsumexp", kOrdered, x, axes, keepDims, [&](const Rows &rows) {
        DType dtype = resultTypeOf(Promotion::IntToFloat, x.dtype());
        Expr wide = widen(expr::cast(x, dtype));
        if (rows.length() > kLongestHeldRow) {
          auto [max, sum] = reduceInOnePass(rows, wide);
          return roundResult(log(sum) + max, dtype);
        }
        Expr max = detach(rows.reduce(Combiner::Max, wide));
        Expr shift = where(isinf(max), 0, max);
        Expr sum = rows.reduce(Combiner::Sum, exp(wide - rows.keep(shift)));
        return roundResult(log(sum) + shift, dtype);
      });
}

Expr expr::softmax(const Expr &x, const Axes &axes) {
  return overRows("softmax", kReal, x, axes, [&](const Rows &rows) {
    Expr wide = widen(x);
    auto normalize = [&](const Expr &powers, const Expr &sum) {
      return roundResult(powers * rows.keep(reciprocal(sum)), x.dtype());
    };
    if (rows.length() > kLongestHeldRow) {
      auto [max, sum] = reduceInOnePass(rows, wide);
      // An infinite maximum makes the whole row NaN, as it does below.
      return normalize(exp(wide - rows.keep(max)), where(isinf(max), NAN, sum));
    }
    // The shift cancels, and so would its derivative.
    Expr max = detach(rows.reduce(Combiner::Max, wide));
    Expr powers = exp(wide - rows.keep(max));
    return normalize(powers, rows.reduce(Combiner::Sum, powers));
  });
}

/// Checks a weight, a bias or an epsilon.
static Status checkNormOperand(const Expr &operand, const Shape &shape) {
  if (isComplex(operand.dtype()))
    return makeError(ErrorCode::InvalidType, spell(operand), " is not real");
  return checkBroadcast(operand, shape);
}

/// Divides the rows of `x`, centered or not, by their root mean square.
static Expr norm(std::string_view name, bool centers, const Expr &x,
                 const Axes &axes, const std::optional<Expr> &weight,
                 const std::optional<Expr> &bias, const Expr &epsilon) {
  for (const Expr &operand : {x, weight.value_or(x), bias.value_or(x), epsilon})
    if (!operand.status().ok())
      return operand;
  return overRows(name, kReal, x, axes, [&](const Rows &rows) -> Result<Expr> {
    TC_TRY(checkNormOperand(weight.value_or(x), x.shape()));
    TC_TRY(checkNormOperand(bias.value_or(x), x.shape()));
    TC_TRY(checkNormOperand(epsilon, {}));
    Expr y = centers ? center(rows, widen(x)) : widen(x);
    y = y * rows.keep(rsqrt(rows.mean(square(y)) + epsilon));
    if (weight)
      y = y * *weight;
    return roundResult(bias ? y + *bias : y, x.dtype());
  });
}

Expr expr::layer_norm(const Expr &x, const Axes &axes,
                      const std::optional<Expr> &weight,
                      const std::optional<Expr> &bias, const Expr &epsilon) {
  return norm("layer_norm", /*centers=*/true, x, axes, weight, bias, epsilon);
}

Expr expr::rms_norm(const Expr &x, const Axes &axes,
                    const std::optional<Expr> &weight,
                    const std::optional<Expr> &epsilon) {
  double machine = x.dtype() == DType::F64
                       ? std::numeric_limits<double>::epsilon()
                       : std::numeric_limits<float>::epsilon();
  return norm("rms_norm", /*centers=*/false, x, axes, weight, std::nullopt,
              epsilon.value_or(machine));
}
