#include <gmock/gmock.h>

#include "cairn/core/frame_slice.h"
#include "cairn/core/option_table.h"
#include "refusal.h"

namespace cairn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;

std::string outcome(std::string_view key, std::string_view text) {
  Options options;
  return refusal([&] { set_option(options, key, text); });
}

TEST(OptionTable, EveryDefaultIsValid) {
  for (const OptionInfo& info : option_table())
    EXPECT_EQ(outcome(info.key, option_text({}, info)), "accepted");
}

TEST(OptionTable, SetsEachKindOfValue) {
  Options options;
  set_option(options, "elevation-offset", "+0.205");
  set_option(options, "threads", "2");
  set_option(options, "deskew", "Off");
  set_option(options, "mode", "LiDAR");
  EXPECT_EQ(options.elevation_offset, 0.205);
  EXPECT_EQ(options.threads, 2);
  EXPECT_FALSE(options.deskew);
  EXPECT_EQ(options.mode, "lidar");
}

TEST(OptionTable, ABadValueIsRefusedWithTheValidOnes) {
  EXPECT_THAT(outcome("threads", "1.5"), HasSubstr("a whole number from 0"));
  EXPECT_THAT(outcome("deskew", "maybe"), HasSubstr("true or false"));
  EXPECT_THAT(outcome("mode", "sonar"), HasSubstr("auto or lidar"));
  for (const char* text : {"-1", "nan", "inf", "0,5", "1m", ""}) {
    EXPECT_THAT(outcome("max_range", text), HasSubstr("a number from 0"));
  }
  for (const char* text : {"", "5", "a:", "1:2:3:4", "::0", "::-1"}) {
    EXPECT_THAT(outcome("frames", text), HasSubstr("FIRST:END[:STEP]"));
  }
}

TEST(OptionTable, AMisspeltKeySuggestsTheNearest) {
  EXPECT_THAT(outcome("treads", "1"), HasSubstr("did you mean 'threads'"));
  EXPECT_THAT(outcome("elevation", "1"), HasSubstr("did you mean 'elevation_offset'"));
}

TEST(OptionTable, ASwitchThatIsOnGivesANoFlag) {
  std::vector<std::string> flags;
  for (const OptionInfo& info : option_table()) flags.push_back(option_flag(info));
  EXPECT_THAT(flags, IsSupersetOf({"--elevation-offset", "--no-deskew"}));
}

TEST(FrameSlice, ChoosesAsPythonDoes) {
  EXPECT_THAT(FrameSlice(":").choose(3), ElementsAre(0, 1, 2));
  EXPECT_THAT(FrameSlice("1:99:2").choose(5), ElementsAre(1, 3));
  EXPECT_THAT(FrameSlice("-2:").choose(5), ElementsAre(3, 4));
  EXPECT_THAT(FrameSlice("-99:-3:").choose(5), ElementsAre(0, 1));
  EXPECT_THAT(FrameSlice("1::9223372036854775807").choose(5), ElementsAre(1));
  EXPECT_THAT(FrameSlice("3:1").choose(5), ElementsAre());
}

}  // namespace
}  // namespace cairn
