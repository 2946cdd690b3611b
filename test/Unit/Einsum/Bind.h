//===- Bind.h - From text and shapes to a network ---------------*- C++ -*-===//

#ifndef TENSORC_TEST_UNIT_EINSUM_BIND_H
#define TENSORC_TEST_UNIT_EINSUM_BIND_H

#include "lib/Einsum/Network.h"
#include "runtime/Errors.h"

#include <array>
#include <random>

namespace tensorc::notation {

using Shapes = std::vector<std::vector<int64_t>>;

inline Result<Network> tryToBind(const Expression &expression,
                                 const Shapes &shapes) {
  TC_TRY_LET(subscripts, parseSubscripts(expression));
  return bindShapes(subscripts,
                    std::vector<Shape>(shapes.begin(), shapes.end()));
}

/// Throws, and so fails the test, if the shapes do not fit.
inline Network networkOf(const Expression &expression, const Shapes &shapes) {
  Result<Network> network = tryToBind(expression, shapes);
  if (!network.ok())
    throw std::invalid_argument(network.status().message());
  return *std::move(network);
}

/// With diagonals, scalars, private labels and labels that many operands have.
inline Network randomNetwork(std::mt19937 &random, size_t operands) {
  std::array<int64_t, 8> extents{};
  for (int64_t &extent : extents)
    extent = 1 + random() % 7;
  LabelLists lists{.output = std::vector<int64_t>()};
  Shapes shapes(operands);
  for (std::vector<int64_t> &shape : shapes) {
    std::vector<int64_t> &labels = lists.inputs.emplace_back(random() % 5);
    for (int64_t &label : labels) {
      label = random() % extents.size();
      shape.push_back(extents[label]);
      if (random() % 6 == 0 && lists.output->size() < 16)
        lists.output->push_back(label);
    }
  }
  return networkOf(lists, shapes);
}

/// A closed square lattice with bonds of extent 2.
inline Network lattice(int64_t side) {
  LabelLists lists{.inputs = Shapes(side * side)};
  int64_t bonds = 0;
  auto join = [&](int64_t a, int64_t b) {
    lists.inputs[a].push_back(bonds);
    lists.inputs[b].push_back(bonds++);
  };
  for (int64_t site = 0; site < side * side; ++site) {
    if (site % side > 0)
      join(site - 1, site);
    if (site >= side)
      join(site - side, site);
  }
  Shapes shapes;
  for (const std::vector<int64_t> &labels : lists.inputs)
    shapes.emplace_back(labels.size(), 2);
  return networkOf(lists, shapes);
}

} // namespace tensorc::notation

#endif // TENSORC_TEST_UNIT_EINSUM_BIND_H
