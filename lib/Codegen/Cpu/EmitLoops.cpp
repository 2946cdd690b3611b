//===- EmitLoops.cpp - Pointwise work, sums and rows on the host ----------===//
//
// The bodies are scalar. Each schedule arranges for an innermost loop whose
// iterations are independent, which LLVM then turns into vectors.
//
//===----------------------------------------------------------------------===//

#include "lib/Codegen/Cpu/Emitters.h"
#include "lib/Codegen/RowProgram.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using namespace tensorc::schedule;

namespace {
/// Running sums in scratch memory, with an array for each value of the nest.
class Sums {
public:
  Sums(const NestKernel &kernel, Value scratch, int64_t count) {
    Pointer start(kernel.builder, scratch, kernel.builder.getI8Type());
    for (Value identity : kernel.identities()) {
      Type type = identity.getType();
      arrays.push_back((start + bytes).as(type));
      bytes += roundUp(count * storageBytes(type), kCacheLineBytes);
    }
  }

  Values load(const Index &index) const {
    return llvm::map_to_vector(arrays, [&](const Pointer &array) {
      return (array + index).load(1)[0];
    });
  }
  void store(const Index &index, ValueRange values) const {
    for (auto [array, value] : llvm::zip_equal(arrays, values))
      (array + index).store(value);
  }

  int64_t bytes = 0;

private:
  SmallVector<Pointer> arrays;
};

class LoopEmitter {
public:
  LoopEmitter(const NestKernel &kernel, const Tile &tile)
      : kernel(kernel), problem(kernel.problem), b(kernel.builder), tile(tile),
        first(b, problem.modes()),
        parallel(sweepOrder(problem, problem.parallel())),
        reduced(sweepOrder(problem, problem.reduced())) {}

  void emitScalar();
  void emitPoints();
  void emitRows();
  void emitRowsTogether(int64_t count);
  int64_t emitLanes(Value scratch, int64_t lanes);
  int64_t emitColumns(Value scratch);

private:
  Values addTerm(ValueRange sums, const Point &point) const;
  Values sumInLoops(const Point &point) const;
  Values sumAt(const Point &point) const;

  const NestKernel &kernel;
  const Problem &problem;
  KernelBuilder &b;
  const Tile &tile;
  Point first;
  ModeOrder parallel, reduced;
};
} // namespace

Values LoopEmitter::addTerm(ValueRange sums, const Point &point) const {
  SmallVector<Values> factors;
  for (const Operand &factor : problem.factors)
    factors.push_back(kernel.load(factor, point.strip()));
  return kernel.combine(sums, kernel.terms(factors)[0]);
}

Values LoopEmitter::sumInLoops(const Point &point) const {
  return forEachPoint(b, reduced, first, problem.extents, kernel.identities(),
                      [&](const Point &term, const Values &sums) {
                        return addTerm(sums, point + term);
                      });
}

Values LoopEmitter::sumAt(const Point &point) const {
  if (!isShortSum(problem))
    return sumInLoops(point);
  DigitList terms = digitsOf(reduced, problem.extents);
  Values sums = kernel.identities();
  for (int64_t term = 0; term < volume(terms); ++term)
    sums = addTerm(sums, point.moved(terms, first.zero + term));
  return sums;
}

void LoopEmitter::emitScalar() {
  forEachPoint(b, parallel, first, tile.sizes, [&](const Point &point) {
    if (problem.rowwise)
      emitRowSerially(kernel, point.strip());
    else
      finishPoint(kernel, point,
                  problem.isPointwise() ? Values() : sumInLoops(point));
  });
}

void LoopEmitter::emitPoints() {
  forEachPointInVectors(
      b, parallel, tile.skip, tile.sizes, [&](const Point &inTile) {
        Point point = tile.origin + inTile;
        finishPoint(kernel, point,
                    problem.isPointwise() ? Values() : sumAt(point));
      });
}

void LoopEmitter::emitRows() {
  forEachPoint(b, parallel, tile.skip, tile.sizes, [&](const Point &inTile) {
    emitRowSerially(kernel, (tile.origin + inTile).strip());
    // The passes along the row are annotated; the nest's own loops are not.
    for (auto pass : b.getInsertionBlock()->getOps<scf::ForOp>())
      if (pass->hasAttr("loop_annotation"))
        allowVectors(pass, /*reorderSums=*/!problem.hasScan);
  });
}

void LoopEmitter::emitRowsTogether(int64_t count) {
  unsigned mode = parallel.front();
  ModeOrder slower(llvm::drop_begin(parallel));
  forEachPoint(b, slower, tile.skip, tile.sizes, [&](const Point &inTile) {
    b.loop(tile.skip[mode], tile.sizes[mode], count, [&](Index row) {
      Point start = (tile.origin + inTile).moved(mode, row);
      emitRow(kernel, {.rows = start.strip(mode, count),
                       .strips = digitsOf(problem.reduced(), problem.extents),
                       .vectorMode = mode});
    });
  });
}

int64_t LoopEmitter::emitLanes(Value scratch, int64_t lanes) {
  Sums sums(kernel, scratch, lanes);
  unsigned mode = reduced.front();
  auto forEachLane = [&](const Size &count, function_ref<void(Index)> body) {
    Hinted end = Hinted::from(SmallVector<Size>(problem.modes(), count));
    forEachPointInVectors(b, {mode}, first, end,
                          [&](const Point &lane) { body(lane[mode]); });
  };
  auto addTerms = [&](const Point &start, const Size &count) {
    forEachLane(count, [&](Index lane) {
      sums.store(lane, addTerm(sums.load(lane), start.moved(mode, lane)));
    });
  };
  Size whole = problem.extents.exact(mode).over(lanes) * lanes;
  Size rest = problem.extents.exact(mode) - whole;
  ModeOrder slower(llvm::drop_begin(reduced));

  forEachPoint(b, parallel, tile.skip, tile.sizes, [&](const Point &inTile) {
    Point point = tile.origin + inTile;
    forEachLane(lanes,
                [&](Index lane) { sums.store(lane, kernel.identities()); });
    forEachPoint(b, slower, first, problem.extents, [&](const Point &outer) {
      Point row = point + outer;
      b.loop(first.zero, whole, lanes,
             [&](Index start) { addTerms(row.moved(mode, start), lanes); });
      if (rest != 0)
        addTerms(row.moved(mode, first.zero + whole), rest);
    });
    finishPoint(kernel, point,
                b.loop(first.zero + 1, lanes, 1, sums.load(first.zero),
                       [&](Index lane, const Values &total) {
                         return kernel.combine(total, sums.load(lane));
                       }));
  });
  return sums.bytes;
}

int64_t LoopEmitter::emitColumns(Value scratch) {
  unsigned mode = parallel.front();
  Sums sums(kernel, scratch, tile.sizes[mode]);
  ModeOrder slower(llvm::drop_begin(parallel));
  forEachPoint(b, slower, tile.skip, tile.sizes, [&](const Point &inTile) {
    auto forEachColumn = [&](const Point &begin,
                             function_ref<void(Index, const Point &)> body) {
      forEachPointInVectors(b, {mode}, begin, tile.sizes,
                            [&](const Point &column) {
                              body(column[mode], tile.origin + inTile + column);
                            });
    };
    forEachColumn(first, [&](Index column, const Point &) {
      sums.store(column, kernel.identities());
    });
    forEachPoint(b, reduced, first, problem.extents, [&](const Point &term) {
      forEachColumn(problem.extents.isStatic(mode) ? first : tile.skip,
                    [&](Index column, const Point &point) {
                      sums.store(column,
                                 addTerm(sums.load(column), point + term));
                    });
    });
    forEachColumn(tile.skip, [&](Index column, const Point &point) {
      finishPoint(kernel, point, sums.load(column));
    });
  });
  return sums.bytes;
}

int64_t codegen::emitLoops(const NestKernel &kernel,
                           const CpuSchedule &schedule, const Tile &tile,
                           Value scratch) {
  LoopEmitter emitter(kernel, tile);
  if (schedule.kind == CpuSchedule::Lanes)
    return emitter.emitLanes(scratch, schedule.lanes);
  if (schedule.kind == CpuSchedule::Columns)
    return emitter.emitColumns(scratch);
  if (schedule.kind == CpuSchedule::Scalar)
    emitter.emitScalar();
  else if (schedule.lanes > 1)
    emitter.emitRowsTogether(schedule.lanes);
  else if (kernel.problem.rowwise)
    emitter.emitRows();
  else
    emitter.emitPoints();
  return 0;
}
