//===- ContractionCost.cpp - How long a tiled product takes ---------------===//

#include "lib/Schedule/ContractionCost.h"

#include <cmath>

using namespace tensorc;
using namespace tensorc::schedule;

static constexpr double kSectorBytes = 32;

double ContractionCost::microseconds() const {
  double sum = 0;
  for (double term : {dram, l2, arithmetic, banks, issue, latency})
    sum += term * term * term;
  return std::cbrt(sum) * imbalance;
}

static double multiplyAddsPerCycle(const Problem &problem, Atom atom,
                                   const DeviceInfo &device) {
  if (atom == Atom::Scalar)
    return problem.product->operandType == DType::F64 ? device.doubleMmaRate / 2
                                                      : 64;
  return atom == Atom::HalfMma ? device.halfMmaRate : device.doubleMmaRate;
}

static double toMicroseconds(double cycles, const DeviceInfo &device) {
  return cycles / (device.multiprocessors * device.cyclesPerMicrosecond);
}

ContractionCost schedule::estimateTraffic(const Problem &problem, Atom atom,
                                          const ModeGroups &groups,
                                          bool swapped, const PerMode &tile,
                                          const DeviceInfo &device) {
  std::array<double, 4> tiles;
  double multiplyAdds = 1;
  for (Group group : kGroups) {
    double padded = volume(problem.extents, groups[group]) *
                    paddingFactor(problem.extents, tile, groups[group]);
    tiles[group] = padded / volume(tile, groups[group]);
    multiplyAdds *= padded;
  }

  ContractionCost cost;
  ModeOrder modes = problem.parallel();
  modes.append(groups[K]);
  auto move = [&](const Operand &operand, double times) {
    double run = runBytes(problem, operand, memoryOrder(operand, modes), tile);
    double bytes = problem.footprint(operand);
    cost.dram += bytes * (1 + 24 / run) / device.dramBytesPerMicrosecond;
    cost.l2 +=
        times * bytes * (1 + kSectorBytes / run) / device.l2BytesPerMicrosecond;
  };
  move(problem.factors[swapped], tiles[N]);
  move(problem.factors[!swapped], tiles[M]);
  move(problem.outputs.front(), 1);
  cost.arithmetic = toMicroseconds(
      multiplyAdds / multiplyAddsPerCycle(problem, atom, device), device);
  return cost;
}

int64_t schedule::estimateRegisters(const ContractionLayout &layout) {
  int64_t registers = 32 + layout.accumulatorRegisters;
  for (const StagedTensor *factor : {&layout.a, &layout.b}) {
    const FragmentLayout &fragment = factor->fragment;
    int64_t words = layout.atom == Atom::HalfMma ? 2 : 3;
    registers += fragment.axes[1].elements() * words;
    if (!factor->isAsync)
      registers += factor->walk.rounds();
  }
  return registers;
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

namespace {
/// What a block does with one tensor's tile.
struct TileWork {
  double bankCycles = 0;
  /// Of one warp.
  double instructions = 0;
};
} // namespace

static TileWork workOn(const StagedTensor &tensor, int64_t threads) {
  constexpr double kBankRowBytes = 128;
  const FragmentLayout &fragment = tensor.fragment;
  double elements = fragment.elementsPerThread();
  double bytes = tensor.shared.elementBytes;
  double vectorBytes = std::max(tensor.walk.width * bytes, 4.0);
  TileWork work;
  work.bankCycles = (tensor.walk.vectors() * vectorBytes +
                     threads * elements * bytes / fragment.access.efficiency) /
                    kBankRowBytes;
  work.instructions =
      tensor.walk.rounds() * (tensor.isAsync ? 3 : 5) +
      elements / (fragment.access.isMatrix ? 8 : fragment.access.width);
  return work;
}

ContractionCost schedule::estimate(ContractionCost cost,
                                   const ContractionLayout &layout,
                                   const DeviceInfo &device) {
  int64_t threads = layout.launch.threads;
  double tiles = volume(layout.tiles), steps = volume(layout.steps);
  TileWork a = workOn(layout.a, threads), b = workOn(layout.b, threads),
           c = workOn(layout.c, threads);
  double sums = layout.c.fragment.elementsPerThread();
  double k = volume(layout.a.fragment.axes[2].digits);
  double atoms = layout.atom == Atom::Scalar      ? sums * k
                 : layout.atom == Atom::DoubleMma ? sums * k / 16
                                                  : sums * k / 64;
  double instructions = steps * (a.instructions + b.instructions + atoms + 20) +
                        c.instructions + sums +
                        (layout.isPersistent() ? 30 : 150);
  cost.banks = toMicroseconds(
      tiles * (steps * (a.bankCycles + b.bankCycles) + c.bankCycles), device);
  cost.issue =
      toMicroseconds(tiles * instructions * threads / kWarpSize / 4, device);

  double perMultiprocessor = tiles / device.multiprocessors;
  double slots =
      std::min<double>(residentBlocks(layout, device),
                       ceilDiv(layout.launch.blocks, device.multiprocessors));
  bool overlaps = layout.a.isAsync && layout.b.isAsync;
  double waits = overlaps ? steps / layout.prefetch : steps;
  if (!layout.isPersistent())
    waits = std::ceil(waits) + 0.5;
  double tileCycles = waits * 1200 + instructions * 3;
  cost.latency = std::max(perMultiprocessor / slots, 1.0) * tileCycles /
                 device.cyclesPerMicrosecond;
  cost.imbalance = std::ceil(perMultiprocessor) / perMultiprocessor;
  cost.latency /= cost.imbalance;
  return cost;
}
