//===- WarpgroupLayout.cpp - What follows from a wgmma tiling -------------===//

#include "lib/Schedule/Warpgroup.h"

#include "lib/Schedule/Limits.h"
#include "lib/Schedule/ProductOrder.h"
#include "runtime/Errors.h"
#include "tensorc/Compile.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace tensorc;
using namespace tensorc::schedule;

/// Every swizzled tile starts where the longest pattern does.
static constexpr int64_t kPatternBytes = kSwizzleRows * kMaxSwizzleBytes;

static bool isFloat8(DType type) {
  return type == DType::F8E4M3 || type == DType::F8E5M2;
}

static bool isByte(DType type) {
  return type == DType::I8 || type == DType::U8;
}

std::optional<std::array<DType, 2>>
schedule::findWarpgroupTypes(const Problem &problem) {
  auto [first, second] = problem.product->storedTypes;
  if (!first || !second)
    return std::nullopt;
  bool isTaken = *first == DType::F16 || *first == DType::BF16 ||
                 (*first == DType::F32 && problem.precision == Precision::Tf32);
  if (problem.accumulatorBytes == 4 &&
      ((isTaken && first == second) || (isByte(*first) && isByte(*second)) ||
       (isFloat8(*first) && isFloat8(*second))))
    return std::array{*first, *second};
  return std::nullopt;
}

std::optional<ModeGroups> schedule::orderWarpgroupModes(const Problem &problem,
                                                        bool swapped) {
  std::optional<ModeGroups> groups = classifyModes(problem, swapped);
  if (!groups || !findWarpgroupTypes(problem))
    return std::nullopt;
  ModeGroups &modes = *groups;
  for (Group group : {M, N})
    modes[group] = memoryOrder(problem.outputs.front(), modes[group]);
  modes[K] = memoryOrder(problem.largestFactor(), modes[K]);

  std::optional<unsigned> reducedLead;
  for (Group free : {M, N}) {
    const Operand &factor = problem.factors[swapped != (free == N)];
    std::optional<unsigned> lead = findBoxLead(problem, factor);
    if (!lead)
      return std::nullopt;
    bool isKMajor = problem.isReduced(*lead);
    ModeOrder &order = modes[isKMajor ? K : free];
    unsigned *place = llvm::find(order, *lead);
    // Only halves can be transposed on their way to the tensor cores.
    if (place == order.end() || (!isKMajor && factor.elementBytes != 2) ||
        (isKMajor && reducedLead.value_or(*lead) != *lead))
      return std::nullopt;
    if (isKMajor)
      reducedLead = lead;
    std::rotate(order.begin(), place, place + 1);
  }
  return groups;
}

int64_t PanelledFactor::slabBytes() const {
  if (isKMajor)
    return kSlabRows * swizzleBytes();
  return kSlabRows * box.map.elementBytes / swizzleBytes() * panelBytes;
}

int64_t PanelledFactor::sliceStart(int64_t slice) const {
  int64_t bytes = slice * kSliceBytes;
  if (isKMajor)
    return bytes / swizzleBytes() * panelBytes + bytes % swizzleBytes();
  return bytes / box.map.elementBytes * swizzleBytes();
}

namespace {
class LayoutBuilder {
public:
  LayoutBuilder(const Problem &problem, const WarpgroupSchedule &schedule,
                const DeviceInfo &device, const ModeGroups &groups)
      : problem(problem), schedule(schedule), device(device),
        tile(schedule.tile), layout{{}, groups} {}

  Result<WarpgroupLayout> run();

private:
  DigitList digits(Group group) const {
    return digitsOf(layout.groups[group], tile);
  }
  /// Whether `extra` stays the same along `group` within a tile.
  bool isBroadcast(const Operand &extra, Group group) const {
    return llvm::all_of(digits(group), [&](const Digit &digit) {
      return extra.strides[digit.mode] == 0;
    });
  }
  Status checkShape();
  Result<PanelledFactor> cutIntoPanels(unsigned factor, Group free) const;
  PerMode shapePiece(int64_t columns);
  void layOutPieces();
  Status shareRegisters();
  Status placeInSharedMemory();

  const Problem &problem;
  const WarpgroupSchedule &schedule;
  const DeviceInfo &device;
  const PerMode &tile;
  WarpgroupLayout layout;
};
} // namespace

Status LayoutBuilder::checkShape() {
  TC_TRY(checkTile(problem, tile));
  if (schedule.consumers < 1 || schedule.consumers > 3 ||
      schedule.resident < 1 || schedule.resident > 2 || schedule.stages < 2)
    return invalidArgument("it needs 1 to 3 consumers, 1 or 2 resident blocks "
                           "and 2 or more stages");
  if (!digits(Batch).empty())
    return invalidArgument("a tile takes one index of each batch mode");

  int64_t rows = volume(digits(M));
  layout.slabs = rows / (kSlabRows * schedule.consumers);
  if (rows % (kSlabRows * schedule.consumers) != 0 ||
      !cutsEvenly(digits(M), kSlabRows))
    return invalidArgument("its M modes do not give each consumer whole slabs "
                           "of ",
                           kSlabRows, " rows");

  DType type = findWarpgroupTypes(problem)->front();
  layout.addsEachStep = isFloat8(type);
  layout.columns = volume(digits(N));
  int64_t granule = isByte(type) ? 16 : 8;
  if (layout.columns % granule != 0 || layout.columns > kMaxColumns)
    return invalidArgument("its N modes tile ", layout.columns,
                           " indices, and wgmma takes a multiple of ", granule,
                           " up to ", kMaxColumns);

  int64_t bytes = volume(digits(K)) * byteWidth(type);
  layout.slices = bytes / kSliceBytes;
  if (bytes % kSliceBytes != 0)
    return invalidArgument("its K modes tile ", bytes,
                           " bytes, which is no multiple of ", kSliceBytes);
  return {};
}

Result<PanelledFactor> LayoutBuilder::cutIntoPanels(unsigned factor,
                                                    Group free) const {
  const Operand &operand = problem.factors[factor];
  unsigned lead = *findBoxLead(problem, operand);
  bool isKMajor = problem.isReduced(lead);
  int64_t swizzle =
      std::gcd(tile[lead] * operand.elementBytes, kMaxSwizzleBytes);
  std::optional<TensorBox> box;
  DigitList rows = digits(isKMajor ? free : K);
  if (swizzle >= kSliceBytes) {
    auto [order, panels] = splitDigits(digits(isKMajor ? K : free),
                                       swizzle / operand.elementBytes);
    order.append(rows);
    order.append(panels);
    box = findBox(problem, operand, tile, order, swizzle);
  }
  if (!box)
    return invalidArgument("TMA cannot bring its tile of factor ", factor,
                           " in rows of ", kSliceBytes, " bytes or more");
  DType type = (*findWarpgroupTypes(problem))[factor];
  box->map.roundsToTf32 = type == DType::F32;
  return PanelledFactor{type, isKMajor, *box, volume(rows) * swizzle};
}

/// Gives a piece so many columns, and returns its extents.
PerMode LayoutBuilder::shapePiece(int64_t columns) {
  PieceLayout &c = layout.c;
  auto [rowDigits, slabs] = splitDigits(digits(M), kSlabRows);
  auto [columnDigits, pieces] = splitDigits(digits(N), columns);
  c.columns = columns;
  c.pieces = pieces;
  c.pieces.append(slabs);
  c.fragment.axes[1] = {rowDigits, kRows, kWarpgroupThreads / kWarpSize};
  c.fragment.axes[2] = {columnDigits, kColumnPairs};

  PerMode extents(problem.modes(), 1);
  for (const Digit &digit : llvm::concat<Digit>(rowDigits, columnDigits))
    extents[digit.mode] = digit.extent;
  const Operand &output = problem.outputs.front();
  c.runBytes = runBytes(problem, output,
                        memoryOrder(output, problem.parallel()), extents);
  return extents;
}

void LayoutBuilder::layOutPieces() {
  PieceLayout &c = layout.c;
  const Operand &output = problem.outputs.front();
  c.finishesEarly = problem.outputs.size() == 1 &&
                    llvm::all_of(problem.extras, [&](const Operand &extra) {
                      return isBroadcast(extra, M) || isBroadcast(extra, N);
                    });
  int64_t elementBytes =
      c.finishesEarly ? output.elementBytes : problem.accumulatorBytes;

  // The narrowest piece with a whole line for each row, unless that is twice as
  // wide as need be.
  int64_t line = std::max<int64_t>(kMaxSwizzleBytes / elementBytes, 8);
  int64_t columns = 0;
  for (int64_t each = 8; each <= layout.columns && columns < line; each += 8)
    if (layout.columns % each == 0 && cutsEvenly(digits(N), each) &&
        (columns == 0 || each < 2 * line))
      columns = each;
  PerMode extents = shapePiece(columns);

  ModeOrder order = memoryOrder(
      output,
      ModeOrder(llvm::make_filter_range(problem.parallel(), [&](unsigned mode) {
        return extents[mode] > 1;
      })));
  unsigned lead = order.front();
  c.fragment.access = chooseAccess(c.fragment.axes, lead, elementBytes,
                                   /*hasMatrixInstruction=*/true);

  int64_t rowBytes = extents[lead] * elementBytes;
  int64_t swizzle = rowBytes >= kSliceBytes && kMaxSwizzleBytes % rowBytes == 0
                        ? rowBytes
                        : 0;
  // A store is clipped in whole vectors only.
  if (c.finishesEarly && elementBytes <= 8 &&
      problem.extents[lead] * elementBytes % kVectorBytes == 0)
    c.box = findBox(problem, output, tile, digitsOf(order, extents), swizzle);
  if (c.box) {
    c.shared = denseSharedTile(order, extents, elementBytes);
    c.shared.swizzleBytes = swizzle;
  } else {
    c.walk = walkTile(problem, output, order, extents, kWarpgroupThreads,
                      kVectorBytes / elementBytes);
    c.shared = padSharedTile(
        order, extents, elementBytes,
        {accessOf(c.walk, c.walk.width, problem.modes()),
         accessOf(c.fragment, kWarpgroupThreads, problem.modes())});
  }
  c.shared.bytes = roundUp(
      c.shared.bytes, c.shared.swizzleBytes ? kPatternBytes : kBoxAlignment);
}

Status LayoutBuilder::shareRegisters() {
  constexpr int64_t kRegisterFile = 65536, kMost = 232, kGranule = 8,
                    kShortFinish = 8;
  int64_t atLaunch = kRegisterFile /
                     (schedule.resident * layout.launch.threads) / kGranule *
                     kGranule;
  int64_t available = std::min(
      kMost, (atLaunch * (schedule.consumers + 1) - kProducerRegisters) /
                 schedule.consumers / kGranule * kGranule);
  int64_t needed =
      (layout.slabs + layout.addsEachStep) * layout.columns / 2 +
      (layout.c.box && problem.finishInstructions < kShortFinish ? 28 : 56) +
      (layout.c.finishesEarly ? problem.extras.size() * layout.c.columns / 2
                              : 0);
  if (needed > available)
    return invalidArgument("a thread needs ", needed, " registers, and has ",
                           available);
  // ptxas 13.0 refuses an instruction that needs more than a thread starts
  // with.
  if (layout.columns / 2 + 26 > atLaunch)
    return invalidArgument("a wgmma of ", layout.columns,
                           " columns does not fit the ", atLaunch,
                           " registers that a thread starts with");
  if (needed > atLaunch)
    layout.consumerRegisters = available;
  return {};
}

Status LayoutBuilder::placeInSharedMemory() {
  layout.b.start = roundUp(layout.a.box.tileBytes(), kPatternBytes);
  layout.stageBytes =
      layout.b.start + roundUp(layout.b.box.tileBytes(), kPatternBytes);
  layout.piecesAt = schedule.stages * layout.stageBytes;

  // Stores overlap the next tile as far as there is room for their pieces.
  int64_t room = device.sharedBytesPerMultiprocessor / schedule.resident -
                 DeviceInfo::kReservedSharedBytes;
  auto bytesWith = [&](int64_t buffers) {
    layout.c.buffers = buffers;
    layout.barriersAt =
        layout.piecesAt + schedule.consumers * buffers * layout.c.shared.bytes;
    return layout.launch.sharedBytes =
               layout.barriersAt + ringBytes(schedule.stages);
  };
  int64_t pieces = layout.piecesPerConsumer();
  for (int64_t buffers = layout.c.box ? pieces : 1; buffers > 0; --buffers)
    if (pieces % buffers == 0 && bytesWith(buffers) <= room)
      return {};
  return invalidArgument("it needs ", layout.launch.sharedBytes,
                         " bytes of shared memory, and a block has ", room);
}

Result<WarpgroupLayout> LayoutBuilder::run() {
  TC_TRY(checkShape());
  TC_TRY_LET(a, cutIntoPanels(schedule.swapped, M));
  TC_TRY_LET(b, cutIntoPanels(!schedule.swapped, N));
  layout.a = std::move(a);
  layout.b = std::move(b);
  layOutPieces();
  layout.tiles = orderProductTiles(problem, layout.groups, tile, device);
  layout.steps = digitsOf(layout.groups[K], problem.extents, tile);

  LaunchShape &launch = layout.launch;
  launch.threads = (schedule.consumers + 1) * kWarpgroupThreads;
  launch.residentBlocks = schedule.resident;
  launch.blocks = std::min(volume(layout.tiles),
                           schedule.resident * device.multiprocessors);
  launch.tensorMaps = {layout.a.box.map, layout.b.box.map};
  if (layout.c.box)
    launch.tensorMaps.push_back(layout.c.box->map);
  TC_TRY(shareRegisters());
  TC_TRY(placeInSharedMemory());
  return std::move(layout);
}

Result<WarpgroupLayout> schedule::layOut(const Problem &problem,
                                         const WarpgroupSchedule &schedule,
                                         const DeviceInfo &device) {
  if (!device.hasWarpgroupMma)
    return invalidArgument("it needs sm_90a");
  std::optional<ModeGroups> groups =
      orderWarpgroupModes(problem, schedule.swapped);
  if (!groups || schedule.swapped > 1)
    return invalidArgument("it needs a product of types and strides that "
                           "wgmma and TMA take");
  return LayoutBuilder(problem, schedule, device, *groups).run();
}
