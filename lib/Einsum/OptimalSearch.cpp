//===- OptimalSearch.cpp - Dynamic programming over subsets ---------------===//
//
// The product of a subset S has the same modes in whatever order it is formed.
// Let summed(S) be the product of the extents of the modes that only members of
// S have. Forming S from its parts A and B then takes
//
//   size(S) * summed(S) / (summed(A) * summed(B))
//
// multiply-adds, so a split is scored without looking at a mode. Every split is
// tried, outer products among them.
//
//===----------------------------------------------------------------------===//

#include "lib/Einsum/Search.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

#include <bit>

using namespace tensorc;
using namespace tensorc::notation;

/// One bit for each node.
using Subset = uint32_t;

/// Costs this close count as equal, whatever rounding did to them.
static constexpr double kTolerance = 1e-13;

namespace {
struct Cost {
  double total = 0;
  double elements = 0;

  bool isBelow(const Cost &other) const {
    if (total > other.total * (1 + kTolerance))
      return false;
    return total < other.total * (1 - kTolerance) || elements < other.elements;
  }
};

/// The best known way to form a subset.
struct Recipe {
  double size = 1;
  double summed = 1;
  Cost cost;
  /// One of the two parts; zero for a single node.
  Subset part = 0;
};
} // namespace

/// A recipe for every subset, with only its `size` and `summed` filled in.
static std::vector<Recipe> measureSubsets(const ContractionTree &tree,
                                          llvm::ArrayRef<Node> nodes) {
  llvm::MapVector<Mode, Subset> holders;
  for (auto [bit, node] : llvm::enumerate(nodes))
    for (Mode mode : tree.modesOf(node))
      holders[mode] |= Subset{1} << bit;

  std::vector<Recipe> recipes(size_t{1} << nodes.size());
  for (auto [mode, members] : holders) {
    int64_t extent = tree.network().extents[mode];
    if (extent <= 1)
      continue;
    bool isNeededLater =
        tree.holdersOf(mode) > static_cast<unsigned>(std::popcount(members));
    for (Subset subset = 1; subset < recipes.size(); ++subset) {
      if (!isNeededLater && (subset & members) == members)
        recipes[subset].summed *= extent;
      else if (subset & members)
        recipes[subset].size *= extent;
    }
  }
  return recipes;
}

static void chooseSplit(std::vector<Recipe> &recipes, Subset subset,
                        double elementCost) {
  Recipe best = recipes[subset];
  // Keeping the lowest member out of `part` visits each split once.
  Subset rest = subset & (subset - 1);
  for (Subset part = rest; part != 0; part = (part - 1) & rest) {
    const Recipe &a = recipes[part], &b = recipes[subset ^ part];
    double terms = best.summed / (a.summed * b.summed);
    Cost cost{a.cost.total + b.cost.total + best.size * (terms + elementCost),
              a.cost.elements + b.cost.elements + best.size};
    if (best.part == 0 || cost.isBelow(best.cost)) {
      best.cost = cost;
      best.part = part;
    }
  }
  recipes[subset] = best;
}

static Node follow(llvm::ArrayRef<Recipe> recipes, Subset subset,
                   ContractionTree &tree, llvm::ArrayRef<Node> nodes) {
  Subset part = recipes[subset].part;
  if (part == 0)
    return nodes[std::countr_zero(subset)];
  Node a = follow(recipes, subset ^ part, tree, nodes);
  Node b = follow(recipes, part, tree, nodes);
  return tree.multiply(a, b);
}

Node notation::multiplyOptimally(ContractionTree &tree,
                                 llvm::ArrayRef<Node> nodes,
                                 double elementCost) {
  std::vector<Recipe> recipes = measureSubsets(tree, nodes);
  for (Subset subset = 1; subset < recipes.size(); ++subset)
    chooseSplit(recipes, subset, elementCost);
  return follow(recipes, recipes.size() - 1, tree, nodes);
}
