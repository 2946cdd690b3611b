//===- ContractionTree.h - A network, pair by pair --------------*- C++ -*-===//

#ifndef TENSORC_LIB_EINSUM_CONTRACTIONTREE_H
#define TENSORC_LIB_EINSUM_CONTRACTIONTREE_H

#include "lib/Einsum/Network.h"

#include <array>

namespace tensorc::notation {

/// The inputs are nodes 0 to n - 1, and each product takes the next number.
using Node = unsigned;
using NodePair = std::array<Node, 2>;

/// Records products, and works out which modes each one keeps. The network must
/// outlive it.
class ContractionTree {
public:
  explicit ContractionTree(const Network &network);

  const Network &network() const { return *bound; }
  /// The products so far, in order.
  llvm::ArrayRef<NodePair> pairs() const { return products; }

  /// Those of a node's modes that another tensor or the output also has, as a
  /// set. An input's other modes are summed before it takes part in a product.
  const Modes &modesOf(Node node) const { return nodes[node]; }
  double sizeOf(Node node) const { return bound->sizeOf(nodes[node]); }

  /// How many tensors have `mode`: the output, and nodes not yet multiplied.
  unsigned holdersOf(Mode mode) const { return holders[mode]; }

  /// The modes that the product of `a` and `b` would have.
  Modes modesOfProduct(Node a, Node b) const;
  double multiplyAddsOf(Node a, Node b) const;
  Node multiply(Node a, Node b);

private:
  const Network *bound;
  std::vector<Modes> nodes;
  std::vector<unsigned> holders;
  std::vector<NodePair> products;
};

} // namespace tensorc::notation

#endif // TENSORC_LIB_EINSUM_CONTRACTIONTREE_H
