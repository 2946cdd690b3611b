//===- Feed.cpp - How factors get into a ring of stages -------------------===//

#include "lib/Transforms/Simt/Feed.h"

#include "dialects/Plan/PlanOps.h"
#include "runtime/KernelCall.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::simt;
using namespace tensorc::schedule;

static VectorAttr vectorOf(tile::LoadOp load) {
  return load->getAttrOfType<VectorAttr>(kVectorAttr);
}

Value Feed::stageOf(Fetched factor, Value step) const {
  Value count = arith::ConstantIntOp::create(b, stages, 32);
  return StageOp::create(b, factor.share.getType(), factor.ring,
                         b.createOrFold<arith::RemUIOp>(step, count));
}

SmallVector<Value> Feed::rings() const {
  return llvm::map_to_vector(factors, std::mem_fn(&Fetched::ring));
}

namespace {
/// Each thread copies its own elements, and the block's barrier tells the rest.
class ThreadFeed : public Feed {
public:
  ThreadFeed(ImplicitLocOpBuilder &b, ArrayRef<Fetched> factors, int64_t stages)
      : Feed(b, factors, stages) {}

  SmallVector<Value> inputs() override {
    SmallVector<Value> values;
    for (Fetched factor : factors)
      values.append({factor.load.getPointer(), factor.load.getMask()});
    return values;
  }
  void start(Value step, const IRMapping &values) override {
    for (Fetched factor : factors)
      CopyOp::create(b, factor.load.getLoc(),
                     values.lookupOrDefault(Value(factor.load.getPointer())),
                     values.lookupOrDefault(Value(factor.load.getMask())),
                     stageOf(factor, step), vectorOf(factor.load));
  }
  void commit() override { CommitCopiesOp::create(b); }
  void await(Value) override { AwaitCopiesOp::create(b, rings(), stages - 2); }
  void release(Value, bool comesFirst) override {
    if (comesFirst)
      tile::BarrierOp::create(b);
  }
  void close() override { AwaitCopiesOp::create(b, rings(), 0); }
};

/// A descriptor load as TMA sees it, with the innermost axis first.
struct Box {
  SmallVector<Value, 2> offsets() const {
    OperandRange all = WindowOp(window).getOffsets();
    return {all[inner], all[1 - inner]};
  }

  plan::TensorMapAttr map;
  WindowOp window;
  unsigned inner;
};

/// One thread asks for whole tiles, and mbarriers tell the rest.
class BoxFeed : public Feed {
public:
  BoxFeed(ImplicitLocOpBuilder &b, ArrayRef<Fetched> factors, int64_t stages,
          SmallVector<Box> boxes)
      : Feed(b, factors, stages), boxes(std::move(boxes)) {}

  SmallVector<Value> inputs() override {
    SmallVector<Value> values;
    for (const Box &box : boxes)
      values.append(box.offsets());
    return values;
  }
  void open() override {
    auto pairs = RankedTensorType::get({stages, 2}, b.getI64Type());
    barriers = AllocOp::create(b, SharedType::get(b.getContext(), pairs, 1, 1));
    OpenRingOp::create(b, barriers);
  }
  void start(Value step, const IRMapping &values) override;
  void await(Value step) override { AwaitFillOp::create(b, barriers, step); }
  void release(Value step, bool) override {
    ReleaseOp::create(b, barriers, step);
  }
  void close() override { CloseRingOp::create(b, barriers, rings()); }

private:
  SmallVector<Box> boxes;
  Value barriers;
};
} // namespace

void BoxFeed::start(Value step, const IRMapping &values) {
  SmallVector<Value> targets, offsets;
  SmallVector<Attribute> maps;
  for (auto [factor, box] : llvm::zip_equal(factors, boxes)) {
    targets.push_back(stageOf(factor, step));
    maps.push_back(box.map);
    for (Value offset : box.offsets())
      offsets.push_back(values.lookupOrDefault(offset));
  }
  FillOp::create(b, barriers, step, targets, offsets, b.getArrayAttr(maps));
}

static std::optional<int64_t> findParameter(Value value) {
  auto parameter = dyn_cast<BlockArgument>(value);
  if (parameter && isa<tile::KernelOp>(parameter.getOwner()->getParentOp()))
    return parameter.getArgNumber();
  return std::nullopt;
}

/// `value` times `scale` as a tensor map holds it. Only a kernel that is
/// launched by itself has its parameters put in.
static std::optional<int64_t> describeNumber(Value value, int64_t scale,
                                             bool isLaunchedAlone) {
  if (APInt number; matchPattern(value, m_ConstantInt(&number)))
    return number.isStrictlyPositive() && number.isIntN(31)
               ? std::optional(number.getSExtValue() * scale)
               : std::nullopt;
  if (auto widen = value.getDefiningOp<arith::ExtSIOp>())
    value = widen.getIn();
  std::optional<int64_t> parameter = findParameter(value);
  if (parameter && isLaunchedAlone)
    return runtime::valueOfParameter(*parameter);
  return std::nullopt;
}

/// A load that takes whole vectors has shown all that TMA needs to be aligned.
static std::optional<Box> findBox(Fetched factor) {
  auto window = findOrigin(factor.load.getPointer(), /*stopsAtWindow=*/true)
                    .getDefiningOp<WindowOp>();
  std::optional<TensorBox> box = factor.share.getType().getFactorTile().box();
  if (!window || !box || window.getShape().size() != 2 ||
      vectorOf(factor.load).getWidth() * box->map.elementBytes != kVectorBytes)
    return std::nullopt;

  unsigned inner = matchPattern(window.getStrides()[1], m_One()),
           outer = 1 - inner;
  int64_t bytes = box->map.elementBytes;
  bool isAlone = window->getParentOfType<tile::KernelOp>().isPublic();
  auto base = findParameter(window.getBase());
  auto length = describeNumber(window.getShape()[inner], 1, isAlone);
  auto rows = describeNumber(window.getShape()[outer], 1, isAlone);
  auto stride = describeNumber(window.getStrides()[outer], bytes, isAlone);
  if (!matchPattern(window.getStrides()[inner], m_One()) || !base || !length ||
      !rows || !stride)
    return std::nullopt;
  return Box{plan::TensorMapAttr::get(window.getContext(), *base, 0, bytes,
                                      /*roundsToTf32=*/false, {*length, *rows},
                                      {bytes, *stride}, box->map.box,
                                      box->map.swizzleBytes),
             window, inner};
}

std::unique_ptr<Feed> Feed::create(ImplicitLocOpBuilder &b,
                                   ArrayRef<Fetched> factors, int64_t stages) {
  SmallVector<Box> boxes;
  for (Fetched factor : factors)
    if (std::optional<Box> box = findBox(factor))
      boxes.push_back(*std::move(box));
  if (boxes.size() == factors.size())
    return std::make_unique<BoxFeed>(b, factors, stages, std::move(boxes));
  return std::make_unique<ThreadFeed>(b, factors, stages);
}
