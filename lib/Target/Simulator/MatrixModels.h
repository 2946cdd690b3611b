//===- MatrixModels.h - ldmatrix, stmatrix and mma.sync ---------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_SIMULATOR_MATRIXMODELS_H
#define TENSORC_LIB_TARGET_SIMULATOR_MATRIXMODELS_H

#include "lib/Target/Simulator/Block.h"
#include "lib/Target/Simulator/Numbers.h"

// A warp holds a matrix as 8-row tiles, one register a tile. Lane `l` has row
// `l / 4`, and of that row the `l % 4`th quarter. A tile of 16-bit elements is
// 8 wide, so lane 6 holds (1, 4) and (1, 5); a tile of f64 is 4 wide, and lane
// 6 holds (1, 2). The registers of A go down its tiles first, then across. B
// is held as its transpose. C and D have 8-wide tiles and one element a
// register. See "Matrix Fragments" in the PTX ISA.

namespace tensorc::sim {

/// Calls `visit(lane, part, row, column)` on each element of a tile.
template <unsigned PerLane, typename Visit>
void forEachInTile(Visit visit) {
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    for (unsigned part = 0; part < PerLane; ++part)
      visit(lane, part, lane / 4, lane % 4 * PerLane + part);
}

/// ldmatrix or stmatrix. Lane `8 * tile + row` gives the address of that row.
template <AccessKind Kind, unsigned Tiles, bool Transposed>
void moveMatrices(Registers &registers, uint32_t site) {
  constexpr unsigned kRowBytes = 8 * sizeof(uint16_t);
  Block &block = Block::current();
  if (block.threadIndex() % kWarpSize < 8 * Tiles)
    block.checkShared(Kind, registers.get<void *>(0), kRowBytes, kRowBytes);

  auto execute = [](const Lanes &lanes) {
    uint16_t *rows[8 * Tiles];
    for (unsigned row = 0; row < 8 * Tiles; ++row)
      rows[row] = lanes[row]->get<uint16_t *>(0);
    for (unsigned tile = 0; tile < Tiles; ++tile)
      forEachInTile<2>(
          [&](unsigned lane, unsigned part, unsigned row, unsigned column) {
            uint16_t &element = Transposed ? rows[8 * tile + column][row]
                                           : rows[8 * tile + row][column];
            if (Kind == AccessKind::Read)
              lanes[lane]->set(tile, element, part);
            else
              element = lanes[lane]->get<uint16_t>(1 + tile, part);
          });
  };
  block.waitForWarp(Kind == AccessKind::Read ? "ldmatrix" : "stmatrix", site,
                    kAllLanes, registers, execute);
}

/// The operand types of mma.sync.
template <typename Bits, float (*Decode)(uint32_t)>
struct FloatOperand {
  using Accumulator = float;
  static constexpr unsigned kPerRegister = 4 / sizeof(Bits);
  static float get(const Registers &registers, unsigned slot, unsigned part) {
    return Decode(registers.get<Bits>(slot, part));
  }
};
using F16 = FloatOperand<uint16_t, fromF16>;
using Bf16 = FloatOperand<uint16_t, fromBf16>;
using Tf32 = FloatOperand<uint32_t, fromTf32>;

struct S8 {
  /// Sums wrap around.
  using Accumulator = uint32_t;
  static constexpr unsigned kPerRegister = 4;
  static uint32_t get(const Registers &registers, unsigned slot,
                      unsigned part) {
    return static_cast<uint32_t>(registers.get<int8_t>(slot, part));
  }
};

struct F64 {
  using Accumulator = double;
  static constexpr unsigned kPerRegister = 1;
  static double get(const Registers &registers, unsigned slot, unsigned) {
    return registers.get<double>(slot);
  }
};

/// Gathers a multiplicand from the slots at `slot`, and returns the next slot.
template <typename Operand, typename T, unsigned Rows, unsigned K>
unsigned gatherOperand(const Lanes &lanes, unsigned slot,
                       T (&matrix)[Rows][K]) {
  for (unsigned left = 0; left < K; left += 4 * Operand::kPerRegister)
    for (unsigned top = 0; top < Rows; top += 8, ++slot)
      forEachInTile<Operand::kPerRegister>(
          [&](unsigned lane, unsigned part, unsigned row, unsigned column) {
            matrix[top + row][left + column] =
                Operand::get(*lanes[lane], slot, part);
          });
  return slot;
}

/// mma.sync.row.col of shape M x 8 x K, whose operands are A, B and then C.
template <typename Operand, unsigned M, unsigned K>
void multiplyMatrices(Registers &registers, uint32_t site) {
  auto execute = [](const Lanes &lanes) {
    using T = typename Operand::Accumulator;
    T a[M][K];
    T b[8][K];
    unsigned slotOfB = gatherOperand<Operand>(lanes, 0, a);
    unsigned slotOfC = gatherOperand<Operand>(lanes, slotOfB, b);
    for (unsigned tile = 0; tile < M / 8; ++tile)
      forEachInTile<2>(
          [&](unsigned lane, unsigned part, unsigned row, unsigned column) {
            T sum = lanes[lane]->get<T>(slotOfC + 2 * tile + part);
            for (unsigned k = 0; k < K; ++k)
              sum += a[8 * tile + row][k] * b[column][k];
            lanes[lane]->set(2 * tile + part, sum);
          });
  };
  Block::current().waitForWarp("mma.sync", site, kAllLanes, registers, execute);
}

} // namespace tensorc::sim

#endif // TENSORC_LIB_TARGET_SIMULATOR_MATRIXMODELS_H
