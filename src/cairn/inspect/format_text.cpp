#include <fmt/format.h>

#include "cairn/inspect/inspect.h"

namespace cairn {
namespace {

std::string map_text(const MapSummary& map) {
  std::string text = fmt::format(
      "keyframes      {}\nrecordings     {}\nloops          {}\nneural points  {}, {:g} m apart\n"
      "extent         {:.1f} x {:.1f} x {:.1f} {}\n",
      map.keyframes, map.recordings, map.loops, map.points, map.voxel_size, map.extent.x(), map.extent.y(),
      map.extent.z(), map.metric ? "m" : "units of unknown length");
  if (!map.features.empty()) text += fmt::format("landmarks      {} ({})\n", map.landmarks, map.features);
  if (map.unjoined_keyframes > 0) {
    text += fmt::format("unjoined       {} keyframes, in pieces that never met the main one\n",
                        map.unjoined_keyframes);
  }
  return text;
}

std::vector<std::string> stream_details(const StreamSummary& stream) {
  std::vector<std::string> lines;
  if (stream.times) {
    std::string line =
        fmt::format("{:.3f} to {:.3f} s", to_seconds(stream.times->first), to_seconds(stream.times->last));
    if (const auto rate = stream.rate_hz()) line += fmt::format(", {:.1f} Hz", *rate);
    if (!stream.frame.empty()) line += fmt::format(", frame '{}'", stream.frame);
    lines.push_back(line);
  }
  if (const auto& scan = stream.scan) {
    lines.push_back(
        fmt::format("first scan: {} points, {}; fields {}", scan->points,
                    scan->sweep_s ? fmt::format("over {:.4f} s", *scan->sweep_s) : "without times",
                    fmt::join(scan->fields, ", ")));
  }
  if (const auto& image = stream.image) {
    lines.push_back(fmt::format("first image: {}x{} {}", image->width, image->height, image->encoding));
  }
  if (const auto& gaps = stream.gaps; gaps && (gaps->count > 0 || gaps->checked < stream.count)) {
    lines.push_back(fmt::format(
        "gaps{}: {}{}", gaps->checked < stream.count ? fmt::format(" in the first {}", gaps->checked) : "",
        gaps->count, gaps->count > 0 ? fmt::format(", the longest {:.3f} s", gaps->longest_s) : ""));
  }
  return lines;
}

}  // namespace

std::string format_text(const Inspection& inspection) {
  if (inspection.map) return map_text(*inspection.map);
  std::size_t width = 0;
  for (const StreamSummary& stream : inspection.streams) width = std::max(width, stream.name.size());
  std::string text;
  for (const StreamSummary& stream : inspection.streams) {
    text +=
        fmt::format("{:{}}  {:5}  {:7}  {}\n", stream.name, width, stream.kind, stream.count, stream.type);
    for (const std::string& line : stream_details(stream)) text += fmt::format("    {}\n", line);
  }
  text += inspection.problems.empty() ? fmt::format("\n'cairn run' would use --mode {}\n", inspection.mode)
                                      : "\n";
  for (const std::string& note : inspection.notes) text += fmt::format("  {}\n", note);
  for (const std::string& problem : inspection.problems)
    text += fmt::format("'cairn run' would stop: {}\n", problem);
  return text;
}

}  // namespace cairn
