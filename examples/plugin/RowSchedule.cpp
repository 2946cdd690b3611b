//===- RowSchedule.cpp - A new schedule for short sums --------------------===//
//
// A block takes one row. Each thread sums every 64th term and leaves its sum in
// shared memory, where the first thread gathers them.
//
//===----------------------------------------------------------------------===//

#include "Demo.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

using namespace mlir;
using namespace tensorc::compiler;

static constexpr int64_t kThreads = 64;
static constexpr int64_t kLongestRow = 256;

static Value number(ImplicitLocOpBuilder &b, int64_t value) {
  return arith::ConstantOp::create(b, b.getI64IntegerAttr(value));
}

/// Combines `term` of begin, begin + step and so on, below `end`.
static Value sumOver(NestBuilder &kernel, Value begin, int64_t end,
                     int64_t step, function_ref<Value(Value)> term) {
  ImplicitLocOpBuilder &b = kernel.builder();
  auto loop = scf::ForOp::create(b, begin, number(b, end), number(b, step),
                                 kernel.identities());
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  scf::YieldOp::create(b, kernel.combine(loop.getRegionIterArgs(),
                                         term(loop.getInductionVar())));
  return loop.getResult(0);
}

namespace {
class RowSchedule : public Schedule {
  std::optional<Launch> match(const NestInfo &nest, StringRef) const override {
    if (nest.parallel.size() != 1 || nest.parallel[0] > INT32_MAX ||
        nest.reduced.size() != 1 || nest.reduced[0] < kThreads ||
        nest.reduced[0] > kLongestRow || nest.sums.size() != 1 ||
        !nest.sums[0].isF32() || nest.factors[0].strides[1] != 1)
      return std::nullopt;
    return Launch{.description =
                      "block_per_row threads=" + std::to_string(kThreads),
                  .blocks = nest.parallel[0],
                  .threads = kThreads,
                  .sharedBytes = kThreads * sizeof(float)};
  }

  void emit(const NestInfo &nest, const Launch &,
            NestBuilder &kernel) const override {
    ImplicitLocOpBuilder &b = kernel.builder();
    Value row = kernel.blockId(), thread = kernel.threadId(),
          zero = number(b, 0);
    Value own =
        sumOver(kernel, thread, nest.reduced[0], kThreads,
                [&](Value column) { return kernel.term(row, column)[0]; });
    kernel.storeShared(own, thread);
    kernel.barrier();

    Value isFirst =
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, thread, zero);
    b.setInsertionPoint(scf::IfOp::create(b, isFirst).thenYield());
    kernel.finish(row, sumOver(kernel, zero, kThreads, 1, [&](Value other) {
                    return kernel.loadShared(nest.sums[0], other);
                  }));
  }
};
} // namespace

std::unique_ptr<Schedule> demo::createRowSchedule() {
  return std::make_unique<RowSchedule>();
}
