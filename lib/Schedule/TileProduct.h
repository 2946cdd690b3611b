//===- TileProduct.h - How a block computes a tile.dot ----------*- C++ -*-===//

#ifndef TENSORC_LIB_SCHEDULE_TILEPRODUCT_H
#define TENSORC_LIB_SCHEDULE_TILEPRODUCT_H

#include "lib/Schedule/BitLayout.h"
#include "lib/Schedule/Warpgroup.h"

namespace tensorc::schedule {

/// A factor in shared memory, as wgmma and ldmatrix want it: swizzled panels,
/// whose rows run along the factor's `contiguous` axis.
class FactorTile {
public:
  /// `shape` has two axes, after a batch if any.
  FactorTile(llvm::ArrayRef<int64_t> shape, unsigned contiguous,
             int64_t elementBytes);

  SharedBits bits() const;
  /// A fragment of it, given the cuts of its batch, its `free` axis and K.
  FragmentLayout fragment(FragmentAxes axes, unsigned free) const;
  PanelledFactor panels(DType type, unsigned free) const;
  /// How TMA would bring it. The modes are the contiguous axis and the other,
  /// and the map lacks its tensor.
  std::optional<TensorBox> box() const;

  /// Its modes are those of `Mode`.
  SharedTile shared;

private:
  enum Mode : unsigned { WithinRow, Row, Panel, Batch };

  DigitList digitsAlong(unsigned axis) const;

  llvm::SmallVector<int64_t, 3> shape;
  unsigned contiguous;
  /// In elements.
  int64_t rowLength;
};

struct TileProduct {
  enum Unit { Wgmma, HalfMma, ByteMma, Tf32Mma, SplitTf32Mma, DoubleMma, Fma };

  struct Request {
    DType type = DType::F16;
    Precision precision = {};
    /// Whether wgmma is ruled out by more than the shape and the type.
    bool avoidsWgmma = false;
    /// Whether rows should stay within a warp, for a product that takes the
    /// result of another.
    bool keepsRows = false;
  };

  /// Sets `unit` and `warps` from the rest.
  void choose(const Request &request, const DeviceInfo &device);

  /// The cuts of the sums and of the two factors, but for Wgmma.
  FragmentAxes sumAxes() const;
  FragmentAxes leftAxes() const;
  FragmentAxes rightAxes() const;

  BitLayout sumLayout() const;
  /// In which the left factor can come from registers.
  BitLayout leftLayout() const;

  int64_t batch = 1, rows = 0, columns = 0, depth = 0;
  int64_t threads = 0;
  Unit unit = Fma;
  /// Along the batch, the rows and the columns; for Wgmma, warpgroups. If there
  /// are more, they repeat the others' work.
  std::array<int64_t, 3> warps = {1, 1, 1};
};

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_TILEPRODUCT_H
