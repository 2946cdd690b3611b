//===- Einsum.h - Running, preparing and explaining einsums -----*- C++ -*-===//

#ifndef TENSORC_EINSUM_H
#define TENSORC_EINSUM_H

#include "tensorc/Compile.h"

#include <functional>
#include <variant>

namespace tensorc {

/// Subscripts as integers, as in NumPy's interleaved form.
struct LabelLists {
  static constexpr int64_t kEllipsis = -1;

  std::vector<std::vector<int64_t>> inputs;
  /// Without one, the output is the ellipsis and then the labels that appear
  /// once, in ascending order.
  std::optional<std::vector<int64_t>> output;
};

/// UTF-8 text such as "ij,jk->ik", or lists of labels.
using Expression = std::variant<std::string, LabelLists>;

/// Each step names positions in the list of live operands, removes them and
/// appends their product, as in opt_einsum.
using ContractionPath = std::vector<std::vector<int64_t>>;

enum class Optimize {
  /// The least estimated time: exactly for few operands, and for many by a
  /// short search that always gives the same order.
  Auto = 0,
  LeftToRight = 1,
  Greedy = 2,
  /// The fewest multiply-adds.
  Optimal = 3,
  /// Few multiply-adds, by a long search on several threads.
  Search = 4,
};

/// Only Optimize::Search heeds the first three.
struct SearchOptions {
  /// In seconds. Without one, the work follows from the einsum's cost, and the
  /// order depends on the seed alone.
  std::optional<double> timeLimit;
  uint64_t seed = 0;
  /// The most threads to use; 0 means one for each core.
  unsigned threads = 0;
  /// Called on the caller's thread about 50 times a second during a search,
  /// also Auto's. If it returns true, the call fails with ErrorCode::Cancelled.
  std::function<bool()> cancelled;
};

struct EinsumOptions {
  /// The type to compute in; by default the operands' promoted type.
  std::optional<DType> dtype;
  std::variant<Optimize, ContractionPath> optimize = Optimize::Auto;
  CompileOptions compile;
  /// Gives the plan two scalars, alpha and beta, and makes it compute
  /// `output = alpha * einsum + beta * output`, rounding to the output's type
  /// once. With a beta of zero the old output has no effect, even if it is NaN.
  bool accumulate = false;
  SearchOptions search;
};

/// What an einsum gives and costs.
struct EinsumSummary {
  struct Step {
    /// An einsum of one or two operands.
    std::string expression;
    double multiplyAdds = 0;
    double resultElements = 0;
    /// The einsum's n operands are tensors 0 to n - 1, and step s gives n + s.
    std::vector<int64_t> operands;
    /// Of all the intermediates that exist while the step runs.
    double liveElements = 0;
  };

  /// Row-major, in the type computed in.
  TensorType result;
  ContractionPath path;
  std::vector<Step> steps;
  /// Whether the order would take so long that compiling it is refused.
  bool isTooCostly = false;
};

/// Checks and orders an einsum; compiles nothing.
TENSORC_API Result<EinsumSummary>
summarizeEinsum(const Expression &expression,
                std::span<const TensorType> operands,
                const EinsumOptions &options = {});

/// Compiles an einsum. The result is converted to `output`'s type and layout;
/// without one it is the summary's.
TENSORC_API Result<Plan>
prepareEinsum(const Expression &expression,
              std::span<const TensorType> operands,
              const std::optional<TensorType> &output = std::nullopt,
              const EinsumOptions &options = {});

/// Compiles an einsum, unless it has been seen before, and runs it.
TENSORC_API Status einsum(const Expression &expression,
                          std::span<const TensorView> operands,
                          const TensorView &output,
                          const EinsumOptions &options = {},
                          const RunOptions &run = {});

/// The same for `output = alpha * einsum + beta * output`, whatever
/// `options.accumulate` says.
TENSORC_API Status einsum(const Expression &expression, const Scalar &alpha,
                          std::span<const TensorView> operands,
                          const Scalar &beta, const TensorView &output,
                          const EinsumOptions &options = {},
                          const RunOptions &run = {});

} // namespace tensorc

#endif // TENSORC_EINSUM_H
