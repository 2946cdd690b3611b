//===- Bind.h - From text and shapes to a network ---------------*- C++ -*-===//

#ifndef TENSORC_TEST_UNIT_EINSUM_BIND_H
#define TENSORC_TEST_UNIT_EINSUM_BIND_H

#include "lib/Einsum/Network.h"
#include "runtime/Errors.h"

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

} // namespace tensorc::notation

#endif // TENSORC_TEST_UNIT_EINSUM_BIND_H
