//===- Grouping.cpp - Which ops share a kernel ----------------------------===//

#include "lib/Transforms/Plan/Grouping.h"

#include "dialects/Tc/CallOp.h"
#include "lib/Transforms/Plan/Lineage.h"
#include "lib/Transforms/Plan/Views.h"

using namespace mlir;

namespace tensorc::plan {

/// With these, a kernel's parameters stay well under CUDA's 4 KB.
static constexpr int kMaxBuffers = 64;
static constexpr int kMaxScalars = 128;
/// Bounds the depth of recursion, and the time that LLVM takes for one kernel.
static constexpr int kMaxEvaluations = 512;
/// How many groups are searched for a neighbour.
static constexpr int kMaxNeighbours = 8;

/// Groups are numbered from the last to run, and the caller reads after all.
static constexpr int kCaller = -1;

namespace {
/// A group's need for the elements of a tensor.
struct Read {
  int group = 0;
  Modes axes;
  bool isInTerm = false;
};

/// A group's need for an op.
struct Demand {
  int group = 0;
  Placement placement;
};

struct Tally {
  /// Counts the reads of ops that are yet to be placed too.
  int buffers = 0;
  int scalars = 0;
  int evaluations = 0;
};

class Grouper {
public:
  explicit Grouper(Block &body);

  std::vector<Group> groups;

private:
  Value getStorage(Value tensor) const;
  void load(Value tensor, int group);
  void read(Value tensor, const Read &read);
  SmallVector<Demand> getDemands(Operation *op) const;
  std::optional<int> getEarliestLoader(Operation *op) const;

  bool hasRoom(Operation *op, int group, int evaluations) const;
  bool admit(Operation *op, const Demand &demand);
  bool admitEverywhere(Operation *op, ArrayRef<Demand> demands);
  bool admitToStore(Operation *op, const Demand &demand);
  std::optional<Demand> findNeighbour(Operation *op);
  Demand startGroup(Operation *op);
  void evaluate(Operation *op, const Demand &demand);
  void place(Operation *op);
  void placeCall(tc::CallOp call);
  void findDying(int group);

  Lineages lineages;
  SmallVector<Tally> sizes;
  DenseMap<Value, SmallVector<Read, 1>> reads;
  /// For each tensor that must be stored, the earliest group that loads it.
  DenseMap<Value, int> loaders;
  /// And the latest.
  DenseMap<Value, int> lastLoaders;
};
} // namespace

/// The tensor in whose memory `tensor` lies.
Value Grouper::getStorage(Value tensor) const {
  Operation *op = tensor.getDefiningOp();
  while (op && lineages.of(op).isInMemory && isView(op)) {
    tensor = op->getOperand(0);
    op = tensor.getDefiningOp();
  }
  return tensor;
}

void Grouper::load(Value tensor, int group) {
  Value storage = getStorage(tensor);
  int &earliest = loaders.try_emplace(storage, group).first->second;
  earliest = std::max(earliest, group);
  int &latest = lastLoaders.try_emplace(storage, group).first->second;
  latest = std::min(latest, group);
}

void Grouper::read(Value tensor, const Read &read) {
  SmallVector<Read, 1> &known = reads[tensor];
  for (Read &other : llvm::reverse(known)) {
    if (other.group == read.group && other.axes == read.axes) {
      other.isInTerm |= read.isInTerm;
      return;
    }
  }
  known.push_back(read);
  ++sizes[read.group].buffers;
  if (lineages.of(tensor.getDefiningOp()).isInMemory)
    load(tensor, read.group);
}

/// The distinct demands, those of the earliest group first.
SmallVector<Demand> Grouper::getDemands(Operation *op) const {
  SmallVector<Demand> all;
  for (OpResult result : op->getResults())
    for (const Read &read : reads.lookup(result))
      all.push_back(
          {read.group, {getLoopModes(result, read.axes), read.isInTerm}});
  llvm::sort(all, [](const Demand &a, const Demand &b) {
    return std::tie(a.group, a.placement.loops, a.placement.isInTerm) >
           std::tie(b.group, b.placement.loops, b.placement.isInTerm);
  });
  all.erase(llvm::unique(all,
                         [](const Demand &a, const Demand &b) {
                           return a.group == b.group &&
                                  a.placement.loops == b.placement.loops;
                         }),
            all.end());
  return all;
}

std::optional<int> Grouper::getEarliestLoader(Operation *op) const {
  std::optional<int> earliest;
  for (Value result : op->getResults())
    if (auto found = loaders.find(result); found != loaders.end())
      earliest = std::max(earliest.value_or(kCaller), found->second);
  return earliest;
}

bool Grouper::hasRoom(Operation *op, int group, int evaluations) const {
  const Tally &size = sizes[group];
  int buffers = op->getNumOperands() + op->getNumResults();
  return size.buffers + evaluations * buffers <= kMaxBuffers &&
         size.scalars + countScalarArguments(op) <= kMaxScalars &&
         size.evaluations + evaluations <= kMaxEvaluations;
}

/// Whether a group can evaluate `op`. For a reduction, an epilogue or a scan,
/// that also commits the group to it.
bool Grouper::admit(Operation *op, const Demand &demand) {
  Group &group = groups[demand.group];
  const Placement &placement = demand.placement;
  Lineage lineage = lineages.of(op);
  if (auto scan = dyn_cast<tc::ScanOp>(op))
    return group.admitScan(scan.getAxis(), placement);
  if (lineage.reduction)
    return group.admitReduction(lineage.reduction, placement);
  if (placement.isInTerm && group.getReduction() &&
      isContraction(group.getReduction()))
    return lineage.isPrologue();
  return lineage.isCheap() || group.visitsOnce(placement);
}

bool Grouper::admitEverywhere(Operation *op, ArrayRef<Demand> demands) {
  bool isFree = isView(op);
  bool isRepeatable = isFree || lineages.of(op).isRecomputable();
  if (demands.size() > 1 && !isRepeatable)
    return false;
  llvm::SmallDenseMap<int, int> evaluations;
  return llvm::all_of(demands, [&](const Demand &demand) {
    return hasRoom(op, demand.group, ++evaluations[demand.group]) &&
           (isFree || admit(op, demand));
  });
}

bool Grouper::admitToStore(Operation *op, const Demand &demand) {
  // The reader may want only the first element along some axis.
  OpResult result = op->getResult(0);
  if (llvm::count(getAxisModes(result, demand.placement.loops), kNoMode) !=
      llvm::count(getShape(result), 1))
    return false;
  return demand.group > getEarliestLoader(op) && hasRoom(op, demand.group, 1) &&
         admit(op, demand) && groups[demand.group].canStore(demand.placement);
}

/// Finds a group with results of the same shape, and admits `op` to it. One
/// around a reduction that is no tc.combiner takes only that one's epilogues.
std::optional<Demand> Grouper::findNeighbour(Operation *op) {
  auto unlessCombiner = [](Operation *reduction) {
    return reduction && isCombiner(reduction) ? nullptr : reduction;
  };
  OpResult result = op->getResult(0);
  int count = groups.size();
  for (int number = count - 1; number >= std::max(0, count - kMaxNeighbours);
       --number) {
    const Group &group = groups[number];
    if (isa<tc::CallOp>(group.getRoot()))
      continue;
    OpResult other = group.getRoot()->getResult(0);
    if (getShape(other) != getShape(result) || hasBackground(group.getRoot()) ||
        unlessCombiner(group.getReduction()) !=
            unlessCombiner(lineages.of(op).reduction))
      continue;
    Demand demand{
        number,
        {getLoopModes(result, getAxisModes(other, group.getRootLoops()))}};
    if (admitToStore(op, demand))
      return demand;
  }
  return std::nullopt;
}

Demand Grouper::startGroup(Operation *op) {
  Demand demand{static_cast<int>(groups.size()),
                {groups.emplace_back(op).getRootLoops()}};
  sizes.emplace_back();
  admit(op, demand);
  return demand;
}

void Grouper::evaluate(Operation *op, const Demand &demand) {
  Group &group = groups[demand.group];
  Tally &size = sizes[demand.group];
  ++size.evaluations;
  if (group.ops.insert(op)) {
    size.scalars += countScalarArguments(op);
    for (Value result : op->getResults())
      for (const Read &read : reads.lookup(result))
        size.buffers -= read.group == demand.group;
  }

  Modes loops = group.addReducedLoops(op, demand.placement.loops);
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  for (OpOperand &operand : op->getOpOperands()) {
    bool isTerm =
        !structured || (isReduction(op) && structured.isDpsInput(&operand));
    if (isLoaded(operand))
      read(operand.get(), {demand.group, getAxisModes(operand, loops),
                           isTerm || demand.placement.isInTerm});
    if (isBackground(operand))
      load(operand.get(), demand.group);
  }
}

void Grouper::place(Operation *op) {
  SmallVector<Demand> demands = getDemands(op);
  bool isMovable = !hasBackground(op);
  if (!getEarliestLoader(op) &&
      (demands.empty() || (isMovable && admitEverywhere(op, demands)))) {
    for (const Demand &demand : demands)
      evaluate(op, demand);
    return;
  }

  std::optional<Demand> home;
  if (isMovable && !demands.empty() &&
      (demands.size() == 1 || demands[0].group != demands[1].group) &&
      admitToStore(op, demands[0]))
    home = demands[0];
  for (Value result : op->getResults())
    for (const Read &read : reads.lookup(result))
      if (!home || read.group != home->group)
        load(result, read.group);
  if (isMovable && !home)
    home = findNeighbour(op);
  if (!home)
    home = startGroup(op);

  evaluate(op, *home);
  for (OpResult result : op->getResults()) {
    if (!loaders.contains(result) && isMovable)
      continue;
    groups[home->group].outputs.emplace_back(
        result, getAxisModes(result, home->placement.loops));
    ++sizes[home->group].buffers;
  }
}

void Grouper::placeCall(tc::CallOp call) {
  int number = groups.size();
  Group &group = groups.emplace_back(call);
  sizes.emplace_back();
  for (OpResult result : call.getResults())
    group.outputs.emplace_back(result, Modes());
  for (Value argument : call.getArguments())
    if (isa<RankedTensorType>(argument.getType()))
      load(argument, number);
}

void Grouper::findDying(int group) {
  auto call = dyn_cast<tc::CallOp>(groups[group].getRoot());
  if (!call)
    return;
  for (OpResult result : call.getResults()) {
    Value destination = call.getDestination(result);
    auto liesThere = [&](Value argument) {
      return getStorage(argument) == destination;
    };
    if (llvm::count_if(call.getArguments(), liesThere) == 1 &&
        lastLoaders.at(destination) == group)
      groups[group].dying.push_back(destination);
  }
}

Grouper::Grouper(Block &body) : lineages(body) {
  for (Value result : body.getTerminator()->getOperands())
    load(result, kCaller);
  for (Operation &op : llvm::reverse(body)) {
    if (auto call = dyn_cast<tc::CallOp>(op))
      placeCall(call);
    else if (!lineages.of(&op).isInMemory)
      place(&op);
  }
  for (int group = 0; group < std::ssize(groups); ++group)
    findDying(group);
}

std::vector<Group> formGroups(Block &body) {
  std::vector<Group> groups = Grouper(body).groups;
  std::ranges::reverse(groups);
  return groups;
}

} // namespace tensorc::plan
