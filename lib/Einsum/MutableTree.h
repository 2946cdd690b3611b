//===- MutableTree.h - An order that local changes improve ------*- C++ -*-===//
//
// A rotation swaps a product's operand with one of the other operand's:
//
//        p              p          Only d changes its modes. It has those of a
//       / \            / \         and c, less the ones that they share and
//      d   c    ->    d   b        that neither b nor p has. So a rotation is
//     / \            / \           priced from the modes of four nodes, however
//    a   b          a   c          many tensors a mode joins.
//
// Rotations lead from any tree to any other.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_EINSUM_MUTABLETREE_H
#define TENSORC_LIB_EINSUM_MUTABLETREE_H

#include "lib/Einsum/Subnetwork.h"

namespace tensorc::notation {

class Deadline;
class Random;

/// How long and how hot annealing is.
struct Cooling {
  /// A sweep tries one rotation at every product.
  int64_t sweeps;
  /// A rotation that makes its two products r times as costly is taken with the
  /// probability r^-coldness. Coldness rises from this value.
  double coldness;
};

class MutableTree {
public:
  /// `pairs` is a complete order, and Search.h defines `elementCost`. The
  /// network must outlive the tree.
  MutableTree(const Network &network, llvm::ArrayRef<NodePair> pairs,
              double elementCost);

  /// Infinite if a size overflows.
  double cost() const;
  double multiplyAdds() const;

  /// The products, depth first. Of two operands, the one that needs more memory
  /// beyond its own result is formed first.
  Pairs pairs() const;

  /// Ends with the best tree that it saw after any sweep.
  void anneal(Cooling cooling, Random &random, Deadline &deadline);

  /// Gives the optimal order to the subtree of `leaves` nodes under each of the
  /// `count` costliest products.
  void reorderSubtrees(size_t leaves, size_t count, Deadline &deadline);

private:
  struct Vertex {
    /// In no particular order.
    Modes modes;
    double size = 1;
    double multiplyAdds = 0;
    NodePair operands = {};
  };

  bool isInput(Node node) const { return node < network->inputs.size(); }
  double costOf(Node node) const {
    return vertices[node].multiplyAdds + elementCost * vertices[node].size;
  }
  std::vector<Node> productsTopDown() const;
  /// Returns the new value that `marks` has for these modes.
  uint64_t mark(llvm::ArrayRef<Mode> modes);
  void tryRotation(Node parent, double coldness, Random &random);
  double findSummed(const Vertex &a, const Vertex &c, const Vertex &b,
                    const Vertex &parent);
  void join(const Vertex &a, const Vertex &c, Vertex &product);
  void reorderSubtree(Node top, size_t leaves);

  const Network *network;
  double elementCost;
  /// The inputs, then the products; the root stays last.
  std::vector<Vertex> vertices;
  /// These three are indexed by mode.
  std::vector<double> extents;
  std::vector<uint8_t> joinsMany;
  std::vector<uint64_t> marks;
  uint64_t lastMark = 0;
  /// The modes that the rotation being priced would sum at d.
  Modes summed;
};

} // namespace tensorc::notation

#endif // TENSORC_LIB_EINSUM_MUTABLETREE_H
