//===- CpuScheduleTest.cpp - The host's schedules -------------------------===//

#include "lib/Schedule/Packing.h"
#include "test/Unit/Schedule/Problems.h"

#include <gtest/gtest.h>

using namespace tensorc;
using namespace tensorc::schedule;

TEST(CpuSchedule, ProductsFitTheRegistersAndTheProblem) {
  std::mt19937 random(1);
  for (CpuInfo cpu : {CpuInfo{16, 16}, CpuInfo{32, 16}, CpuInfo{64, 32}}) {
    for (int round = 0; round < 50; ++round) {
      Einsum einsum = randomProduct(random);
      SCOPED_TRACE(einsum.toString());
      Problem problem = einsum.problem();
      CpuSchedule schedule = chooseCpuSchedule(problem, cpu);
      for (unsigned mode : problem.all())
        EXPECT_LE(schedule.tile[mode], problem.extents[mode]);
      if (schedule.kind != CpuSchedule::Packed)
        continue;
      EXPECT_EQ(schedule.lanes * problem.accumulatorBytes, cpu.vectorBytes);
      EXPECT_LT((schedule.rows + 1) * schedule.vectors, cpu.vectorRegisters);
      EXPECT_LE(layOutPacking(problem, schedule).elements *
                    problem.accumulatorBytes,
                8 << 20);
    }
  }
}

TEST(CpuSchedule, OnlyLargeWorkWakesThreads) {
  auto threads = [](int64_t n) {
    return chooseCpuSchedule(matrixProduct(n, n, n, DType::F32), {}).threads;
  };
  EXPECT_EQ(threads(32), 1);
  EXPECT_GE(threads(2048), 16);
}

TEST(CpuSchedule, TransposesUseWholeCacheLines) {
  Problem problem = Einsum{{"ij"}, "ji", {{'i', 4096}, {'j', 4096}}}.problem();
  for (int64_t size : chooseCpuSchedule(problem, {}).tile) {
    EXPECT_GE(size * 4, kCacheLineBytes);
    EXPECT_LT(size, 4096);
  }
}
