//===- ChooseTest.cpp - Chosen schedules suit the hardware ----------------===//

#include "lib/Schedule/Choose.h"
#include "lib/Schedule/Contraction.h"
#include "lib/Schedule/Sweep.h"
#include "lib/Schedule/Transpose.h"
#include "lib/Schedule/Warpgroup.h"
#include "test/Unit/Schedule/Problems.h"

#include "llvm/ADT/STLExtras.h"

#include <gtest/gtest.h>

#include <set>

using namespace tensorc;
using namespace tensorc::schedule;

/// Goes by way of the text, as the passes do.
static void expectLaunchable(const Problem &problem, const Schedule &chosen,
                             const DeviceInfo &device) {
  SCOPED_TRACE(toString(chosen));
  Result<Schedule> parsed = parseSchedule(toString(chosen));
  ASSERT_TRUE(parsed.ok()) << parsed.status().message();
  auto check = [&](const auto &schedule) {
    auto layout = layOut(problem, schedule, device);
    ASSERT_TRUE(layout.ok()) << layout.status().message();
    const LaunchShape &launch = layout->launch;
    EXPECT_LE(launch.residentBlocks *
                  (launch.sharedBytes + DeviceInfo::kReservedSharedBytes),
              device.sharedBytesPerMultiprocessor);
    EXPECT_LE(launch.residentBlocks * launch.threads,
              device.threadsPerMultiprocessor);
  };
  auto refuse = [](const ChainSchedule &) { FAIL() << "a nest is no chain"; };
  std::visit(llvm::makeVisitor(check, refuse), *parsed);
}

TEST(Choose, FitsRandomProblemsOnEveryArchitecture) {
  for (const char *arch :
       {"sm_80", "sm_86", "sm_89", "sm_90a", "sm_100", "sm_120"}) {
    DeviceInfo device = *describeArch(arch);
    std::mt19937 random(2);
    std::set<Kind> kinds;
    for (int i = 0; i < 200; ++i) {
      Einsum einsum = i % 2 ? randomProduct(random) : randomUnary(random);
      SCOPED_TRACE(einsum.toString() + " on " + arch);
      Result<Schedule> chosen = chooseSchedule(einsum.problem(), device);
      ASSERT_TRUE(chosen.ok()) << chosen.status().message();
      expectLaunchable(einsum.problem(), *chosen, device);
      kinds.insert(kindOf(*chosen));
    }
    EXPECT_EQ(kinds.size(), 6u + device.hasTma() + device.hasWarpgroupMma)
        << "some kind was never chosen on " << arch;
  }
}

TEST(Choose, GivesADifferentScheduleForEachRank) {
  DeviceInfo device = *describeArch("sm_86");
  Problem problem = matrixProduct(1000, 2000, 512, DType::F16);
  for (std::string kind : {"row", "column", "mma", "fma"}) {
    std::set<std::string> seen;
    for (const char *rank : {":0", ":1", ":2", ":3"}) {
      Result<Schedule> chosen = chooseSchedule(problem, device, kind + rank);
      ASSERT_TRUE(chosen.ok()) << chosen.status().message();
      EXPECT_EQ(toString(kindOf(*chosen)), kind);
      EXPECT_TRUE(seen.insert(toString(*chosen)).second) << kind << rank;
      expectLaunchable(problem, *chosen, device);
    }
  }
}

TEST(Choose, RanksVariedSchedulesAfterItsChoice) {
  DeviceInfo device = *describeArch("sm_80");
  Problem problem = matrixProduct(1000, 2000, 512, DType::F32);
  std::vector<Candidate> ranked = rankSchedules(problem, device, 12);
  ASSERT_EQ(ranked.size(), 12u);
  EXPECT_EQ(toString(ranked[0].schedule),
            toString(*chooseSchedule(problem, device)));
  std::set<std::string> schedules, kindsWithTiles;
  for (const Candidate &candidate : ranked) {
    expectLaunchable(problem, candidate.schedule, device);
    std::string text = toString(candidate.schedule);
    schedules.insert(text);
    kindsWithTiles.insert(text.substr(0, text.find(' ', text.find('='))));
  }
  EXPECT_EQ(schedules.size(), 12u);
  EXPECT_GE(kindsWithTiles.size(), 8u);
}
