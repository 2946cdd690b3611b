//===- FragmentTest.cpp - Which thread holds which element ----------------===//

#include "lib/Schedule/Contraction.h"
#include "test/Unit/Schedule/Problems.h"

#include "llvm/ADT/STLExtras.h"

#include <gmock/gmock.h>

using namespace tensorc;
using namespace tensorc::schedule;
using testing::Each;
using testing::ElementsAre;

static std::vector<int64_t> indicesOf(const FragmentAxis &axis,
                                      int64_t thread) {
  std::vector<int64_t> indices(axis.elements());
  for (auto [element, index] : llvm::enumerate(indices))
    index = axis.threadStart(thread) + axis.distance(element);
  return indices;
}

/// For each element of the tensor's tile, how often the block holds it.
static std::vector<int64_t> countHolders(const StagedTensor &tensor,
                                         const PerMode &tile, int64_t threads) {
  PerMode strides(tile.size());
  int64_t size = 1;
  for (unsigned mode : tensor.order)
    strides[mode] = std::exchange(size, size * tile[mode]);

  std::vector<int64_t> holders(size);
  const auto &[x, y, z] = tensor.fragment.axes;
  for (int64_t thread = 0; thread < threads; ++thread)
    for (int64_t i : indicesOf(x, thread))
      for (int64_t j : indicesOf(y, thread))
        for (int64_t k : indicesOf(z, thread))
          ++holders.at(offsetOf(x.digits, i, strides) +
                       offsetOf(y.digits, j, strides) +
                       offsetOf(z.digits, k, strides));
  return holders;
}

/// Each sum has one holder. A factor's element has one in every warp that
/// needs it or, without tensor cores, one in every lane that does.
static void expectCoverage(const ContractionSchedule &schedule,
                           const ContractionLayout &layout) {
  auto holders = [&](const StagedTensor &tensor) {
    return countHolders(tensor, schedule.tile, layout.launch.threads);
  };
  bool isScalar = layout.atom == Atom::Scalar;
  EXPECT_THAT(holders(layout.c), Each(1));
  EXPECT_THAT(holders(layout.a),
              Each(schedule.warps[N] * (isScalar ? kColumnPairs.lanes : 1)));
  EXPECT_THAT(holders(layout.b),
              Each(schedule.warps[M] * (isScalar ? kRows.lanes : 1)));
}

TEST(Fragments, FollowTheAccumulatorOfMmaSync) {
  EXPECT_THAT(indicesOf({{{0, 24, 1}}, kRows}, 6), ElementsAre(1, 9, 17));
  EXPECT_THAT(indicesOf({{{1, 16, 1}}, kColumnPairs}, 6),
              ElementsAre(4, 5, 12, 13));
}

TEST(Fragments, GiveEachWarpAContiguousShare) {
  FragmentAxis rows = {{{0, 32, 1}}, kRows, /*warps=*/2};
  EXPECT_THAT(indicesOf(rows, kWarpSize + 6), ElementsAre(17, 25));
}

TEST(Fragments, AreRegularIfLanesDoNotStraddleADigit) {
  EXPECT_TRUE((FragmentAxis{{{0, 4, 1}, {1, 12, 1}}, kRows}.isRegular()));
  EXPECT_FALSE((FragmentAxis{{{1, 12, 1}, {0, 4, 1}}, kRows}.isRegular()));
}

TEST(Fragments, OfAMatrixProductMeetNoBankConflict) {
  Problem problem = matrixProduct(1024, 1024, 1024, DType::F16);
  Result<ContractionLayout> layout = layOut(
      problem, ContractionSchedule{Kind::Mma, {128, 64, 32}, {1, 2, 2}, 3, 128},
      *describeArch("sm_90a"));
  ASSERT_TRUE(layout.ok()) << layout.status().message();
  for (const StagedTensor *tensor : {&layout->a, &layout->b, &layout->c}) {
    EXPECT_TRUE(tensor->fragment.access.isMatrix);
    WarpAccess access =
        accessOf(tensor->fragment, layout->launch.threads, problem.modes());
    EXPECT_EQ(bankCycles(tensor->shared, access), access.count);
  }
}

TEST(Fragments, CoverTheTilesOfRandomProducts) {
  DeviceInfo device = *describeArch("sm_90a");
  std::mt19937 random(1);
  for (int checked = 0; checked < 100 && !HasFailure();) {
    Einsum einsum = randomProduct(random);
    Problem problem = einsum.problem();
    Kind kind = random() % 4 == 0 ? Kind::Fma : Kind::Mma;
    if (!classifyModes(problem) || !chooseAtom(problem, kind, device))
      continue;
    SCOPED_TRACE(einsum.toString());
    std::vector<Candidate> candidates =
        proposeContractions(problem, kind, device, 2);
    ASSERT_FALSE(candidates.empty());
    for (const Candidate &candidate : candidates) {
      SCOPED_TRACE(toString(candidate.schedule));
      const auto &schedule = std::get<ContractionSchedule>(candidate.schedule);
      Result<ContractionLayout> layout = layOut(problem, schedule, device);
      ASSERT_TRUE(layout.ok()) << layout.status().message();
      expectCoverage(schedule, *layout);
      ++checked;
    }
  }
}
