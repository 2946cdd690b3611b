//===- Order.cpp - The order of an einsum's products ----------------------===//

#include "lib/Einsum/Order.h"

#include "lib/Einsum/Search.h"
#include "lib/Einsum/Subnetwork.h"
#include "lib/Einsum/TreeSearch.h"
#include "runtime/Errors.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <map>
#include <numeric>
#include <set>

using namespace tensorc;
using namespace tensorc::notation;

/// Removes and returns the entries at `positions`, which must be valid.
template <typename T>
static std::vector<T> take(std::vector<T> &live,
                           std::vector<int64_t> positions) {
  llvm::sort(positions);
  std::vector<T> taken;
  for (int64_t position : positions) {
    auto entry = live.begin() + (position - taken.size());
    taken.push_back(*entry);
    live.erase(entry);
  }
  return taken;
}

static Status checkStep(size_t index, const std::vector<int64_t> &step,
                        int64_t live) {
  auto error = [&](const auto &...parts) {
    return invalidArgument("step ", index, " of the path, ", formatTuple(step),
                           ", names ", parts...);
  };
  if (step.empty())
    return error("no operand");
  std::set<int64_t> seen;
  for (int64_t position : step) {
    if (position < 0 || position >= live)
      return error("position ", position,
                   ", but by then the positions are 0 to ", live - 1);
    if (!seen.insert(position).second)
      return error("position ", position, " twice");
  }
  return {};
}

Status notation::checkPath(const Network &network,
                           const ContractionPath &path) {
  // The range that a tensor's inputs lie in, and their number.
  struct Span {
    unsigned begin, end, inputs;

    auto operator<=>(const Span &) const = default;
  };
  std::vector<Span> live;
  for (Node input : inputNodes(network))
    live.push_back({input, input + 1, 1});
  std::set<Span> formed(live.begin(), live.end());

  for (auto [index, step] : llvm::enumerate(path)) {
    TC_TRY(checkStep(index, step, live.size()));
    Span whole{~0U, 0, 0};
    for (Span part : take(live, step))
      whole = {std::min(whole.begin, part.begin), std::max(whole.end, part.end),
               whole.inputs + part.inputs};
    live.push_back(whole);
    formed.insert(whole);
  }
  if (live.size() != 1)
    return invalidArgument("the path leaves ", live.size(), " of ",
                           network.inputs.size(),
                           " operands, but must leave only one");
  for (auto [begin, end] : network.groups)
    if (!formed.contains({begin, end, end - begin}))
      return invalidArgument("the path never forms the product of operands ",
                             begin, " to ", end - 1,
                             ", which the subscripts put in parentheses");
  return {};
}

static Result<Node> multiplyAll(ContractionTree &tree,
                                llvm::ArrayRef<Node> nodes, Optimize strategy,
                                const SearchOptions &options) {
  switch (strategy) {
  case Optimize::Auto:
    return multiplyAutomatically(tree, nodes, options);
  case Optimize::LeftToRight:
    return std::accumulate(nodes.begin() + 1, nodes.end(), nodes.front(),
                           [&](Node a, Node b) { return tree.multiply(a, b); });
  case Optimize::Greedy:
    return multiplyGreedily(tree, nodes);
  case Optimize::Optimal:
    if (nodes.size() > kMaxOptimalNodes)
      return invalidArgument("the optimal order can be found for at most ",
                             kMaxOptimalNodes, " operands, but there are ",
                             nodes.size(),
                             "; use auto, search, parentheses or a path");
    return multiplyOptimally(tree, nodes);
  case Optimize::Search:
    return multiplyBySearch(tree, nodes, options);
  }
  return invalidArgument("there is no strategy number ",
                         static_cast<int>(strategy));
}

static Result<ContractionTree> followPath(const Network &network,
                                          const ContractionPath &path,
                                          const SearchOptions &options) {
  TC_TRY(checkPath(network, path));
  ContractionTree tree(network);
  std::vector<Node> live = inputNodes(network);
  for (const std::vector<int64_t> &step : path) {
    TC_TRY_LET(product,
               multiplyAll(tree, take(live, step), Optimize::Auto, options));
    live.push_back(product);
  }
  return tree;
}

static Result<ContractionTree> search(const Network &network, Optimize strategy,
                                      const SearchOptions &options) {
  ContractionTree tree(network);
  // Each live node, under the number of its first input.
  std::map<unsigned, Node> live;
  for (Node input : inputNodes(network))
    live[input] = input;

  std::vector<Group> groups = network.groups;
  groups.push_back({0, static_cast<unsigned>(network.inputs.size())});
  for (Group group : groups) {
    auto members = llvm::make_range(live.lower_bound(group.begin),
                                    live.lower_bound(group.end));
    auto nodes = llvm::to_vector(llvm::make_second_range(members));
    // Each group has a share of the time for each of its products.
    SearchOptions share = options;
    if (share.timeLimit && nodes.size() > 1)
      *share.timeLimit *= (nodes.size() - 1.0) / (network.inputs.size() - 1.0);
    TC_TRY_LET(product, multiplyAll(tree, nodes, strategy, share));
    live.erase(members.begin(), members.end());
    live[group.begin] = product;
  }
  return tree;
}

Result<ContractionTree> notation::chooseOrder(const Network &network,
                                              const Order &order,
                                              const SearchOptions &options) {
  if (std::optional<double> limit = options.timeLimit;
      limit && !(std::isfinite(*limit) && *limit >= 0))
    return invalidArgument("the time limit is ", *limit,
                           " seconds, but it must be finite, and zero or more");
  if (const auto *path = std::get_if<ContractionPath>(&order))
    return followPath(network, *path, options);
  return search(network, std::get<Optimize>(order), options);
}

ContractionPath notation::toPath(const ContractionTree &tree) {
  if (tree.pairs().empty())
    return {{0}};
  ContractionPath path;
  std::vector<Node> live = inputNodes(tree.network());
  Node next = live.size();
  for (auto [a, b] : tree.pairs()) {
    // Products are appended, so `live` stays sorted.
    path.push_back({llvm::lower_bound(live, std::min(a, b)) - live.begin(),
                    llvm::lower_bound(live, std::max(a, b)) - live.begin()});
    take(live, path.back());
    live.push_back(next++);
  }
  return path;
}
