//===- BenchCase.h - A file of einsums to time ------------------*- C++ -*-===//

#ifndef TENSORC_TOOLS_TENSORC_BENCHCASE_H
#define TENSORC_TOOLS_TENSORC_BENCHCASE_H

#include "tensorc/Compile.h"

namespace tensorc::cli {

struct BenchCase {
  std::string name;
  std::string expression;
  std::vector<TensorType> operands;
  /// The einsum's `dtype`.
  std::optional<DType> result;
  /// Takes the place of --precision.
  std::optional<Precision> precision;
};

/// Reads one JSON object a line, with the keys name, expr, sizes, dtype and,
/// optionally, result and precision.
Result<std::vector<BenchCase>> readCases(const std::string &path);

} // namespace tensorc::cli

#endif // TENSORC_TOOLS_TENSORC_BENCHCASE_H
