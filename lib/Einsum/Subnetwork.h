//===- Subnetwork.h - Part of a network, as a network -----------*- C++ -*-===//

#ifndef TENSORC_LIB_EINSUM_SUBNETWORK_H
#define TENSORC_LIB_EINSUM_SUBNETWORK_H

#include "lib/Einsum/ContractionTree.h"

namespace tensorc::notation {

/// A complete order, as ContractionTree::pairs() gives it.
using Pairs = std::vector<NodePair>;

/// Some tensors, with their modes numbered afresh and those of extent 1 left
/// out. It has no letters.
struct Subnetwork {
  /// Some nodes of a tree, whose output is what the rest of the tree needs.
  Subnetwork(const ContractionTree &tree, llvm::ArrayRef<Node> nodes);
  Subnetwork(const Network &whole, llvm::ArrayRef<llvm::ArrayRef<Mode>> inputs,
             llvm::ArrayRef<Mode> output);

  Network network;
  /// The number that each mode has in the whole.
  Modes originals;
};

std::vector<Node> inputNodes(const Network &network);

/// Multiplies `nodes` as `pairs` multiplies the inputs of their subnetwork.
Node multiplyAs(ContractionTree &tree, llvm::ArrayRef<Node> nodes,
                llvm::ArrayRef<NodePair> pairs);

ContractionTree treeOf(const Network &network, llvm::ArrayRef<NodePair> pairs);

} // namespace tensorc::notation

#endif // TENSORC_LIB_EINSUM_SUBNETWORK_H
