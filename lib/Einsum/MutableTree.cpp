//===- MutableTree.cpp - An order that local changes improve --------------===//

#include "lib/Einsum/MutableTree.h"

#include "lib/Einsum/Deadline.h"
#include "lib/Einsum/Random.h"
#include "lib/Einsum/Search.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace tensorc;
using namespace tensorc::notation;

/// Here a rotation that costs a tenth more is taken one time in seventeen.
static constexpr double kFinalColdness = 30;

MutableTree::MutableTree(const Network &network, llvm::ArrayRef<NodePair> pairs,
                         double elementCost)
    : network(&network), elementCost(elementCost),
      extents(network.extents.begin(), network.extents.end()),
      marks(extents.size()) {
  ContractionTree tree(network);
  joinsMany.reserve(extents.size());
  for (Mode mode = 0; mode < extents.size(); ++mode)
    joinsMany.push_back(tree.holdersOf(mode) > 2);

  vertices.reserve(network.inputs.size() + pairs.size());
  for (Node input : inputNodes(network))
    vertices.push_back({tree.modesOf(input), tree.sizeOf(input)});
  for (auto [a, b] : pairs) {
    Node product = tree.multiply(a, b);
    vertices.push_back({tree.modesOf(product),
                        tree.sizeOf(product),
                        tree.multiplyAddsOf(a, b),
                        {a, b}});
  }
}

double MutableTree::cost() const {
  double total = 0;
  for (Node node = network->inputs.size(); node < vertices.size(); ++node)
    total += costOf(node);
  return total;
}

double MutableTree::multiplyAdds() const {
  double total = 0;
  for (const Vertex &vertex : vertices)
    total += vertex.multiplyAdds;
  return total;
}

std::vector<Node> MutableTree::productsTopDown() const {
  std::vector<Node> products;
  if (Node root = vertices.size() - 1; !isInput(root))
    products.push_back(root);
  for (size_t next = 0; next < products.size(); ++next)
    for (Node operand : vertices[products[next]].operands)
      if (!isInput(operand))
        products.push_back(operand);
  return products;
}

Pairs MutableTree::pairs() const {
  struct Subtree {
    double held = 0, peak = 0;
    unsigned products = 0;
    NodePair operands = {};
  };
  std::vector<Node> topDown = productsTopDown();
  std::vector<Subtree> subtrees(vertices.size());
  for (Node node : llvm::reverse(topDown)) {
    auto [a, b] = vertices[node].operands;
    if (subtrees[a].peak - subtrees[a].held <
        subtrees[b].peak - subtrees[b].held)
      std::swap(a, b);
    const Subtree &first = subtrees[a], &second = subtrees[b];
    double size = vertices[node].size;
    subtrees[node] = {size,
                      std::max({first.peak, first.held + second.peak,
                                first.held + second.held + size}),
                      first.products + second.products + 1,
                      {a, b}};
  }

  // A subtree's products are consecutive, and end with its root.
  Pairs pairs(topDown.size());
  std::vector<Node> numbers = inputNodes(*network);
  numbers.resize(vertices.size(), vertices.size() - 1);
  for (Node node : topDown) {
    auto [a, b] = subtrees[node].operands;
    if (!isInput(b))
      numbers[b] = numbers[node] - 1;
    if (!isInput(a))
      numbers[a] = numbers[node] - 1 - subtrees[b].products;
    pairs[numbers[node] - network->inputs.size()] = {numbers[a], numbers[b]};
  }
  return pairs;
}

uint64_t MutableTree::mark(llvm::ArrayRef<Mode> modes) {
  uint64_t value = ++lastMark;
  for (Mode mode : modes)
    marks[mode] = value;
  return value;
}

/// Sets `summed`, and returns the size of all the modes that a and c share.
double MutableTree::findSummed(const Vertex &a, const Vertex &c,
                               const Vertex &b, const Vertex &parent) {
  uint64_t inA = mark(a.modes);
  summed.resize_for_overwrite(c.modes.size());
  size_t count = 0;
  for (Mode mode : c.modes) {
    summed[count] = mode;
    count += marks[mode] == inA;
  }
  summed.truncate(count);

  double shared = 1;
  bool mayBeNeeded = false;
  for (Mode mode : summed) {
    shared *= extents[mode];
    mayBeNeeded |= joinsMany[mode];
  }
  if (mayBeNeeded) {
    mark(b.modes);
    mark(parent.modes);
    llvm::erase_if(summed, [&](Mode mode) { return marks[mode] != inA; });
  }
  return shared;
}

/// Gives `product` the modes of a and c that are not in `summed`.
void MutableTree::join(const Vertex &a, const Vertex &c, Vertex &product) {
  uint64_t done = mark(summed);
  product.modes.resize_for_overwrite(a.modes.size() + c.modes.size());
  size_t count = 0;
  for (const Vertex *operand : {&a, &c}) {
    for (Mode mode : operand->modes) {
      product.modes[count] = mode;
      count += std::exchange(marks[mode], done) != done;
    }
  }
  product.modes.truncate(count);
  // Afresh, so that rounding errors do not feed on each other.
  product.size = 1;
  for (Mode mode : product.modes)
    product.size *= extents[mode];
}

void MutableTree::tryRotation(Node parent, double coldness, Random &random) {
  Vertex &p = vertices[parent];
  uint64_t choice = random.bits();
  unsigned side = (choice & 1) ^ isInput(p.operands[choice & 1]);
  if (isInput(p.operands[side]))
    return;
  Vertex &d = vertices[p.operands[side]];
  unsigned moved = choice >> 1 & 1;
  const Vertex &a = vertices[d.operands[!moved]],
               &c = vertices[p.operands[!side]];

  double inner =
      a.size / findSummed(a, c, vertices[d.operands[moved]], p) * c.size;
  double terms = 1;
  for (Mode mode : summed)
    terms *= extents[mode];
  double outer = p.multiplyAdds / terms * (d.multiplyAdds / d.size);
  double before = d.multiplyAdds + p.multiplyAdds + elementCost * d.size;
  double after = inner + outer + elementCost * inner / terms;
  // Both comparisons fail where sizes have overflowed.
  if (!(after < before) &&
      !(random.uniform() < std::pow(static_cast<float>(before / after),
                                    static_cast<float>(coldness))))
    return;

  join(a, c, d);
  d.multiplyAdds = d.size * terms;
  p.multiplyAdds = outer;
  std::swap(d.operands[moved], p.operands[!side]);
}

void MutableTree::anneal(Cooling cooling, Random &random, Deadline &deadline) {
  std::vector<Vertex> best = vertices;
  double lowest = cost();
  for (int64_t sweep = 0; sweep < cooling.sweeps && !deadline.hasPassed();
       ++sweep) {
    double progress = static_cast<double>(sweep) / cooling.sweeps;
    double coldness = cooling.coldness *
                      std::pow(kFinalColdness / cooling.coldness, progress);
    for (Node node = network->inputs.size(); node < vertices.size(); ++node)
      tryRotation(node, coldness, random);
    if (double now = cost(); now < lowest) {
      lowest = now;
      best = vertices;
    }
  }
  vertices = std::move(best);
}

void MutableTree::reorderSubtree(Node top, size_t leaves) {
  // The subtree grows through its costliest products.
  llvm::SmallVector<Node> inner, fringe = {top};
  auto weight = [&](Node node) { return isInput(node) ? -1 : costOf(node); };
  double before = 0;
  while (fringe.size() < leaves) {
    Node &next = *std::ranges::max_element(fringe, {}, weight);
    if (isInput(next))
      break;
    before += costOf(next);
    inner.push_back(next);
    NodePair operands = vertices[next].operands;
    next = operands[0];
    fringe.push_back(operands[1]);
  }

  Subnetwork part(
      *network,
      llvm::map_to_vector(
          fringe,
          [&](Node node) { return llvm::ArrayRef(vertices[node].modes); }),
      vertices[top].modes);
  ContractionTree tree(part.network);
  multiplyOptimally(tree, inputNodes(part.network), elementCost);
  MutableTree optimal(part.network, tree.pairs(), elementCost);
  if (!(optimal.cost() < before))
    return;

  std::vector<Node> numbers(fringe.begin(), fringe.end());
  llvm::append_range(numbers, llvm::reverse(inner));
  for (Node node = fringe.size(); node < numbers.size(); ++node) {
    Vertex &vertex = vertices[numbers[node]] =
        std::move(optimal.vertices[node]);
    for (Mode &mode : vertex.modes)
      mode = part.originals[mode];
    for (Node &operand : vertex.operands)
      operand = numbers[operand];
  }
}

void MutableTree::reorderSubtrees(size_t leaves, size_t count,
                                  Deadline &deadline) {
  std::vector<Node> products = productsTopDown();
  llvm::stable_sort(products,
                    [&](Node a, Node b) { return costOf(a) > costOf(b); });
  for (Node product : llvm::ArrayRef(products).take_front(count))
    if (!deadline.hasPassed())
      reorderSubtree(product, leaves);
}
