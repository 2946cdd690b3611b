//===- Regions.cpp - Regions in general, and branches ---------------------===//

#include "lib/Frontend/Tile/Regions.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace tensorc;
using namespace tensorc::tl;
namespace scf = mlir::scf;

Parts tl::flatten(const Values &values) {
  Parts parts;
  for (const Value &value : values)
    llvm::append_range(parts, useParts(value));
  return parts;
}

Values tl::unflatten(const Values &like, mlir::ValueRange parts) {
  Values values;
  values.reserve(like.size());
  for (const Value &value : like) {
    size_t count = std::max<size_t>(Definition::of(value)->parts.size(), 1);
    values.push_back(define(value.type(), parts.take_front(count)));
    parts = parts.drop_front(count);
  }
  return values;
}

mlir::Block *tl::addBlock(mlir::Region &region, mlir::TypeRange types) {
  llvm::SmallVector<mlir::Location> locations(types.size(), builder().getLoc());
  return builder().createBlock(&region, {}, types, locations);
}

void tl::openRegion(OpenRegion region, mlir::Block *block) {
  State::current().regions.push_back(std::move(region));
  builder().setInsertionPointToEnd(block);
}

OpenRegion tl::closeRegion() {
  std::vector<OpenRegion> &regions = State::current().regions;
  OpenRegion region = std::move(regions.back());
  regions.pop_back();
  builder().setInsertionPointToEnd(region.op->getBlock());
  return region;
}

bool tl::checkInnermost(State &state, std::string_view function,
                        std::initializer_list<OpenRegion::Kind> kinds) {
  if (checkCurrent(state) &&
      !llvm::is_contained(kinds, state.regions.back().kind))
    refuse(function, " does not match the latest region to begin");
  return state.isBuilding();
}

bool tl::checkSameTypes(const Values &xs, std::string_view first,
                        const Values &ys, std::string_view second,
                        const Names &names) {
  if (xs.size() != ys.size())
    return refuse("the number of values is ", xs.size(), " ", first, ", but ",
                  ys.size(), " ", second)
        .ok();
  for (auto [index, x, y] : llvm::enumerate(xs, ys))
    if (x.ok() && y.ok() && x.type() != y.type())
      return refuseType(index < names.size() ? "'" + names[index] + "'"
                                             : "value " + std::to_string(index),
                        " is ", x, " ", first, ", but ", y, " ", second)
          .ok();
  return true;
}

mlir::Value tl::useCondition(const Value &condition) {
  if (!isScalar(condition))
    refuseType("a condition must be a scalar, but is ", condition);
  return use(cast(condition, DType::Bool));
}

Values tl::readVariables(const Variables &variables) {
  Values values;
  values.reserve(variables.size());
  for (const Value *variable : variables)
    values.push_back(*variable);
  return values;
}

void tl::assignVariables(const Variables &variables,
                         llvm::ArrayRef<Value> values) {
  for (auto [variable, value] : llvm::zip(variables, values))
    *variable = value;
}

Values Builder::end(const Values &next, const Names &names) {
  Call call;
  if (!checkInnermost(
          *state, "end",
          {OpenRegion::For, OpenRegion::WhileBody, OpenRegion::Combiner}))
    return Values(next.size());
  if (state->regions.back().kind == OpenRegion::Combiner)
    return endCombiner(next, next.size());
  return endLoop(next, names);
}

void Builder::discard() {
  Call call;
  if (checkCurrent(*state) && state->regions.size() == 1)
    refuse("there is no region to discard");
  if (!state->isBuilding())
    return;
  mlir::Operation *op = closeRegion().op;
  // Ops that use its results may follow it already.
  while (mlir::Operation *next = op->getNextNode())
    next->getBlock()->back().erase();
  op->erase();
}

//===----------------------------------------------------------------------===//
// Branches
//===----------------------------------------------------------------------===//

/// The op has no results until `endIf` replaces it.
static void beginIf(const Value &condition) {
  mlir::Value holds = useCondition(condition);
  if (!isBuilding())
    return;
  auto branch = scf::IfOp::create(builder(), mlir::TypeRange(), holds,
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  openRegion({OpenRegion::Then, branch}, branch.thenBlock());
}

static void beginElse(State &state) {
  if (!checkInnermost(state, "beginElse", {OpenRegion::Then}))
    return;
  OpenRegion then = closeRegion();
  openRegion({.kind = OpenRegion::Else, .op = then.op, .thenId = then.id},
             llvm::cast<scf::IfOp>(then.op).elseBlock());
}

static Values endIf(State &state, const Values &ifTrue, const Values &ifFalse,
                    const Names &names) {
  Values failed(ifTrue.size());
  if (state.isBuilding() && state.regions.back().kind == OpenRegion::Then)
    beginElse(state);
  if (!checkInnermost(state, "endIf", {OpenRegion::Else}) ||
      !checkSameTypes(ifTrue, "if the condition holds", ifFalse,
                      "if it does not", names))
    return failed;
  Parts elseParts = flatten(ifFalse);
  OpenRegion region = closeRegion();
  auto old = llvm::cast<scf::IfOp>(region.op);
  openRegion({.kind = OpenRegion::Then, .op = old, .id = region.thenId},
             old.thenBlock());
  Parts parts = flatten(ifTrue);
  closeRegion();
  if (!isBuilding())
    return failed;

  // What is the same either way comes from before the branch.
  Parts thenYields, elseYields;
  for (auto [x, y] : llvm::zip(parts, elseParts))
    if (x != y) {
      thenYields.push_back(x);
      elseYields.push_back(y);
    }
  auto branch = scf::IfOp::create(
      state.b, old.getLoc(), mlir::ValueRange(thenYields).getTypes(),
      old.getCondition(), /*addThenBlock=*/false, /*addElseBlock=*/false);
  branch.getThenRegion().takeBody(old.getThenRegion());
  branch.getElseRegion().takeBody(old.getElseRegion());
  old.erase();
  for (const auto &[block, yields] :
       {std::pair(branch.thenBlock(), thenYields),
        std::pair(branch.elseBlock(), elseYields)}) {
    auto b = mlir::OpBuilder::atBlockEnd(block);
    scf::YieldOp::create(b, branch.getLoc(), yields);
  }
  unsigned taken = 0;
  for (auto [x, y] : llvm::zip(parts, elseParts))
    if (x != y)
      x = branch.getResult(taken++);
  return unflatten(ifTrue, parts);
}

void Builder::beginIf(const Value &condition) {
  Call call;
  if (checkCurrent(*state))
    ::beginIf(condition);
}

void Builder::beginElse() { ::beginElse(*state); }

Values Builder::endIf(const Values &ifTrue, const Values &ifFalse,
                      const Names &names) {
  return ::endIf(*state, ifTrue, ifFalse, names);
}

void tl::ifElse(const Operand &condition, const Variables &assigned,
                const std::function<void()> &ifTrue,
                const std::function<void()> &ifFalse) {
  Call call(condition);
  Values before = readVariables(assigned);
  beginIf(condition);
  call.callBack(ifTrue);
  Values afterThen = readVariables(assigned);
  assignVariables(assigned, before);
  beginElse(State::current());
  call.callBack(ifFalse);
  assignVariables(assigned, endIf(State::current(), afterThen,
                                  readVariables(assigned), {}));
}
