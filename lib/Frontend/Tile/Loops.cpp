//===- Loops.cpp - `for` and `while` --------------------------------------===//

#include "lib/Frontend/Tile/Regions.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace tensorc;
using namespace tensorc::tl;
namespace scf = mlir::scf;

static bool checkRange(const Range &range) {
  for (const Value &bound : {range.start, range.stop, range.step})
    if (!isInteger(bound) || !isScalar(bound))
      return refuseType("a range takes scalar integers, but got ", range.start,
                        ", ", range.stop, " and ", range.step)
          .ok();
  if (range.numStages && *range.numStages < 0)
    return refuse("num_stages cannot be negative, but is ", *range.numStages)
        .ok();
  return true;
}

static std::optional<double> findLiteral(const Value &x) {
  const Definition *definition = Definition::of(x);
  if (!definition || !definition->literal)
    return std::nullopt;
  return toDouble(*definition->literal);
}

/// How often a loop runs, unsigned. For range(10, 0, -3) the distance is 10 and
/// the stride 3, which gives (10 - 1) / 3 + 1.
static Value countTrips(const Range &range, DType index) {
  // In i64, u32 bounds can go with negative ones.
  DType wide = index == DType::U32 ? DType::I64 : index;
  DType count = integerType(bitWidth(wide), /*hasSign=*/false);
  Value start = cast(range.start, wide);
  Value stop = cast(range.stop, wide);
  Value step = cast(range.step, wide);
  Value rises = range.step > 0;
  Value runs = where(rises, start < stop, range.step < 0 && start > stop);
  Value distance = cast(where(rises, stop - start, start - stop), count);
  Value stride = maximum(cast(where(rises, step, -step), count), 1);
  return where(runs, intDiv(distance - 1, stride) + 1, 0);
}

static Values beginFor(const Range &range, const Values &carried) {
  Values failed(carried.size() + 1);
  if (!checkRange(range))
    return failed;
  std::optional<double> literalStep = findLiteral(range.step);
  if (literalStep == 0)
    refuse("the step of a range cannot be zero");
  DType index = DType::I32;
  for (const Value &bound : {range.start, range.stop, range.step})
    index = promoteIntegers(index, bound.dtype());

  // Any other loop counts its trips, and works out its index from the count.
  bool isDirect = literalStep > 0 && isSigned(index);
  Value start = cast(range.start, index);
  Value step = cast(range.step, index);
  Value stop = isDirect ? cast(range.stop, index) : countTrips(range, index);
  Parts bounds = flatten({isDirect ? start : constant(0, stop.dtype()), stop,
                          isDirect ? step : constant(1, stop.dtype())});
  Parts initial = flatten(carried);
  if (!isBuilding())
    return failed;

  auto loop = scf::ForOp::create(
      builder(), bounds[0], bounds[1], bounds[2], initial,
      [](auto &&...) { /* `end` adds the yield. */ },
      /*unsignedCmp=*/!isDirect);
  if (range.numStages)
    loop->setAttr(tile::kNumStagesAttr,
                  builder().getI64IntegerAttr(*range.numStages));
  openRegion({OpenRegion::For, loop, carried}, loop.getBody());
  Value counter = define(stop.type(), loop.getInductionVar());
  Values arguments = unflatten(carried, loop.getRegionIterArgs());
  arguments.insert(arguments.begin(),
                   isDirect ? counter : start + cast(counter, index) * step);
  return arguments;
}

static Values beginWhile(const Values &carried) {
  Parts initial = flatten(carried);
  if (!isBuilding())
    return Values(carried.size());
  mlir::TypeRange types = mlir::ValueRange(initial).getTypes();
  auto loop = scf::WhileOp::create(builder(), types, initial);
  addBlock(loop.getAfter(), types);
  openRegion({OpenRegion::Condition, loop, carried},
             addBlock(loop.getBefore(), types));
  return unflatten(carried, loop.getBeforeArguments());
}

static Values beginWhileBody(State &state, const Value &condition) {
  if (!checkInnermost(state, "beginWhileBody", {OpenRegion::Condition}))
    return {};
  Values carried = state.regions.back().carried;
  mlir::Value holds = useCondition(condition);
  if (!holds)
    return Values(carried.size());
  auto loop = llvm::cast<scf::WhileOp>(state.regions.back().op);
  scf::ConditionOp::create(state.b, holds, loop.getBeforeArguments());
  closeRegion();
  openRegion({OpenRegion::WhileBody, loop, carried}, loop.getAfterBody());
  return unflatten(carried, loop.getAfterArguments());
}

/// The results of `loop`. What it does not change, such as the strides of a
/// block pointer, is taken from before it, where it may be a known constant.
static Parts bypassInvariants(scf::ForOp loop) {
  Parts results(loop.getResults());
  for (auto [result, initial, argument, next] :
       llvm::zip(results, loop.getInitArgs(), loop.getRegionIterArgs(),
                 loop.getYieldedValues()))
    if (next == argument) {
      mlir::Value(argument).replaceAllUsesWith(initial);
      result = initial;
    }
  return results;
}

Values tl::endLoop(const Values &next, const Names &names) {
  if (isBuilding())
    checkSameTypes(State::current().regions.back().carried, "before the loop",
                   next, "at the end of its body", names);
  Parts yielded = flatten(next);
  if (!isBuilding())
    return Values(next.size());
  scf::YieldOp::create(builder(), yielded);
  OpenRegion region = closeRegion();
  if (auto loop = llvm::dyn_cast<scf::ForOp>(region.op))
    return unflatten(region.carried, bypassInvariants(loop));
  return unflatten(region.carried, region.op->getResults());
}

Values Builder::beginFor(const Range &range, const Values &carried) {
  Call call;
  return checkCurrent(*state) ? ::beginFor(range, carried)
                              : Values(carried.size() + 1);
}

Values Builder::beginWhile(const Values &carried) {
  return checkCurrent(*state) ? ::beginWhile(carried) : Values(carried.size());
}

Values Builder::beginWhileBody(const Value &condition) {
  Call call;
  return ::beginWhileBody(*state, condition);
}

void tl::forRange(const Range &range, const Variables &carried,
                  const std::function<void(const Value &)> &body, Where where) {
  Call call(where);
  Values arguments = beginFor(range, readVariables(carried));
  assignVariables(carried, llvm::ArrayRef(arguments).drop_front());
  call.callBack([&] { body(arguments.front()); });
  assignVariables(carried, endLoop(readVariables(carried)));
}

void tl::whileLoop(const Variables &carried,
                   const std::function<Value()> &condition,
                   const std::function<void()> &body, Where where) {
  Call call(where);
  assignVariables(carried, beginWhile(readVariables(carried)));
  Value holds;
  call.callBack([&] { holds = condition(); });
  assignVariables(carried, beginWhileBody(State::current(), holds));
  call.callBack(body);
  assignVariables(carried, endLoop(readVariables(carried)));
}
