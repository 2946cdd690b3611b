//===- ChainStep.cpp - How a block shares out one step of a chain ---------===//

#include "lib/Schedule/ChainStep.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"

#include <numeric>

using namespace tensorc;
using namespace tensorc::schedule;

/// Bounds on what a thread holds, and on the length of its unrolled code.
static constexpr int64_t kMaxHeldWords = 80, kMaxStepRegisters = 200,
                         kMaxUnrolledTerms = 320, kMaxMmas = 320;
/// The warps' instructions that a multiprocessor issues in a cycle.
static constexpr double kIssueRate = 3;

/// Registers, or cycles of the banks for a warp, for one element in each lane.
static int64_t wordsOf(int64_t bytes) { return ceilDiv(bytes, 4); }

bool TiledStep::isFactor(unsigned tensor) const {
  return llvm::is_contained(
      llvm::ArrayRef(step.tensors).take_front(step.factors), tensor);
}

int64_t TiledStep::elementBytes(unsigned tensor) const {
  return chain.tensors[tensor].operand.elementBytes;
}

int64_t TiledStep::heldOf(const PerMode &held, unsigned tensor,
                          const ModeOrder &modes) const {
  int64_t count = 1;
  for (unsigned mode : modes)
    if (chain.tensors[tensor].has(mode))
      count *= held[mode];
  return count;
}

ModeOrder TiledStep::sorted(const StepLayout &layout,
                            const ModeOrder &modes) const {
  ModeOrder order = layout.order;
  llvm::erase_if(
      order, [&](unsigned mode) { return !llvm::is_contained(modes, mode); });
  return order;
}

//===----------------------------------------------------------------------===//
// Without tensor cores
//===----------------------------------------------------------------------===//

ScalarLoops TiledStep::loops(const StepLayout &layout) const {
  PerMode spacing = tile;
  for (auto [size, held] : llvm::zip_equal(spacing, layout.held))
    size /= held;
  ModeOrder parallel = sorted(layout, step.parallel),
            reduced = sorted(layout, step.reduced);
  return {digitsOf(parallel, spacing), digitsOf(parallel, tile, spacing),
          digitsOf(reduced, tile, layout.held), digitsOf(reduced, layout.held)};
}

int64_t TiledStep::vectorWidth(const StepLayout &layout, unsigned tensor,
                               const ModeOrder &order) const {
  if (order.empty())
    return 1;
  unsigned mode = order.front();
  if (layout.held[mode] < tile[mode] && !llvm::is_contained(step.reduced, mode))
    return 1;
  return std::gcd(layout.held[mode], kVectorBytes / elementBytes(tensor));
}

/// A multiprocessor's cycles for one term in each lane of a warp.
static double termCycles(const ChainStep &step, const DeviceInfo &device) {
  constexpr double kFloatRate = 128;
  DType type = step.product ? step.product->operandType : DType::F32;
  double rate = type == DType::F64 || type == DType::C128
                    ? device.doubleMmaRate / 2
                    : kFloatRate;
  return (type == DType::C64 || type == DType::C128 ? 4 : 1) * kWarpSize / rate;
}

/// Unrolls as much of the sum as the points that `layout` holds leave room for.
void TiledStep::countScalarWork(StepLayout &layout) const {
  constexpr double kItemInstructions = 16, kChunkInstructions = 8,
                   kLoadCycles = 40;
  PerMode &held = layout.held;
  int64_t points = volume(held, step.parallel), terms = 1;
  for (unsigned mode : step.reduced) {
    held[mode] = std::min(tile[mode], kMaxUnrolledTerms / (points * terms));
    while (tile[mode] % held[mode] != 0)
      --held[mode];
    terms *= held[mode];
  }
  int64_t chunks = volume(tile, step.reduced) / terms;

  double cycles = termCycles(step, device);
  double operations = points * terms * chunks, banks = 0;
  double instructions = kItemInstructions + kChunkInstructions * chunks +
                        operations * std::max(1.0, 2 * cycles);
  layout.registers = points * wordsOf(step.accumulatorBytes);
  for (unsigned tensor : step.tensors) {
    int64_t accesses = heldOf(held, tensor, step.parallel);
    int64_t words = wordsOf(elementBytes(tensor));
    if (tensor != step.tensors.back())
      layout.registers += accesses * words * (isFactor(tensor) ? 2 : 1);
    if (isFactor(tensor))
      accesses *= heldOf(held, tensor, step.reduced) * chunks;
    banks += accesses * words;
    instructions += accesses * (elementBytes(tensor) < 4 ? 2 : 1);
  }

  int64_t items = volume(tile, step.parallel) / points;
  double warps = ceilDiv(items, kWarpSize);
  layout.work = {warps * banks, warps * operations * cycles,
                 warps * instructions / kIssueRate,
                 ceilDiv(items, threads) *
                     (2 * instructions + kLoadCycles * (chunks + 1))};
}

/// Tries each divisor of the tile along each of `modes`.
void TiledStep::visitScalarLayouts(StepLayout &layout,
                                   llvm::ArrayRef<unsigned> modes,
                                   int64_t points, Visit visit) const {
  if (modes.empty()) {
    countScalarWork(layout);
    return visit(layout);
  }
  unsigned mode = modes.front();
  int64_t words = wordsOf(
      std::max(step.accumulatorBytes, elementBytes(step.tensors.back())));
  int64_t most = std::max<int64_t>(kMaxHeldWords / (points * words), 1);
  for (int64_t count = 1; count <= std::min(most, tile[mode]); ++count) {
    if (tile[mode] % count != 0)
      continue;
    layout.held[mode] = count;
    visitScalarLayouts(layout, modes.drop_front(), points * count, visit);
  }
}

//===----------------------------------------------------------------------===//
// On tensor cores
//===----------------------------------------------------------------------===//

std::array<Group, 3> TiledStep::groupsOf(const StepLayout &layout,
                                         unsigned tensor) const {
  if (!isFactor(tensor))
    return {Batch, M, N};
  return {Batch, tensor == step.tensors[layout.swapped] ? M : N, K};
}

int64_t TiledStep::paddedSize(const StepLayout &layout, Group group) const {
  return roundUp(volume(tile, layout.groups[group]),
                 granuleOf(layout.atom, group) * layout.warps[group]);
}

FragmentLayout TiledStep::fragment(const StepLayout &layout, unsigned tensor,
                                   const ModeOrder &order) const {
  bool isHalf = layout.atom == Atom::HalfMma;
  const LaneCut cuts[] = {
      kWholeWarp, kRows, isHalf || !isFactor(tensor) ? kColumnPairs : kColumns};
  bool hasMatrixInstruction =
      isHalf && (isFactor(tensor) ||
                 (tensor == step.tensors.back() && device.hasStoreMatrix()));
  FragmentLayout fragment;
  for (auto [axis, group, cut] :
       llvm::zip_equal(fragment.axes, groupsOf(layout, tensor), cuts)) {
    axis.digits = digitsOf(sorted(layout, layout.groups[group]), tile);
    axis.cut = cut;
    axis.warps = layout.warps[group];
    axis.warpStride *=
        llvm::product_of(llvm::ArrayRef(layout.warps).take_front(group));
    axis.overhang = paddedSize(layout, group) - volume(axis.digits);
    hasMatrixInstruction &= axis.overhang == 0;
  }
  if (!order.empty())
    fragment.access = chooseAccess(fragment.axes, order.front(),
                                   elementBytes(tensor), hasMatrixInstruction);
  return fragment;
}

void TiledStep::countMmaWork(StepLayout &layout) const {
  constexpr double kQuadrants = 4, kWideningCycles = 0.6, kStartCycles = 150;
  bool isHalf = layout.atom == Atom::HalfMma;
  std::array<int64_t, 4> own;
  for (Group group : kGroups)
    own[group] = paddedSize(layout, group) / layout.warps[group];
  double products = llvm::product_of(own);
  double mmas = products / (16 * 8 * (isHalf ? 16 : 4));
  double arithmetic =
      products / (isHalf ? device.halfMmaRate : device.doubleMmaRate);

  double banks = 0, instructions = mmas;
  for (unsigned tensor : step.tensors) {
    auto [batch, rows, columns] = groupsOf(layout, tensor);
    double elements = double(own[batch] * own[rows] * own[columns]) / kWarpSize;
    banks += elements * elementBytes(tensor) / 4;
    instructions += elements * (isFactor(tensor) ? 1 : 2) / (isHalf ? 3 : 1);
    if (step.product->operandType == DType::F32)
      arithmetic += elements * kWideningCycles;
  }
  int64_t sums = own[Batch] * own[M] * own[N] / kWarpSize;
  layout.registers =
      sums * (isHalf ? 1 : 2) + own[Batch] * (own[M] + own[N]) * 5 / 8;
  // Code that is too long is refused like code that would spill.
  if (mmas > kMaxMmas)
    layout.registers += kMaxStepRegisters;

  double warps = double(threads) / kWarpSize;
  layout.work = {warps * banks, warps * arithmetic,
                 warps * instructions / kIssueRate,
                 kStartCycles + 2 * instructions + kQuadrants * arithmetic};
}

static std::optional<Atom> mmaAtom(const ChainStep &step) {
  if (!step.product || step.product->converts[0] || step.product->converts[1])
    return std::nullopt;
  return chooseAtom(
      {.accumulatorBytes = step.accumulatorBytes, .product = step.product},
      Kind::Mma, {});
}

void TiledStep::visitMmaLayouts(StepLayout layout, Visit visit) const {
  layout.groups[K] = step.reduced;
  for (unsigned mode : step.parallel) {
    bool inA = chain.tensors[step.tensors[layout.swapped]].has(mode);
    bool inB = chain.tensors[step.tensors[!layout.swapped]].has(mode);
    layout.groups[inA == inB ? Batch : inA ? M : N].push_back(mode);
  }
  int64_t warps = threads / kWarpSize;
  for (int64_t batch = 1; batch <= warps; batch *= 2) {
    for (int64_t rows = 1; batch * rows <= warps; rows *= 2) {
      layout.warps = {batch, rows, warps / (batch * rows), 1};
      countMmaWork(layout);
      visit(layout);
    }
  }
}

//===----------------------------------------------------------------------===//
// Either way
//===----------------------------------------------------------------------===//

StepLayout TiledStep::choose() const {
  // About so many threads of other blocks fill the waits of one.
  constexpr double kResidentThreads = 768;
  StepLayout start = {.held = PerMode(chain.modes(), 1)};
  unsigned largest =
      *std::ranges::max_element(step.tensors, {}, [&](unsigned tensor) {
        return volume(tile, chain.modesOf(chain.tensors[tensor], tile));
      });
  start.order = step.parallel;
  start.order.append(step.reduced);
  start.order = memoryOrder(chain.tensors[largest].operand, start.order);

  std::optional<StepLayout> best;
  double leastCycles = 0;
  auto consider = [&](const StepLayout &layout) {
    const BlockWork &work = layout.work;
    double cycles = overlappedTime({work.banks, work.arithmetic, work.issue}) +
                    work.latency * threads / kResidentThreads;
    if (best && (cycles >= leastCycles || layout.registers > kMaxStepRegisters))
      return;
    best = layout;
    leastCycles = cycles;
  };
  StepLayout scalar = start;
  // Only so many modes are tried, as the search is exponential in them.
  constexpr size_t kMaxHeldModes = 6;
  ModeOrder longest = step.parallel;
  std::ranges::stable_sort(longest, std::greater(),
                           [&](unsigned mode) { return tile[mode]; });
  visitScalarLayouts(scalar, llvm::ArrayRef(longest).take_front(kMaxHeldModes),
                     1, consider);
  if (std::optional<Atom> atom = mmaAtom(step)) {
    start.atom = *atom;
    for (bool swapped : {false, true}) {
      start.swapped = swapped;
      visitMmaLayouts(start, consider);
    }
  }
  return std::move(*best);
}

ModeOrder TiledStep::otherLeads(const StepLayout &layout) const {
  ModeOrder leads;
  auto addFrom = [&](const DigitList &digits) {
    for (size_t i = 1; i < digits.size(); ++i)
      leads.push_back(digits[i].mode);
  };
  if (layout.atom == Atom::Scalar)
    addFrom(loops(layout).items);
  for (Group group : {M, N, K})
    addFrom(digitsOf(sorted(layout, layout.groups[group]), tile));
  return leads;
}

WarpAccess TiledStep::access(const StepLayout &layout, unsigned tensor,
                             const ModeOrder &order) const {
  if (layout.atom != Atom::Scalar)
    return accessOf(fragment(layout, tensor, order), threads, chain.modes());
  ScalarLoops nest = loops(layout);
  TileWalk items = {.digits = nest.items, .threads = volume(nest.items)};
  WarpAccess access = accessOf(items, 1, chain.modes());
  access.width = vectorWidth(layout, tensor, order);
  access.count *= double(heldOf(layout.held, tensor, layout.order)) /
                  access.width * (isFactor(tensor) ? volume(nest.chunks) : 1);
  return access;
}

ModeOrder TiledStep::preferredOrder(const StepLayout &layout,
                                    unsigned tensor) const {
  llvm::SetVector<unsigned, ModeOrder> modes;
  if (layout.atom == Atom::Scalar)
    for (const Digit &digit : loops(layout).items)
      modes.insert(digit.mode);
  else
    for (Group group : llvm::reverse(groupsOf(layout, tensor)))
      modes.insert_range(sorted(layout, layout.groups[group]));
  modes.insert_range(layout.order);
  modes.remove_if([&](unsigned mode) {
    return !chain.tensors[tensor].has(mode) || tile[mode] == 1;
  });
  return modes.takeVector();
}
