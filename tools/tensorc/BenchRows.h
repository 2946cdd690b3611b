//===- BenchRows.h - The plans that bench times, and its table --*- C++ -*-===//

#ifndef TENSORC_TOOLS_TENSORC_BENCHROWS_H
#define TENSORC_TOOLS_TENSORC_BENCHROWS_H

#include "tools/tensorc/BenchCase.h"
#include "tools/tensorc/Commands.h"

#include <cmath>

namespace tensorc::cli {

/// One plan for a case. NaN stands for what has not been measured.
struct Row {
  const BenchCase *problem = nullptr;
  std::optional<Plan> plan;
  double micros = NAN;
  double compileMillis = NAN;
  double error = NAN;
  Status status;

  /// With --tune, `plan` is the tuned one.
  std::optional<Plan> untuned;
  double untunedMicros = NAN;
  double tuneMillis = NAN;

  /// With --candidates.
  size_t rank = 0;
  std::optional<Plan> kernelAlone;
  double kernelMicros = NAN;
  double estimatedMicros = NAN;
};

/// The cases' rows, in order, with their plans.
std::vector<Row> compileRows(std::span<const BenchCase> cases,
                             const BenchRequest &request);

void printHeader(const BenchRequest &request);
/// Why the row failed, if it did, goes to standard error.
void printRow(const Row &row, const BenchRequest &request);

} // namespace tensorc::cli

#endif // TENSORC_TOOLS_TENSORC_BENCHROWS_H
