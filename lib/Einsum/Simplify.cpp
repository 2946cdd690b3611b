//===- Simplify.cpp - Products that are safe to form first ----------------===//
//
// A circuit's one-qubit gates, a factor graph's priors and all other tensors
// that a neighbour can absorb without growing only give a search more to do.
//
//===----------------------------------------------------------------------===//

#include "lib/Einsum/LiveNodes.h"
#include "lib/Einsum/Search.h"

using namespace tensorc;
using namespace tensorc::notation;

/// Keeps a mode that all operands share from making the work quadratic.
static constexpr size_t kPartnersPerMode = 32;

/// The neighbour that gives the smallest product, of those that qualify.
static std::optional<Node> findPartner(const ContractionTree &tree,
                                       const LiveNodes &live, Node node,
                                       double negligible) {
  const Network &network = tree.network();
  std::optional<std::pair<double, Node>> best;
  for (Mode mode : tree.modesOf(node)) {
    size_t tried = 0;
    for (Node other : live.holdersOf(mode)) {
      if (++tried > kPartnersPerMode)
        break;
      if (other == node)
        continue;
      double size = network.sizeOf(tree.modesOfProduct(node, other));
      if (size <= std::max(tree.sizeOf(node), tree.sizeOf(other)) &&
          tree.multiplyAddsOf(node, other) <= negligible &&
          (!best || size < best->first))
        best = {size, other};
    }
  }
  return best ? std::optional(best->second) : std::nullopt;
}

std::vector<Node> notation::simplify(ContractionTree &tree, double negligible) {
  LiveNodes live(tree);
  std::vector<Node> pending = live.all();
  for (size_t next = 0; next < pending.size(); ++next) {
    Node node = pending[next];
    if (!live.contains(node))
      continue;
    if (std::optional<Node> partner =
            findPartner(tree, live, node, negligible)) {
      pending.push_back(tree.multiply(node, *partner));
      live.replace({node, *partner}, pending.back());
    }
  }
  return live.all();
}
