//===- SplitTest.cpp - When a reduction is cut into parts -----------------===//

#include "lib/Schedule/Split.h"
#include "test/Unit/Schedule/Problems.h"

#include <gtest/gtest.h>

using namespace tensorc;
using namespace tensorc::schedule;

static Problem rowSums(int64_t rows, int64_t length) {
  return Einsum{{"ik"}, "i", {{'i', rows}, {'k', length}}}.problem();
}

static int64_t gpuParts(const Problem &problem) {
  DeviceInfo gpu = *describeArch("sm_90a");
  return chooseSplit(problem, &gpu);
}

TEST(Split, LeavesPointwiseWorkAndShortSumsWhole) {
  for (const Problem &problem :
       {Einsum{{"i"}, "i", {{'i', 1 << 24}}}.problem(), rowSums(2, 100),
        matrixProduct(64, 64, 64, DType::F16)}) {
    EXPECT_EQ(gpuParts(problem), 1) << toString(problem);
    EXPECT_EQ(chooseSplit(problem, nullptr), 1) << toString(problem);
  }
}

TEST(Split, FillsAGpuThatHasFewOutputs) {
  int64_t multiprocessors = describeArch("sm_90a")->multiprocessors;
  EXPECT_GE(2 * gpuParts(rowSums(2, 1 << 26)), multiprocessors);
  EXPECT_GE(gpuParts(matrixProduct(64, 64, 1 << 20, DType::F16)),
            multiprocessors * 9 / 10);
}

TEST(Split, LeavesAFullGpuAlone) {
  EXPECT_EQ(gpuParts(rowSums(1 << 16, 1 << 16)), 1);
  EXPECT_EQ(gpuParts(matrixProduct(8192, 8192, 1 << 16, DType::F16)), 1);
}

TEST(Split, TakesTheSquareRootOfALongSumOnTheHost) {
  EXPECT_EQ(chooseSplit(rowSums(2, 1 << 20), nullptr), 1 << 10);
}

TEST(Split, KeepsPartialSumsSmallerThanTheFactors) {
  constexpr int64_t kSide = 1024, kLength = 1 << 14;
  Problem problem = matrixProduct(kSide, kSide, kLength, DType::F32);
  for (int64_t parts : {gpuParts(problem), chooseSplit(problem, nullptr)}) {
    EXPECT_GE(parts, 1);
    EXPECT_LT(parts * kSide * kSide, 2 * kSide * kLength);
  }
}
