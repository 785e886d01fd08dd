#include "cairn/io/map_file.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "cairn/core/error.h"
#include "cairn/io/file.h"
#include "cairn/io/map_container.h"
#include "cairn/io/map_faults.h"

namespace cairn {
namespace {

constexpr std::size_t kKeyframeBytes = 120, kEdgeBytes = 393, kPointBytes = 20;
constexpr std::size_t kPointsPerBlock = 65536;

using PointRecord = std::array<std::uint8_t, kPointBytes>;
static_assert(offsetof(PackedPoint, position) == 0 && offsetof(PackedPoint, orientation) == 6 &&
                  offsetof(PackedPoint, feature) == 10 && offsetof(PackedPoint, roughness) == 18 &&
                  offsetof(PackedPoint, stability) == 19 && PackedPoint::kStepsPerVoxel == 64 &&
                  PackedPoint::kStepsPerFeature == 8 && kHiddenUnits == 24,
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

// Byte 0 of each point of a block, then byte 1, and so on: each plane has statistics of its own to exploit.
void write_points(ContainerWriter& out, const NeuralMap& map) {
  std::size_t left = map.point_count();
  std::vector<std::uint8_t> planes(std::min(left, kPointsPerBlock) * kPointBytes);
  std::size_t filled = 0;
  for (const Keyframe& keyframe : map.keyframes) {
    for (const PackedPoint& point : keyframe.points) {
      const std::size_t block = std::min(left, kPointsPerBlock);
      const auto record = std::bit_cast<PointRecord>(point);
      for (std::size_t plane = 0; plane < kPointBytes; ++plane)
        planes[plane * block + filled] = record[plane];
      if (++filled < block) continue;
      for (std::size_t plane = 0; plane < kPointBytes; ++plane) {
        out.bytes(&planes[plane * block], block);
        out.flush();
      }
      left -= std::exchange(filled, 0);
    }
  }
}

void read_points(SectionReader& in, const std::vector<std::uint32_t>& counts, NeuralMap& map) {
  std::uint64_t left = 0;
  for (const std::uint32_t count : counts) left += count;
  in.require(left * kPointBytes);
  std::vector<std::uint8_t> planes;
  std::size_t block = 0;
  std::size_t used = 0;
  for (std::size_t k = 0; k < counts.size(); ++k) {
    std::vector<PackedPoint>& points = map.keyframes[k].points;
    points.reserve(counts[k]);
    for (; points.size() < counts[k]; ++used, --left) {
      if (used == block) {
        block = std::min<std::size_t>(left, kPointsPerBlock);
        used = 0;
        planes.resize(block * kPointBytes);
        in.bytes(planes.data(), planes.size());
      }
      PointRecord record;
      for (std::size_t plane = 0; plane < kPointBytes; ++plane) record[plane] = planes[plane * block + used];
      points.push_back(std::bit_cast<PackedPoint>(record));
    }
  }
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

void read_places(SectionReader& in, NeuralMap& map) {
  for (Keyframe& keyframe : map.keyframes) {
    std::uint32_t size = 0;
    in.field<std::uint32_t>(size);
    in.require(size);
    keyframe.place.resize(size);
    in.bytes(keyframe.place.data(), size);
  }
}

std::size_t most_file_bytes(const NeuralMap& map) {
  std::size_t size = map.point_count() * kPointBytes + map.edges.size() * kEdgeBytes;
  for (const Keyframe& keyframe : map.keyframes) size += kKeyframeBytes + 4 + keyframe.place.size();
  return size + size / 100 + 4096;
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
  write_points(out, map);
  out.end_section();

  out.begin_section("edges");
  for (const PoseEdge& edge : map.edges) transfer_edge(out, edge);
  out.end_section();

  out.begin_section("places");
  for (const Keyframe& keyframe : map.keyframes) {
    out.field<std::uint32_t>(static_cast<std::uint32_t>(keyframe.place.size()));
    out.bytes(keyframe.place.data(), keyframe.place.size());
  }
  out.end_section();
  return std::move(out).finish();
}

NeuralMap parse_map(std::string_view bytes, const std::string& source) {
  auto sections = open_container(bytes, source, {"field", "keyframes", "points", "edges", "places"});
  NeuralMap map;
  read_field(sections.at("field"), map, source);
  std::vector<std::uint32_t> point_counts;
  for (SectionReader& in = sections.at("keyframes"); in.remaining() > 0;)
    transfer_keyframe(in, map.keyframes.emplace_back(), point_counts.emplace_back());
  read_points(sections.at("points"), point_counts, map);
  for (SectionReader& in = sections.at("edges"); in.remaining() > 0;)
    transfer_edge(in, map.edges.emplace_back());
  read_places(sections.at("places"), map);

  for (auto& [name, section] : sections) section.finish();
  if (const std::string fault = find_fault(map); !fault.empty()) refuse_damaged_map(source, fault);
  return map;
}

NeuralMap load_map(const std::filesystem::path& path) {
  return parse_map(read_file(path, kMostMapBytes), path.string());
}

}  // namespace cairn
