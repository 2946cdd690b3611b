//===- AssignLayouts.cpp - Give every tile a layout -----------------------===//

#include "lib/Transforms/Simt/Channels.h"
#include "lib/Transforms/Simt/Homes.h"
#include "lib/Transforms/Simt/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace tensorc {
#define GEN_PASS_DEF_ASSIGNLAYOUTS
#include "lib/Transforms/Simt/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;
using namespace tensorc::simt;
using namespace tensorc::schedule;

namespace {
/// Copies each op, with layouts, to just before itself. The originals stay as
/// they are until the end, so that the analyses stay valid.
class Assigner {
public:
  Assigner(tile::KernelOp kernel, const DeviceInfo &device)
      : homes(kernel, device), threads(countThreads(kernel)) {}

  void visit(Region &region);
  /// Puts the copies in the place of the originals.
  void finish();

private:
  Value get(Value value, const BitLayout &layout);
  Value share(Value factor, unsigned contiguous, Type element);
  Operation *copy(Operation *op, const BitLayout &operands,
                  const BitLayout &results);
  Operation *copyIn(Operation *op, const BitLayout &results);
  void visitDot(tile::DotOp dot);
  void visitControlFlow(Operation *op);
  void visitOther(Operation *op);

  Homes homes;
  int64_t threads;
  /// By the original and the type of the copy.
  DenseMap<std::pair<Value, Type>, Value> copies;
  SmallVector<std::pair<OpOperand *, Value>> newOperands;
  SmallVector<std::pair<Value, Type>> newTypes;
  SmallVector<std::pair<Operation *, Operation *>> replaced;
};
} // namespace

/// A copy of `value` in `layout`, next to its definition and so outside of all
/// loops that do not change it.
Value Assigner::get(Value value, const BitLayout &layout) {
  if (!isTile(value))
    return value;
  Type type = withLayout(value.getType(), layout);
  if (Value known = copies.lookup({value, type}))
    return known;
  std::optional<BitLayout> home = homes.find(value);
  if (!home)
    return copyIn(value.getDefiningOp(), layout)
        ->getResult(cast<OpResult>(value).getResultNumber());
  Value atHome = copies.at({value, withLayout(value.getType(), *home)});
  ImplicitLocOpBuilder b(value.getLoc(), value.getContext());
  b.setInsertionPointAfterValue(atHome);
  return copies[{value, type}] = ConvertOp::create(b, type, atHome);
}

Operation *Assigner::copy(Operation *op, const BitLayout &operands,
                          const BitLayout &results) {
  Operation *twin = op->clone();
  for (OpOperand &operand : twin->getOpOperands())
    operand.set(get(operand.get(), operands));
  for (auto [original, result] :
       llvm::zip_equal(op->getResults(), twin->getResults())) {
    result.setType(withLayout(result.getType(), results));
    copies[{original, result.getType()}] = result;
  }
  if (auto constant = dyn_cast<arith::ConstantOp>(twin))
    constant.setValueAttr(
        cast<DenseElementsAttr>(constant.getValue())
            .resizeSplat(cast<ShapedType>(constant.getType())));
  if (isAccess(op))
    twin->setAttr(kVectorAttr, homes.vectorOf(op, operands));
  return OpBuilder(op).insert(twin);
}

Operation *Assigner::copyIn(Operation *op, const BitLayout &results) {
  std::optional<BitMap> bits = findSourceBits(op);
  return copy(op, bits ? results.mapped(*bits) : results, results);
}

Value Assigner::share(Value factor, unsigned contiguous, Type element) {
  auto type = SharedType::get(
      factor.getContext(),
      cast<RankedTensorType>(tile::withElement(factor.getType(), element)),
      contiguous, /*stages=*/1);
  if (Value known = copies.lookup({factor, type}))
    return known;
  auto load = factor.getDefiningOp<tile::LoadOp>();
  BitLayout layout = load ? homes.ofAccess(load) : homes.among(factor);
  Value held = get(factor, layout);
  ImplicitLocOpBuilder b(factor.getLoc(), factor.getContext());
  b.setInsertionPointAfterValue(held);
  if (getElementTypeOrSelf(held) != element)
    held = arith::ExtFOp::create(b, withLayout(type.getTile(), layout), held);
  return copies[{factor, type}] = ShareOp::create(b, type, held);
}

void Assigner::visitDot(tile::DotOp dot) {
  TileProduct product = homes.productOf(dot);
  int64_t bytes = tile::getElementBytes(dot.getLhs().getType());
  auto shared = [&](Value factor, unsigned depthAxis) {
    Type element = getElementTypeOrSelf(factor);
    // Only wgmma takes 8-bit floats, and only halves can be transposed.
    if (bytes == 1 && isa<FloatType>(element) &&
        product.unit != TileProduct::Wgmma)
      element = Float16Type::get(dot.getContext());
    bool runsAlongK = element.getIntOrFloatBitWidth() == 8 &&
                      product.unit != TileProduct::Fma;
    return share(factor, runsAlongK ? depthAxis : homes.contiguousAxis(factor),
                 element);
  };
  unsigned rank = dot.getType().getRank();
  bool isHeld = bytes == 2 && product.unit != TileProduct::Fma &&
                homes.find(dot.getLhs()) == product.leftLayout();
  Value left = isHeld ? get(dot.getLhs(), product.leftLayout())
                      : shared(dot.getLhs(), rank - 1);
  Value right = shared(dot.getRhs(), rank - 2);
  Value sums = get(dot.getAcc(), product.sumLayout());

  ImplicitLocOpBuilder b(dot.getLoc(), dot);
  Type type = withLayout(dot.getType(), product.sumLayout());
  copies[{dot, type}] =
      DotOp::create(b, type, left, right, sums, static_cast<Unit>(product.unit),
                    product.warps);
}

/// These ops are not copied, but change their types in the end.
void Assigner::visitControlFlow(Operation *op) {
  SmallVector<Channel> channels = findChannels(op);
  llvm::erase_if(channels,
                 [](Channel &each) { return !isTile(each.targets[0]); });
  for (const Channel &channel : channels) {
    for (Value target : channel.targets) {
      Type type = withLayout(target.getType(), *homes.find(target));
      copies[{target, type}] = target;
      newTypes.emplace_back(target, type);
    }
  }
  for (Region &region : op->getRegions())
    visit(region);
  for (const Channel &channel : channels)
    for (OpOperand *source : channel.sources)
      newOperands.emplace_back(
          source, get(source->get(), *homes.find(channel.targets[0])));
}

void Assigner::visitOther(Operation *op) {
  bool givesTiles = llvm::any_of(op->getResults(), isTile);
  std::optional<BitLayout> home =
      givesTiles ? homes.find(op->getResult(0)) : std::nullopt;
  if (givesTiles ? !home : llvm::none_of(op->getOperands(), isTile))
    return;

  BitLayout results = home.value_or(BitLayout::everywhere(threads));
  Operation *twin = nullptr;
  if (isa<tile::StoreOp>(op))
    twin = copy(op, homes.ofAccess(op), results);
  else if (isa<tile::ReduceOp, tile::HistogramOp>(op))
    twin = copy(op, homes.among(op->getOperands()), results);
  else
    twin = copyIn(op, results);
  if (!givesTiles || !wouldOpBeTriviallyDead(op))
    replaced.emplace_back(op, twin);
}

void Assigner::visit(Region &region) {
  for (Operation *op :
       llvm::to_vector(llvm::make_pointer_range(region.getOps()))) {
    if (auto dot = dyn_cast<tile::DotOp>(op))
      visitDot(dot);
    else if (isControlFlow(op))
      visitControlFlow(op);
    else if (!op->hasTrait<OpTrait::IsTerminator>())
      visitOther(op);
  }
}

void Assigner::finish() {
  for (auto [operand, value] : newOperands)
    operand->set(value);
  for (auto [value, type] : newTypes)
    value.setType(type);
  for (auto [original, twin] : replaced) {
    original->replaceAllUsesWith(twin);
    original->erase();
  }
}

/// Each element takes an instruction for each op, and few fit in registers.
static LogicalResult checkSizes(tile::KernelOp kernel) {
  constexpr int64_t kMostElementsPerThread = 2048;
  int64_t threads = countThreads(kernel);
  WalkResult outcome = kernel.walk([&](Operation *op) -> WalkResult {
    for (Type type : op->getResultTypes())
      if (int64_t each = tile::countElements(type) / threads;
          each > kMostElementsPerThread)
        return emitError(op->getLoc())
               << "a tile of type " << type << " is too large: each of the "
               << threads << " threads would hold " << each
               << " elements, and the most is " << kMostElementsPerThread
               << "; use smaller blocks or more warps";
    return WalkResult::advance();
  });
  return failure(outcome.wasInterrupted());
}

namespace {
struct AssignLayouts : tensorc::impl::AssignLayoutsBase<AssignLayouts> {
  using Base::Base;

  void runOnOperation() override {
    for (auto kernel : getOperation().getOps<tile::KernelOp>()) {
      if (kernel.isExternal())
        continue;
      Result<DeviceInfo> device = describeArch(arch);
      if (!device.ok())
        emitError(kernel.getLoc(), device.status().message());
      if (!device.ok() || failed(checkSizes(kernel)))
        return signalPassFailure();
      Assigner assigner(kernel, *device);
      assigner.visit(kernel.getBody());
      assigner.finish();

      eraseDeadOps(kernel);
    }
  }
};
} // namespace
