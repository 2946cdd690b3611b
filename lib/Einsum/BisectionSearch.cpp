//===- BisectionSearch.cpp - Orders from small cuts -----------------------===//

#include "lib/Einsum/Deadline.h"
#include "lib/Einsum/Metis.h"
#include "lib/Einsum/Random.h"
#include "lib/Einsum/Search.h"
#include "lib/Einsum/Subnetwork.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace tensorc;
using namespace tensorc::notation;

/// An edge's weight for each bit of a mode's index.
static constexpr double kWeightPerBit = 24;
/// A mode's holders stand in a ring, and each is joined to this many of those
/// that follow it.
static constexpr size_t kReach = 8;

/// METIS knows no edge with more than two ends, so a mode's weight is spread
/// over pairs of its holders, such that parting one from the rest costs it all.
static Metis::Graph graphOf(const ContractionTree &tree,
                            llvm::ArrayRef<Node> nodes) {
  llvm::MapVector<Mode, llvm::SmallVector<unsigned, 2>> holders;
  for (auto [vertex, node] : llvm::enumerate(nodes))
    for (Mode mode : tree.modesOf(node))
      holders[mode].push_back(vertex);

  Metis::Graph graph(nodes.size());
  for (const auto &[mode, ring] : holders) {
    size_t reach = std::min(ring.size() - 1, kReach);
    for (size_t step = 1; step <= reach; ++step) {
      int weight =
          std::ceil(kWeightPerBit * std::log2(tree.network().extents[mode]) /
                    (2.0 * reach));
      for (auto [position, from] : llvm::enumerate(ring)) {
        unsigned to = ring[(position + step) % ring.size()];
        graph[from][to] += weight;
        graph[to][from] += weight;
      }
    }
  }
  return graph;
}

namespace {
struct Bisection {
  std::optional<Node> multiply(llvm::ArrayRef<Node> nodes);

  ContractionTree &tree;
  const Metis &metis;
  Random &random;
  Deadline &deadline;
  /// Good orders are lopsided, by an amount that depends on the network.
  double imbalance = 0.02 + 0.9 * random.uniform();
  size_t greedyNodes = 4 + random.below(20);
};
} // namespace

std::optional<Node> Bisection::multiply(llvm::ArrayRef<Node> nodes) {
  if (nodes.size() <= greedyNodes)
    return multiplyGreedily(tree, nodes);
  if (deadline.hasPassed())
    return std::nullopt;
  std::vector<bool> sides =
      metis.bisect(graphOf(tree, nodes), imbalance, random.bits());
  std::array<std::vector<Node>, 2> parts;
  for (auto [vertex, node] : llvm::enumerate(nodes))
    parts[sides[vertex]].push_back(node);
  if (parts[0].empty() || parts[1].empty())
    return multiplyGreedily(tree, nodes);
  std::optional<Node> a = multiply(parts[0]), b = multiply(parts[1]);
  if (!a || !b)
    return std::nullopt;
  return tree.multiply(*a, *b);
}

std::optional<Node> notation::multiplyByBisection(ContractionTree &tree,
                                                  const Metis &metis,
                                                  Random &random,
                                                  Deadline &deadline) {
  return Bisection{tree, metis, random, deadline}.multiply(
      inputNodes(tree.network()));
}
