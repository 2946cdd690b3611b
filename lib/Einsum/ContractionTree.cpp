//===- ContractionTree.cpp - A network, pair by pair ----------------------===//

#include "lib/Einsum/ContractionTree.h"

#include "llvm/ADT/STLExtras.h"

using namespace tensorc::notation;

ContractionTree::ContractionTree(const Network &network)
    : bound(&network), holders(network.extents.size()) {
  for (Mode mode : toSet(network.output))
    ++holders[mode];
  for (const Modes &input : network.inputs)
    for (Mode mode : nodes.emplace_back(toSet(input)))
      ++holders[mode];
  for (Modes &modes : nodes)
    llvm::erase_if(modes, [&](Mode mode) { return holders[mode] == 1; });
}

Modes ContractionTree::modesOfProduct(Node a, Node b) const {
  Modes modes;
  std::ranges::set_union(nodes[a], nodes[b], std::back_inserter(modes));
  llvm::erase_if(modes, [&](Mode mode) {
    return holders[mode] == 2 && llvm::binary_search(nodes[a], mode) &&
           llvm::binary_search(nodes[b], mode);
  });
  return modes;
}

double ContractionTree::multiplyAddsOf(Node a, Node b) const {
  Modes loops;
  std::ranges::set_union(nodes[a], nodes[b], std::back_inserter(loops));
  return bound->sizeOf(loops);
}

Node ContractionTree::multiply(Node a, Node b) {
  Modes product = modesOfProduct(a, b);
  for (Mode mode : product)
    ++holders[mode];
  for (Mode mode : llvm::concat<Mode>(nodes[a], nodes[b]))
    --holders[mode];
  nodes.push_back(std::move(product));
  products.push_back({a, b});
  return nodes.size() - 1;
}
