//===- GreedySearch.cpp - The best pair first -----------------------------===//

#include "lib/Einsum/Search.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <queue>
#include <set>

using namespace tensorc;
using namespace tensorc::notation;

/// A node is paired with at most this many holders of each of its modes, the
/// smallest. Otherwise a batch mode that all operands share would make the
/// search quadratic.
static constexpr size_t kPartnersPerMode = 32;

namespace {
struct Candidate {
  double score;
  double size;
  Node a, b;

  auto operator<=>(const Candidate &) const = default;
};

/// Nodes with their sizes, smallest first.
using NodesBySize = std::set<std::pair<double, Node>>;

class GreedySearch {
public:
  GreedySearch(ContractionTree &tree, PairScore score)
      : tree(tree), score(score) {}

  Node run(llvm::ArrayRef<Node> nodes);

private:
  void add(Node node);
  void remove(Node node);
  bool isLive(Node node) const {
    return live.contains({tree.sizeOf(node), node});
  }
  Node takeSmallest() { return live.extract(live.begin()).value().second; }

  ContractionTree &tree;
  PairScore score;
  NodesBySize live;
  llvm::DenseMap<Mode, NodesBySize> holders;
  /// A candidate's score holds for as long as both its nodes are live.
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue;
};
} // namespace

void GreedySearch::add(Node node) {
  double size = tree.sizeOf(node);
  NodesBySize partners;
  for (Mode mode : tree.modesOf(node)) {
    NodesBySize &others = holders[mode];
    std::copy_n(others.begin(), std::min(others.size(), kPartnersPerMode),
                std::inserter(partners, partners.end()));
    others.emplace(size, node);
  }
  for (auto [partnerSize, partner] : partners) {
    double product = tree.network().sizeOf(tree.modesOfProduct(partner, node));
    if (double rank = score(product, size + partnerSize); rank < INFINITY)
      queue.push({rank, product, partner, node});
  }
  live.emplace(size, node);
}

void GreedySearch::remove(Node node) {
  std::pair entry(tree.sizeOf(node), node);
  for (Mode mode : tree.modesOf(node))
    holders[mode].erase(entry);
  live.erase(entry);
}

Node GreedySearch::run(llvm::ArrayRef<Node> nodes) {
  for (Node node : nodes)
    add(node);
  while (!queue.empty()) {
    Candidate best = queue.top();
    queue.pop();
    if (!isLive(best.a) || !isLive(best.b))
      continue;
    remove(best.a);
    remove(best.b);
    add(tree.multiply(best.a, best.b));
  }
  while (live.size() > 1) {
    Node smallest = takeSmallest();
    Node product = tree.multiply(smallest, takeSmallest());
    live.emplace(tree.sizeOf(product), product);
  }
  return takeSmallest();
}

Node notation::multiplyGreedily(ContractionTree &tree,
                                llvm::ArrayRef<Node> nodes, PairScore score) {
  return GreedySearch(tree, score).run(nodes);
}
