//===- Workload.cpp - The data that bench runs a plan on ------------------===//

#include "tools/tensorc/Workload.h"

#include "runtime/Errors.h"
#include "tools/Reference/Random.h"
#include "tools/tensorc/Memory.h"

#include <cmath>

using namespace tensorc;
using namespace tensorc::cli;

static double paddedBytes(const TensorType &type) {
  constexpr double kAlignment = 512;
  return std::ceil(reference::footprint(type) / kAlignment) * kAlignment;
}

static double operandBytes(const Plan &plan) {
  double bytes = 0;
  for (const TensorType &type : plan.inputs())
    bytes += paddedBytes(type);
  return bytes;
}

/// Of a view with one axis, or of none at all.
static size_t bytesOf(const TensorView &view) {
  return view.data ? view.shape.front() * byteWidth(view.dtype) : 0;
}

/// Memory only ever grows: fresh pages cost more than the data that fills them.
static Status reserve(reference::Array &memory, double bytes) {
  if (bytes < bytesOf(memory.view()))
    return {};
  memory = {};
  TC_TRY_LET(larger, reference::Array::allocate(
                         {DType::U8, {static_cast<int64_t>(bytes) + 1}}));
  memory = std::move(larger);
  return {};
}

bool Workloads::poolSuits(const Plan &plan) const {
  return pool.data && pool.dtype == plan.inputs().front().dtype &&
         operandBytes(plan) <= bytesOf(pool);
}

bool Workloads::hasRoomFor(const Plan &plan) const {
  return poolSuits(plan) &&
         paddedBytes(plan.outputs().front()) < bytesOf(resultMemory.view());
}

Result<Workload> Workloads::layOut(const Plan &plan) {
  const TensorType &result = plan.outputs().front();
  double reused =
      std::min<double>(operandBytes(plan), bytesOf(poolMemory.view())) +
      std::min<double>(paddedBytes(result), bytesOf(resultMemory.view()));
  TC_TRY(checkMemory(hostBytes(plan) - reused,
                     "the operands, intermediates and result"));
  TC_TRY(reserve(resultMemory, paddedBytes(result)));
  if (!poolSuits(plan)) {
    pool = {};
    TC_TRY(reserve(poolMemory, operandBytes(plan)));
    DType dtype = plan.inputs().front().dtype;
    auto elements = static_cast<int64_t>(operandBytes(plan) / byteWidth(dtype));
    pool = {poolMemory.view().data, dtype, {elements}};
    reference::fillRandom(pool, /*seed=*/0);
    ++poolVersion;
  }

  auto *next = static_cast<std::byte *>(pool.data);
  Workload workload{
      .result = {resultMemory.view().data, result.dtype, result.shape},
      .resultBytes = static_cast<size_t>(paddedBytes(result)),
      .pool = {next, bytesOf(pool)},
      .poolVersion = poolVersion};
  workload.operands.reserve(plan.inputs().size());
  for (const TensorType &type : plan.inputs()) {
    workload.operands.push_back({next, type.dtype, type.shape});
    next += static_cast<size_t>(paddedBytes(type));
  }
  return workload;
}
