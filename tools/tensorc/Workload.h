//===- Workload.h - The data that bench runs a plan on ----------*- C++ -*-===//

#ifndef TENSORC_TOOLS_TENSORC_WORKLOAD_H
#define TENSORC_TOOLS_TENSORC_WORKLOAD_H

#include "tensorc/Plan.h"
#include "tools/Reference/Array.h"

namespace tensorc::cli {

/// One case's operands and result, in host memory.
struct Workload {
  std::vector<TensorView> operands;
  TensorView result;
  size_t resultBytes = 0;
  /// Holds the operands, so a device needs a copy of it at the same offsets.
  std::span<std::byte> pool;
  /// Changes whenever the pool's contents do.
  int64_t poolVersion = 0;
};

/// Making and uploading random data takes far longer than timing a case, so
/// cases share theirs: operands are consecutive stretches of one sequence,
/// which is made again only for another type or a greater length.
class Workloads {
public:
  /// Whether `layOut` would leave the memory of earlier workloads as it is.
  bool hasRoomFor(const Plan &plan) const;

  /// The plan's inputs all have one type.
  Result<Workload> layOut(const Plan &plan);

private:
  bool poolSuits(const Plan &plan) const;

  reference::Array poolMemory, resultMemory;
  /// The part of `poolMemory` that is filled.
  TensorView pool;
  int64_t poolVersion = 0;
};

} // namespace tensorc::cli

#endif // TENSORC_TOOLS_TENSORC_WORKLOAD_H
