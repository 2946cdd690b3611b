//===- EmitPacked.cpp - Products on the host, from packed tiles -----------===//
//
// For each tile along K a block packs A and B and adds their product to C, all
// three in its scratch memory. Then C goes through `finish` to the outputs.
//
//===----------------------------------------------------------------------===//

#include "lib/Codegen/Cpu/Emitters.h"
#include "lib/Schedule/Packing.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <bit>

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using namespace tensorc::schedule;

/// Transposes the square matrix whose rows are the vectors `rows`. Each round
/// interleaves the upper half of the rows with the lower, and so rotates the
/// bits of an element's position by one.
static Values transpose(KernelBuilder &b, Values rows) {
  int64_t side = rows.size(), half = side / 2;
  for (int64_t done = 1; done < side; done *= 2) {
    Values next;
    for (int64_t row = 0; row < side; ++row) {
      SmallVector<int64_t> mask;
      for (int64_t i = 0; i < side; ++i)
        mask.push_back(row % 2 * half + i / 2 + i % 2 * side);
      next.push_back(vector::ShuffleOp::create(b, rows[row / 2],
                                               rows[row / 2 + half], mask));
    }
    rows = std::move(next);
  }
  return rows;
}

namespace {
class PackedEmitter {
public:
  PackedEmitter(const NestKernel &kernel, const CpuSchedule &schedule,
                Value scratch)
      : kernel(kernel), problem(kernel.problem), b(kernel.builder),
        schedule(schedule), layout(layOutPacking(problem, schedule)),
        element(kernel.identity().getType()),
        scratch(b, scratch, element, problem.accumulatorBytes),
        first(b, problem.modes()) {}

  int64_t emit(const Tile &tile);

private:
  Pointer at(const PackedMatrix &matrix, const Index &row,
             const Index &column) const;
  void store(const Pointer &to, Value vector) const;
  Value loadVector(const Pointer &from) const;
  Value loadFactor(unsigned factor, const Strip &strip) const;
  void clearPadding() const;
  void packWhole(unsigned factor, const PackedMatrix &matrix,
                 const Tile &tile) const;
  void pack(unsigned factor, const PackedMatrix &matrix,
            const Tile &tile) const;
  Index firstNeeded(Group group, const Tile &tile, int64_t unit) const;
  void clearSums() const;
  Value multiplyAdd(Value x, Value y, Value sum) const;
  Values multiplyInRegisters(const Index &m, const Index &n,
                             const Index &firstK) const;
  void multiply(const Tile &tile, const Index &firstK, const Index &step) const;

  const NestKernel &kernel;
  const Problem &problem;
  KernelBuilder &b;
  const CpuSchedule &schedule;
  PackedLayout layout;
  Type element;
  VectorType vectorType = VectorType::get(schedule.lanes, element);
  Pointer scratch;
  Point first;
};
} // namespace

Pointer PackedEmitter::at(const PackedMatrix &matrix, const Index &row,
                          const Index &column) const {
  return scratch +
         (row * matrix.rowStride + column * matrix.columnStride + matrix.start);
}

void PackedEmitter::store(const Pointer &to, Value vector) const {
  LLVM::StoreOp::create(b, vector, to.address(), problem.accumulatorBytes);
}

Value PackedEmitter::loadVector(const Pointer &from) const {
  return LLVM::LoadOp::create(b, vectorType, from.address(),
                              problem.accumulatorBytes);
}

/// The multiplicands along `strip`, as a vector of the sums' type.
Value PackedEmitter::loadFactor(unsigned factor, const Strip &strip) const {
  const Operand &operand = problem.factors[factor];
  Values values;
  if (operand.isIota || operand.strides[*strip.mode] != 1) {
    values = kernel.load(operand, strip);
  } else {
    // The host needs no alignment for vectors.
    Pointer start = kernel.pointerTo(operand) + strip.offset(operand.strides);
    values =
        Pointer(b, start.address(), start.elementType(), 1).load(strip.width);
  }
  Type narrow = kernel.multiplicandType();
  for (Value &value : values) {
    value = kernel.multiplicand(factor, value);
    if (narrow == element)
      continue;
    // Multiplying by one widens a value just as the nest does.
    Value one = arith::ConstantOp::create(b, b.getOneAttr(narrow));
    value =
        factor == 0 ? kernel.multiply(value, one) : kernel.multiply(one, value);
  }
  return vector::FromElementsOp::create(
      b, VectorType::get(strip.width, element), values);
}

/// Stale bytes there would reach no output, but may be slow subnormal numbers.
void PackedEmitter::clearPadding() const {
  Index m = first.zero + volume(schedule.tile, layout.groups[M]);
  Index n = first.zero + volume(schedule.tile, layout.groups[N]);
  b.loop(first.zero, layout.b.rows, 1, [&](Index k) {
    b.loop(m, layout.a.rows, 1,
           [&](Index row) { at(layout.a, row, k).store(b.zero(element)); });
    b.loop(n, layout.b.columns, 1, [&](Index column) {
      at(layout.b, k, column).store(b.zero(element));
    });
  });
}

/// Copies in vectors or, where the factor's fastest mode is not the matrix's,
/// in squares. The last along a mode overlaps the one before.
void PackedEmitter::packWhole(unsigned factor, const PackedMatrix &matrix,
                              const Tile &tile) const {
  const Operand &operand = problem.factors[factor];
  ModeOrder order = memoryOrder(operand, problem.all());
  llvm::erase_if(order, [&](unsigned mode) {
    return matrix.strides[mode] == 0 || tile.sizes[mode] == 1;
  });
  const auto *found = llvm::find_if(
      matrix.inner, [&](unsigned mode) { return tile.sizes[mode] > 1; });
  unsigned written = found == matrix.inner.end() ? matrix.inner[0] : *found;
  unsigned read = !order.empty() && operand.strides[order[0]] == 1 &&
                          tile.sizes[written] > 1
                      ? order[0]
                      : written;
  constexpr int64_t kLargestSquare = 8;
  int64_t width = std::bit_floor<uint64_t>(
      std::min({tile.sizes[read], tile.sizes[written], schedule.lanes,
                read == written ? schedule.lanes : kLargestSquare}));

  PerMode counts = tile.sizes;
  for (unsigned mode : {read, written})
    counts[mode] = ceilDiv(tile.sizes[mode], width);
  forEachPoint(b, order, first, counts, [&](const Point &piece) {
    Point corner = piece;
    for (unsigned mode : {read, written}) {
      corner[mode] = piece[mode] * width;
      if (tile.sizes[mode] % width != 0)
        corner[mode] = corner[mode].min(tile.sizes[mode] - width);
    }
    Values rows;
    for (int64_t row = 0; row < (read == written ? 1 : width); ++row) {
      Point start = (tile.origin + corner).moved(written, first.zero + row);
      rows.push_back(loadFactor(factor, start.strip(read, width)));
    }
    Pointer to = scratch + (corner.offset(matrix.strides) + matrix.start);
    for (auto [row, vector] : llvm::enumerate(transpose(b, rows)))
      store(to + row * matrix.strides[read], vector);
  });
}

/// A tile that starts before its tensor does is copied element by element, from
/// the first that exists.
void PackedEmitter::pack(unsigned factor, const PackedMatrix &matrix,
                         const Tile &tile) const {
  ModeOrder order = memoryOrder(problem.factors[factor], problem.all());
  llvm::erase_if(order,
                 [&](unsigned mode) { return matrix.strides[mode] == 0; });
  Value isWhole;
  for (unsigned mode : order)
    if (!problem.extents.isStatic(mode) && tile.skip[mode].varyingPart())
      isWhole = b.both(isWhole, tile.origin[mode] * -1 < 1);
  b.ifElse(
      isWhole, [&] { packWhole(factor, matrix, tile); },
      [&] {
        forEachPoint(b, order, tile.skip, tile.sizes, [&](const Point &point) {
          store(scratch + (point.offset(matrix.strides) + matrix.start),
                loadFactor(factor,
                           (tile.origin + point).strip(order.front(), 1)));
        });
      });
}

/// The first row or column of C that is not skipped, rounded down to `unit`. A
/// static tile skips too few to bother.
Index PackedEmitter::firstNeeded(Group group, const Tile &tile,
                                 int64_t unit) const {
  Index position = first.zero;
  int64_t place = 1;
  for (unsigned mode : layout.groups[group]) {
    if (!problem.extents.isStatic(mode))
      position = position + tile.skip[mode] * place;
    place *= tile.sizes[mode];
  }
  return position / unit * unit;
}

void PackedEmitter::clearSums() const {
  b.loop(first.zero, layout.c.rows, 1, [&](Index m) {
    b.loop(first.zero, layout.c.columns, 1,
           [&](Index n) { at(layout.c, m, n).store(b.zero(element)); });
  });
}

Value PackedEmitter::multiplyAdd(Value x, Value y, Value sum) const {
  if (isa<FloatType>(element))
    return LLVM::FMulAddOp::create(b, x, y, sum);
  return arith::AddIOp::create(b, arith::MulIOp::create(b, x, y), sum);
}

/// The schedule's rows by vectors of the product, from row `m` and column `n`.
Values PackedEmitter::multiplyInRegisters(const Index &m, const Index &n,
                                          const Index &firstK) const {
  Values zeros(schedule.rows * schedule.vectors, b.zero(vectorType));
  return b.loop(firstK, layout.b.rows, 1, zeros, [&](Index k, Values sums) {
    Values ys;
    for (int64_t j = 0; j < schedule.vectors; ++j)
      ys.push_back(loadVector(at(layout.b, k, n + j * schedule.lanes)));
    Value *sum = sums.begin();
    for (int64_t i = 0; i < schedule.rows; ++i) {
      Value x = vector::BroadcastOp::create(b, vectorType,
                                            at(layout.a, m + i, k).load(1)[0]);
      for (Value y : ys) {
        *sum = multiplyAdd(x, y, *sum);
        ++sum;
      }
    }
    return sums;
  });
}

/// Each step along K sums from zero, which keeps rounding errors small.
void PackedEmitter::multiply(const Tile &tile, const Index &firstK,
                             const Index &step) const {
  int64_t columns = schedule.vectors * schedule.lanes;
  b.loop(firstNeeded(M, tile, schedule.rows), layout.c.rows, schedule.rows,
         [&](Index m) {
           b.loop(firstNeeded(N, tile, columns), layout.c.columns, columns,
                  [&](Index n) {
                    Values sums = multiplyInRegisters(m, n, firstK);
                    auto place = [&](int64_t i) {
                      return at(layout.c, m + i / schedule.vectors,
                                n + i % schedule.vectors * schedule.lanes);
                    };
                    b.ifThen(step < 1, [&] {
                      for (auto [i, sum] : llvm::enumerate(sums))
                        store(place(i), sum);
                    });
                    if (!step.varyingPart())
                      return;
                    b.ifThen(step * -1 < 0, [&] {
                      for (auto [i, sum] : llvm::enumerate(sums)) {
                        Value before = loadVector(place(i));
                        store(place(i),
                              isa<FloatType>(element)
                                  ? b.binary<arith::AddFOp>(before, sum)
                                  : b.binary<arith::AddIOp>(before, sum));
                      }
                    });
                  });
         });
}

int64_t PackedEmitter::emit(const Tile &tile) {
  clearPadding();
  DigitList steps = digitsOf(layout.groups[K], problem.extents, tile.sizes);
  Size count = exactVolume(steps);
  if (!count.isStatic())
    b.ifThen(first.zero + count < 1, [&] { clearSums(); });
  b.loop(first.zero, count, 1, [&](Index step) {
    Tile part = tile.at(steps, step, problem.extents);
    pack(!schedule.swapped, layout.b, part);
    pack(schedule.swapped, layout.a, part);
    Point skip = first;
    for (unsigned mode : layout.groups[K])
      skip[mode] = part.skip[mode];
    multiply(tile, skip.offset(layout.b.strides) / layout.b.rowStride, step);
  });

  ModeOrder order = memoryOrder(problem.outputs.front(), problem.parallel());
  forEachPointInVectors(
      b, order, tile.skip, tile.sizes, [&](const Point &point) {
        Pointer sum =
            scratch + (point.offset(layout.c.strides) + layout.c.start);
        finishPoint(kernel, tile.origin + point, sum.load(1));
      });
  return layout.elements * problem.accumulatorBytes;
}

int64_t codegen::emitPacked(const NestKernel &kernel,
                            const CpuSchedule &schedule, const Tile &tile,
                            Value scratch) {
  return PackedEmitter(kernel, schedule, scratch).emit(tile);
}
