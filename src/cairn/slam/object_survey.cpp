#include "cairn/slam/object_survey.h"

#include "cairn/core/median.h"
#include "cairn/objects/boxes.h"
#include "cairn/slam/object_watch.h"

namespace cairn {
namespace {

constexpr std::size_t kFewestInBox = 3;
constexpr std::size_t kFewestViews = 3;
constexpr double kSameWithin = 0.5;  // Of a box's diagonal.

struct Placed {
  Eigen::Vector3d centre;
  double diagonal;
};

struct Thing {
  ObjectLog log;
  KeyframeId last_seen;
};

// `points` and the result are in the camera's frame.
std::optional<Placed> place_box(const Box& box, std::span<const Eigen::Vector3d> points,
                                const Camera& camera) {
  std::vector<double> depths;
  for (const Eigen::Vector3d& point : points) {
    const Eigen::Vector2f at = fractions_of(camera, camera.pixel(point.hnormalized()).cast<float>());
    if (point.z() > 0 && contains(box, at.x(), at.y())) depths.push_back(point.z());
  }
  const Eigen::Vector2d ray = camera.ray(pixel_at(camera, centre_x(box), centre_y(box)).cast<double>());
  if (depths.size() < kFewestInBox || !ray.allFinite()) return std::nullopt;
  const double depth = median(std::move(depths));
  const Eigen::Vector2d sides = pixel_at(camera, width(box), height(box)).cast<double>();
  return Placed{depth * ray.homogeneous(), depth * sides.cwiseQuotient(camera.focal).norm()};
}

}  // namespace

std::vector<ObjectLog> survey_objects(const NeuralMap& map, const Camera& camera) {
  if (map.sparse.object_classes.empty() || map.keyframes.empty()) return {};
  const std::uint32_t recording =
      std::ranges::max_element(map.keyframes, {}, &Keyframe::recording)->recording;
  std::vector<std::vector<const MapLandmark*>> seen_from(map.keyframes.size());
  for (const MapLandmark& landmark : map.sparse.landmarks) {
    for (const KeyframeId id : landmark.seen_by) seen_from[id].push_back(&landmark);
  }

  std::vector<std::vector<Thing>> by_class(map.sparse.object_classes.size());
  for (const KeyframeId id : map.main_piece()) {
    const Keyframe& keyframe = map.keyframes[id];
    if (keyframe.recording != recording || keyframe.objects.empty()) continue;
    const Pose camera_from_world = keyframe.world_from_sensor.inverse();
    std::vector<Eigen::Vector3d> points;
    for (const MapLandmark* landmark : seen_from[id]) {
      const Pose& world_from_host = map.keyframes[landmark->seen_by.front()].world_from_sensor;
      points.push_back(camera_from_world * (world_from_host * landmark->position.cast<double>()));
    }
    for (const Detection& detection : keyframe.objects) {
      const std::optional<Placed> placed = place_box(detection.box, points, camera);
      if (!placed) continue;
      const Eigen::Vector3d centre = keyframe.world_from_sensor * placed->centre;
      std::vector<Thing>& things = by_class[detection.label];
      const auto distance = [&](const Thing& thing) { return (thing.log.position - centre).norm(); };
      auto thing = std::ranges::min_element(things, {}, distance);
      if (thing == things.end() || distance(*thing) > kSameWithin * placed->diagonal) {
        thing = things.insert(things.end(), {{map.sparse.object_classes[detection.label]}, id});
      } else if (std::exchange(thing->last_seen, id) == id) {
        continue;
      }
      ObjectLog& log = thing->log;
      log.position += (centre - log.position) / static_cast<double>(++log.keyframes);
      log.score = std::max(log.score, detection.score);
    }
  }

  std::vector<ObjectLog> objects;
  for (const std::vector<Thing>& things : by_class) {
    for (const Thing& thing : things) {
      if (thing.log.keyframes >= kFewestViews) objects.push_back(thing.log);
    }
  }
  std::ranges::stable_sort(objects, std::greater{}, &ObjectLog::keyframes);
  return objects;
}

}  // namespace cairn
