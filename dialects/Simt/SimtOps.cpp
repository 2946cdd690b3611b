//===- SimtOps.cpp - The simt dialect -------------------------------------===//

#include "dialects/Simt/SimtOps.h"

#include "dialects/Tc/ElementTypes.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/Iterators.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::simt;
using namespace tensorc::schedule;

#include "dialects/Simt/SimtDialect.cpp.inc"
#include "dialects/Simt/SimtEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "dialects/Simt/SimtAttrs.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/Simt/SimtTypes.cpp.inc"
#define GET_OP_CLASSES
#include "dialects/Simt/SimtOps.cpp.inc"

void SimtDialect::initialize() {
  addAttributes<ThreadsAttr, VectorAttr>();
  addTypes<SharedType>();
  addOperations<
#define GET_OP_LIST
#include "dialects/Simt/SimtOps.cpp.inc"
      >();
}

FactorTile SharedType::getFactorTile() const {
  return {getTile().getShape(), getContiguous(),
          tile::getElementBytes(getTile())};
}

int64_t simt::countThreads(tile::KernelOp kernel) {
  return kernel.getNumWarps() * kWarpSize;
}

BitLayout simt::getLayout(Type type, int64_t threads) {
  auto tile = dyn_cast<RankedTensorType>(type);
  if (!tile)
    return BitLayout::everywhere(threads);
  return {llvm::to_vector(cast<ThreadsAttr>(tile.getEncoding()).getBits())};
}

Type simt::withLayout(Type type, const BitLayout &layout) {
  auto tile = dyn_cast<RankedTensorType>(type);
  if (!tile)
    return type;
  return tile.cloneWithEncoding(
      ThreadsAttr::get(type.getContext(), layout.threads));
}

std::optional<BitMap> simt::findSourceBits(Operation *op) {
  if (!isa<tile::ReshapeOp, tile::ExpandDimsOp, tile::BroadcastOp,
           tile::PermuteOp, tile::JoinOp, tile::SplitOp>(op))
    return std::nullopt;
  ArrayRef<int64_t> source = tile::getShape(op->getOperand(0).getType());
  ArrayRef<int64_t> result = tile::getShape(op->getResult(0).getType());
  int bits = bitsOf(llvm::product_of(result));
  if (auto permute = dyn_cast<tile::PermuteOp>(op))
    return invert(selectAxes(source, permute.getOrder()), bits);
  if (isa<tile::BroadcastOp>(op)) {
    SmallVector<int64_t> kept;
    for (int64_t axis : llvm::seq(source.size()))
      if (source[axis] == result[axis])
        kept.push_back(axis);
    return selectAxes(result, kept);
  }
  int64_t first = isa<tile::JoinOp>(op) ? kNoBit : isa<tile::SplitOp>(op);
  return BitMap(llvm::to_vector(llvm::seq(first, first + bits)));
}

BitMap simt::findResultBits(tile::ReduceOp op) {
  ArrayRef<int64_t> shape = tile::getShape(op.getSources().front().getType());
  auto kept = llvm::to_vector(llvm::seq<int64_t>(shape.size()));
  llvm::erase(kept, op.getAxis());
  return selectAxes(shape, kept);
}

TileProduct simt::describeProduct(ArrayRef<int64_t> left,
                                  ArrayRef<int64_t> right, int64_t threads) {
  return {.batch = llvm::product_of(left.drop_back(2)),
          .rows = left.drop_back().back(),
          .columns = right.back(),
          .depth = left.back(),
          .threads = threads};
}

DType simt::getDType(Type element) { return *tc::toDType(element); }

Value simt::findOrigin(Value pointer, bool stopsAtWindow) {
  while (Operation *op = pointer.getDefiningOp()) {
    if (isa<WindowOp>(op)
            ? stopsAtWindow
            : !isa<tile::AddPtrOp, tile::SplatOp, tile::BroadcastOp,
                   tile::ExpandDimsOp, tile::ReshapeOp, tile::PermuteOp,
                   tile::HintOp, tile::CastPtrOp, ConvertOp>(op))
      break;
    pointer = op->getOperand(0);
  }
  return pointer;
}

void simt::eraseDeadOps(Operation *kernel) {
  kernel->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != kernel && isOpTriviallyDead(op))
      op->erase();
  });
}
