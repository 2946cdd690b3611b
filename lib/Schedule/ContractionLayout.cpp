//===- ContractionLayout.cpp - What follows from a tiling -----------------===//

#include "lib/Schedule/Contraction.h"

#include "lib/Schedule/ContractionCost.h"
#include "lib/Schedule/Limits.h"
#include "lib/Schedule/ProductOrder.h"
#include "runtime/Errors.h"
#include "tensorc/Compile.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <cmath>

using namespace tensorc;
using namespace tensorc::schedule;

std::optional<Atom> schedule::chooseAtom(const Problem &problem, Kind kind,
                                         const DeviceInfo &device) {
  if (kind == Kind::Fma)
    return Atom::Scalar;
  DType type = problem.product->operandType;
  if ((type == DType::F16 || type == DType::BF16) &&
      problem.accumulatorBytes == 4)
    return Atom::HalfMma;
  if (type == DType::F32 && problem.precision != Precision::Ieee)
    return problem.precision == Precision::Tf32 ? Atom::Tf32Mma
                                                : Atom::SplitTf32Mma;
  if (type == DType::F32 || type == DType::F64)
    return Atom::DoubleMma;
  return std::nullopt;
}

bool schedule::suitsTma(const Problem &problem, const DeviceInfo &device) {
  return device.hasTma() && llvm::all_of(llvm::seq(2), [&](int factor) {
           return !problem.product->converts[factor] &&
                  findBoxLead(problem, problem.factors[factor]);
         });
}

static LaneCut reducedCut(Atom atom) {
  return atom == Atom::HalfMma  ? kColumnPairs
         : atom == Atom::Scalar ? kWholeWarp
                                : kColumns;
}

int64_t schedule::granuleOf(Atom atom, Group group) {
  bool isTf32 = atom == Atom::Tf32Mma || atom == Atom::SplitTf32Mma;
  const int64_t granules[] = {1, 16, 8, isTf32 ? 8 : reducedCut(atom).span()};
  return granules[group];
}

namespace {
/// Derives a layout, less the padding.
class Sketcher {
public:
  Sketcher(const Problem &problem, const ContractionSchedule &schedule,
           const DeviceInfo &device)
      : problem(problem), schedule(schedule), device(device),
        tile(schedule.tile) {}

  ContractionLayout run() {
    layout.atom = *chooseAtom(problem, schedule.kind, device);
    layout.usesTma = schedule.kind == Kind::Tma;
    layout.doubleMmaRows = device.doubleMmaRows();
    layout.groups = *classifyModes(problem, schedule.swapped);
    layout.launch.threads = kWarpSize * llvm::product_of(schedule.warps);
    layout.finishesEarly =
        problem.extras.empty() && problem.outputs.size() == 1;
    layout.isDynamic = !problem.extents.isStatic(problem.all());
    layout.tiles = digitsOf(problem.parallel(), problem.extents, tile);
    layout.steps =
        digitsOf(memoryOrder(problem.largestFactor(), layout.groups[K]),
                 problem.extents, tile);

    LaneCut k = reducedCut(layout.atom);
    LaneCut n = layout.atom == Atom::Scalar ? kColumnPairs : kRows;
    stageFactor(layout.a, schedule.swapped, M, kRows, k);
    stageFactor(layout.b, !schedule.swapped, N, n, k);
    const Operand &output = problem.outputs.front();
    stage(layout.c, output, {Batch, M, N}, {kWholeWarp, kRows, kColumnPairs},
          layout.finishesEarly ? output.elementBytes
                               : problem.accumulatorBytes);
    for (Group group : kGroups)
      arrangeGroup(group);
    for (StagedTensor *tensor : {&layout.a, &layout.b, &layout.c})
      guessSharedTile(*tensor);

    int64_t accumulatorBytes =
        layout.atom == Atom::DoubleMma || layout.atom == Atom::SplitTf32Mma
            ? 8
            : std::max<int64_t>(problem.accumulatorBytes, 4);
    layout.accumulatorRegisters =
        layout.c.fragment.elementsPerThread() * accumulatorBytes / 4;
    layOutPipeline(layout, schedule);
    return std::move(layout);
  }

private:
  /// The position of a group among one tensor's fragment axes.
  struct AxisUse {
    StagedTensor *tensor;
    unsigned axis;
  };

  void stageFactor(StagedTensor &tensor, unsigned factor, Group free,
                   LaneCut freeCut, LaneCut k) {
    stage(tensor, problem.factors[factor], {Batch, free, K},
          {kWholeWarp, freeCut, k}, byteWidth(problem.product->operandType));
    constexpr int64_t kNarrowestAsyncCopy = 4;
    tensor.isAsync =
        !problem.product->converts[factor] &&
        tensor.walk.width * tensor.shared.elementBytes >= kNarrowestAsyncCopy;
  }

  void stage(StagedTensor &tensor, const Operand &operand,
             std::array<Group, 3> groups, std::array<LaneCut, 3> cuts,
             int64_t elementBytes) {
    ModeOrder modes;
    for (auto [position, group] : llvm::enumerate(groups)) {
      llvm::copy_if(layout.groups[group], std::back_inserter(modes),
                    [&](unsigned mode) { return tile[mode] > 1; });
      FragmentAxis &axis = tensor.fragment.axes[position];
      axis.cut = cuts[position];
      if (group != K) {
        axis.warps = schedule.warps[group];
        axis.warpStride *=
            llvm::product_of(llvm::ArrayRef(schedule.warps).take_front(group));
      }
      uses[group].push_back({&tensor, unsigned(position)});
    }
    tensor.operand = &operand;
    tensor.order = memoryOrder(operand, modes);
    tensor.walk = walkTile(problem, operand, modes, tile, layout.launch.threads,
                           kVectorBytes / elementBytes);
    tensor.shared.elementBytes = elementBytes;
  }

  /// Supposes that rows an even number of vectors long get one more.
  void guessSharedTile(StagedTensor &tensor) const {
    constexpr double kBankRowBytes = 128;
    int64_t elementBytes = tensor.shared.elementBytes;
    int64_t rowBytes = tile[tensor.walk.mode] * elementBytes;
    int64_t rows = tensor.rows =
        volume(tile, tensor.order) / tile[tensor.walk.mode];
    tensor.shared.bytes =
        rows * (rowBytes + (rowBytes % kSectorBytes == 0 ? kVectorBytes : 0));
    tensor.splitsSectors = elementBytes < 8 && !layout.usesTma;
    double fragmentBytes = layout.launch.threads *
                           tensor.fragment.elementsPerThread() * elementBytes;
    tensor.bankCycles =
        (rows * rowBytes + fragmentBytes / tensor.fragment.access.efficiency) /
        kBankRowBytes;
  }

  /// Tensors may have different unit-stride modes in one group, and only one
  /// mode can lead its digits: try each, and keep the lightest on the banks.
  void arrangeGroup(Group group) {
    const ModeOrder &modes = layout.groups[group];
    if (modes.empty())
      return;
    llvm::SmallVector<AxisUse, 3> contenders;
    llvm::copy_if(uses[group], std::back_inserter(contenders),
                  [&](AxisUse use) {
                    return llvm::is_contained(modes, use.tensor->walk.mode);
                  });
    if (contenders.empty())
      return arrange(group,
                     *llvm::max_element(modes,
                                        [&](unsigned x, unsigned y) {
                                          return std::pair(tile[x] % 8 == 0,
                                                           x) <
                                                 std::pair(tile[y] % 8 == 0, y);
                                        }),
                     {});

    auto leadWith = [&](AxisUse leader) {
      arrange(group, leader.tensor->walk.mode, contenders);
      double cycles = 0;
      for (auto [tensor, axis] : contenders)
        cycles += trafficOf(*tensor) / tensor->fragment.access.efficiency;
      return cycles;
    };
    leadWith(*llvm::min_element(contenders, [&](AxisUse x, AxisUse y) {
      return leadWith(x) < leadWith(y);
    }));
  }

  void arrange(Group group, unsigned lead, llvm::ArrayRef<AxisUse> contenders) {
    std::optional<unsigned> next;
    int64_t elementBytes = 1;
    for (auto [tensor, axis] : contenders) {
      if (tensor->walk.mode != lead) {
        next = tensor->walk.mode;
        elementBytes = tensor->shared.elementBytes;
      }
    }
    auto [first, position] = uses[group].front();
    const FragmentAxis &axis = first->fragment.axes[position];
    const ModeOrder &modes = layout.groups[group];
    int64_t span = axis.cut.span();
    DigitList digits =
        arrangeDigits(modes, tile, lead, next, span,
                      volume(tile, modes) / (span * axis.warps), elementBytes);

    for (auto [tensor, used] : uses[group])
      tensor->fragment.axes[used].digits = digits;
    for (auto [tensor, used] : contenders)
      tensor->fragment.access = chooseAccess(
          tensor->fragment.axes, tensor->walk.mode, tensor->shared.elementBytes,
          layout.atom == Atom::HalfMma &&
              (tensor != &layout.c || device.hasStoreMatrix()));
  }

  /// Bytes that the fragments move for one tile of the output.
  double trafficOf(const StagedTensor &tensor) const {
    double bytes = volume(tile, tensor.order) * tensor.shared.elementBytes;
    if (&tensor == &layout.c)
      return bytes;
    return bytes * volume(layout.steps) *
           schedule.warps[&tensor == &layout.a ? N : M];
  }

  const Problem &problem;
  const ContractionSchedule &schedule;
  const DeviceInfo &device;
  const PerMode &tile;
  ContractionLayout layout;
  std::array<llvm::SmallVector<AxisUse, 3>, 4> uses;
};
} // namespace

ContractionLayout schedule::sketch(const Problem &problem,
                                   const ContractionSchedule &schedule,
                                   const DeviceInfo &device) {
  return Sketcher(problem, schedule, device).run();
}

void schedule::layOutPipeline(ContractionLayout &layout,
                              const ContractionSchedule &schedule) {
  layout.launch.blocks =
      layout.isDynamic ? volume(layout.tiles) : schedule.blocks;
  bool holdsAllSteps = !layout.isDynamic && !layout.isPersistent() &&
                       schedule.stages >= volume(layout.steps);
  layout.prefetch = holdsAllSteps ? volume(layout.steps) : schedule.stages - 1;
  int64_t stagesBytes = schedule.stages * layout.stageBytes();
  layout.outputAt = layout.isPersistent() ? stagesBytes : 0;
  layout.launch.sharedBytes =
      std::max(stagesBytes, layout.outputAt + layout.c.shared.bytes);
  layout.barriersAt = layout.launch.sharedBytes;
  if (layout.usesTma)
    layout.launch.sharedBytes += ringBytes(schedule.stages);
}

static Status checkShape(const Problem &problem,
                         const ContractionSchedule &schedule,
                         const DeviceInfo &device) {
  std::optional<ModeGroups> groups = classifyModes(problem, schedule.swapped);
  if (!groups || schedule.swapped > 1)
    return invalidArgument("it needs a real product with M, N and K modes");
  std::optional<Atom> atom = chooseAtom(problem, schedule.kind, device);
  if (!atom)
    return invalidArgument("tensor cores do not take ",
                           toString(problem.product->operandType));
  if (schedule.kind == Kind::Tma && !suitsTma(problem, device))
    return invalidArgument("it needs sm_90 or later, and factors that are "
                           "aligned to 16 bytes and not converted");
  TC_TRY(checkTile(problem, schedule.tile));
  if (schedule.warps.size() != 3 ||
      llvm::any_of(schedule.warps, [](int64_t n) { return n < 1 || n > 32; }))
    return invalidArgument("it needs three warp counts, from 1 to 32");
  for (Group group : kGroups) {
    int64_t multiple =
        granuleOf(*atom, group) * (group == K ? 1 : schedule.warps[group]);
    int64_t size = volume(schedule.tile, (*groups)[group]);
    if (size % multiple != 0)
      return invalidArgument("its ", "BMNK"[group], " modes tile ", size,
                             " indices, which is no multiple of ", multiple);
  }
  return {};
}

/// Replaces the sketch's guesses about a shared tile.
static void pad(StagedTensor &tensor, const Problem &problem,
                const PerMode &tile, int64_t threads) {
  WarpAccess accesses[] = {
      accessOf(tensor.walk, tensor.walk.width, problem.modes()),
      accessOf(tensor.fragment, threads, problem.modes())};
  int64_t elementBytes = tensor.shared.elementBytes;
  tensor.shared = padSharedTile(tensor.order, tile, elementBytes, accesses);
  tensor.bankCycles = bankCycles(tensor.shared, accesses[0]) +
                      bankCycles(tensor.shared, accesses[1]);

  auto splits = [&](int64_t elements) {
    return elements * elementBytes % kSectorBytes != 0;
  };
  tensor.splitsSectors = tensor.operand->alignment < kVectorBytes;
  for (auto [mode, stride] : llvm::enumerate(tensor.operand->strides))
    tensor.splitsSectors |=
        (tile[mode] > 1 && splits(stride - tensor.shared.strides[mode])) ||
        (tile[mode] < problem.extents[mode] && splits(stride * tile[mode]));
}

/// The same for TMA, which can pad rows only, by fetching more than they hold.
static Status padBox(StagedTensor &factor, const Problem &problem,
                     const PerMode &tile, int64_t threads) {
  constexpr int64_t kLineBytes = 128;
  WarpAccess access = accessOf(factor.fragment, threads, problem.modes());
  int64_t elementBytes = factor.shared.elementBytes;
  double least = INFINITY;
  for (int64_t bytes = 0; bytes < kLineBytes; bytes += kVectorBytes) {
    int64_t padding = bytes / elementBytes;
    SharedTile shared =
        denseSharedTile(factor.order, tile, elementBytes, padding);
    double cycles =
        bankCycles(shared, access) + 3.0 * shared.bytes / kLineBytes;
    if (cycles >= least)
      continue;
    std::optional<TensorBox> box =
        findBox(problem, *factor.operand, tile, digitsOf(factor.order, tile), 0,
                padding);
    if (!box)
      continue;
    least = cycles;
    factor.shared = shared;
    factor.bankCycles = bankCycles(shared, access);
    factor.box = std::move(box);
  }
  if (!factor.box)
    return invalidArgument("TMA cannot bring a factor's tile in boxes");
  return {};
}

Result<ContractionLayout> schedule::layOut(const Problem &problem,
                                           const ContractionSchedule &schedule,
                                           const DeviceInfo &device) {
  TC_TRY(checkShape(problem, schedule, device));
  ContractionLayout layout = sketch(problem, schedule, device);
  layout.tiles =
      orderProductTiles(problem, layout.groups, schedule.tile, device);
  for (StagedTensor *tensor : {&layout.a, &layout.b, &layout.c}) {
    if (!layout.usesTma || tensor == &layout.c) {
      pad(*tensor, problem, schedule.tile, layout.launch.threads);
      continue;
    }
    TC_TRY(padBox(*tensor, problem, schedule.tile, layout.launch.threads));
    layout.launch.tensorMaps.push_back(tensor->box->map);
  }
  layOutPipeline(layout, schedule);

  if (layout.usesTma && schedule.stages > layout.launch.threads)
    return invalidArgument("it has more stages than threads");
  if (layout.prefetch < 1)
    return invalidArgument("it needs two stages to take several steps");
  if (schedule.blocks > volume(layout.tiles))
    return invalidArgument("it has more blocks than its ", volume(layout.tiles),
                           " tiles");
  TC_TRY(checkLaunch(layout.launch, device));
  if (layout.isDynamic)
    layout.launch.exactBlocks = exactVolume(layout.tiles);
  layout.launch.residentBlocks =
      std::max<int64_t>(residentBlocks(layout, device), 1);
  return layout;
}
