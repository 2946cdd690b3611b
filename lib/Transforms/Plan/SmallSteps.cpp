//===- SmallSteps.cpp - Nests that are not worth a kernel of their own ----===//

#include "lib/Transforms/Plan/SmallSteps.h"

#include "dialects/Plan/Buffers.h"
#include "dialects/Tc/Formulas.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::plan;

/// With fewer, compiling them all takes a few seconds at most.
static constexpr unsigned kManySteps = 24;
static constexpr int64_t kMaxSmallPoints = 1 << 22;

static bool hasSmallOffsets(NestOp nest) {
  SmallVector<int64_t> extents(nest.getParallel());
  llvm::append_range(extents, nest.getReduced());
  return llvm::all_of(
      nest.getAccesses().getAsRange<AccessAttr>(), [&](AccessAttr access) {
        std::optional<ByteRange> range = getByteRange(
            access.getElement(), extents, access.getStrides().asArrayRef());
        return range && range->size() < INT32_MAX;
      });
}

/// Counts outwards, since any number of allocations may precede the first nest.
static bool isOneOfMany(NestOp nest) {
  unsigned count = 1;
  Operation *before = nest->getPrevNode(), *after = nest->getNextNode();
  while (count < kManySteps && (before || after)) {
    count += isa_and_present<NestOp>(before) + isa_and_present<NestOp>(after);
    before = before ? before->getPrevNode() : nullptr;
    after = after ? after->getNextNode() : nullptr;
  }
  return count >= kManySteps;
}

bool plan::isSmallStep(NestOp nest) {
  if (nest.isRowwise() || !isa<func::FuncOp>(nest->getParentOp()) ||
      !tc::getTypicalValues(nest).empty())
    return false;
  int64_t outputs = llvm::product_of(nest.getParallel());
  int64_t terms = llvm::product_of(nest.getReduced());
  return outputs > 0 && outputs <= kMaxSmallOutputs && terms > 0 &&
         terms <= kMaxSmallTerms && outputs * terms <= kMaxSmallPoints &&
         hasSmallOffsets(nest) && isOneOfMany(nest);
}
