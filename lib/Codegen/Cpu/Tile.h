//===- Tile.h - Loops over one tile of a nest -------------------*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_CPU_TILE_H
#define TENSORC_LIB_CODEGEN_CPU_TILE_H

#include "lib/Codegen/NestKernel.h"
#include "lib/Schedule/Digits.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tensorc::codegen {

/// A coordinate for each mode.
class Point {
public:
  /// All zeros.
  Point(KernelBuilder &builder, unsigned modes);

  Index &operator[](unsigned mode) { return coordinates[mode]; }
  const Index &operator[](unsigned mode) const { return coordinates[mode]; }
  Point operator+(const Point &other) const;
  /// The point `steps` further along `mode`.
  Point moved(unsigned mode, const Index &steps) const;
  /// The point further on by what `index` stands for.
  Point moved(const schedule::DigitList &digits, const Index &index) const;

  Index offset(const schedule::Hinted &strides) const;
  Strip strip(std::optional<unsigned> mode = {}, int64_t width = 1) const;

  Index zero;

private:
  llvm::SmallVector<Index, 8> coordinates;
};

/// A box of indices that lies wholly within its problem, but for those that it
/// skips along a dynamic mode.
struct Tile {
  /// The first one.
  Tile(KernelBuilder &builder, const schedule::PerMode &sizes);

  /// The tile `index` along the modes of `tiles`, and this one along the rest.
  Tile at(const schedule::DigitList &tiles, const Index &index,
          const schedule::Hinted &extents) const;

  schedule::PerMode sizes;
  Point origin;
  /// The first indices along each mode that belong to the tile before.
  Point skip;
};

using PointBody = llvm::function_ref<Values(const Point &, Values)>;

/// Visits the points from `begin` up to `end` along the modes of `order`, with
/// zeros along the others, threading `carried` through. The slow modes share
/// one loop, so that high ranks compile no slower.
Values forEachPoint(KernelBuilder &b, const schedule::ModeOrder &order,
                    const Point &begin, const schedule::Hinted &end,
                    mlir::ValueRange carried, PointBody body);
void forEachPoint(KernelBuilder &b, const schedule::ModeOrder &order,
                  const Point &begin, const schedule::Hinted &end,
                  llvm::function_ref<void(const Point &)> body);

/// The same where no point touches memory that another writes, and LLVM is to
/// vectorise the innermost loop.
void forEachPointInVectors(KernelBuilder &b, const schedule::ModeOrder &order,
                           const Point &begin, const schedule::Hinted &end,
                           llvm::function_ref<void(const Point &)> body);

/// Tells LLVM that no iteration of `loop` touches memory that another writes,
/// which it cannot see for an output that may be an input too. With
/// `reorderSums`, vectors may also split a sum that the loop carries.
void allowVectors(mlir::scf::ForOp loop, bool reorderSums = false);

/// Loads the extras at `point`, and stores what they and `sums` give.
void finishPoint(const NestKernel &kernel, const Point &point,
                 mlir::ValueRange sums);

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_CPU_TILE_H
