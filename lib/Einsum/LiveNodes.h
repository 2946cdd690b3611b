//===- LiveNodes.h - The nodes not yet multiplied, by mode ------*- C++ -*-===//

#ifndef TENSORC_LIB_EINSUM_LIVENODES_H
#define TENSORC_LIB_EINSUM_LIVENODES_H

#include "lib/Einsum/Subnetwork.h"

#include <set>

namespace tensorc::notation {

/// Starts with a tree's inputs.
class LiveNodes {
public:
  explicit LiveNodes(const ContractionTree &tree)
      : tree(tree), holders(tree.network().extents.size()) {
    for (Node input : inputNodes(tree.network()))
      add(input);
  }

  std::vector<Node> all() const { return {live.begin(), live.end()}; }
  bool contains(Node node) const { return live.contains(node); }
  const std::set<Node> &holdersOf(Mode mode) const { return holders[mode]; }

  void replace(llvm::ArrayRef<Node> operands, Node product) {
    for (Node node : operands) {
      live.erase(node);
      for (Mode mode : tree.modesOf(node))
        holders[mode].erase(node);
    }
    add(product);
  }

private:
  void add(Node node) {
    live.insert(node);
    for (Mode mode : tree.modesOf(node))
      holders[mode].insert(node);
  }

  const ContractionTree &tree;
  std::set<Node> live;
  std::vector<std::set<Node>> holders;
};

} // namespace tensorc::notation

#endif // TENSORC_LIB_EINSUM_LIVENODES_H
