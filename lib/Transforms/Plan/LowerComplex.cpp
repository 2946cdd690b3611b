//===- LowerComplex.cpp - Complex products as real ones -------------------===//
//
// With z = x + iy from the larger factor and w = u + iv from the smaller,
//
//   [re(zw), im(zw)] = [x, y] [[ u, v],
//                              [-v, u]]
//
// So the larger factor is read as reals, with a reduced mode for the rows of
// that block; the output is written as reals, with a parallel mode for its
// columns; and the smaller factor is expanded into such blocks beforehand. For
// row-major "mk,kn->mn" the new modes merge with k and n, which leaves a real
// product of m by 2k and 2k by 2n.
//
//===----------------------------------------------------------------------===//

#include "lib/Transforms/Plan/NestAnalysis.h"
#include "lib/Transforms/Plan/Passes.h"
#include "lib/Transforms/Plan/SimplifyModes.h"
#include "lib/Transforms/Plan/Workspace.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace tensorc::plan;

namespace tensorc {
#define GEN_PASS_DEF_LOWERCOMPLEX
#include "lib/Transforms/Plan/Passes.h.inc"
} // namespace tensorc

/// With a smaller M, N or K, expanding a factor costs more than it gains.
static constexpr int64_t kMinGroupExtent = 8;

static bool isMatrixProduct(const Nest &nest) {
  int64_t m = 1, n = 1, k = 1;
  for (auto [mode, extent] : llvm::enumerate(nest.extents.typical())) {
    bool inFirst = nest.factors[0].strides[mode] != 0;
    bool inSecond = nest.factors[1].strides[mode] != 0;
    if (mode >= nest.parallelModes)
      k *= extent;
    else if (inFirst != inSecond)
      (inFirst ? m : n) *= extent;
  }
  return std::min({m, n, k}) >= kMinGroupExtent;
}

/// The modes along which `access` moves, the slowest first.
static SmallVector<unsigned> getAxes(const Access &access) {
  SmallVector<unsigned> axes;
  for (auto [mode, stride] : llvm::enumerate(access.strides))
    if (stride != 0)
      axes.push_back(mode);
  sortByStride(axes, access);
  return axes;
}

/// Sees complex elements as reals, with `part` choosing between the two.
static void viewAsReals(Access &access, unsigned part) {
  access.element = cast<ComplexType>(access.element).getElementType();
  access.offset *= 2;
  for (tensorc::Size &stride : access.strides)
    stride *= 2;
  access.strides[part] = 1;
}

template <typename BinaryOp>
static Body applying(Location location) {
  return [location](OpBuilder &builder, ValueRange arguments) -> Values {
    return {BinaryOp::create(builder, location, arguments[0], arguments[1])};
  };
}

namespace {
/// Builds the nests that replace one complex product.
class ProductRewriter {
public:
  ProductRewriter(NestOp op, std::array<Value, 2> multiplicands)
      : op(op), builder(op), location(op.getLoc()), nest(Nest::read(op)),
        multiplicands(multiplicands),
        complexType(cast<ComplexType>(op.getIdentities()[0].getType())),
        large(nest.findLargest(nest.factors)), small(1 - large) {
    column = nest.parallelModes;
    nest.insertMode(column, 2, /*isParallel=*/true);
    row = nest.modes();
    nest.insertMode(row, 2, /*isParallel=*/false);
  }

  void rewrite();

private:
  /// Some axes of the expanded factor, the slowest first.
  struct AxisGroup {
    SmallVector<unsigned> axes;
    /// The extent that the last axis will have once modes have merged.
    int64_t run = 1;
  };

  bool finishesWithCopy();
  Nest readFactor(unsigned factor);
  void buildAlong(const Access &source, Nest pointwise);
  Access convertLargeFactor();
  AxisGroup orderGroup(SmallVector<unsigned> modes, unsigned part,
                       const Access &partner);
  SmallVector<unsigned> layOutBlocks(const Access &reals, const Access &sums);
  Access expandSmallFactor(ArrayRef<unsigned> axes);

  NestOp op;
  OpBuilder builder;
  Location location;
  /// The complex product, with the modes `column` and `row` added.
  Nest nest;
  std::array<Value, 2> multiplicands;
  ComplexType complexType;
  unsigned large, small;
  unsigned column, row;
};

struct LowerComplex : tensorc::impl::LowerComplexBase<LowerComplex> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk([&](NestOp op) {
      auto multiplicands = matchProduct(op);
      if (!multiplicands ||
          !isa<ComplexType>(op.getIdentities()[0].getType()) ||
          !isMatrixProduct(Nest::read(op)))
        return;
      Operation *before = op->getPrevNode();
      ProductRewriter(op, *multiplicands).rewrite();
      if (!fitsWorkspace(op, memoryLimit))
        eraseBetween(before, op);
      else
        op.erase();
    });
  }
};
} // namespace

bool ProductRewriter::finishesWithCopy() {
  Block &finish = op.getFinish().front();
  return op.getOutputs().size() == 1 &&
         finish.getTerminator()->getOperand(0) == finish.getArgument(0);
}

/// A pointwise nest, still without outputs, that yields one multiplicand.
Nest ProductRewriter::readFactor(unsigned factor) {
  return {.extents = nest.extents,
          .extras = {nest.factors[factor]},
          .finish = recomputing(multiplicands[factor],
                                op.getTerm().getArgument(factor))};
}

/// Builds `pointwise` over the modes along which `source` moves.
void ProductRewriter::buildAlong(const Access &source, Nest pointwise) {
  SmallVector<unsigned> axes = getAxes(source);
  pointwise.selectModes(axes, axes.size());
  buildSimplified(builder, location, std::move(pointwise));
}

Access ProductRewriter::convertLargeFactor() {
  const Access &factor = nest.factors[large];
  if (isa<BlockArgument>(multiplicands[large]))
    return factor;
  Access converted =
      nest.allocate(builder, location, complexType, getAxes(factor));
  Nest conversion = readFactor(large);
  conversion.outputs = {converted};
  buildAlong(factor, std::move(conversion));
  return converted;
}

/// Orders `modes` as the real view `partner` does, so that what merges there
/// merges here. `part` goes last if it will merge, and else out of the way.
ProductRewriter::AxisGroup
ProductRewriter::orderGroup(SmallVector<unsigned> modes, unsigned part,
                            const Access &partner) {
  sortByStride(modes, partner);
  bool partMerges = !modes.empty() && partner.strides[modes.back()] == 2;
  modes.insert(partMerges ? modes.end() : modes.begin(), part);

  tensorc::Size run = 1;
  for (unsigned mode : llvm::reverse(modes)) {
    if (partner.strides[mode] != run * partner.strides[modes.back()])
      break;
    run *= nest.extents[mode];
  }
  return {modes, run.typical()};
}

/// The axes of the expanded factor: batch modes, then N and K, of which the
/// one that ends in the longer run goes last.
SmallVector<unsigned> ProductRewriter::layOutBlocks(const Access &reals,
                                                    const Access &sums) {
  SmallVector<unsigned> batch, n, k;
  for (unsigned mode = 0; mode < nest.modes(); ++mode) {
    if (nest.factors[small].strides[mode] == 0)
      continue;
    if (mode >= nest.parallelModes)
      k.push_back(mode);
    else
      (reals.strides[mode] != 0 ? batch : n).push_back(mode);
  }
  AxisGroup outer = orderGroup(n, column, sums);
  AxisGroup inner = orderGroup(k, row, reals);
  if (outer.run >= inner.run)
    std::swap(outer, inner);
  return llvm::to_vector(llvm::concat<unsigned>(batch, outer.axes, inner.axes));
}

/// Neighbours in a block are written as one complex number, since lone reals
/// would fill half of each sector that a warp touches.
Access ProductRewriter::expandSmallFactor(ArrayRef<unsigned> axes) {
  unsigned inner = axes.back() == row ? row : column;
  unsigned outer = inner == row ? column : row;
  bool inPairs = axes.back() == inner;
  Access blocks = nest.allocate(
      builder, location, inPairs ? complexType : complexType.getElementType(),
      axes.drop_back(inPairs));
  Nest expansion = readFactor(small);
  for (int64_t i = 0; i < 2; ++i) {
    for (int64_t j = 0; j < (inPairs ? 1 : 2); ++j) {
      expansion.outputs.push_back(blocks);
      expansion.outputs.back().advance(i * blocks.strides[outer] +
                                       j * blocks.strides[inner]);
    }
  }
  expansion.finish = [&, read = expansion.finish](OpBuilder &body,
                                                  ValueRange element) {
    Value w = read(body, element).front();
    Value u = complex::ReOp::create(body, location, w);
    Value v = complex::ImOp::create(body, location, w);
    Values block = {u, v, arith::NegFOp::create(body, location, v), u};
    if (inner == row)
      std::swap(block[1], block[2]);
    auto pair = [&](size_t first) -> Value {
      return complex::CreateOp::create(body, location, complexType,
                                       block[first], block[first + 1]);
    };
    return inPairs ? Values{pair(0), pair(2)} : block;
  };
  buildAlong(nest.factors[small], std::move(expansion));
  if (inPairs)
    viewAsReals(blocks, inner);
  return blocks;
}

void ProductRewriter::rewrite() {
  bool writesOutput = finishesWithCopy();
  Access sums = writesOutput ? nest.outputs.front()
                             : nest.allocate(builder, location, complexType,
                                             modeRange(0, column));
  Access realSums = sums;
  viewAsReals(realSums, column);
  Access reals = convertLargeFactor();
  viewAsReals(reals, row);
  Access blocks = expandSmallFactor(layOutBlocks(reals, realSums));

  Value zero = arith::ConstantOp::create(builder, location,
                                         builder.getZeroAttr(reals.element));
  buildSimplified(builder, location,
                  {.extents = nest.extents,
                   .parallelModes = nest.parallelModes,
                   .factors = {reals, blocks},
                   .outputs = {realSums},
                   .identities = {zero},
                   .term = applying<arith::MulFOp>(location),
                   .combine = applying<arith::AddFOp>(location)});
  if (writesOutput)
    return;
  Nest finishing = nest.finishFrom(sums);
  finishing.extents[column] = 1;
  buildSimplified(builder, location, std::move(finishing));
}
