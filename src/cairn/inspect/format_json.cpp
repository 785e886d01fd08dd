#include <nlohmann/json.hpp>

#include "cairn/inspect/inspect.h"

namespace cairn {
namespace {

using Json = nlohmann::ordered_json;

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

Json stream_json(const StreamSummary& stream) {
  Json json = {{"name", stream.name}, {"kind", stream.kind}, {"count", stream.count}, {"type", stream.type}};
  if (!stream.frame.empty()) json["frame"] = stream.frame;
  if (stream.times) {
    json["start_s"] = to_seconds(stream.times->first);
    json["end_s"] = to_seconds(stream.times->last);
    json["rate_hz"] = or_null(stream.rate_hz());
  }
  if (const auto& gaps = stream.gaps) {
    json["gaps"] = {{"checked", gaps->checked}, {"count", gaps->count}, {"longest_s", gaps->longest_s}};
  }
  if (stream.kind == "lidar") {
    const ScanSummary scan = stream.scan.value_or(ScanSummary{});
    json["points"] = scan.points;
    json["sweep_s"] = or_null(scan.sweep_s);
    json["fields"] = scan.fields;
  }
  if (stream.image) {
    json["width"] = stream.image->width;
    json["height"] = stream.image->height;
    json["encoding"] = stream.image->encoding;
  }
  return json;
}

Json rig_json(const Rig& rig) {
  const Camera& camera = rig.camera;
  return {{"width", camera.width},
          {"height", camera.height},
          {"fx", camera.focal.x()},
          {"fy", camera.focal.y()},
          {"cx", camera.centre.x()},
          {"cy", camera.centre.y()},
          {"lens", camera.lens == Lens::kFisheye ? "fisheye" : "radial-tangential"},
          {"distortion", camera.distortion},
          {"baseline_m", rig.baseline}};
}

Json map_json(const MapSummary& map) {
  return {{"voxel_size_m", map.voxel_size},
          {"keyframes", map.keyframes},
          {"unjoined_keyframes", map.unjoined_keyframes},
          {"recordings", map.recordings},
          {"loops", map.loops},
          {"points", map.points},
          {"landmarks", map.landmarks},
          {"features", map.features},
          {"metric", map.metric},
          {"extent_m", {map.extent.x(), map.extent.y(), map.extent.z()}}};
}

}  // namespace

std::string format_json(const Inspection& inspection) {
  Json json = {{"input", inspection.input}, {"streams", Json::array()}};
  for (const StreamSummary& stream : inspection.streams) json["streams"].push_back(stream_json(stream));
  json["mode"] = inspection.mode.empty() ? Json() : Json(inspection.mode);
  if (inspection.rig) json["camera"] = rig_json(*inspection.rig);
  if (inspection.map) json["map"] = map_json(*inspection.map);
  json["notes"] = inspection.notes;
  json["problems"] = inspection.problems;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace cairn
