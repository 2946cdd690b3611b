//===- Metis.cpp - Graph bisection, by a private copy of METIS ------------===//

#include "lib/Einsum/Metis.h"

#include "runtime/Errors.h"

#include <array>
#include <dlfcn.h>
#include <metis.h>

using namespace tensorc;
using namespace tensorc::notation;

const Result<Metis> &Metis::open() {
  // Never destroyed, since another thread may be searching at exit.
  static const auto *metis = new Result<Metis>([]() -> Result<Metis> {
    void *library = dlmopen(LM_ID_NEWLM, "libtensorc_metis.so", RTLD_NOW);
    void *partition =
        library ? dlsym(library, "METIS_PartGraphRecursive") : nullptr;
    if (!partition)
      return makeError(ErrorCode::Unavailable,
                       "the search needs libtensorc_metis.so and METIS, which "
                       "are installed beside libtensorc.so: ",
                       dlerror());
    return Metis(partition);
  }());
  return *metis;
}

std::vector<bool> Metis::bisect(const Graph &graph, double imbalance,
                                uint64_t seed) const {
  std::vector<idx_t> starts = {0}, neighbours, weights;
  for (const auto &edges : graph) {
    for (auto [neighbour, weight] : edges) {
      neighbours.push_back(neighbour);
      weights.push_back(weight);
    }
    starts.push_back(neighbours.size());
  }

  std::array<idx_t, METIS_NOPTIONS> options;
  options.fill(-1);
  options[METIS_OPTION_SEED] = seed % INT32_MAX;
  options[METIS_OPTION_UFACTOR] = 1000 * imbalance;
  idx_t vertices = graph.size(), constraints = 1, parts = 2, cut = 0;
  std::vector<idx_t> sides(graph.size());
  int outcome = reinterpret_cast<decltype(&METIS_PartGraphRecursive)>(
      partition)(&vertices, &constraints, starts.data(), neighbours.data(),
                 /*vwgt=*/nullptr,
                 /*vsize=*/nullptr, weights.data(), &parts, /*tpwgts=*/nullptr,
                 /*ubvec=*/nullptr, options.data(), &cut, sides.data());
  if (outcome != METIS_OK)
    return std::vector<bool>(graph.size());
  return {sides.begin(), sides.end()};
}
