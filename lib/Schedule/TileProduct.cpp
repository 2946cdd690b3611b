//===- TileProduct.cpp - How a block computes a tile.dot ------------------===//

#include "lib/Schedule/TileProduct.h"

#include "tensorc/Compile.h"

#include "llvm/ADT/Sequence.h"

using namespace tensorc;
using namespace tensorc::schedule;

/// Of one mma.sync.
static constexpr int64_t kMmaRows = 16, kMmaColumns = 8;

/// The other one of a factor's two axes.
static unsigned across(llvm::ArrayRef<int64_t> shape, unsigned axis) {
  return 2 * shape.size() - 3 - axis;
}

FactorTile::FactorTile(llvm::ArrayRef<int64_t> shape, unsigned contiguous,
                       int64_t elementBytes)
    : shape(shape), contiguous(contiguous),
      rowLength(std::min(shape[contiguous], kMaxSwizzleBytes / elementBytes)) {
  int64_t rows = shape[across(shape, contiguous)];
  int64_t rowBytes = rowLength * elementBytes;
  shared = {elementBytes,
            {1, rowLength, rows * rowLength, rows * shape[contiguous]},
            roundUp(llvm::product_of(shape) * elementBytes,
                    kSwizzleRows * kMaxSwizzleBytes),
            rowBytes >= kSliceBytes ? rowBytes : 0};
}

DigitList FactorTile::digitsAlong(unsigned axis) const {
  if (axis == contiguous)
    return {{WithinRow, rowLength, 1}, {Panel, shape[axis] / rowLength, 1}};
  return {{axis == across(shape, contiguous) ? Row : Batch, shape[axis], 1}};
}

SharedBits FactorTile::bits() const {
  SharedBits bits = {shared.elementBytes};
  for (unsigned axis : llvm::reverse(llvm::seq<unsigned>(shape.size())))
    for (int64_t index = 1; index < shape[axis]; index *= 2)
      bits.offsets.push_back(
          shared.swizzled(offsetOf(digitsAlong(axis), index, shared.strides) *
                          shared.elementBytes));
  return bits;
}

FragmentLayout FactorTile::fragment(FragmentAxes axes, unsigned free) const {
  axes[0].digits = shape.size() == 3 ? digitsAlong(0) : DigitList();
  axes[1].digits = digitsAlong(free);
  axes[2].digits = digitsAlong(across(shape, free));
  return {axes, chooseAccess(axes, WithinRow, shared.elementBytes,
                             /*hasMatrixInstruction=*/true)};
}

PanelledFactor FactorTile::panels(DType type, unsigned free) const {
  PanelledFactor factor = {type, /*isKMajor=*/free != contiguous};
  factor.box.map.elementBytes = shared.elementBytes;
  factor.box.map.swizzleBytes = shared.swizzleBytes;
  factor.panelBytes = shared.strides[Panel] * shared.elementBytes;
  return factor;
}

std::optional<TensorBox> FactorTile::box() const {
  int64_t rows = shape[across(shape, contiguous)];
  if (shape.size() != 2 || shared.swizzleBytes == 0 || rows < kSwizzleRows)
    return std::nullopt;
  int64_t height = std::min(rows, kMaxBoxExtent);
  return TensorBox{.map = {.elementBytes = shared.elementBytes,
                           .box = {rowLength, height},
                           .swizzleBytes = shared.swizzleBytes},
                   .dimensions = {{1, 0}, {0, 1}},
                   .copies = {{1, rows / height, height},
                              {0, shape[contiguous] / rowLength, rowLength}},
                   .bytes = height * shared.swizzleBytes};
}

static TileProduct::Unit chooseUnit(const TileProduct &product,
                                    const TileProduct::Request &request,
                                    const DeviceInfo &device) {
  bool isF32 = request.type == DType::F32;
  if (product.rows < kMmaRows || product.columns < kMmaColumns ||
      product.depth * byteWidth(request.type) < kSliceBytes ||
      (isF32 && request.precision == Precision::Ieee))
    return TileProduct::Fma;
  if (request.type == DType::F64)
    return TileProduct::DoubleMma;
  if (isF32 && request.precision == Precision::Tf32x3)
    return TileProduct::SplitTf32Mma;
  if (device.hasWarpgroupMma && !request.avoidsWgmma && product.batch == 1 &&
      product.threads >= kWarpgroupThreads && product.rows >= kSlabRows &&
      product.columns >= 2 * kMmaColumns)
    return TileProduct::Wgmma;
  if (isF32)
    return TileProduct::Tf32Mma;
  return request.type == DType::I8 ? TileProduct::ByteMma
                                   : TileProduct::HalfMma;
}

void TileProduct::choose(const Request &request, const DeviceInfo &device) {
  unit = chooseUnit(*this, request, device);
  warps = {1, 1, 1};
  // What a warp takes at least. A warpgroup takes whole panels.
  int64_t leastRows = kSlabRows, leastColumns = kSlabRows;
  if (unit != Wgmma) {
    FragmentAxes axes = sumAxes();
    leastRows = unit == Fma ? axes[1].cut.span() : kMmaRows;
    leastColumns = axes[2].cut.span();
  }
  int64_t available = threads / (unit == Wgmma ? kWarpgroupThreads : kWarpSize);
  for (; available > 1; available /= 2) {
    int64_t ownRows = rows / warps[1], ownColumns = columns / warps[2];
    bool cutsColumns = ownColumns > leastColumns;
    if (warps[0] < batch)
      warps[0] *= 2;
    else if (ownRows > leastRows && (!cutsColumns || ownRows >= ownColumns ||
                                     request.keepsRows || unit == Wgmma))
      warps[1] *= 2;
    else if (cutsColumns)
      warps[2] *= 2;
  }
}

FragmentAxes TileProduct::sumAxes() const {
  LaneCut rowCut = kRows, columnCut = kColumnPairs;
  if (unit == Fma) {
    int64_t down = std::min(rows, kWarpSize / std::min(columns, kMmaColumns));
    int64_t along = std::min(columns, kWarpSize / down);
    columnCut = {std::min<int64_t>(columns / along, 4), along, 1};
    rowCut = {1, down, along};
  }
  auto digits = [](int64_t extent) { return DigitList{{0, extent, 1}}; };
  return {
      {{digits(batch), kWholeWarp, warps[0], kWarpSize * warps[1] * warps[2]},
       {digits(rows), rowCut, warps[1], kWarpSize},
       {digits(columns), columnCut, warps[2], kWarpSize * warps[1]}}};
}

static FragmentAxis depthAxis(const TileProduct &product) {
  LaneCut cut = kColumns;
  if (product.unit == TileProduct::Fma)
    cut = kWholeWarp;
  else if (product.unit == TileProduct::HalfMma)
    cut = kColumnPairs;
  else if (product.unit == TileProduct::ByteMma)
    cut.pack = 4;
  return {{{0, product.depth, 1}}, cut};
}

FragmentAxes TileProduct::leftAxes() const {
  FragmentAxes axes = sumAxes();
  axes[2] = depthAxis(*this);
  return axes;
}

FragmentAxes TileProduct::rightAxes() const {
  FragmentAxes axes = sumAxes();
  axes[1] = std::exchange(axes[2], depthAxis(*this));
  if (unit != Fma)
    axes[1].cut = kRows;
  return axes;
}

static BitLayout layoutOf(const FragmentAxes &axes, int64_t threads) {
  BitLayout layout = BitLayout::everywhere(threads);
  int64_t low = 0;
  for (const FragmentAxis &axis : llvm::reverse(axes)) {
    auto give = [&](int64_t count, int64_t threadStride, int64_t stride) {
      for (int bit : llvm::seq(bitsOf(count)))
        layout.threads[bitsOf(threadStride) + bit] = low + bitsOf(stride) + bit;
    };
    give(axis.cut.lanes, axis.cut.laneDivisor, axis.cut.pack);
    give(axis.warps, axis.warpStride, axis.indicesPerWarp());
    low += bitsOf(volume(axis.digits));
  }
  return layout;
}

/// Each warp has 16 rows of a slab, and warpgroups take slabs in turn.
static BitLayout warpgroupLayout(const TileProduct &product, int64_t columns,
                                 int64_t groupsAlongColumns) {
  int64_t row = bitsOf(columns);
  BitLayout layout = {{1, 2, row, row + 1, row + 2}};
  int64_t firstWarp = row + bitsOf(kMmaRows);
  llvm::append_range(
      layout.threads,
      llvm::seq(firstWarp, row + bitsOf(kSlabRows * product.warps[1])));
  llvm::append_range(layout.threads,
                     llvm::seq(row - bitsOf(groupsAlongColumns), row));
  layout.threads.resize(bitsOf(product.threads), kNoBit);
  return layout;
}

BitLayout TileProduct::sumLayout() const {
  return unit == Wgmma ? warpgroupLayout(*this, columns, warps[2])
                       : layoutOf(sumAxes(), threads);
}

BitLayout TileProduct::leftLayout() const {
  return unit == Wgmma ? warpgroupLayout(*this, depth, 1)
                       : layoutOf(leftAxes(), threads);
}
