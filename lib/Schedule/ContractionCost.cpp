//===- ContractionCost.cpp - How long a tiled product takes ---------------===//

#include "lib/Schedule/ContractionCost.h"

#include <cmath>
#include <numeric>

using namespace tensorc;
using namespace tensorc::schedule;

/// The addresses that a thread keeps for one tensor.
static int64_t addressRegisters(const StagedTensor &tensor,
                                bool isWalked = true) {
  int64_t registers = !isWalked               ? 1
                      : tensor.walk.isRegular ? 4
                                              : 3 * tensor.walk.rounds();
  for (const FragmentAxis &axis : tensor.fragment.axes)
    if (!axis.isRegular())
      registers += axis.elements() / axis.cut.pack;
  return registers;
}

/// The registers that a thread needs so as not to spill.
static int64_t estimateRegisters(const ContractionLayout &layout) {
  int64_t registers = 24 + layout.accumulatorRegisters * 9 / 8;
  for (const StagedTensor *factor : {&layout.a, &layout.b}) {
    const FragmentLayout &fragment = factor->fragment;
    int64_t words = layout.atom == Atom::HalfMma        ? 2
                    : layout.atom == Atom::SplitTf32Mma ? 7
                                                        : 3;
    int64_t alongK = fragment.access.axis == 2 ? fragment.access.width : 1;
    registers += fragment.axes[0].elements() * fragment.axes[1].elements() *
                 std::max(words, alongK * factor->shared.elementBytes / 2);
    registers += addressRegisters(*factor, !layout.usesTma);
    if (!factor->isAsync)
      registers +=
          factor->walk.rounds() *
          (1 + ceilDiv(factor->walk.width * factor->operand->elementBytes, 4));
  }
  // With no loop around a long product, ptxas loads further ahead.
  if (volume(layout.steps) == 1 &&
      volume(layout.a.fragment.axes[2].digits) > 96)
    registers += 8;
  if (layout.isPersistent())
    registers += 8 + addressRegisters(layout.c);
  // Under a tighter bound ptxas 13.0 refuses the f64 mma outright.
  return std::max<int64_t>(registers, 64);
}

int64_t schedule::residentBlocks(const ContractionLayout &layout,
                                 const DeviceInfo &device) {
  constexpr int64_t kMaxRegisters = 255;
  int64_t registers = estimateRegisters(layout);
  if (registers > kMaxRegisters)
    return 0;
  return device.residentBlocks(layout.launch.threads, registers,
                               layout.launch.sharedBytes);
}

double ContractionCost::microseconds() const {
  return overlappedTime({dram, l2, arithmetic, loadStore, issue, latency});
}

ContractionModel::ContractionModel(const Problem &problem, Atom atom,
                                   bool swapped, const DeviceInfo &device)
    : groups(*classifyModes(problem, swapped)), problem(problem), atom(atom),
      device(device) {
  for (const Operand *operand :
       {&problem.factors[swapped], &problem.factors[!swapped],
        &problem.outputs[0]})
    tensors.push_back({operand, memoryOrder(*operand, problem.all()),
                       problem.footprint(*operand)});
}

double schedule::multiplyAddsPerCycle(const Problem &problem, Atom atom,
                                      const DeviceInfo &device) {
  switch (atom) {
  case Atom::HalfMma:
    return device.halfMmaRate;
  case Atom::DoubleMma:
    return device.doubleMmaRate;
  case Atom::Tf32Mma:
    return device.halfMmaRate / 2;
  case Atom::SplitTf32Mma:
    return device.halfMmaRate / 6;
  case Atom::Scalar:
    break;
  }
  return problem.product->operandType == DType::F64 ? device.doubleMmaRate / 2
                                                    : 64;
}

/// The largest power of two, up to a sector, that divides the start and the
/// length of every run.
static int64_t runAlignment(const Operand &operand, int64_t runBytes) {
  int64_t alignment = std::gcd(runBytes, kSectorBytes);
  for (int64_t stride : operand.strides)
    if (std::abs(stride) * operand.elementBytes > runBytes)
      alignment = std::gcd(alignment, stride * operand.elementBytes);
  return alignment;
}

ContractionCost ContractionModel::traffic(const PerMode &tile) const {
  // What a run costs beyond its own bytes: so many bytes, and so many more for
  // each that it shares with a neighbour's sector. Partial writes are dear.
  struct Toll {
    double perRun, perSharedByte;
  };
  constexpr Toll kDramRead = {kRunTollBytes, 0.45}, kDramWrite = {4, 2.6},
                 kL2Read = {16, 1};

  std::array<double, 4> tiles = {1, 1, 1, 1};
  double multiplyAdds = 1;
  for (Group group : kGroups) {
    for (unsigned mode : groups[group])
      tiles[group] *= ceilDiv(problem.extents[mode], tile[mode]);
    multiplyAdds *= tiles[group] * volume(tile, groups[group]);
  }

  ContractionCost cost;
  const double readsFromL2[] = {tiles[N], tiles[M], 0};
  for (auto [tensor, reads] : llvm::zip_equal(tensors, readsFromL2)) {
    double run = runBytes(problem, *tensor.operand, tensor.order, tile);
    double shared = kSectorBytes - runAlignment(*tensor.operand, run);
    auto bytes = [&](Toll toll) {
      return tensor.bytes *
             (1 + (toll.perRun + shared * toll.perSharedByte) / run);
    };
    cost.dram +=
        bytes(reads ? kDramRead : kDramWrite) / device.dramBytesPerMicrosecond;
    cost.l2 += reads * bytes(kL2Read) / device.l2BytesPerMicrosecond;
  }
  cost.arithmetic = multiplyAdds / multiplyAddsPerCycle(problem, atom, device) /
                    (device.multiprocessors * device.cyclesPerMicrosecond);

  // The last wave of tiles leaves some multiprocessors idle.
  double waves = tiles[Batch] * tiles[M] * tiles[N] / device.multiprocessors;
  cost.l2 *= std::ceil(waves) / waves;
  cost.arithmetic *= std::ceil(waves) / waves;
  return cost;
}

/// Cycles of the load-store unit for one tile of a tensor.
static double loadStoreCycles(const StagedTensor &tensor) {
  return 1.15 * tensor.walk.vectors() / kWarpSize + 0.06 * tensor.bankCycles;
}

/// The same if TMA fetches it, a row at a time.
static double boxCycles(const StagedTensor &factor) {
  return 0.3 * factor.rows + 0.06 * factor.bankCycles;
}

/// One warp's instructions for one tile of a tensor.
static double instructionsFor(const StagedTensor &tensor, double perRound) {
  const FragmentAccess &access = tensor.fragment.access;
  return tensor.walk.rounds() * perRound +
         double(tensor.fragment.elementsPerThread()) /
             (access.isMatrix ? kMatrixSide : access.width);
}

/// One warp's instructions for one tile of the output.
static double instructionsPerTile(const ContractionLayout &layout) {
  double sums = layout.c.fragment.elementsPerThread();
  double k = volume(layout.a.fragment.axes[2].digits);
  // Sums times depth for each instruction, indexed by Atom.
  constexpr double kPerAtom[] = {64, 16, 32, 5, 2};
  double perAtom = kPerAtom[static_cast<size_t>(layout.atom)];
  double perStep = 7 + sums * k / perAtom;
  for (const StagedTensor *factor : {&layout.a, &layout.b})
    perStep += instructionsFor(*factor, layout.usesTma    ? 0
                                        : factor->isAsync ? 1.3
                                                          : 4.3);
  return volume(layout.steps) * perStep + instructionsFor(layout.c, 0.7) +
         2.5 * sums + 5;
}

double ContractionModel::microseconds(ContractionCost cost,
                                      const ContractionLayout &layout) const {
  constexpr double kQuadrants = 4, kWaitCycles = 560;
  double steps = volume(layout.steps),
         warps = double(layout.launch.threads) / kWarpSize;
  double tiles = double(volume(layout.tiles)) / device.multiprocessors;
  double slots = std::clamp<int64_t>(
      residentBlocks(layout, device), 1,
      ceilDiv(layout.launch.blocks, device.multiprocessors));
  // From cycles for one tile to microseconds for the busiest multiprocessor.
  double scale = std::ceil(tiles) / device.cyclesPerMicrosecond;

  double splitBytes = 0;
  for (const StagedTensor *factor : {&layout.a, &layout.b})
    splitBytes += factor->splitsSectors * factor->shared.bytes;
  cost.l2 *= 1 + 0.43 * splitBytes / layout.stageBytes();
  // Halves are multiplied 16 at a time along K; a last 8 cost nearly as much.
  if (double k = volume(layout.a.fragment.axes[2].digits);
      atom == Atom::HalfMma)
    cost.arithmetic *= 1 + std::fmod(k, 16) / (2 * k);
  auto fetchCycles = layout.usesTma ? boxCycles : loadStoreCycles;
  cost.loadStore =
      scale * (steps * (fetchCycles(layout.a) + fetchCycles(layout.b)) +
               loadStoreCycles(layout.c));
  cost.issue = scale * instructionsPerTile(layout) * warps;

  double waits =
      layout.a.isAsync && layout.b.isAsync ? steps / layout.prefetch : steps;
  if (!layout.isPersistent())
    waits = std::ceil(waits) + 2.1;
  double tileCycles =
      waits * kWaitCycles +
      (4.7 * cost.loadStore +
       0.5 * cost.arithmetic * kQuadrants / std::min(warps, kQuadrants)) /
          scale +
      0.17 * cost.dram * device.cyclesPerMicrosecond / tiles;
  cost.latency =
      std::max(tiles / slots, 1.0) * tileCycles / device.cyclesPerMicrosecond;

  // A quadrant with fewer warps than the others leaves its tensor core idle.
  double perQuadrant = slots * warps / kQuadrants;
  cost.arithmetic *= std::ceil(perQuadrant) / perQuadrant;
  // Tiles dealt out in advance cannot even out slow multiprocessors.
  return cost.microseconds() * (layout.isPersistent() ? 1.04 : 1) +
         kLaunchMicroseconds;
}
