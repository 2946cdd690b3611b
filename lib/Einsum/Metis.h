//===- Metis.h - Graph bisection, by a private copy of METIS ----*- C++ -*-===//
//
// Every call of METIS reseeds rand() and replaces the handlers of SIGABRT and
// SIGTERM. So it is not linked, but opened in a namespace of its own, behind
// MetisShim/Shim.c, which gives each thread a private form of those functions.
// The host keeps its random numbers, its handlers and any METIS of its own.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_EINSUM_METIS_H
#define TENSORC_LIB_EINSUM_METIS_H

#include "tensorc/Status.h"

#include <cstdint>
#include <map>
#include <vector>

namespace tensorc::notation {

class Metis {
public:
  /// For each vertex, the weight of the edge to each neighbour.
  using Graph = std::vector<std::map<unsigned, int>>;

  /// Opens the library on first use.
  static const Result<Metis> &open();

  /// The side of each vertex. A side has at most (1 + imbalance) / 2 of them,
  /// unless METIS fails, which leaves all on one side.
  std::vector<bool> bisect(const Graph &graph, double imbalance,
                           uint64_t seed) const;

private:
  explicit Metis(void *partition) : partition(partition) {}

  void *partition;
};

} // namespace tensorc::notation

#endif // TENSORC_LIB_EINSUM_METIS_H
