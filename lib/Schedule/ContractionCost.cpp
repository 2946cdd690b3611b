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
                    : layout.atom == Atom::SplitTf32Mma ? 12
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
    return device.halfMmaRate / 3.4;
  case Atom::Scalar:
    break;
  }
  return problem.product->operandType == DType::F64 ? device.doubleMmaRate / 2
                                                    : 64;
}

namespace {
/// What a run costs beyond its own bytes: so many bytes, and so many more for
/// each that it shares with a neighbour's sector.
struct Toll {
  double perRun, perSharedByte;

  /// The cost of each byte of `operand`, if it comes in runs of `runBytes`.
  double factor(const Operand &operand, int64_t runBytes) const {
    int64_t alignment = std::gcd(runBytes, kSectorBytes);
    for (int64_t stride : operand.strides)
      if (std::abs(stride) * operand.elementBytes > runBytes)
        alignment = std::gcd(alignment, stride * operand.elementBytes);
    return 1 + (perRun + double(kSectorBytes - alignment) * perSharedByte) /
                   runBytes;
  }
};
} // namespace

/// Partial writes are dear.
static constexpr Toll kDramRead = {16, 0.3}, kDramWrite = {11, 2.6},
                      kL2Read = {22, 1};

ContractionCost ContractionModel::traffic(const PerMode &tile) const {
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
    auto bytes = [&](Toll toll) {
      return tensor.bytes * toll.factor(*tensor.operand, run);
    };
    cost.dram +=
        bytes(reads ? kDramRead : kDramWrite) / device.dramBytesPerMicrosecond;
    cost.l2 += reads * bytes(kL2Read) / device.l2BytesPerMicrosecond;
  }
  cost.arithmetic = 0.96 * multiplyAdds /
                    multiplyAddsPerCycle(problem, atom, device) /
                    (device.multiprocessors * device.cyclesPerMicrosecond);

  // The last wave of tiles leaves some multiprocessors idle.
  double waves = tiles[Batch] * tiles[M] * tiles[N] / device.multiprocessors;
  cost.l2 *= std::ceil(waves) / waves;
  cost.arithmetic *= std::ceil(waves) / waves;
  return cost;
}

/// Cycles of the load-store unit, or of the copy engine, for a factor's tile.
static double fetchCycles(const StagedTensor &factor, bool usesTma) {
  int64_t vectors = factor.walk.vectors();
  int64_t rowBytes =
      vectors * factor.walk.width * factor.shared.elementBytes / factor.rows;
  return 0.15 * factor.bankCycles +
         (usesTma ? copyEngineCycles(1, factor.rows, rowBytes)
                  : 1.5 * double(vectors) / kWarpSize);
}

/// One warp's instructions for one tile of a tensor.
static double instructionsFor(const StagedTensor &tensor, double perRound) {
  const FragmentAccess &access = tensor.fragment.access;
  return tensor.walk.rounds() * perRound +
         double(tensor.fragment.elementsPerThread()) /
             (access.isMatrix ? kMatrixSide : access.width);
}

/// One warp's instructions for one tile of the output.
static double instructionsPerTile(const Problem &problem,
                                  const ContractionLayout &layout) {
  double sums = layout.c.fragment.elementsPerThread();
  double k = volume(layout.a.fragment.axes[2].digits);
  // Sums times depth for each instruction, indexed by Atom.
  constexpr double kPerAtom[] = {64, 16, 32, 10, 2};
  double perStep = (layout.usesTma ? 3 : 14) +
                   sums * k / kPerAtom[static_cast<size_t>(layout.atom)];
  for (const StagedTensor *factor : {&layout.a, &layout.b})
    perStep += instructionsFor(*factor, layout.usesTma    ? 0
                                        : factor->isAsync ? 0.6
                                                          : 2.8);
  return volume(layout.steps) * perStep + instructionsFor(layout.c, 0.6) +
         (2 + problem.finishInstructions / 4.0) * sums + 10;
}

/// The cycles of one tile in a block that has nothing to overlap its waits
/// with.
static double aloneCycles(const ContractionLayout &layout, double loadStore,
                          double arithmetic) {
  struct Weights {
    double wait, waitsToStart, loadStore, arithmetic;
  };
  constexpr Weights kByThreads = {380, 0.6, 2.9, 0.55},
                    kByTma = {600, 4.7, 0.3, 0.05};
  const Weights &weights = layout.usesTma ? kByTma : kByThreads;
  double steps = volume(layout.steps);
  double waits =
      layout.a.isAsync && layout.b.isAsync ? steps / layout.prefetch : steps;
  if (!layout.isPersistent())
    waits = std::ceil(waits) + weights.waitsToStart;
  return waits * weights.wait + loadStore * weights.loadStore +
         arithmetic * weights.arithmetic;
}

/// A quadrant with fewer of `warps` than the others leaves its tensor core
/// idle.
static double imbalance(double warps) {
  constexpr double kQuadrants = 4;
  return std::ceil(warps / kQuadrants) * kQuadrants / warps;
}

/// cp.async of less than a vector passes through L1, and goes faster if blocks
/// are small.
static double narrowCopyFactor(const ContractionLayout &layout) {
  auto isNarrow = [](const StagedTensor &factor) {
    return factor.isAsync &&
           factor.walk.width * factor.shared.elementBytes < kVectorBytes;
  };
  if (!isNarrow(layout.a) && !isNarrow(layout.b))
    return 1;
  return 1 + 0.1 * std::min(layout.launch.sharedBytes / 65536.0, 1.5);
}

double ContractionModel::microseconds(ContractionCost cost,
                                      const ContractionLayout &layout) const {
  double warps = double(layout.launch.threads) / kWarpSize;
  double tiles = double(volume(layout.tiles)) / device.multiprocessors;
  double slots = std::clamp<int64_t>(
      residentBlocks(layout, device), 1,
      ceilDiv(layout.launch.blocks, device.multiprocessors));
  // From cycles for one tile to microseconds for the busiest multiprocessor.
  double scale = std::ceil(tiles) / device.cyclesPerMicrosecond;

  double splitBytes = 0, stepCycles = 0;
  for (const StagedTensor *factor : {&layout.a, &layout.b}) {
    splitBytes += factor->splitsSectors * factor->shared.bytes;
    stepCycles += fetchCycles(*factor, layout.usesTma);
  }
  cost.l2 *= 1 + 0.3 * splitBytes / layout.stageBytes();
  // Halves are multiplied 16 at a time along K; a last 8 cost nearly as much.
  if (double k = volume(layout.a.fragment.axes[2].digits);
      atom == Atom::HalfMma)
    cost.arithmetic *= 1 + std::fmod(k, 16) / (2 * k);
  double loadStore = volume(layout.steps) * stepCycles +
                     1.8 * layout.c.walk.vectors() / kWarpSize +
                     0.15 * layout.c.bankCycles;
  cost.loadStore = scale * loadStore;
  cost.issue = 0.93 * scale * instructionsPerTile(problem, layout) * warps;
  cost.latency = std::max(tiles / slots, 1.0) / device.cyclesPerMicrosecond *
                 aloneCycles(layout, loadStore,
                             cost.arithmetic / scale * imbalance(warps));
  cost.arithmetic *= imbalance(slots * warps);

  // The tensor cores rest while a block starts and stores, unless others run.
  double rest =
      scale / (slots * slots) *
      ((layout.isPersistent() ? 0 : 600) + layout.c.shared.bytes / 50.0) *
      std::min(cost.arithmetic / cost.dram, 1.0);
  // Tiles dealt out in advance cannot even out slow multiprocessors.
  return (cost.microseconds() + rest) * narrowCopyFactor(layout) *
             (layout.isPersistent() ? 1.04 : 1) +
         kLaunchMicroseconds;
}
