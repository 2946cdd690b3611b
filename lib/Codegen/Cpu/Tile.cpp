//===- Tile.cpp - Loops over one tile of a nest ---------------------------===//

#include "lib/Codegen/Cpu/Tile.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using namespace tensorc::schedule;

Point::Point(KernelBuilder &builder, unsigned modes)
    : zero(builder, builder.getI64Type(), 0), coordinates(modes, zero) {}

Point Point::operator+(const Point &other) const {
  Point sum = *this;
  for (auto [mode, coordinate] : llvm::enumerate(sum.coordinates))
    coordinate = coordinate + other[mode];
  return sum;
}

Point Point::moved(unsigned mode, const Index &steps) const {
  Point point = *this;
  point[mode] = point[mode] + steps;
  return point;
}

Point Point::moved(const DigitList &digits, const Index &index) const {
  Point point = *this;
  for (const Digit &digit : digits)
    point[digit.mode] =
        point[digit.mode] +
        offsetOf(digits, index,
                 coordinateStrides(digit.mode, coordinates.size()));
  return point;
}

Index Point::offset(const Hinted &strides) const {
  Index sum = zero;
  for (auto [mode, coordinate] : llvm::enumerate(coordinates))
    sum = sum + coordinate * strides.exact(mode);
  return sum;
}

Strip Point::strip(std::optional<unsigned> mode, int64_t width) const {
  return {
      [point = *this](const Hinted &strides) { return point.offset(strides); },
      mode, width};
}

Tile::Tile(KernelBuilder &builder, const PerMode &sizes)
    : sizes(sizes), origin(builder, sizes.size()), skip(origin) {}

Tile Tile::at(const DigitList &tiles, const Index &index,
              const Hinted &extents) const {
  Tile tile = *this;
  tile.origin = origin.moved(tiles, index);
  for (const Digit &digit : tiles) {
    unsigned mode = digit.mode;
    if (extents.exact(mode).isMultipleOf(sizes[mode]))
      continue;
    Index start = tile.origin[mode];
    tile.origin[mode] = start.min(extents.exact(mode) - sizes[mode]);
    tile.skip[mode] = start + tile.origin[mode] * -1;
  }
  return tile;
}

/// One loop for each of `modes`, the last outermost.
static Values nestLoops(KernelBuilder &b, ArrayRef<unsigned> modes,
                        const Point &begin, const Hinted &end,
                        const Point &outer, ValueRange carried,
                        PointBody body) {
  if (modes.empty())
    return body(outer, carried);
  unsigned mode = modes.back();
  return b.loop(begin[mode], end.exact(mode), 1, carried,
                [&](Index index, const Values &values) {
                  return nestLoops(b, modes.drop_back(), begin, end,
                                   outer.moved(mode, index), values, body);
                });
}

Values codegen::forEachPoint(KernelBuilder &b, const ModeOrder &order,
                             const Point &begin, const Hinted &end,
                             ValueRange carried, PointBody body) {
  constexpr size_t kOwnLoops = 3;
  ModeOrder own, shared;
  for (unsigned mode : order)
    if (end[mode] > 1)
      (own.size() < kOwnLoops || begin[mode].varyingPart() ? own : shared)
          .push_back(mode);
  DigitList digits = digitsOf(shared, end);
  Point first(b, end.size());
  return b.loop(first.zero, exactVolume(digits), 1, carried,
                [&](Index index, const Values &values) {
                  return nestLoops(b, own, begin, end,
                                   first.moved(digits, index), values, body);
                });
}

void codegen::forEachPoint(KernelBuilder &b, const ModeOrder &order,
                           const Point &begin, const Hinted &end,
                           function_ref<void(const Point &)> body) {
  forEachPoint(b, order, begin, end, {},
               [&](const Point &point, const Values &) {
                 body(point);
                 return Values();
               });
}

void codegen::forEachPointInVectors(KernelBuilder &b, const ModeOrder &order,
                                    const Point &begin, const Hinted &end,
                                    function_ref<void(const Point &)> body) {
  Block *outside = b.getInsertionBlock(), *innermost = nullptr;
  forEachPoint(b, order, begin, end, [&](const Point &point) {
    innermost = b.getInsertionBlock();
    body(point);
  });
  if (innermost != outside)
    allowVectors(cast<scf::ForOp>(innermost->getParentOp()));
}

void codegen::allowVectors(scf::ForOp loop, bool reorderSums) {
  Builder b(loop);
  MLIRContext *context = b.getContext();
  auto group = LLVM::AccessGroupAttr::get(context);
  loop.walk([&](LLVM::AccessGroupOpInterface access) {
    access.setAccessGroups(b.getArrayAttr(group));
  });

  // LLVM takes an explicit request for vectors as leave to reorder. Without
  // unrolling it keeps one vector of sums, and compiles much less code.
  LLVM::LoopVectorizeAttr vectorize;
  LLVM::LoopUnrollAttr unroll;
  if (reorderSums)
    vectorize = LLVM::LoopVectorizeAttr::get(context, b.getBoolAttr(false), {},
                                             {}, {}, {}, {}, {});
  else
    unroll = LLVM::LoopUnrollAttr::get(context, b.getBoolAttr(true), {}, {}, {},
                                       {}, {}, {});
  loop->setAttr("loop_annotation",
                LLVM::LoopAnnotationAttr::get(context, {}, vectorize, {},
                                              unroll, {}, {}, {}, {}, {}, {},
                                              {}, {}, {}, {}, group));
}

void codegen::finishPoint(const NestKernel &kernel, const Point &point,
                          ValueRange sums) {
  SmallVector<Values> inputs;
  for (Value sum : sums)
    inputs.push_back({sum});
  for (const Operand &extra : kernel.problem.extras)
    inputs.push_back(kernel.load(extra, point.strip()));
  kernel.finishAndStore(point.strip(), inputs);
}
