#include "cairn/report/map_sample.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cairn/core/median.h"
#include "cairn/map/upright.h"

namespace cairn {
namespace {

constexpr double kPackedReach = 887;  // voxels: the diagonal of what a PackedPoint can hold
constexpr float kUnitsToLandmark = 100;
constexpr std::size_t kMostSpotsASide = 3;

// `offset` is from a keyframe at `origin`. All three are in the shown frame.
void add_point(MapSample& sample, const Eigen::Vector3d& origin, const Eigen::Vector3f& offset,
               const Eigen::Vector3f& normal) {
  ShownPoint& out = sample.points.emplace_back();
  Eigen::Vector3<std::int16_t>::Map(out.position.data()) =
      ((origin + offset.cast<double>()) / sample.step).cast<std::int16_t>();
  out.height = static_cast<std::int16_t>(offset.z() * ShownPoint::kHeightStepsPerVoxel / sample.unit);
  Eigen::Vector3<std::int8_t>::Map(out.normal.data()) = (127 * normal).cast<std::int8_t>();
}

void add_neural_points(const NeuralMap& map, std::span<const KeyframeId> keyframes, std::size_t most_points,
                       MapSample& sample) {
  // A colour takes a quarter more room. Where there is some to spare, a point shows the colours within it.
  const bool coloured = map.coloured();
  if (coloured) most_points = most_points * 4 / 5;
  std::size_t side = coloured ? kMostSpotsASide : 1;
  while (side > 1 && side * side * sample.total > most_points) --side;
  std::vector<std::pair<Eigen::Vector3f, ColourDecoder::Basis>> spots;
  for (std::size_t y = 0; y < side; ++y) {
    for (std::size_t x = 0; x < side; ++x) {
      const Eigen::Vector2f at = (Eigen::Array2<std::size_t>(x, y).cast<float>() + 0.5F) / side - 0.5F;
      spots.emplace_back(Eigen::Vector3f(at.x(), at.y(), 0) * map.voxel_size, map.colour_decoder.basis(at));
    }
  }
  sample.shown = std::min(sample.total, most_points);
  sample.points.reserve(sample.shown * spots.size());

  std::size_t taken = 0;
  std::size_t first = 0;  // The number of the keyframe's first point among all.
  for (const KeyframeId id : keyframes) {
    const Keyframe& keyframe = map.keyframes[id];
    const Eigen::Matrix3f turn = (sample.turn * keyframe.world_from_sensor.linear()).cast<float>();
    const Eigen::Vector3d origin = sample.place(keyframe.world_from_sensor.translation());
    for (; taken < sample.shown; ++taken) {
      const std::size_t index = taken * sample.total / sample.shown - first;
      if (index >= keyframe.points.size()) break;
      const NeuralPoint point = unpack(keyframe.points[index], map.voxel_size);
      const ColourFeature colour = keyframe.colours.empty() ? ColourFeature{} : keyframe.colours[index];
      for (const auto& [spot, basis] : spots) {
        add_point(sample, origin, turn * (point.position + point.orientation * spot), turn * point.normal());
        if (coloured) sample.colours.push_back(to_rgb(ColourDecoder::decode(basis, colour)));
      }
    }
    first += keyframe.points.size();
  }
}

float landmark_unit(const std::vector<const MapLandmark*>& landmarks) {
  std::vector<float> ranges(landmarks.size());
  std::ranges::transform(landmarks, ranges.begin(),
                         [](const MapLandmark* landmark) { return landmark->position.norm(); });
  return std::max(median(std::move(ranges)) / kUnitsToLandmark, 1e-9F);
}

// The few that are many times as far as the others are left out.
void add_landmarks(const NeuralMap& map, const std::vector<const MapLandmark*>& landmarks,
                   std::size_t most_points, MapSample& sample) {
  const std::size_t count = std::min(landmarks.size(), most_points);
  for (std::size_t i = 0; i < count; ++i) {
    const MapLandmark& landmark = *landmarks[i * landmarks.size() / count];
    if (landmark.position.norm() > kPackedReach * sample.unit) continue;
    const Pose& pose = map.keyframes[landmark.seen_by.front()].world_from_sensor;
    add_point(sample, sample.place(pose.translation()),
              (sample.turn * pose.linear()).cast<float>() * landmark.position, Eigen::Vector3f::UnitZ());
  }
  sample.shown = sample.points.size();
}

}  // namespace

MapSample sample_map(const NeuralMap& map, std::span<const KeyframeId> keyframes, std::size_t most_points) {
  MapSample sample;
  sample.turn = shortest_turn_to_z(find_up(map, keyframes)).toRotationMatrix();
  sample.of_landmarks = map.from_cameras() && map.point_count() == 0;
  const std::vector<const MapLandmark*> landmarks =
      sample.of_landmarks ? map.landmarks_of(keyframes) : decltype(landmarks){};
  sample.total = landmarks.size();
  Eigen::AlignedBox3d visited;
  for (const KeyframeId id : keyframes) {
    visited.extend(sample.turn * map.keyframes[id].world_from_sensor.translation());
    sample.total += map.keyframes[id].points.size();
  }
  if (sample.total == 0) return sample;

  sample.unit = sample.of_landmarks ? landmark_unit(landmarks) : map.voxel_size;
  sample.centre = visited.center();
  sample.step = (visited.sizes().maxCoeff() / 2 + (kPackedReach + 1) * sample.unit) / 32767;
  if (sample.of_landmarks) {
    add_landmarks(map, landmarks, most_points, sample);
  } else {
    add_neural_points(map, keyframes, most_points, sample);
  }
  return sample;
}

MapSample sample_map(const NeuralMap& map, std::size_t most_points) {
  std::vector<KeyframeId> all(map.keyframes.size());
  std::iota(all.begin(), all.end(), 0);
  return sample_map(map, all, most_points);
}

}  // namespace cairn
