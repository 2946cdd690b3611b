//===- EliminationSearch.cpp - One mode after another ---------------------===//
//
// Summing a mode joins the modes of all the nodes that have it. If they have d
// bits of index in all, and the largest node has c, about d^2 - c^2 pairs of
// bits meet for the first time. The mode with the least of this fill goes next.
// Each search weighs c at random; without it, this is the minimum degree order.
//
//===----------------------------------------------------------------------===//

#include "lib/Einsum/Deadline.h"
#include "lib/Einsum/LiveNodes.h"
#include "lib/Einsum/Random.h"
#include "lib/Einsum/Search.h"

using namespace tensorc;
using namespace tensorc::notation;

/// A mode with more holders waits until the others are gone, unexamined.
static constexpr size_t kMaxHolders = 256;

namespace {
class Elimination {
public:
  Elimination(ContractionTree &tree, Random &random);

  std::optional<Node> run(Deadline &deadline);

private:
  double fillOf(Mode mode);
  void rank(Mode mode);

  ContractionTree &tree;
  Random &random;
  LiveNodes live;
  double weightOfLargest = std::min(1.0, 1.5 * random.uniform());
  double noise = random.logUniform(0.001, 0.2);
  /// These three are indexed by mode.
  std::vector<double> bits, scores;
  std::vector<uint64_t> lastSeen;
  uint64_t visit = 0;
  std::set<std::pair<double, Mode>> queue;
};
} // namespace

Elimination::Elimination(ContractionTree &tree, Random &random)
    : tree(tree), random(random), live(tree),
      scores(tree.network().extents.size()), lastSeen(scores.size()) {
  bits.reserve(scores.size());
  for (int64_t extent : tree.network().extents)
    bits.push_back(std::log2(extent));
}

double Elimination::fillOf(Mode mode) {
  if (live.holdersOf(mode).size() > kMaxHolders)
    return INFINITY;
  double joined = 0, largest = 0;
  ++visit;
  for (Node node : live.holdersOf(mode)) {
    double own = 0;
    for (Mode other : tree.modesOf(node)) {
      own += bits[other];
      if (std::exchange(lastSeen[other], visit) != visit)
        joined += bits[other];
    }
    largest = std::max(largest, own);
  }
  return joined * joined - weightOfLargest * largest * largest;
}

void Elimination::rank(Mode mode) {
  queue.erase({scores[mode], mode});
  bool isInOutput = tree.holdersOf(mode) > live.holdersOf(mode).size();
  if (isInOutput)
    return;
  scores[mode] = fillOf(mode) * std::exp(-noise * random.gumbel());
  queue.emplace(scores[mode], mode);
}

std::optional<Node> Elimination::run(Deadline &deadline) {
  for (Mode mode = 0; mode < scores.size(); ++mode)
    rank(mode);
  while (!queue.empty()) {
    const std::set<Node> &holders =
        live.holdersOf(queue.extract(queue.begin()).value().second);
    if (holders.size() < 2)
      continue;
    if (deadline.hasPassed())
      return std::nullopt;
    std::vector<Node> nodes(holders.begin(), holders.end());
    Node product = multiplyGreedily(tree, nodes);
    if (tree.sizeOf(product) > kHopelessSize)
      return std::nullopt;
    live.replace(nodes, product);
    for (Mode mode : tree.modesOf(product))
      rank(mode);
  }
  return multiplyGreedily(tree, live.all());
}

std::optional<Node> notation::multiplyByElimination(ContractionTree &tree,
                                                    Random &random,
                                                    Deadline &deadline) {
  return Elimination(tree, random).run(deadline);
}
