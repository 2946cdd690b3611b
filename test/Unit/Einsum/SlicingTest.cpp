//===- SlicingTest.cpp - Cuts that meet a memory limit --------------------===//

#include "lib/Einsum/Slicing.h"

#include "lib/Einsum/Order.h"
#include "lib/Einsum/Steps.h"
#include "test/Unit/Einsum/Bind.h"

#include "llvm/Support/MathExtras.h"

#include <gmock/gmock.h>
#include <map>

using namespace tensorc;
using namespace tensorc::notation;
using testing::ElementsAre;
using testing::HasSubstr;

static Result<Slicing> slice(const Network &network, const MemoryBudget &budget,
                             bool mayReorder = true,
                             const Order &order = Optimize::Auto) {
  return chooseSlices(*chooseOrder(network, order), budget, mayReorder);
}

/// Allocates and frees as the header says that the steps run, and returns the
/// peak. Checks that no step which runs once reads anything that is cut.
static size_t replay(const Slicing &slicing, const MemoryBudget &budget) {
  const Network &whole = slicing.tree.network();
  Network part = whole;
  bool cutsSum = false;
  for (auto [mode, chunk] : slicing.cuts) {
    part.extents[mode] = chunk;
    bool isSummed = !llvm::is_contained(whole.output, mode);
    EXPECT_TRUE(isSummed || !cutsSum);
    cutsSum |= isSummed;
  }
  std::map<size_t, size_t> live;
  size_t peak = 0, inputs = whole.inputs.size();
  auto allocate = [&](size_t name, const Modes &modes, size_t bytes) {
    live[name] = llvm::alignTo(size_t(part.sizeOf(toSet(modes))) * bytes,
                               budget.alignment);
    size_t total = 0;
    for (auto [tensor, size] : live)
      total += size;
    peak = std::max(peak, total);
  };

  std::vector<Step> steps =
      planSteps(slicing.tree, {.inputs = {inputs, llvm::ArrayRef<int64_t>()}});
  for (bool repeated : {false, true}) {
    if (repeated && cutsSum)
      allocate(0, whole.output, budget.accumulatorBytes);
    for (auto [index, step] : llvm::enumerate(steps)) {
      if (slicing.isRepeated[index] != repeated)
        continue;
      if (index + 1 < steps.size())
        allocate(inputs + index, step.output,
                 step.inputs.size() == 1 ? budget.sumBytes
                                         : budget.productBytes);
      for (auto [tensor, modes] : llvm::zip(step.operands, step.inputs)) {
        EXPECT_TRUE(repeated || part.shapeOf(modes) == whole.shapeOf(modes));
        EXPECT_TRUE(tensor < inputs || live.contains(tensor));
        if (tensor >= inputs && slicing.isRepeated[tensor - inputs] == repeated)
          live.erase(tensor);
      }
    }
  }
  return peak;
}

TEST(Slicing, WhatFitsIsLeftAlone) {
  Network network = networkOf("ab,bc,cd", Shapes(3, {8, 8}));
  Result<Slicing> slicing = slice(network, {.limit = 256});
  EXPECT_TRUE(slicing->cuts.empty());
  EXPECT_EQ(slicing->peakBytes, 256U);
  EXPECT_THAT(slicing->isRepeated, ElementsAre(false, false));
}

TEST(Slicing, ALongOutputModeIsCutIntoChunksForFree) {
  Network network = networkOf("nb,cbe,ne->nc",
                              {{100000, 100}, {20, 100, 100}, {100000, 100}});
  Result<Slicing> slicing = slice(network, {.limit = 64 << 20});
  EXPECT_THAT(slicing->cuts, ElementsAre(Cut{0, 8384}));
  EXPECT_THAT(slice(network, {.limit = 60000000})->cuts,
              ElementsAre(Cut{0, 6250}));
  EXPECT_DOUBLE_EQ(slicing->multiplyAdds, 2e10 + 2e8);
}

TEST(Slicing, APrimeExtentGetsAShorterLastChunk) {
  Network network =
      networkOf("na,nb,nab->n", {{100003, 4}, {100003, 4}, {100003, 4, 4}});
  Result<Slicing> slicing = slice(network, {.limit = 16 * 1000});
  EXPECT_THAT(slicing->cuts, ElementsAre(Cut{0, 992}));
  EXPECT_EQ(slicing->slices, 101);
}

TEST(Slicing, SummedModesAreCutDownToOneElement) {
  Network network = networkOf("ab,bc,ca->", Shapes(3, {8, 8}));
  Result<Slicing> slicing = slice(network, {.limit = 4});
  EXPECT_EQ(slicing->slices, 64);
  EXPECT_EQ(slicing->multiplyAdds, 512 + 64);
  EXPECT_EQ(slice(network, {.limit = 3}).status().message(),
            "the memory limit of 3 bytes cannot be met: the intermediates take "
            "256 bytes, and 4 bytes even in the smallest slices");
}

TEST(Slicing, WorkThatNoSliceChangesIsDoneOnce) {
  Network network = networkOf("(ab,bc),nc,na->n",
                              {{50, 50}, {50, 50}, {9000, 50}, {9000, 50}});
  EXPECT_THAT(slice(network, {.limit = 100000})->isRepeated,
              ElementsAre(false, true, true));
}

TEST(Slicing, AnotherOrderMayNeedNoCut) {
  Network network = networkOf("ab,bc,c->a", {{900, 900}, {900, 900}, {900}});
  MemoryBudget budget{.limit = 3600};
  EXPECT_TRUE(
      slice(network, budget, true, Optimize::LeftToRight)->cuts.empty());
  EXPECT_FALSE(
      slice(network, budget, false, Optimize::LeftToRight)->cuts.empty());
}

TEST(Slicing, ALimitThatTakesForeverIsRefused) {
  Network network = lattice(16);
  Result<Slicing> slicing = slice(network, {.limit = 64}, false);
  EXPECT_EQ(slicing.status().code(), ErrorCode::OutOfMemory);
  EXPECT_THAT(slicing.status().message(), HasSubstr("too costly to finish"));
}

TEST(Slicing, ThePeakIsTrueAndWithinTheLimit) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 150; ++trial) {
    Network network = randomNetwork(random, 1 + trial % 12);
    SCOPED_TRACE(network.spell(network.inputs, network.output));
    MemoryBudget budget{.limit = 64 + random() % 200,
                        .productBytes = 2,
                        .sumBytes = 4,
                        .accumulatorBytes = 4 * (random() % 2),
                        .alignment = 1U << random() % 4};
    Result<Slicing> slicing = slice(network, budget, trial % 5 != 0);
    ASSERT_EQ(slicing.status().message(), "");
    EXPECT_EQ(checkPath(network, toPath(slicing->tree)).message(), "");
    EXPECT_EQ(replay(*slicing, budget), slicing->peakBytes);
    EXPECT_LE(slicing->peakBytes, budget.limit);
  }
}
