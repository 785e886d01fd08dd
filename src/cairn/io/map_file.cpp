#include "cairn/io/map_file.h"

#include <cstddef>
#include <utility>

#include "cairn/core/error.h"
#include "cairn/io/file.h"
#include "cairn/io/map_camera_sections.h"
#include "cairn/io/map_faults.h"
#include "cairn/io/map_planes.h"

namespace cairn {
namespace {

constexpr std::size_t kKeyframeBytes = 120, kEdgeBytes = 393, kLandmarkBytes = 49;

static_assert(sizeof(PackedPoint) == 20 && offsetof(PackedPoint, position) == 0 &&
                  offsetof(PackedPoint, orientation) == 6 && offsetof(PackedPoint, feature) == 10 &&
                  offsetof(PackedPoint, roughness) == 18 && offsetof(PackedPoint, stability) == 19 &&
                  PackedPoint::kStepsPerVoxel == 64 && PackedPoint::kStepsPerFeature == 8 &&
                  kHiddenUnits == 24 && sizeof(ClassFeature) == 8 && ClassFeature::kStepsPerOdds == 8,
              "saved maps depend on these: raise kMapVersion, and convert version 1 when reading");

// Each transfer function is a record's layout, for a ContainerWriter and a SectionReader alike.

void transfer_rows(auto& io, auto& matrix, int rows) {
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < matrix.cols(); ++column) io.template field<double>(matrix(row, column));
  }
}

void transfer_decoder(auto& io, auto& decoder) {
  for (auto& unit : decoder.units) {
    for (auto& weight : unit.position) io.template field<float>(weight);
    for (auto& weight : unit.feature) io.template field<float>(weight);
    io.template field<float>(unit.bias);
    io.template field<float>(unit.output);
  }
  io.template field<float>(decoder.bias);
}

void transfer_keyframe(auto& io, auto& keyframe, auto&& point_count) {
  transfer_rows(io, keyframe.world_from_sensor.matrix(), 3);
  io.template field<std::int64_t>(keyframe.stamp);
  io.template field<std::uint64_t>(keyframe.frame);
  io.template field<std::uint32_t>(keyframe.recording);
  io.template field<std::uint32_t>(point_count);
}

void transfer_edge(auto& io, auto& edge) {
  io.template field<std::uint32_t>(edge.a);
  io.template field<std::uint32_t>(edge.b);
  io.template field<std::uint8_t>(edge.kind);
  transfer_rows(io, edge.a_from_b.matrix(), 3);
  transfer_rows(io, edge.covariance, 6);
}

void read_field(SectionReader& in, NeuralMap& map, const std::string& source) {
  std::uint32_t features = 0;
  std::uint32_t units = 0;
  in.field<float>(map.voxel_size);
  in.field<std::uint32_t>(features);
  in.field<std::uint32_t>(units);
  if (features != kFeatures || units != kHiddenUnits) {
    throw InputError(
        "{}: the map's decoder has {} features and {} units, not {} and {}; use the Cairn that made it",
        source, features, units, kFeatures, kHiddenUnits);
  }
  transfer_decoder(in, map.decoder);
}

std::size_t most_file_bytes(const NeuralMap& map) {
  std::size_t size = map.point_count() * sizeof(PackedPoint) + map.edges.size() * kEdgeBytes;
  for (const Keyframe& keyframe : map.keyframes)
    size += kKeyframeBytes + 6 + keyframe.place.size() + keyframe.classes.size() * sizeof(ClassFeature) +
            keyframe.colours.size() * sizeof(ColourFeature);
  for (const MapLandmark& landmark : map.sparse.landmarks)
    size += kLandmarkBytes + landmark.seen_by.size() * sizeof(KeyframeId);
  return size + size / 100 + 8192;
}

}  // namespace

std::string serialize_map(const NeuralMap& map) {
  if (const std::string fault = find_fault(map); !fault.empty())
    throw InputError("the map cannot be saved: {}", fault);
  ContainerWriter out(most_file_bytes(map));

  out.begin_section("field");
  out.field<float>(map.voxel_size);
  out.field<std::uint32_t>(kFeatures);
  out.field<std::uint32_t>(kHiddenUnits);
  transfer_decoder(out, map.decoder);
  out.end_section();

  out.begin_section("keyframes");
  for (const Keyframe& keyframe : map.keyframes)
    transfer_keyframe(out, keyframe, static_cast<std::uint32_t>(keyframe.points.size()));
  out.end_section();

  out.begin_section("points");
  write_planes(out, map, &Keyframe::points);
  out.end_section();

  out.begin_section("edges");
  for (const PoseEdge& edge : map.edges) transfer_edge(out, edge);
  out.end_section();

  out.begin_section("places");
  for (const Keyframe& keyframe : map.keyframes) out.list(keyframe.place);
  out.end_section();

  if (map.coloured()) {
    out.begin_section("colours");
    write_colours(out, map);
    out.end_section();
  }
  if (map.labelled()) {
    out.begin_section("classes");
    write_optional_planes(out, map, &Keyframe::classes);
    out.end_section();
  }
  if (map.from_cameras()) {
    out.begin_section("landmarks");
    write_landmarks(out, map.sparse);
    out.end_section();
  }
  if (!map.sparse.object_classes.empty()) {
    out.begin_section("objects");
    write_objects(out, map);
    out.end_section();
  }
  return std::move(out).finish();
}

NeuralMap parse_map(std::string_view bytes, const std::string& source) {
  auto sections = open_container(bytes, source, {"field", "keyframes", "points", "edges", "places"},
                                 {"colours", "classes", "landmarks", "objects"});
  NeuralMap map;
  read_field(sections.at("field"), map, source);
  std::vector<std::uint32_t> point_counts;
  for (SectionReader& in = sections.at("keyframes"); in.remaining() > 0;)
    transfer_keyframe(in, map.keyframes.emplace_back(), point_counts.emplace_back());
  read_planes(sections.at("points"), point_counts, map, &Keyframe::points);
  for (SectionReader& in = sections.at("edges"); in.remaining() > 0;)
    transfer_edge(in, map.edges.emplace_back());
  for (Keyframe& keyframe : map.keyframes) sections.at("places").list(keyframe.place);
  if (sections.contains("colours")) read_colours(sections.at("colours"), map, source);
  if (sections.contains("classes")) read_optional_planes(sections.at("classes"), map, &Keyframe::classes);
  if (sections.contains("landmarks")) map.sparse = read_landmarks(sections.at("landmarks"));
  if (sections.contains("objects")) read_objects(sections.at("objects"), map);

  for (auto& [name, section] : sections) section.finish();
  if (const std::string fault = find_fault(map); !fault.empty()) refuse_damaged_map(source, fault);
  return map;
}

NeuralMap load_map(const std::filesystem::path& path) {
  return parse_map(read_file(path, kMostMapBytes), path.string());
}

}  // namespace cairn
