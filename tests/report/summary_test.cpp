#include "cairn/report/summary.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "report/example_run.h"

namespace cairn {
namespace {

using nlohmann::json;

TEST(Summary, HoldsTheKeysThatScriptsRelyOn) {
  EXPECT_EQ(json::parse(format_summary(example_run())), json::parse(R"json({
    "input": "drives/yard", "frames": 50, "processed": 40, "tracked": 37, "seconds": 0.5,
    "in_metres": true, "scale": "measured",
    "stage_seconds": {"track": 0.4, "map": 0.2}, "slowest_frame_seconds": 0.015, "peak_memory_mb": 120,
    "lost": [{"first": 120, "last": 122, "reason": "too few points"},
             {"first": 160, "last": 160, "reason": "no match"}],
    "degenerate": [{"first": 140, "last": 142,
                    "reason": "nothing shows the sensor's motion along (1.00, 0.00, 0.00)"}],
    "loops": [{"from": 178, "to": 100, "detector": "polar"},
              {"from": 150, "to": 7, "detector": "proximity", "to_loaded_map": true}],
    "notes": ["Found 200 scans."]})json"));
}

TEST(Summary, AnEmptyRunHasEmptyListsRatherThanNulls) {
  const json summary = json::parse(format_summary({}));
  for (const char* key : {"lost", "degenerate", "loops", "notes"})
    EXPECT_EQ(summary.at(key), json::array()) << key;
  EXPECT_EQ(summary.at("stage_seconds"), json::object());
  EXPECT_EQ(summary.at("tracked"), 0);
}

TEST(Summary, ReplacesBytesThatAreNotUtf8) {
  RunLog log;
  log.input = "caf\xE9/地図";
  EXPECT_EQ(json::parse(format_summary(log)).at("input"), "caf\uFFFD/地図");
}

}  // namespace
}  // namespace cairn
