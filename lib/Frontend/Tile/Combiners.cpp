//===- Combiners.cpp - Reductions and scans -------------------------------===//

#include "lib/Frontend/Tile/Regions.h"

using namespace tensorc;
using namespace tensorc::tl;

/// The axis, counted from the start, if the sources can be combined along it.
static std::optional<int64_t>
checkSources(std::string_view op, const Values &sources, int64_t axis) {
  if (sources.empty())
    refuse(op, " needs at least one source");
  for (const Value &source : sources)
    if (use(source) && source.shape() != sources.front().shape())
      refuse(op, " needs sources of one shape, but got ", sources.front(),
             " and ", source);
  return isBuilding() ? resolveAxis(op, sources.front(), axis) : std::nullopt;
}

static Values openCombiner(mlir::Operation *op, const Values &sources,
                           Values results) {
  Values elements;
  llvm::SmallVector<mlir::Type> types;
  for (const Value &source : llvm::concat<const Value>(sources, sources)) {
    elements.push_back(Definition::share({withShape(source.type(), {})}));
    types.push_back(toMlirType(elements.back().type()));
  }
  mlir::Block *block = addBlock(op->getRegion(0), types);
  openRegion({OpenRegion::Combiner, op,
              Values(elements.begin(), elements.begin() + sources.size()),
              std::move(results)},
             block);
  return unflatten(elements, block->getArguments());
}

static Values beginReduce(const Values &given, std::optional<int64_t> axis,
                          bool keepDims) {
  Values sources = given;
  if (!axis && !given.empty() &&
      llvm::all_equal(llvm::map_range(
          given, [](const Value &source) { return source.shape(); })))
    for (Value &source : sources)
      // Several sources must stay in step.
      source = ravel(source, /*canReorder=*/given.size() == 1);
  std::optional<int64_t> along =
      checkSources("reduce", sources, axis.value_or(0));
  if (!along)
    return Values(2 * given.size());

  Shape shape = sources.front().shape();
  shape.erase(shape.begin() + *along);
  auto types = llvm::map_to_vector(sources, [&](const Value &source) {
    return toMlirType(withShape(source.type(), shape));
  });
  auto op = tile::ReduceOp::create(builder(), types, flatten(sources), *along);
  Values results;
  results.reserve(sources.size());
  for (auto [source, result] : llvm::zip(given, op.getResults())) {
    Value value = define(withShape(source.type(), shape), result);
    if (keepDims)
      value = axis ? expandDims(value, *along)
                   : broadcastTo(value, Shape(source.shape().size(), 1));
    results.push_back(value);
  }
  return openCombiner(op, sources, std::move(results));
}

static Values beginScan(const Values &sources, int64_t axis, bool reverse) {
  std::optional<int64_t> along =
      checkSources("associative_scan", sources, axis);
  if (!along)
    return Values(2 * sources.size());
  Parts parts = flatten(sources);
  auto op = tile::ScanOp::create(builder(), mlir::ValueRange(parts).getTypes(),
                                 parts, *along, reverse);
  return openCombiner(op, sources, unflatten(sources, op.getResults()));
}

Values tl::endCombiner(const Values &combined, size_t count) {
  if (isBuilding())
    checkSameTypes(State::current().regions.back().carried, "in the sources",
                   combined, "from the combiner", {});
  Parts yielded = flatten(combined);
  if (!isBuilding())
    return Values(count);
  tile::YieldOp::create(builder(), yielded);
  return closeRegion().results;
}

Values Builder::beginReduce(const Values &sources, std::optional<int64_t> axis,
                            bool keepDims) {
  Call call;
  return checkCurrent(*state) ? ::beginReduce(sources, axis, keepDims)
                              : Values(2 * sources.size());
}

Values Builder::beginScan(const Values &sources, int64_t axis, bool reverse) {
  Call call;
  return checkCurrent(*state) ? ::beginScan(sources, axis, reverse)
                              : Values(2 * sources.size());
}

static Values fillCombiner(const Call &call, const Values &arguments,
                           const Combiner &combine) {
  auto middle = arguments.begin() + std::ssize(arguments) / 2;
  Values combined;
  call.callBack([&] {
    combined = combine({arguments.begin(), middle}, {middle, arguments.end()});
  });
  return endCombiner(combined, arguments.size() / 2);
}

Values tl::reduce(const Values &sources, std::optional<int64_t> axis,
                  const Combiner &combine, bool keepDims, Where where) {
  Call call(where);
  return fillCombiner(call, beginReduce(sources, axis, keepDims), combine);
}

Values tl::associativeScan(const Values &sources, int64_t axis,
                           const Combiner &combine, bool reverse, Where where) {
  Call call(where);
  return fillCombiner(call, beginScan(sources, axis, reverse), combine);
}
