//===- Subnetwork.cpp - Part of a network, as a network -------------------===//

#include "lib/Einsum/Subnetwork.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <numeric>

using namespace tensorc::notation;

static Modes neededElsewhere(const ContractionTree &tree,
                             llvm::ArrayRef<Node> nodes) {
  llvm::DenseMap<Mode, unsigned> holders;
  Modes needed;
  for (Node node : nodes)
    for (Mode mode : tree.modesOf(node))
      if (++holders[mode] == 1)
        needed.push_back(mode);
  llvm::erase_if(
      needed, [&](Mode mode) { return holders[mode] == tree.holdersOf(mode); });
  return needed;
}

Subnetwork::Subnetwork(const ContractionTree &tree, llvm::ArrayRef<Node> nodes)
    : Subnetwork(
          tree.network(),
          llvm::map_to_vector(
              nodes,
              [&](Node node) { return llvm::ArrayRef(tree.modesOf(node)); }),
          neededElsewhere(tree, nodes)) {}

Subnetwork::Subnetwork(const Network &whole,
                       llvm::ArrayRef<llvm::ArrayRef<Mode>> inputs,
                       llvm::ArrayRef<Mode> output) {
  llvm::DenseMap<Mode, Mode> numbers;
  auto renumber = [&](llvm::ArrayRef<Mode> modes) {
    Modes renumbered;
    for (Mode mode : modes) {
      if (whole.extents[mode] == 1)
        continue;
      auto [entry, isNew] = numbers.try_emplace(mode, originals.size());
      if (isNew)
        originals.push_back(mode);
      renumbered.push_back(entry->second);
    }
    return renumbered;
  };
  llvm::transform(inputs, std::back_inserter(network.inputs), renumber);
  network.output = renumber(output);
  network.extents = whole.shapeOf(originals);
}

std::vector<Node> tensorc::notation::inputNodes(const Network &network) {
  std::vector<Node> nodes(network.inputs.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  return nodes;
}

Node tensorc::notation::multiplyAs(ContractionTree &tree,
                                   llvm::ArrayRef<Node> nodes,
                                   llvm::ArrayRef<NodePair> pairs) {
  std::vector<Node> numbers = nodes;
  numbers.reserve(nodes.size() + pairs.size());
  for (auto [a, b] : pairs)
    numbers.push_back(tree.multiply(numbers[a], numbers[b]));
  return numbers.back();
}

ContractionTree tensorc::notation::treeOf(const Network &network,
                                          llvm::ArrayRef<NodePair> pairs) {
  ContractionTree tree(network);
  for (auto [a, b] : pairs)
    tree.multiply(a, b);
  return tree;
}
