//===- RandomKernel.h - Seeded tile kernels ---------------------*- C++ -*-===//

#ifndef TENSORC_TEST_UNIT_TILE_RANDOMKERNEL_H
#define TENSORC_TEST_UNIT_TILE_RANDOMKERNEL_H

#include "test/Unit/Tile/Writer.h"

namespace tensorc::test {

struct RandomKernel {
  std::string text;
  std::vector<Argument> arguments;
  Grid grid;
};

/// With `multiplies`, the last thing that it computes is a matrix product.
RandomKernel makeRandomKernel(uint64_t seed, bool multiplies);

} // namespace tensorc::test

#endif // TENSORC_TEST_UNIT_TILE_RANDOMKERNEL_H
