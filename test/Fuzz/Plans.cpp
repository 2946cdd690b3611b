//===- Plans.cpp - Using a plan without its machine code ------------------===//

#include "test/Fuzz/Plans.h"

#include "tensorc/Slices.h"
#include "test/Fuzz/Fuzzer.h"

#include <algorithm>

using namespace tensorc;

static std::vector<TensorType> withExtent(std::vector<TensorType> types,
                                          int64_t extent) {
  for (TensorType &type : types) {
    std::ranges::replace(type.shape, kDynamic, extent);
    type.strides.clear();
  }
  return types;
}

std::vector<Plan> fuzz::bindInSeveralWays(const Plan &plan) {
  require(!plan.explain().empty(), "a plan explains itself");
  require(selectSlices(plan, {.first = countSlices(plan) - 1}).ok(),
          "a plan has a last slice");
  std::vector<Plan> bound;
  for (int64_t extent : {0L, 1L, 6L, 1L << 31, INT64_MAX}) {
    std::vector<TensorType> inputs = withExtent(plan.inputs(), extent);
    Result<Plan> sized = plan.specialize(inputs);
    if (!isTaken(sized.status()))
      sized = plan.specialize(inputs, withExtent(plan.outputs(), extent));
    if (isTaken(sized.status()))
      bound.push_back(*sized);
    if (!plan.isDynamic())
      break;
  }
  return bound;
}
