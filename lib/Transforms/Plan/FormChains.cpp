//===- FormChains.cpp - Several nests in one kernel -----------------------===//
//
// From the last nest backwards, each nest that is still free starts a chain.
// That takes in one producer after another, for as long as a tile of the whole
// fits a block, and is then cut back to the length that saves the most time.
//
//===----------------------------------------------------------------------===//

#include "dialects/Plan/ChainOp.h"
#include "lib/Schedule/ChainLayout.h"
#include "lib/Schedule/Choose.h"
#include "lib/Schedule/Peak.h"
#include "lib/Transforms/Plan/ChainAnalysis.h"
#include "lib/Transforms/Plan/NestAnalysis.h"
#include "lib/Transforms/Plan/Passes.h"
#include "lib/Transforms/Plan/Workspace.h"
#include "runtime/Errors.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <cmath>

using namespace mlir;
using namespace tensorc;
using namespace tensorc::plan;
using schedule::Candidate;

namespace tensorc {
#define GEN_PASS_DEF_FORMCHAINS
#include "lib/Transforms/Plan/Passes.h.inc"
} // namespace tensorc

static constexpr size_t kMaxSteps = 8;

namespace {
class ChainFormer {
public:
  ChainFormer(const schedule::DeviceInfo &device,
              std::optional<schedule::Override> forced)
      : device(device), forced(std::move(forced)) {}

  void formChainEndingIn(NestOp last);

private:
  std::optional<Candidate> propose(ArrayRef<NestOp> nests) const;
  double timeApart(ArrayRef<NestOp> nests);
  double timeSaved(ArrayRef<NestOp> nests, const Candidate &chain);

  const schedule::DeviceInfo &device;
  std::optional<schedule::Override> forced;
  DenseMap<Operation *, double> timeAlone;
};
} // namespace

std::optional<Candidate> ChainFormer::propose(ArrayRef<NestOp> nests) const {
  Result<schedule::Chain> chain = describeChain(nests);
  if (!chain.ok() || (!forced && !isWorthChaining(*chain)))
    return std::nullopt;
  size_t rank = forced ? forced->rank : 0;
  std::vector<Candidate> candidates = rankSchedules(*chain, device, rank + 1);
  if (candidates.empty())
    return std::nullopt;
  if (!forced || !forced->schedule)
    return candidates[std::min(rank, candidates.size() - 1)];
  // A chain that the schedule does not suit may yet grow into one that it does.
  const auto &full = std::get<schedule::ChainSchedule>(*forced->schedule);
  return Candidate{full, layOut(*chain, full, device).ok() ? 0 : HUGE_VAL};
}

double ChainFormer::timeApart(ArrayRef<NestOp> nests) {
  double total = 0;
  for (NestOp nest : nests) {
    auto [entry, isNew] = timeAlone.try_emplace(nest);
    if (isNew) {
      std::vector<Candidate> best = rankSchedules(describe(nest), device, 1);
      entry->second = best.empty() ? HUGE_VAL : best.front().microseconds;
    }
    total += entry->second;
  }
  return total;
}

/// No schedules of `nests` on their own are expected to be faster.
static double leastTimeApart(ArrayRef<NestOp> nests,
                             const schedule::DeviceInfo &device) {
  double total = 0;
  for (NestOp nest : nests) {
    schedule::Problem problem = describe(nest);
    total += problem.product ? leastMicroseconds(problem, device)
                             : dramMicroseconds(problem, device) +
                                   schedule::kLaunchMicroseconds;
  }
  return total;
}

/// A forced chain counts as the better the longer it is.
double ChainFormer::timeSaved(ArrayRef<NestOp> nests, const Candidate &chain) {
  // A single step saves no traffic, so it gains only if two different models
  // can be believed.
  constexpr double kMargin = 1.1;
  if (forced)
    return std::isinf(chain.microseconds) ? 0 : nests.size();
  // The nests' own searches are slow, and seldom end further off than this.
  constexpr double kHopeless = 1.6;
  if (chain.microseconds > kHopeless * leastTimeApart(nests, device))
    return 0;
  return timeApart(nests) -
         (nests.size() == 1 ? kMargin : 1) * chain.microseconds;
}

/// A tile kernel may overwrite a buffer that has been read, so no nest may move
/// past one.
static bool hasLaunchBetween(Operation *first, Operation *last) {
  return std::any_of(first->getIterator(), last->getIterator(),
                     llvm::IsaPred<LaunchOp>);
}

/// The latest nest before `limit`, outside any chain, that writes an input of
/// `nests`.
static NestOp findProducer(ArrayRef<NestOp> nests, NestOp limit) {
  NestOp latest;
  for (NestOp nest : nests) {
    for (Value input : nest.getBuffers().drop_back()) {
      for (Operation *user : input.getUsers()) {
        auto other = dyn_cast<NestOp>(user);
        if (other && other.getOutputs().back() == input &&
            other->getBlock() == limit->getBlock() &&
            other->isBeforeInBlock(limit) &&
            (!latest || latest->isBeforeInBlock(other)))
          latest = other;
      }
    }
  }
  return latest && hasLaunchBetween(latest, limit) ? nullptr : latest;
}

/// The chain stands where its last nest did. The others may wait until then,
/// as no buffer is written again once it has been read.
static void buildChain(ArrayRef<NestOp> nests,
                       const schedule::Schedule &schedule) {
  NestOp last = nests.back();
  OpBuilder builder(last);
  auto chain = ChainOp::create(builder, last.getLoc(), toString(schedule));
  Block &body = chain.getBody().emplaceBlock();
  for (NestOp nest : nests) {
    if (nest != last)
      nest.getOutputs().back().getDefiningOp()->moveBefore(&body, body.end());
    nest->moveBefore(&body, body.end());
  }
}

void ChainFormer::formChainEndingIn(NestOp last) {

  SmallVector<NestOp> nests, bestNests;
  schedule::Schedule bestSchedule;
  double mostSaved = 0;
  for (NestOp next = last; next && nests.size() < kMaxSteps;
       next = findProducer(nests, next)) {
    nests.insert(nests.begin(), next);
    std::optional<Candidate> candidate = propose(nests);
    if (!candidate) {
      // The last nest may do with a producer what it is not worth doing alone.
      if (next != last)
        nests.erase(nests.begin());
      continue;
    }
    double saved = timeSaved(nests, *candidate);

    if (saved > mostSaved) {
      mostSaved = saved;
      bestNests = nests;
      bestSchedule = candidate->schedule;
    }
  }
  if (!bestNests.empty())
    buildChain(bestNests, bestSchedule);
}

namespace {
struct FormChains : tensorc::impl::FormChainsBase<FormChains> {
  using Base::Base;

  Status formChains(func::FuncOp function) {
    TC_TRY_LET(device, schedule::describeArch(arch));
    std::optional<schedule::Override> forced;
    if (!force.empty()) {
      TC_TRY_LET(parsed, schedule::parseOverride(force));
      if (parsed.kind != schedule::Kind::Chain)
        return {};
      forced = parsed;
    }
    ChainFormer former(device, forced);
    auto nests = llvm::to_vector(function.getOps<NestOp>());
    for (NestOp nest : llvm::reverse(nests))
      if (getKernelOp(nest) == nest && !nest.getSchedule())
        former.formChainEndingIn(nest);
    return {};
  }

  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      if (isTightlyFitted(function))
        continue;
      if (Status status = formChains(function); !status.ok()) {
        emitError(function.getLoc(), status.message());
        return signalPassFailure();
      }
    }
  }
};
} // namespace
