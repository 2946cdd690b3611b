//===- TextTest.cpp - The text form of schedules --------------------------===//

#include "lib/Schedule/Schedule.h"

#include <gmock/gmock.h>

using namespace tensorc;
using namespace tensorc::schedule;
using testing::ElementsAre;

TEST(ScheduleText, RoundTripsForEveryKind) {
  for (std::string_view text :
       {"flat threads=256 width=4 repeat=2",
        "row threads=256 width=8 repeat=1 team=32 unroll=4",
        "column threads=128 width=2 repeat=4 team=8 unroll=1",
        "transpose tile=64,1,32 threads=256",
        "mma tile=128,64,32 warps=1,2,2 stages=3 blocks=512 swapped=0",
        "fma tile=2,64,16,8 warps=2,1,4 stages=2 blocks=7 swapped=1"}) {
    Result<Schedule> parsed = parseSchedule(text);
    ASSERT_TRUE(parsed.ok()) << parsed.status().message();
    EXPECT_EQ(toString(*parsed), text);
    EXPECT_EQ(parseKind(text.substr(0, text.find(' '))), kindOf(*parsed));
  }
}

TEST(ScheduleText, FillsTheNamedFields) {
  Result<Schedule> parsed = parseSchedule(
      " mma  tile=128,64,32 warps=1,4,2  stages=3 blocks=512 swapped=1 ");
  ASSERT_TRUE(parsed.ok()) << parsed.status().message();
  const auto &schedule = std::get<ContractionSchedule>(*parsed);
  EXPECT_THAT(schedule.tile, ElementsAre(128, 64, 32));
  EXPECT_THAT(schedule.warps, ElementsAre(1, 4, 2));
  EXPECT_EQ(schedule.stages, 3);
  EXPECT_EQ(schedule.blocks, 512);
  EXPECT_EQ(schedule.swapped, 1);
}

TEST(ScheduleText, NamesTheFieldWithABadValue) {
  for (std::string tile : {"", "-1", "x", "8,", "8,,8", "4294967296"})
    EXPECT_THAT(parseSchedule("transpose tile=" + tile + " threads=32")
                    .status()
                    .message(),
                testing::EndsWith("needs a value for 'tile'"));
}
