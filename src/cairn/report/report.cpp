#include "cairn/report/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cairn/io/image_file.h"
#include "cairn/report/map_sample.h"
#include "cairn/report/page_template.h"
#include "cairn/report/summary.h"

namespace cairn {
namespace {

constexpr std::size_t kMostShownPoints = 500'000;
constexpr std::size_t kMostPathFrames = 10'000;
constexpr std::size_t kMostChartSteps = 1'000;

using JsonValues = std::vector<std::string>;

std::string json_array(const JsonValues& values) { return fmt::format("[{}]", fmt::join(values, ",")); }

std::string json_number(double value) { return std::isfinite(value) ? fmt::format("{:.6g}", value) : "null"; }

std::string json_position(const Eigen::Vector3d& at) {
  return json_array({json_number(at.x()), json_number(at.y()), json_number(at.z())});
}

std::size_t stride_for(std::size_t count, std::size_t most) { return (count + most - 1) / most; }

// One line for each run of tracked frames, so that nothing is drawn across a lost stretch.
std::string path_json(const std::vector<FrameLog>& frames, Pose FrameLog::*pose, const MapSample& sample) {
  const std::size_t stride = stride_for(frames.size(), kMostPathFrames);
  JsonValues lines;
  JsonValues line;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (!frames[i].lost.empty()) continue;
    const bool last = i + 1 == frames.size() || !frames[i + 1].lost.empty();
    if (line.empty() || last || i % stride == 0)
      line.push_back(json_position(sample.place((frames[i].*pose).translation())));
    if (!last) continue;
    lines.push_back(json_array(line));
    line.clear();
  }
  return json_array(lines);
}

double tracked_metres(const std::vector<FrameLog>& frames) {
  double metres = 0;
  for (std::size_t i = 1; i < frames.size(); ++i) {
    if (frames[i - 1].lost.empty() && frames[i].lost.empty())
      metres +=
          (frames[i].world_from_sensor.translation() - frames[i - 1].world_from_sensor.translation()).norm();
  }
  return metres;
}

// A step that stands for several frames takes the worst of each measure, so that thinning hides no trouble.
std::string chart_json(std::span<const FrameLog> frames) {
  const std::size_t stride = stride_for(frames.size(), kMostChartSteps);
  JsonValues steps;
  for (std::size_t first = 0; first < frames.size(); first += stride) {
    double overlap = NAN;
    double rms = NAN;
    double seconds = 0;
    double sharpness = NAN;
    double smear = NAN;
    for (const FrameLog& frame : frames.subspan(first, std::min(stride, frames.size() - first))) {
      seconds = std::fmax(seconds, frame.seconds);
      if (frame.blur.score > 0) {
        sharpness = std::fmin(sharpness, frame.blur.score);
        if (frame.lost.empty()) smear = std::fmax(smear, frame.blur.smear);
      }
      if (frame.overlap == 0) continue;  // It was not measured, as in the scan that starts a map.
      overlap = std::fmin(overlap, frame.overlap);
      rms = std::fmax(rms, frame.rms);
    }
    steps.push_back(fmt::format(
        R"({{"frame":{},"time":{},"overlap":{},"rms":{},"seconds":{},"sharpness":{},"smear":{}}})",
        frames[first].frame, json_number(to_seconds(frames[first].stamp - frames[0].stamp)),
        json_number(overlap), json_number(rms), json_number(seconds), json_number(sharpness),
        json_number(smear)));
  }
  return fmt::format(R"({{"stride":{},"lastFrame":{},"steps":{}}})", stride,
                     frames.empty() ? 0 : frames.back().frame, json_array(steps));
}

std::string loop_edges_json(const NeuralMap& map, std::span<const KeyframeId> piece,
                            const MapSample& sample) {
  const auto at = [&](KeyframeId id) {
    return json_position(sample.place(map.keyframes[id].world_from_sensor.translation()));
  };
  JsonValues lines;
  for (const PoseEdge& edge : map.edges) {
    if (edge.kind == EdgeKind::kLoop && std::ranges::binary_search(piece, edge.a))
      lines.push_back(json_array({at(edge.a), at(edge.b)}));
  }
  return json_array(lines);
}

// The size must be a multiple of three.
void append_base64(std::string& page, std::span<const std::byte> bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const std::size_t start = page.size();
  page.resize(start + bytes.size() / 3 * 4);
  char* out = &page[start];
  for (std::size_t i = 0; i < bytes.size(); i += 3, out += 4) {
    const auto byte = [&](std::size_t k) { return std::to_integer<unsigned>(bytes[i + k]); };
    const unsigned bits = byte(0) << 16 | byte(1) << 8 | byte(2);
    out[0] = kDigits[bits >> 18];
    out[1] = kDigits[bits >> 12 & 63];
    out[2] = kDigits[bits >> 6 & 63];
    out[3] = kDigits[bits & 63];
  }
}

std::string picture_json(const GreyImage& image) {
  std::string png = encode_png(image);
  png.resize((png.size() + 2) / 3 * 3);  // Decoders stop at the last chunk.
  std::string json = "\"data:image/png;base64,";
  append_base64(json, std::as_bytes(std::span(png)));
  return json + '"';
}

std::string restorations_json(std::span<const Restoration> restorations) {
  JsonValues pairs;
  for (const auto& [frame, before, after] : restorations) {
    pairs.push_back(fmt::format(R"({{"frame":{},"before":{},"after":{}}})", frame, picture_json(before),
                                picture_json(after)));
  }
  return json_array(pairs);
}

// The members of an object that page/scene.js draws.
std::string scene_members(const RunLog& log, const NeuralMap& map, std::span<const KeyframeId> piece,
                          const MapSample& sample) {
  const std::string map_json = fmt::format(
      R"({{"camera":{},"metric":{},"landmarks":{},"coloured":{},"voxel":{},"points":{},"connected":{},"shown":{},)"
      R"("step":{},"heightStep":{},"centre":{}}})",
      map.from_cameras(), map.sparse.metric || log.scale == Scale::kLearned, sample.of_landmarks,
      !sample.colours.empty(), json_number(sample.unit),
      sample.of_landmarks ? map.sparse.landmarks.size() : map.point_count(), sample.total, sample.shown,
      json_number(sample.step), json_number(sample.unit / ShownPoint::kHeightStepsPerVoxel),
      json_position(sample.centre));
  return fmt::format(R"("metres":{},"map":{},"path":{},"odometry":{},"loopEdges":{})",
                     json_number(tracked_metres(log.frames)), map_json,
                     path_json(log.frames, &FrameLog::world_from_sensor, sample),
                     path_json(log.frames, &FrameLog::before_loops, sample),
                     loop_edges_json(map, piece, sample));
}

// What the summary does not say of its objects and object matches.
std::string objects_json(const RunLog& log, const MapSample& sample) {
  JsonValues places;
  for (const ObjectLog& object : log.objects) places.push_back(json_position(sample.place(object.position)));
  JsonValues pictures;
  for (const ObjectMatchLog& match : log.object_matches)
    pictures.push_back(match.picture.empty() ? "null" : picture_json(match.picture));
  return fmt::format(R"({{"places":{},"pictures":{}}})", json_array(places), json_array(pictures));
}

std::string run_json(const RunLog& log, const NeuralMap& map, std::span<const KeyframeId> piece,
                     const MapSample& sample) {
  return fmt::format(R"({{"summary":{},"chart":{},{},"restorations":{},"objects":{}}})", format_summary(log),
                     chart_json(log.frames), scene_members(log, map, piece, sample),
                     restorations_json(log.restorations), objects_json(log, sample));
}

// In JSON a "<" can only be inside a string. Escaped, it cannot end the script element or open a comment.
void append_in_script(std::string& page, std::string_view json) {
  for (const char c : json) {
    if (c == '<') {
      page += "\\u003c";
    } else {
      page += c;
    }
  }
}

// Removes `mark` and all before it from `text`, and returns what came before it.
std::string_view take_until(std::string_view& text, std::string_view mark) {
  const std::string_view before = text.substr(0, text.find(mark));
  text.remove_prefix(before.size() + mark.size());
  return before;
}

}  // namespace

std::string format_report(const RunLog& log, const NeuralMap& map) {
  const std::vector<KeyframeId> piece = map.main_piece();
  const MapSample sample = sample_map(map, piece, kMostShownPoints);
  const std::string run = run_json(log, map, piece, sample);
  const std::span<const std::byte> points = std::as_bytes(std::span(sample.points));
  const std::span<const std::byte> colours = std::as_bytes(std::span(sample.colours));

  std::string_view rest = page_template();
  std::string page;
  page.reserve(rest.size() + 2 * run.size() + (points.size() + colours.size()) / 3 * 4);
  page += take_until(rest, "{{run}}");
  append_in_script(page, run);
  page += take_until(rest, "{{points}}");
  append_base64(page, points);
  append_base64(page, colours);
  page += rest;
  return page;
}

std::string format_scene(const Trajectory& path, const NeuralMap& map, std::size_t most_points) {
  RunLog log;
  for (const StampedPose& pose : path) log.frames.emplace_back().world_from_sensor = pose.world_from_sensor;
  const MapSample sample = sample_map(map, most_points);
  std::string scene = fmt::format("{{{}}}\n", scene_members(log, map, {}, sample));
  for (const auto bytes : {std::as_bytes(std::span(sample.points)), std::as_bytes(std::span(sample.colours))})
    scene.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return scene;
}

}  // namespace cairn
