#include "cairn/report/summary.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace cairn {
namespace {

using Json = nlohmann::ordered_json;

double thousandths(double value) { return std::round(value * 1000) / 1000; }

const char* name_of(Scale scale) {
  if (scale == Scale::kUnknown) return "unknown";
  return scale == Scale::kLearned ? "learned" : "measured";
}

Json listed(const std::vector<Stretch>& stretches) {
  Json list = Json::array();
  for (const auto& [first, last, reason] : stretches)
    list.push_back({{"first", first}, {"last", last}, {"reason", reason}});
  return list;
}

Json described(const LoopLog& loop) {
  Json json{{"from", loop.from}, {"to", loop.to}, {"detector", loop.detector}};
  if (loop.to_loaded_map) json["to_loaded_map"] = true;
  return json;
}

Json described(const ObjectMatchLog& match) {
  const auto edges = [](const Box& box) {
    return Json{thousandths(box.left), thousandths(box.top), thousandths(box.right), thousandths(box.bottom)};
  };
  Json json = described(match.frames);
  json.update(
      {{"loop", match.loop}, {"similarity", thousandths(match.similarity)}, {"pairs", Json::array()}});
  for (const auto& [name, from, to] : match.pairs)
    json["pairs"].push_back({{"class", name}, {"from", edges(from)}, {"to", edges(to)}});
  return json;
}

}  // namespace

std::string format_summary(const RunLog& log) {
  Json stages = Json::object();
  for (const StageTime& stage : log.stages)
    stages[stage.name] = thousandths(stages.value(stage.name, 0.0) + stage.seconds);
  Json loops = Json::array();
  for (const LoopLog& loop : log.loops) loops.push_back(described(loop));
  double slowest = 0;
  for (const FrameLog& frame : log.frames) slowest = std::max(slowest, frame.seconds);
  const auto count = [&](auto test) { return std::ranges::count_if(log.frames, test, &FrameLog::blur); };
  Json summary{{"input", log.input},
               {"frames", log.frames_chosen},
               {"processed", log.frames.size()},
               {"tracked", log.tracked()},
               {"in_metres", log.scale != Scale::kUnknown},
               {"scale", name_of(log.scale)},
               {"seconds", thousandths(log.seconds)},
               {"stage_seconds", stages},
               {"slowest_frame_seconds", thousandths(slowest)},
               {"peak_memory_mb", thousandths(log.peak_memory_mb)},
               {"lost", listed(log.lost_stretches())},
               {"degenerate", listed(log.degenerate_stretches())},
               {"loops", loops},
               {"notes", log.notes}};
  if (log.dropped > 0) summary["dropped"] = log.dropped;
  if (count([](const BlurLog& blur) { return blur.score > 0; }) > 0) {
    summary["blurred"] = count(&BlurLog::blurred);
    summary["restored"] = count(&BlurLog::restored);
  }
  for (const auto& [name, at, keyframes, score] : log.objects) {
    summary["objects"].push_back(
        {{"class", name},
         {"position", {thousandths(at.x()), thousandths(at.y()), thousandths(at.z())}},
         {"keyframes", keyframes},
         {"score", thousandths(score)}});
  }
  for (const ObjectMatchLog& match : log.object_matches)
    summary["object_matches"].push_back(described(match));
  return summary.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace cairn
