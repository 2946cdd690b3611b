//===- Products.cpp - Matrix products -------------------------------------===//

#include "lib/Codegen/Kit/Accumulator.h"
#include "lib/Codegen/Kit/WarpgroupSums.h"
#include "lib/Codegen/Simt/Threads.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using namespace tensorc::schedule;

static simt::SharedType sharedTypeOf(Value factor) {
  return dyn_cast<simt::SharedType>(factor.getType());
}

static RankedTensorType tileTypeOf(Value factor) {
  simt::SharedType shared = sharedTypeOf(factor);
  return shared ? shared.getTile() : cast<RankedTensorType>(factor.getType());
}

namespace {
class HeldFactor : public Factor {
public:
  HeldFactor(KernelBuilder &builder, const FragmentAxes &axes, const Held &held)
      : Factor(axes), builder(builder), held(held) {}

  Value element(Slot slot) override {
    return held.registers[(slot[0] * size(1) + slot[1]) * size(2) + slot[2]];
  }
  Value pair(Slot slot) override {
    return packHalves(builder, element(slot),
                      element({slot[0], slot[1], slot[2] + 1}));
  }

private:
  KernelBuilder &builder;
  const Held &held;
};

struct SharedFactor {
  SharedFactor(const Threads &threads, Value factor, const FragmentAxes &axes,
               unsigned free, unsigned innerAxis)
      : tile(sharedTypeOf(factor).getFactorTile()),
        layout(tile.fragment(axes, free)),
        fragment(threads.block, layout, tile.shared,
                 threads.block.shared(tileTypeOf(factor).getElementType(),
                                      threads.starts.at(factor)),
                 innerAxis) {}

  FactorTile tile;
  FragmentLayout layout;
  Fragment fragment;
};
} // namespace

static Value multiplyAdd(KernelBuilder &b, Value sum, Value x, Value y) {
  Type type = sum.getType();
  if (type.isInteger())
    return b.binary<arith::AddIOp>(
        sum, b.binary<arith::MulIOp>(b.convert<arith::ExtSIOp>(type, x),
                                     b.convert<arith::ExtSIOp>(type, y)));
  return math::FmaOp::create(b, b.convert<arith::ExtFOp>(type, x),
                             b.convert<arith::ExtFOp>(type, y), sum);
}

static Values multiplyInWarps(const Threads &threads, simt::DotOp op,
                              const TileProduct &product, Factor &left) {
  KernelBuilder &b = threads.builder;
  SharedFactor shared(threads, op.getRhs(), product.rightAxes(),
                      op.getType().getRank() - 1, /*innerAxis=*/2);
  Fragment &right = shared.fragment;
  FragmentLayout layout = {product.sumAxes()};
  Accumulator sums(b, layout, threads.get(op.getAcc()).registers);
  switch (product.unit) {
  case TileProduct::HalfMma:
    sums.addHalfProduct(left, right, tileTypeOf(op.getRhs()).getElementType());
    break;
  case TileProduct::ByteMma:
    sums.addByteProduct(left, right);
    break;
  case TileProduct::Tf32Mma:
    sums.addTf32Product(left, right);
    break;
  case TileProduct::SplitTf32Mma: {
    Accumulator corrections(
        b, layout, Values(sums.values().size(), b.zero(b.getF32Type())));
    sums.addSplitTf32Product(left, right, corrections);
    sums.correct(corrections);
    break;
  }
  case TileProduct::DoubleMma:
    sums.addDoubleProduct(left, right, threads.device.doubleMmaRows());
    break;
  default:
    sums.addScalarProduct(left, right,
                          std::bind_front(multiplyAdd, std::ref(b)));
  }
  return sums.values();
}

static Values multiplyInWarps(const Threads &threads, simt::DotOp op,
                              const TileProduct &product) {
  FragmentAxes axes = product.leftAxes();
  if (!sharedTypeOf(op.getLhs())) {
    HeldFactor left(threads.builder, axes, threads.get(op.getLhs()));
    return multiplyInWarps(threads, op, product, left);
  }
  SharedFactor left(threads, op.getLhs(), axes, op.getType().getRank() - 2,
                    /*innerAxis=*/1);
  return multiplyInWarps(threads, op, product, left.fragment);
}

/// A thread's elements of the 64 rows and so many `columns` from `first` on, in
/// the order of wgmma: pairs in two rows, for each eight columns.
static SmallVector<int64_t> slabElements(int64_t first, int64_t columns,
                                         int64_t rowLength) {
  SmallVector<int64_t> elements;
  for (int64_t column = first; column < first + columns; column += 8)
    for (int64_t row : {0, 8})
      elements.append({column + row * rowLength, column + row * rowLength + 1});
  return elements;
}

namespace {
/// What one run of wgmma instructions updates.
struct Slab {
  int64_t row, column;
  SmallVector<int64_t> elements;
  Values sums, leftWords;
};
} // namespace

static Held multiplyInWarpgroups(const Threads &threads, simt::DotOp op,
                                 const TileProduct &product) {
  KernelBuilder &b = threads.builder;
  Value lhs = op.getLhs(), rhs = op.getRhs();
  auto panelsOf = [&](Value factor, unsigned free) {
    return sharedTypeOf(factor).getFactorTile().panels(
        simt::getDType(tileTypeOf(factor).getElementType()), free);
  };
  unsigned rank = op.getType().getRank();
  int64_t ownColumns = product.columns / product.warps[2];
  SlabProduct shape = {
      .a = sharedTypeOf(lhs) ? panelsOf(lhs, rank - 2) : PanelledFactor(),
      .b = panelsOf(rhs, rank - 1),
      .columns = std::min(ownColumns, kMaxColumns),
      .slices =
          product.depth * tile::getElementBytes(tileTypeOf(rhs)) / kSliceBytes};

  Held result = threads.get(op.getAcc());
  bool replaces = matchPattern(op.getAcc(), m_AnyZeroFloat());
  auto carried = dyn_cast<BlockArgument>(op.getAcc());
  bool isInFlight =
      op.getAsync() && carried && carried.getOwner() == op->getBlock();
  SmallVector<Slab> slabs;
  for (int64_t row = 0; row < product.rows; row += kSlabRows * product.warps[1])
    for (int64_t column = 0; column < ownColumns; column += shape.columns) {
      Slab &slab = slabs.emplace_back(
          Slab{row, column,
               slabElements(row * product.columns + column, shape.columns,
                            product.columns)});
      for (int64_t element : slab.elements)
        slab.sums.push_back(replaces ? LLVM::PoisonOp::create(b, b.getF32Type())
                                     : result.at(element));
      if (!isInFlight && !replaces)
        slab.sums = pinRegisters(b, slab.sums);
      if (sharedTypeOf(lhs))
        continue;
      for (int64_t element :
           slabElements(row * product.depth, product.depth, product.depth))
        if (element % 2 == 0)
          slab.leftWords.push_back(packHalves(b, threads.get(lhs, element),
                                              threads.get(lhs, element + 1)));
      slab.leftWords = pinRegisters(b, slab.leftWords);
    }

  const Index &group = threads.warpgroup;
  // These count slabs of 64.
  Index firstRow = group % product.warps[1];
  Index firstColumn =
      group / product.warps[1] % product.warps[2] * (ownColumns / kSlabRows);
  auto locate = [&](Value factor, const PanelledFactor &panels, Index index) {
    return threads.block.shared(b.getI8Type(), threads.starts.at(factor) +
                                                   index * panels.slabBytes());
  };
  startProducts(b, [&] {
    for (Slab &slab : slabs) {
      WarpgroupSums sums(b, shape, slab.sums);
      Pointer right =
          locate(rhs, shape.b, firstColumn + slab.column / kSlabRows);
      if (sharedTypeOf(lhs))
        sums.startProduct(locate(lhs, shape.a, firstRow + slab.row / kSlabRows),
                          right, replaces);
      else
        sums.startProduct(slab.leftWords, right, replaces);
      slab.sums = sums.registers();
    }
  });

  for (Slab &slab : slabs)
    for (auto [element, sum] : llvm::zip_equal(slab.elements, slab.sums))
      result.at(element) = sum;
  if (op.getAsync())
    awaitEarlierProducts(b);
  else
    result.registers = awaitProducts(b, result.registers);
  return result;
}

void codegen::emit(Threads &threads, simt::DotOp op) {
  TileProduct product = simt::describeProduct(
      tileTypeOf(op.getLhs()).getShape(), tileTypeOf(op.getRhs()).getShape(),
      threads.block.threads);
  product.unit = static_cast<TileProduct::Unit>(op.getUnit());
  llvm::copy(op.getWarps(), product.warps.begin());

  threads.arena.beginRead();
  Held result =
      product.unit == TileProduct::Wgmma
          ? multiplyInWarpgroups(threads, op, product)
          : Held{product.sumLayout(), multiplyInWarps(threads, op, product)};
  threads.held[op] = std::move(result);
}

void codegen::emit(Threads &threads, simt::AwaitDotOp op) {
  Held sums = threads.get(op.getSource());
  sums.registers = awaitProducts(threads.builder, sums.registers);
  threads.held[op] = std::move(sums);
}
