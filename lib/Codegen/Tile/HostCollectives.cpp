//===- HostCollectives.cpp - Ops that combine many elements ---------------===//

#include "lib/Codegen/Tile/HostCollectives.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using Shape = SmallVector<int64_t>;

namespace {
/// A few rows by a few vectors of a product, whose sums stay in registers.
struct Patch {
  void multiply(KernelBuilder &b, const Pointer &lhs, const Pointer &rhs,
                const Pointer &sums) const;

  int64_t rows;
  VectorType row;
  /// Of the whole product.
  int64_t columns, depth;
};
} // namespace

static Value multiplyAdd(KernelBuilder &b, Value x, Value y, Value sum) {
  if (getElementTypeOrSelf(sum).isInteger())
    return arith::AddIOp::create(b, sum, arith::MulIOp::create(b, x, y));
  auto contract = arith::FastMathFlags::contract;
  return arith::AddFOp::create(b, sum, arith::MulFOp::create(b, x, y, contract),
                               contract);
}

void Patch::multiply(KernelBuilder &b, const Pointer &lhs, const Pointer &rhs,
                     const Pointer &sums) const {
  unsigned alignment = storageBytes(row.getElementType());
  auto loadRow = [&](const Pointer &from) -> Value {
    return LLVM::LoadOp::create(b, row, from.address(), alignment);
  };
  Values first;
  for (int64_t i = 0; i < rows; ++i)
    first.push_back(loadRow(sums + i * columns));
  Values last = b.loop(
      Index(b, b.getI64Type(), 0), depth, 1, first, [&](Index k, Values own) {
        Value right = loadRow(rhs + k * columns);
        for (int64_t i = 0; i < rows; ++i) {
          Value left = (lhs + k + i * depth).load(1)[0];
          own[i] = multiplyAdd(b, vector::BroadcastOp::create(b, row, left),
                               right, own[i]);
        }
        return own;
      });
  for (int64_t i = 0; i < rows; ++i)
    LLVM::StoreOp::create(b, last[i], (sums + i * columns).address(),
                          alignment);
}

void codegen::emitHostDot(const Program &program, HostTiles &tiles,
                          tile::DotOp op, const schedule::CpuInfo &cpu) {
  constexpr int64_t kRows = 4;
  Type type = op.getType().getElementType();
  Pointer lhs = tiles.widen(op.getLhs(), type);
  Pointer rhs = tiles.widen(op.getRhs(), type);
  Pointer sums = tiles.hold(op);
  tiles.assign(op.getResult(), op.getAcc());

  ArrayRef<int64_t> shape = op.getType().getShape();
  int64_t m = shape.end()[-2], n = shape.back();
  int64_t k = op.getLhs().getType().getShape().back();
  // The sums take half of the registers.
  int64_t width = std::min(n, cpu.vectorRegisters / 2 / kRows *
                                  cpu.vectorBytes / storageBytes(type));
  Patch patch{std::min(m, kRows), VectorType::get(width, type), n, k};
  tiles.forEach(
      {llvm::product_of(shape.drop_back(2)), n / width, m / patch.rows},
      [&](const Point &place) {
        Index row = place[0] * m + place[2] * patch.rows;
        Index column = place[1] * width;
        patch.multiply(program.builder, lhs + row * k,
                       rhs + (place[0] * (k * n) + column),
                       sums + (row * n + column));
      });
}

namespace {
/// Buffers of one shape, one for each source of a reduction or a scan.
struct Tuple {
  Values read(const Point &place) const {
    return llvm::map_to_vector(buffers, [&](const Pointer &buffer) {
      return (buffer + HostTiles::offsetOf(place, shape)).load(1)[0];
    });
  }
  void write(const Point &place, ValueRange elements) const {
    for (auto [buffer, element] : llvm::zip_equal(buffers, elements))
      (buffer + HostTiles::offsetOf(place, shape)).store(element);
  }

  Shape shape;
  SmallVector<Pointer> buffers;
};
} // namespace

/// Cuts `extent` along the op's axis into slices as thick as `partial`, and
/// combines them there.
static void fold(const Program &program, HostTiles &tiles, tile::ReduceOp op,
                 int64_t extent, function_ref<Values(const Point &)> read,
                 const Tuple &partial) {
  KernelBuilder &b = program.builder;
  tiles.forEachInVectors(partial.shape, [&](const Point &place) {
    partial.write(place, read(place));
  });
  int64_t thickness = partial.shape[op.getAxis()];
  b.loop(Index(b, b.getI64Type(), thickness), extent, thickness,
         [&](Index first) {
           tiles.forEachInVectors(partial.shape, [&](const Point &place) {
             Values later = read(place.moved(op.getAxis(), first));
             partial.write(place, program.combine(op.getCombine(),
                                                  partial.read(place), later));
           });
         });
}

void codegen::emitHostReduce(const Program &program, HostTiles &tiles,
                             tile::ReduceOp op) {
  // The same on every processor, so that the results are too.
  constexpr int64_t kLanes = 16;
  Shape shape(tile::getShape(op.getSources()[0].getType()));
  int64_t extent = shape[op.getAxis()];
  auto makeTuple = [&](int64_t thickness, bool isResult) {
    Tuple tuple{shape};
    tuple.shape[op.getAxis()] = thickness;
    for (Value result : op.getResults())
      tuple.buffers.push_back(
          isResult && shape.size() > 1
              ? tiles.hold(result)
              : tiles.allocate(result.getType(), tuple.shape));
    return tuple;
  };
  auto readSources = [&](const Point &place) {
    return tiles.read(op.getSources(), place);
  };

  Tuple results = makeTuple(1, /*isResult=*/true);
  if (extent > kLanes && op.getAxis() + 1 == shape.size()) {
    // Along the last axis, vectors need several partial results.
    Tuple lanes = makeTuple(kLanes, /*isResult=*/false);
    fold(program, tiles, op, extent, readSources, lanes);
    fold(
        program, tiles, op, kLanes,
        [&](const Point &place) { return lanes.read(place); }, results);
  } else {
    fold(program, tiles, op, extent, readSources, results);
  }
  if (shape.size() > 1)
    return;
  Values scalars = results.read(Point(program.builder, 1));
  for (auto [result, scalar] : llvm::zip_equal(op.getResults(), scalars))
    tiles.setScalar(result, scalar);
}

void codegen::emitHostScan(const Program &program, HostTiles &tiles,
                           tile::ScanOp op) {
  KernelBuilder &b = program.builder;
  Tuple results{Shape(tile::getShape(op.getSources()[0].getType()))};
  for (Value result : op.getResults())
    results.buffers.push_back(tiles.hold(result));
  Shape slice = results.shape;
  int64_t extent = std::exchange(slice[op.getAxis()], 1);
  auto after = [&](const Point &start, const Index &steps) {
    return start.moved(op.getAxis(),
                       op.getReverse() ? steps * -1 + (extent - 1) : steps);
  };

  tiles.forEachInVectors(slice, [&](const Point &start) {
    Point first = after(start, start.zero);
    results.write(first, tiles.read(op.getSources(), first));
  });
  b.loop(Index(b, b.getI64Type(), 1), extent, 1, [&](Index steps) {
    tiles.forEachInVectors(slice, [&](const Point &start) {
      Point place = after(start, steps);
      Values earlier = results.read(after(start, steps + -1));
      results.write(place, program.combine(op.getCombine(), earlier,
                                           tiles.read(op.getSources(), place)));
    });
  });
}

void codegen::emitHostHistogram(const Program &program, HostTiles &tiles,
                                tile::HistogramOp op) {
  KernelBuilder &b = program.builder;
  Pointer bins = tiles.hold(op);
  int64_t count = op.getType().getNumElements();
  tiles.forEachInVectors(
      count, [&](const Point &place) { tiles.write(op, place, b.i32(0)); });
  tiles.forEach(op.getSource().getType().getShape(), [&](const Point &place) {
    Value index = b.convert<arith::ExtUIOp>(b.getI64Type(),
                                            tiles.read(op.getSource(), place));
    Value isBin = arith::CmpIOp::create(b, arith::CmpIPredicate::ult, index,
                                        b.constant(b.getI64Type(), count));
    b.ifThen(b.both(isBin, tiles.read(op.getMask(), place)), [&] {
      Pointer bin = bins + Index(b, index);
      bin.store(b.binary<arith::AddIOp>(bin.load(1)[0], b.i32(1)));
    });
  });
}
