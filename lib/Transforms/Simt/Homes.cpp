//===- Homes.cpp - The layout that each tile is computed in ---------------===//

#include "lib/Transforms/Simt/Homes.h"

#include "lib/Transforms/Simt/Channels.h"
#include "tensorc/Compile.h"

#include "mlir/Analysis/SliceAnalysis.h"
#include "llvm/ADT/TypeSwitch.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::simt;
using namespace tensorc::schedule;
using tile::getShape;

bool simt::isAccess(Operation *op) {
  return isa<tile::LoadOp, tile::StoreOp, tile::AtomicRmwOp, tile::AtomicCasOp>(
      op);
}

static bool feedsProduct(tile::DotOp dot) {
  SetVector<Operation *> users;
  getForwardSlice(dot.getResult(), &users);
  return llvm::any_of(users, [&](Operation *user) {
    auto next = dyn_cast<tile::DotOp>(user);
    return next && (next.getLhs() == dot.getResult() ||
                    users.contains(next.getLhs().getDefiningOp()));
  });
}

Homes::Homes(tile::KernelOp kernel, const DeviceInfo &device)
    : device(device), threads(countThreads(kernel)), runs(kernel) {
  kernel.walk([&](Operation *op) {
    if (auto dot = dyn_cast<tile::DotOp>(op))
      chainsProducts = chainsProducts || feedsProduct(dot);
    if (!isAccess(op) || !isTile(op->getOperand(0)))
      return;
    Reach reach = reachOf(op);
    int64_t &width =
        widths[{getShape(op->getOperand(0).getType()), reach.axis}];
    width = std::max(width, reach.width);
  });
  visit(kernel.getBody());
}

Homes::Reach Homes::reachOf(Operation *access) const {
  Value pointer = access->getOperand(0);
  ArrayRef<AxisRuns> axes = runs.of(pointer).axes;
  ArrayRef<int64_t> shape = getShape(pointer.getType());
  // Failing all else, the last axis along which the pointers change.
  auto merit = [&](unsigned axis) {
    return std::pair(axes[axis].counting, axes[axis].equal < shape[axis]);
  };
  Reach reach;
  for (unsigned axis : llvm::seq(shape.size()))
    if (merit(axis) >= merit(reach.axis))
      reach.axis = axis;
  reach.run = axes[reach.axis].counting;
  reach.width =
      std::min({reach.run, axes[reach.axis].multiple,
                kVectorBytes / tile::getElementBytes(
                                   tile::getPointeeType(pointer.getType()))});
  if (Value mask = TypeSwitch<Operation *, Value>(access)
                       .Case<tile::LoadOp, tile::StoreOp, tile::AtomicRmwOp>(
                           [](auto op) { return op.getMask(); })
                       .Default(Value()))
    reach.width = std::min(reach.width, runs.of(mask).axes[reach.axis].equal);
  return reach;
}

BitLayout Homes::coalesced(ArrayRef<int64_t> shape, unsigned axis) const {
  int64_t width =
      std::min(widths.lookup({shape, axis}), llvm::product_of(shape) / threads);
  return BitLayout::blocked(shape, axis, std::max<int64_t>(width, 1), threads);
}

std::optional<Homes::Home> Homes::best(ValueRange values) const {
  auto merit = [](const Home &home) {
    return std::pair(home.isOfProduct,
                     -llvm::count(home.layout.threads, kNoBit));
  };
  std::optional<Home> chosen;
  for (Value value : values)
    if (auto home = homes.find(value);
        home != homes.end() &&
        (!chosen || merit(home->second) > merit(*chosen)))
      chosen = home->second;
  return chosen;
}

std::optional<BitLayout> Homes::find(Value value) const {
  std::optional<Home> home = best(value);
  return home ? std::optional(home->layout) : std::nullopt;
}

BitLayout Homes::among(ValueRange tiles) const {
  if (std::optional<Home> home = best(tiles))
    return home->layout;
  ArrayRef<int64_t> shape = getShape(tiles.front().getType());
  unsigned axis = shape.size() - 1;
  while (axis > 0 && !widths.contains({shape, axis}))
    --axis;
  return coalesced(shape,
                   widths.contains({shape, axis}) ? axis : shape.size() - 1);
}

BitLayout Homes::ofAccess(Operation *access) const {
  Type pointers = access->getOperand(0).getType();
  Reach reach = reachOf(access);
  BitLayout wanted = coalesced(getShape(pointers), reach.axis);
  std::optional<Home> given = best(access->getOperands());
  if (!given)
    return wanted;
  // Moving the operands costs more than it gains once warps fill whole sectors.
  AxisBits axis(getShape(pointers), reach.axis);
  int64_t sector =
      kSectorBytes / tile::getElementBytes(tile::getPointeeType(pointers));
  return given->layout.warpWidth(axis) >=
                 std::min({sector, reach.run, wanted.warpWidth(axis)})
             ? given->layout
             : wanted;
}

VectorAttr Homes::vectorOf(Operation *access, const BitLayout &layout) const {
  Reach reach = reachOf(access);
  AxisBits axis(getShape(access->getOperand(0).getType()), reach.axis);
  return VectorAttr::get(access->getContext(),
                         std::min(reach.width, layout.width(axis)), reach.axis);
}

unsigned Homes::contiguousAxis(Value factor) const {
  unsigned last = getShape(factor.getType()).size() - 1;
  auto load = factor.getDefiningOp<tile::LoadOp>();
  return load && reachOf(load).axis == last - 1 ? last - 1 : last;
}

TileProduct Homes::productOf(tile::DotOp dot) const {
  ArrayRef<int64_t> left = getShape(dot.getLhs().getType());
  TileProduct::Request request = {
      .type = getDType(getElementTypeOrSelf(dot.getLhs())),
      .keepsRows = chainsProducts};
  if (dot.getPrecision() != tile::InputPrecision::Ieee)
    request.precision = dot.getPrecision() == tile::InputPrecision::Tf32
                            ? Precision::Tf32
                            : Precision::Tf32x3;
  // wgmma takes tf32 only along K, and sums 8-bit floats with few bits.
  if (request.type == DType::F32)
    request.avoidsWgmma = contiguousAxis(dot.getLhs()) != left.size() - 1 ||
                          contiguousAxis(dot.getRhs()) != left.size() - 2;
  else if (request.type == DType::F8E4M3 || request.type == DType::F8E5M2)
    request.avoidsWgmma = dot.getMaxImprecise().has_value();
  TileProduct product =
      describeProduct(left, getShape(dot.getRhs().getType()), threads);
  product.choose(request, device);
  return product;
}

std::optional<Homes::Home> Homes::infer(Operation *op) const {
  Type type = op->getResult(0).getType();
  if (auto dot = dyn_cast<tile::DotOp>(op))
    return Home{productOf(dot).sumLayout(), /*isOfProduct=*/true};
  // Threads that need a small tile may as well each load it.
  if (auto load = dyn_cast<tile::LoadOp>(op);
      load && !load.getIsVolatile() && tile::countElements(type) <= threads &&
      !best(op->getOperands()))
    return std::nullopt;
  if (isAccess(op))
    return Home{ofAccess(op)};
  if (isa<tile::HistogramOp>(op))
    return Home{coalesced(getShape(type), 0)};

  std::optional<Home> home = best(op->getOperands());
  if (!home && isa<tile::ReduceOp, tile::ScanOp>(op))
    home = {among(op->getOperands())};
  if (!home || isa<tile::BroadcastOp>(op))
    return std::nullopt;
  if (auto reduce = dyn_cast<tile::ReduceOp>(op))
    home->layout = home->layout.mapped(findResultBits(reduce));
  else if (std::optional<BitMap> bits = findSourceBits(op))
    home->layout = home->layout.mapped(invert(
        *bits, bitsOf(tile::countElements(op->getOperand(0).getType()))));
  return home;
}

/// The first round finds what the regions make of their arguments.
void Homes::visitControlFlow(Operation *op) {
  SmallVector<Channel> channels = findChannels(op);
  llvm::erase_if(channels,
                 [](Channel &each) { return !isTile(each.targets[0]); });
  auto settle = [&](bool isFinal) {
    for (const Channel &channel : channels) {
      SmallVector<Value> sources;
      for (OpOperand *source : llvm::reverse(channel.sources))
        sources.push_back(source->get());
      std::optional<Home> home = best(sources);
      if (!home && isFinal)
        home = {among(sources)};
      for (Value target : channel.targets)
        if (home)
          homes[target] = *home;
    }
  };
  bool repeats = !channels.empty() && isa<LoopLikeOpInterface>(op);
  if (!repeats || !isSecondRound)
    for (Region &region : op->getRegions()) {
      settle(/*isFinal=*/false);
      visit(region);
    }
  settle(/*isFinal=*/true);
  if (!repeats)
    return;
  llvm::SaveAndRestore round(isSecondRound, true);
  for (Region &region : op->getRegions())
    visit(region);
}

void Homes::visit(Region &region) {
  for (Operation &op : region.getOps()) {
    if (isControlFlow(&op))
      visitControlFlow(&op);
    else if (op.getNumResults() != 0 && isTile(op.getResult(0)))
      if (std::optional<Home> home = infer(&op))
        for (Value result : op.getResults())
          homes[result] = *home;
  }
}
