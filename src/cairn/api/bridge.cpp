#include "cairn/api/bridge.h"

#include "cairn/core/option_table.h"
#include "cairn/io/config_file.h"
#include "cairn/report/summary.h"
#include "cairn/slam/outcome.h"

namespace cairn {

api::Pose to_public(const Pose& pose) {
  api::Pose rows;
  Eigen::Matrix4d::Map(rows.data()) = pose.matrix().transpose();
  return rows;
}

api::Vector to_public(const Eigen::Vector3d& vector) { return {vector.x(), vector.y(), vector.z()}; }

std::vector<api::Vector> points_of(const NeuralMap& map, std::span<const KeyframeId> keyframes) {
  std::vector<api::Vector> points;
  const auto add = [&](KeyframeId id, const Eigen::Vector3f& position) {
    points.push_back(
        to_public(Eigen::Vector3d(map.keyframes[id].world_from_sensor * position.cast<double>())));
  };
  points.reserve(map.point_count());
  for (const KeyframeId id : keyframes) {
    for (const PackedPoint& point : map.keyframes[id].points) add(id, unpack_position(point, map.voxel_size));
  }
  if (!points.empty()) return points;
  for (const MapLandmark* landmark : map.landmarks_of(keyframes))
    add(landmark->seen_by.front(), landmark->position);
  return points;
}

Job job_for(std::string input, const api::Settings& settings) {
  Job job{.input = std::move(input), .output = settings.output};
  if (!settings.config.empty()) load_config(settings.config, job.options);
  for (const auto& [key, text] : settings.options) set_option(job.options, key, text);
  if (settings.map) {
    job.map = settings.map->state().name;
    job.open_map = [map = *settings.map] { return map.state().map; };
  }
  return job;
}

api::Result result_of(Outcome outcome, const api::Settings& settings) {
  std::vector<api::FramePose> trajectory;
  for (const FrameLog& frame : outcome.log.frames) {
    if (frame.lost.empty())
      trajectory.push_back({frame.frame, frame.stamp, to_public(frame.world_from_sensor)});
  }
  return {std::move(trajectory), format_summary(outcome.log),
          settings.localize && settings.map
              ? *settings.map
              : api::Map(std::make_shared<api::Map::State>("the map of " + outcome.log.input,
                                                           std::move(outcome.map)))};
}

template <typename News>
void Relay::pass_on(const std::function<void(const News&)>& listener, const News& news) {
  if (!listener || stop) return;
  try {
    listener(news);
  } catch (...) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
    stop = true;
  }
}

void Relay::note(const std::string& text) { pass_on(settings_.on_note, text); }

void Relay::began(const std::shared_ptr<const Progress>& progress) {
  const std::lock_guard lock(mutex_);
  progress_ = progress;
}

void Relay::tracked(const Estimate& estimate) {
  api::Estimate told{.frame = estimate.frame,
                     .time = estimate.stamp,
                     .lost = estimate.lost,
                     .world_from_sensor = to_public(estimate.world_from_sensor),
                     .odom_from_sensor = to_public(estimate.odom_from_sensor),
                     .placed = estimate.placed,
                     .metric = estimate.metric};
  Matrix6d::Map(told.covariance.data()) = estimate.covariance;
  {
    const std::lock_guard lock(mutex_);
    latest_ = told;
  }
  pass_on(settings_.on_estimate, told);
}

std::optional<api::Estimate> Relay::latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

std::shared_ptr<const Progress> Relay::progress() const {
  const std::lock_guard lock(mutex_);
  return progress_;
}

void Relay::throw_if_failed() const {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace cairn
