//===- PlanBuffers.cpp - Intermediates in one workspace -------------------===//

#include "dialects/Plan/Buffers.h"
#include "lib/Transforms/Plan/Nest.h"
#include "lib/Transforms/Plan/Passes.h"
#include "lib/Transforms/Plan/Workspace.h"
#include "runtime/LaunchPlan.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace tensorc::plan;
using tensorc::Size;
using tensorc::runtime::kWorkspaceAlignment;

namespace tensorc {
#define GEN_PASS_DEF_PLANBUFFERS
#include "lib/Transforms/Plan/Passes.h.inc"
} // namespace tensorc

namespace {
struct Intermediate {
  Operation *alloc = nullptr;
  int64_t bytes = 0;
  /// The positions of the first and the last op that use it.
  int64_t firstUse = std::numeric_limits<int64_t>::max();
  int64_t lastUse = -1;
  int64_t offset = 0;

  bool isLiveWith(const Intermediate &other) const {
    return firstUse <= other.lastUse && other.firstUse <= lastUse;
  }
};
} // namespace

static FailureOr<SmallVector<Intermediate>> findIntermediates(Block &body) {
  SmallVector<Intermediate> intermediates;
  DenseMap<Value, size_t> indices;
  for (auto [position, op] : llvm::enumerate(body)) {
    if (auto alloc = dyn_cast<memref::AllocOp>(op)) {
      std::optional<ByteRange> range = getByteRange(alloc.getType());
      if (!range || !alloc.getType().getLayout().isIdentity())
        return alloc.emitError("an intermediate must be static, row-major and "
                               "under 2^63 bytes, but this one is ")
               << alloc.getType();
      indices[alloc] = intermediates.size();
      intermediates.push_back({alloc, range->size()});
    }
    // A chain's nests all run at once.
    SmallVector<Value> operands;
    op.walk([&](Operation *user) {
      llvm::append_range(operands, user->getOperands());
    });
    for (Value operand : operands) {
      auto found = indices.find(operand);
      if (found == indices.end())
        continue;
      Intermediate &used = intermediates[found->second];
      used.lastUse = position;
      used.firstUse = std::min(used.firstUse, used.lastUse);
    }
  }
  return intermediates;
}

/// Puts `buffer` in the lowest gap between the `placed` ones, which are sorted
/// by offset, that is free for all its life.
static LogicalResult place(Intermediate &buffer,
                           ArrayRef<const Intermediate *> placed) {
  for (const Intermediate *other : placed) {
    if (!buffer.isLiveWith(*other))
      continue;
    if (other->offset - buffer.offset >= buffer.bytes)
      break;
    buffer.offset = std::max<int64_t>(
        buffer.offset,
        llvm::alignTo(other->offset + other->bytes, kWorkspaceAlignment));
  }
  constexpr int64_t kLimit =
      std::numeric_limits<int64_t>::max() - kWorkspaceAlignment;
  if (buffer.bytes > kLimit - buffer.offset)
    return buffer.alloc->emitError("the workspace would exceed 2^63 bytes: ")
           << buffer.bytes << " more are needed at offset " << buffer.offset;
  return success();
}

/// Gaps cannot be measured before the sizes are known. So buffers that are
/// never live together share a slot, which is as large as the largest of them.
static void placeInSlots(ArrayRef<Intermediate> intermediates) {
  SmallVector<SmallVector<const Intermediate *>> slots;
  for (const Intermediate &buffer : intermediates) {
    auto *slot = llvm::find_if(slots, [&](ArrayRef<const Intermediate *> held) {
      return llvm::none_of(held, [&](const Intermediate *other) {
        return buffer.isLiveWith(*other);
      });
    });
    (slot == slots.end() ? slots.emplace_back() : *slot).push_back(&buffer);
  }
  Size offset = 0;
  for (ArrayRef<const Intermediate *> slot : slots) {
    SmallVector<Size> sizes;
    for (const Intermediate *buffer : slot) {
      sizes.push_back(getAllocatedBytes(buffer->alloc->getResult(0)));
      buffer->alloc->setAttr(
          kOffsetAttr,
          tensorc::tc::toFormulas(buffer->alloc->getContext(), offset));
    }
    offset +=
        largestOf(sizes).piecesOf(kWorkspaceAlignment) * kWorkspaceAlignment;
  }
}

static LogicalResult planBuffers(Block &body) {
  auto intermediates = findIntermediates(body);
  if (failed(intermediates))
    return failure();
  // The largest go first, and the small ones then fill the gaps.
  llvm::sort(*intermediates, [](const Intermediate &a, const Intermediate &b) {
    return a.bytes != b.bytes ? a.bytes > b.bytes
                              : a.alloc->isBeforeInBlock(b.alloc);
  });

  if (!tensorc::tc::getTypicalValues(body.getParentOp()).empty()) {
    placeInSlots(*intermediates);
    return success();
  }
  SmallVector<const Intermediate *> placed;
  for (Intermediate &buffer : *intermediates) {
    if (failed(place(buffer, placed)))
      return failure();
    auto *next = llvm::partition_point(placed, [&](const Intermediate *other) {
      return other->offset <= buffer.offset;
    });
    placed.insert(next, &buffer);
    buffer.alloc->setAttr(
        kOffsetAttr, Builder(buffer.alloc).getI64IntegerAttr(buffer.offset));
  }
  return success();
}

namespace {
struct PlanBuffers : tensorc::impl::PlanBuffersBase<PlanBuffers> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (!function.isExternal() && failed(planBuffers(function.front())))
        return signalPassFailure();
  }
};
} // namespace
