//===- Evaluate.cpp - An einsum by its definition -------------------------===//

#include "tools/Reference/Evaluate.h"

#include "tools/Reference/Subscripts.h"

using namespace tensorc;
using namespace tensorc::reference;

namespace {
/// A label's extent, and its stride in each operand and last in the result.
struct Axis {
  int64_t extent;
  Shape strides;
};
} // namespace

static std::vector<Axis> findAxes(const Subscripts &subscripts,
                                  std::span<const TensorView> operands) {
  std::vector<Axis> axes;
  for (const auto &[label, extent] : subscripts.extents) {
    Shape strides;
    strides.reserve(operands.size() + 1);
    for (size_t i = 0; i < operands.size(); ++i)
      strides.push_back(
          strideOf(label, subscripts.inputs[i], {.shape = operands[i].shape}));
    strides.push_back(
        strideOf(label, subscripts.output,
                 {.shape = subscripts.shapeOf(subscripts.output)}));
    axes.push_back({extent, strides});
  }
  return axes;
}

template <typename T>
static void addProducts(std::span<const Axis> axes, Shape &offsets,
                        const std::vector<std::vector<T>> &factors,
                        std::vector<T> &sums) {
  if (axes.empty()) {
    T product = factors[0][offsets[0]];
    for (size_t i = 1; i < factors.size(); ++i)
      product *= factors[i][offsets[i]];
    sums[offsets.back()] += product;
    return;
  }
  const Axis &axis = axes.front();
  for (int64_t index = 0; index < axis.extent; ++index) {
    addProducts(axes.subspan(1), offsets, factors, sums);
    for (size_t i = 0; i < offsets.size(); ++i)
      offsets[i] += axis.strides[i];
  }
  for (size_t i = 0; i < offsets.size(); ++i)
    offsets[i] -= axis.extent * axis.strides[i];
}

static DType accumulatorOf(DType integer) {
  if (integer == DType::Bool || byteWidth(integer) >= 4)
    return integer;
  return kindOf(integer) == Kind::Signed ? DType::I32 : DType::U32;
}

Evaluation reference::evaluate(std::string_view expression,
                               std::span<const TensorView> operands,
                               DType dtype) {
  Subscripts subscripts(expression, operands);
  std::vector<Axis> axes = findAxes(subscripts, operands);
  Evaluation result{subscripts.shapeOf(subscripts.output)};

  // The einsum of `map(element)`, in the arithmetic of the type that it gives.
  auto sumOf = [&](auto map) {
    using T = decltype(map(Number()));
    std::vector<std::vector<T>> factors(operands.size());
    for (size_t i = 0; i < operands.size(); ++i)
      for (Number value : loadAll(operands[i]))
        factors[i].push_back(map(convert(dtype, value)));
    std::vector<T> sums(countElements(result.shape));
    Shape offsets(operands.size() + 1);
    addProducts<T>(axes, offsets, factors, sums);
    return sums;
  };

  if (isFloating(dtype)) {
    auto sums = sumOf([](Number x) { return std::complex<double>(x); });
    result.values.assign(sums.begin(), sums.end());
  } else {
    for (uint64_t sum : sumOf(wrap))
      result.values.push_back(convert(accumulatorOf(dtype), sum));
  }
  result.magnitudes = sumOf([](Number x) -> double {
    return std::abs(x.real()) + std::abs(x.imag());
  });
  return result;
}
