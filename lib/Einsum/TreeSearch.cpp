//===- TreeSearch.cpp - Orders for large networks -------------------------===//

#include "lib/Einsum/TreeSearch.h"

#include "lib/Einsum/Deadline.h"
#include "lib/Einsum/Metis.h"
#include "lib/Einsum/MutableTree.h"
#include "lib/Einsum/Random.h"
#include "lib/Einsum/Search.h"
#include "runtime/Errors.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Threading.h"

#include <future>

using namespace tensorc;
using namespace tensorc::notation;

/// Up to here the optimal search costs less than compiling one kernel.
static constexpr size_t kMaxExactNodes = 14;
static constexpr size_t kSubtreeLeaves = 8;
/// What other work costs, in rotations.
static constexpr double kWorkPerSubtree = 1000;
static constexpr double kWorkPerNodeOfNewTree = 200;
/// The factor by which multiply-adds may grow for the sake of less traffic.
static constexpr double kSlackForTraffic = 1.2;

namespace {
struct Effort {
  /// The rotations that an order of this cost deserves.
  double budgetFor(double cost) const {
    return std::clamp(cost * workPerCost, minWork, maxWork);
  }

  double elementCost;
  double workPerCost, minWork, maxWork;
  /// In each round.
  unsigned trials;
  unsigned threads = 1;
  uint64_t seed = 0;
  /// Without it, no tree comes from bisection.
  const Metis *metis = nullptr;
};

struct Found {
  double cost = INFINITY;
  Pairs pairs;
};

class Rounds {
public:
  Rounds(const Network &network, const Effort &effort, Deadline &deadline)
      : network(network), effort(effort), deadline(deadline) {}

  Pairs run();

private:
  Found priced(Pairs pairs) const {
    return {MutableTree(network, pairs, effort.elementCost).cost(),
            std::move(pairs)};
  }
  Found newTree(unsigned kind, Random &random) const;
  Found runTrial(unsigned index, int64_t sweeps, Random random) const;
  void runRound(int64_t sweeps, Random &random);

  const Network &network;
  const Effort &effort;
  Deadline &deadline;
  /// Cheapest first.
  std::vector<Found> best;
};
} // namespace

static Pairs greedyPairs(const Network &network) {
  ContractionTree tree(network);
  multiplyGreedily(tree, inputNodes(network));
  return tree.pairs();
}

static Node multiplyGreedilyAtRandom(ContractionTree &tree, Random &random,
                                     Deadline &deadline) {
  double weight = random.logUniform(0.25, 8),
         noise = random.logUniform(0.01, 1);
  return multiplyGreedily(tree, inputNodes(tree.network()),
                          [&](double product, double operands) -> double {
                            if (product > kHopelessSize || deadline.hasPassed())
                              return INFINITY;
                            return std::asinh(product - weight * operands) -
                                   noise * random.gumbel();
                          });
}

/// Calls `task` for each index, on the calling thread and others.
static void runInParallel(unsigned count, unsigned threads, Deadline &deadline,
                          llvm::function_ref<void(unsigned)> task) {
  std::atomic<unsigned> next = 0;
  auto work = [&] {
    for (unsigned index = next++; index < count; index = next++)
      task(index);
  };
  // With the default policy, a thread that cannot start is no error.
  std::vector<std::future<void>> helpers(std::min(threads, count) - 1);
  for (std::future<void> &helper : helpers)
    helper = std::async(work);
  work();
  for (std::future<void> &helper : helpers) {
    // Only this thread can learn that the caller has cancelled.
    while (helper.wait_for(Deadline::kPollingPeriod) ==
           std::future_status::timeout)
      deadline.hasPassed();
    helper.get();
  }
}

Found Rounds::newTree(unsigned kind, Random &random) const {
  ContractionTree tree(network);
  kind %= effort.metis ? 3 : 2;
  std::optional<Node> root =
      kind == 0   ? multiplyByElimination(tree, random, deadline)
      : kind == 1 ? multiplyGreedilyAtRandom(tree, random, deadline)
                  : multiplyByBisection(tree, *effort.metis, random, deadline);
  return root ? priced(tree.pairs()) : Found();
}

Found Rounds::runTrial(unsigned index, int64_t sweeps, Random random) const {
  Found start;
  if (index % 2 == 1) {
    start = best[std::min<size_t>(index / 2, best.size() - 1)];
  } else {
    unsigned kind = random.below(6);
    int64_t trees = std::ceil(sweeps / (4 * kWorkPerNodeOfNewTree));
    for (; trees > 0 && !deadline.hasPassed(); --trees)
      if (Found found = newTree(kind, random); found.cost < start.cost)
        start = std::move(found);
  }
  if (start.pairs.empty() || deadline.hasPassed())
    return start;

  MutableTree tree(network, start.pairs, effort.elementCost);
  tree.anneal({sweeps, random.logUniform(2, 12)}, random, deadline);
  tree.reorderSubtrees(kSubtreeLeaves,
                       sweeps * start.pairs.size() / (4 * kWorkPerSubtree),
                       deadline);
  return {tree.cost(), tree.pairs()};
}

void Rounds::runRound(int64_t sweeps, Random &random) {
  std::vector<uint64_t> seeds(effort.trials);
  for (uint64_t &seed : seeds)
    seed = random.bits();
  std::vector<Found> found(effort.trials);
  runInParallel(effort.trials, effort.threads, deadline, [&](unsigned index) {
    found[index] = runTrial(index, sweeps, Random(seeds[index]));
  });

  // A tree gives way only to its own descendant or a new tree, so that the best
  // few do not all come from one.
  for (unsigned index = 1; index < found.size() && index / 2 < best.size();
       index += 2)
    if (found[index].cost < best[index / 2].cost)
      best[index / 2] = std::move(found[index]);
  for (unsigned index = 0; index < found.size(); index += 2)
    if (!found[index].pairs.empty())
      best.push_back(std::move(found[index]));
  llvm::stable_sort(
      best, [](const Found &a, const Found &b) { return a.cost < b.cost; });
  best.resize(std::min<size_t>(best.size(), effort.trials / 2));
}

/// A rotation takes longer where tensors have many modes.
static double workPerSweep(const Network &network, const Pairs &pairs) {
  constexpr double kModesPerRotation = 12;
  ContractionTree tree = treeOf(network, pairs);
  double work = 0;
  for (auto [a, b] : pairs)
    work += std::max(1.0, (tree.modesOf(a).size() + tree.modesOf(b).size()) /
                              kModesPerRotation);
  return work;
}

Pairs Rounds::run() {
  best = {priced(greedyPairs(network))};
  Random random(effort.seed);
  double work = 0;
  for (int64_t sweeps = 64; !deadline.hasPassed(); sweeps += sweeps / 4) {
    work += (1.5 * sweeps + kWorkPerNodeOfNewTree / 2) * effort.trials *
            workPerSweep(network, best.front().pairs);
    if (work > effort.budgetFor(best.front().cost))
      break;
    runRound(sweeps, random);
  }
  return best.front().pairs;
}

/// Never costlier than the greedy order.
static Pairs search(const Network &network, const Effort &effort,
                    Deadline &deadline) {
  Pairs greedy = greedyPairs(network);
  double greedyCost = MutableTree(network, greedy, effort.elementCost).cost();

  ContractionTree tree(network);
  std::vector<Node> rest =
      simplify(tree, greedyCost / (256.0 * network.inputs.size()));
  if (rest.size() <= kMaxExactNodes)
    multiplyOptimally(tree, rest, effort.elementCost);
  else
    multiplyAs(tree, rest,
               Rounds(Subnetwork(tree, rest).network, effort, deadline).run());
  bool isBetter =
      MutableTree(network, tree.pairs(), effort.elementCost).cost() <
      greedyCost;
  return isBetter ? tree.pairs().vec() : greedy;
}

/// Reorders the costliest subtrees for the least estimated time. This is short,
/// and so heeds no time limit.
static MutableTree polish(const Network &network, const Pairs &pairs,
                          double work) {
  constexpr double kMaxSubtrees = 256;
  MutableTree tree(network, pairs, kTrafficCost);
  Deadline never;
  for (int pass = 0; pass < 2; ++pass)
    tree.reorderSubtrees(kSubtreeLeaves,
                         std::min(work / kWorkPerSubtree, kMaxSubtrees), never);
  return tree;
}

static Pairs optimalPairs(const Network &network, double elementCost) {
  ContractionTree tree(network);
  multiplyOptimally(tree, inputNodes(network), elementCost);
  return tree.pairs();
}

/// An intermediate that stays in a cache, or within one kernel, costs less than
/// estimated, whereas multiply-adds are certain. So to save a tenth of the
/// time, they may grow by about a fifth.
static Pairs fastestPairs(const Network &network) {
  Pairs fewest = optimalPairs(network, 0),
        fastest = optimalPairs(network, kTrafficCost);
  auto risk = [&](const Pairs &pairs) {
    MutableTree tree(network, pairs, kTrafficCost);
    return 2 * std::log(tree.cost()) + std::log(tree.multiplyAdds());
  };
  return risk(fastest) < risk(fewest) ? fastest : fewest;
}

Result<Node> notation::multiplyAutomatically(ContractionTree &tree,
                                             llvm::ArrayRef<Node> nodes,
                                             const SearchOptions &options) {
  if (nodes.size() <= 2)
    return multiplyOptimally(tree, nodes);
  Network network = Subnetwork(tree, nodes).network;
  if (nodes.size() <= kMaxExactNodes)
    return multiplyAs(tree, nodes, fastestPairs(network));

  Effort effort{.elementCost = kTrafficCost,
                .workPerCost = 1e-3,
                .minWork = 3e4,
                .maxWork = 2e7,
                .trials = 2};
  Deadline deadline(options.cancelled);
  Pairs pairs = search(network, effort, deadline);
  TC_TRY(deadline.status());
  double cost = MutableTree(network, pairs, kTrafficCost).cost();
  return multiplyAs(tree, nodes,
                    polish(network, pairs, effort.budgetFor(cost)).pairs());
}

static Effort effortOf(const SearchOptions &options, const Metis &metis) {
  unsigned cores = llvm::hardware_concurrency().compute_thread_count();
  Effort effort{.elementCost = 0,
                .workPerCost = 1e-2,
                .minWork = 1e7,
                .maxWork = 4e8,
                .trials = 8,
                .threads =
                    options.threads ? std::min(options.threads, cores) : cores,
                .seed = options.seed,
                .metis = &metis};
  if (options.timeLimit) {
    effort.minWork = effort.maxWork = INFINITY;
    effort.trials = std::max(effort.trials, 2 * effort.threads);
  }
  return effort;
}

Result<Node> notation::multiplyBySearch(ContractionTree &tree,
                                        llvm::ArrayRef<Node> nodes,
                                        const SearchOptions &options) {
  if (nodes.size() <= 2)
    return multiplyOptimally(tree, nodes);
  Deadline deadline(options.cancelled, options.timeLimit);
  Network network = Subnetwork(tree, nodes).network;
  Pairs pairs;
  if (nodes.size() <= kMaxExactNodes) {
    pairs = optimalPairs(network, 0);
  } else {
    const Result<Metis> &metis = Metis::open();
    TC_TRY(metis.status());
    pairs = search(network, effortOf(options, *metis), deadline);
    TC_TRY(deadline.status());
  }
  MutableTree fewest(network, pairs, 0),
      fastest = polish(network, pairs, INFINITY);
  bool isWorthIt =
      fastest.multiplyAdds() <= kSlackForTraffic * fewest.multiplyAdds();
  return multiplyAs(tree, nodes, (isWorthIt ? fastest : fewest).pairs());
}
