//===- Sample.cpp - Checking part of a large result -----------------------===//

#include "tools/Reference/Sample.h"

#include "tools/Reference/Loops.h"
#include "tools/Reference/Random.h"
#include "tools/Reference/Subscripts.h"

#include <algorithm>
#include <set>

using namespace tensorc;
using namespace tensorc::reference;

constexpr double kSamples = 4096;

static bool contains(const Term &term, const Label &label) {
  return std::find(term.begin(), term.end(), label) != term.end();
}

/// Some indices of each output label: the first, the last and random others.
static std::map<Label, Shape> pickIndices(const Subscripts &subscripts) {
  std::map<Label, std::set<int64_t>> chosen;
  double points = 1;
  auto add = [&](const Label &label, int64_t index) {
    std::set<int64_t> &indices = chosen[label];
    points /= std::max<size_t>(indices.size(), 1);
    indices.insert(index);
    points *= indices.size();
  };
  for (const Label &label : subscripts.output) {
    add(label, 0);
    add(label, subscripts.extents.at(label) - 1);
  }
  for (uint64_t round = 0, draws = 0; round < 2 * kSamples; ++round)
    for (const Label &label : subscripts.output)
      if (points < kSamples)
        add(label, randomBits(0, draws++) % subscripts.extents.at(label));

  std::map<Label, Shape> picks;
  for (const auto &[label, indices] : chosen)
    picks[label].assign(indices.begin(), indices.end());
  return picks;
}

namespace {
/// Evaluates an einsum on a sub-grid in the arithmetic of T.
template <typename T>
class SubGrid {
public:
  /// A row-major array whose picked labels have only the picked indices.
  struct Factor {
    Term labels;
    std::unique_ptr<T[]> values;
  };

  explicit SubGrid(const Subscripts &subscripts)
      : grid(subscripts), picks(pickIndices(subscripts)) {
    for (const auto &[label, indices] : picks)
      grid.extents[label] = indices.size();
  }

  int64_t size(const Term &labels) const {
    return countElements(grid.shapeOf(labels));
  }

  Factor gather(const Term &term, const TensorView &view) const {
    Factor factor = allocate(term);
    std::vector<Loop> loops;
    for (const Label &label : factor.labels) {
      int64_t stride = strideOf(label, term, view) * byteWidth(view.dtype);
      loops.push_back(
          {grid.extents.at(label),
           {stride, 0},
           picks.contains(label) ? picks.at(label).data() : nullptr});
    }
    forEachPoint(loops, [&](int64_t n, int64_t offset, int64_t) {
      Number value = load(view.dtype, static_cast<char *>(view.data) + offset);
      if constexpr (std::is_same_v<T, double>)
        factor.values[n] = value.real();
      else
        factor.values[n] = T(value);
    });
    return factor;
  }

  Factor evaluate(std::span<const TensorView> operands) const {
    std::vector<Factor> live;
    live.reserve(operands.size() + 1);
    for (size_t i = 0; i < operands.size(); ++i)
      live.push_back(gather(grid.inputs[i], operands[i]));
    if (live.size() == 1) {
      live.push_back(allocate({}));
      live.back().values[0] = 1;
    }
    while (live.size() > 1) {
      auto [i, j] = choosePair(live);
      live[i] = contract(live[i], live[j], keptLabels(live, i, j));
      live.erase(live.begin() + j);
    }
    return std::move(live.front());
  }

private:
  /// All arrays order their labels alike, with the summed ones innermost.
  Factor allocate(const Term &term) const {
    std::set<Label> distinct(term.begin(), term.end());
    Term labels(distinct.begin(), distinct.end());
    std::ranges::sort(labels, {}, [&](const Label &label) {
      return std::pair(!picks.contains(label), label);
    });
    return {labels, std::make_unique_for_overwrite<T[]>(size(labels))};
  }

  static Term unite(const Factor &a, const Factor &b) {
    Term labels = a.labels;
    for (const Label &label : b.labels)
      if (!contains(labels, label))
        labels.push_back(label);
    return labels;
  }

  /// The labels of a pair that the output or another factor still needs.
  Term keptLabels(const std::vector<Factor> &live, size_t i, size_t j) const {
    Term labels = unite(live[i], live[j]);
    std::erase_if(labels, [&](const Label &label) {
      for (size_t other = 0; other < live.size(); ++other)
        if (other != i && other != j && contains(live[other].labels, label))
          return false;
      return !picks.contains(label);
    });
    return labels;
  }

  /// The pair whose product frees the most memory.
  std::pair<size_t, size_t> choosePair(const std::vector<Factor> &live) const {
    std::pair<size_t, size_t> best;
    double leastGrowth = INFINITY;
    for (size_t j = 1; j < live.size(); ++j) {
      for (size_t i = 0; i < j; ++i) {
        double growth =
            footprint({DType::I8, grid.shapeOf(keptLabels(live, i, j))}) -
            size(live[i].labels) - size(live[j].labels);
        if (growth < leastGrowth)
          std::tie(leastGrowth, best) = std::pair(growth, std::pair(i, j));
      }
    }
    return best;
  }

  static T dot(std::span<const Loop> loops, const T *a, const T *b) {
    if (loops.empty())
      return *a * *b;
    auto [extent, strides, all] = loops.front();
    T sum = 0;
    for (int64_t k = 0; k < extent; ++k, a += strides[0], b += strides[1])
      sum += loops.size() == 1 ? *a * *b : dot(loops.subspan(1), a, b);
    return sum;
  }

  Factor contract(const Factor &a, const Factor &b, const Term &kept) const {
    auto loopOver = [&](const Label &label) {
      auto stride = [&](const Term &term) {
        return strideOf(label, term, {.shape = grid.shapeOf(term)});
      };
      return Loop{grid.extents.at(label), {stride(a.labels), stride(b.labels)}};
    };
    Factor product = allocate(kept);
    std::vector<Loop> outer, inner;
    for (const Label &label : product.labels)
      outer.push_back(loopOver(label));
    for (const Label &label : unite(a, b))
      if (!contains(kept, label))
        inner.push_back(loopOver(label));
    forEachPoint(
        outer,
        [&](int64_t n, int64_t inA, int64_t inB) {
          product.values[n] =
              dot(inner, a.values.get() + inA, b.values.get() + inB);
        },
        /*grain=*/1 + (1 << 18) / (1 + countPoints(inner)));
    return product;
  }

  Subscripts grid;
  std::map<Label, Shape> picks;
};
} // namespace

template <typename T>
static double compare(const Subscripts &subscripts,
                      std::span<const TensorView> operands,
                      const TensorView &result) {
  SubGrid<T> grid(subscripts);
  auto expected = grid.evaluate(operands);
  auto actual = grid.gather(subscripts.output, result);
  long double difference = 0, norm = 0;
  for (int64_t n = grid.size(actual.labels); n--;) {
    Number value = expected.values[n];
    if (!isFloating(result.dtype))
      value = convert(result.dtype, value);
    difference += std::norm(Number(actual.values[n]) - value);
    norm += std::norm(value);
  }
  return difference == 0 ? 0 : std::sqrt(difference / norm);
}

double reference::sampleError(std::string_view expression,
                              std::span<const TensorView> operands,
                              const TensorView &result) {
  if (countElements(result.shape) == 0)
    return 0;
  Subscripts subscripts(expression, operands);
  return kindOf(result.dtype) == Kind::Complex
             ? compare<std::complex<double>>(subscripts, operands, result)
             : compare<double>(subscripts, operands, result);
}
