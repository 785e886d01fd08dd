#include "cairn/live/publisher.h"

#include "cairn/live/attachment.h"
#include "cairn/live/outgoing.h"
#include "cairn/run/progress.h"
#include "cairn/view/pace.h"

namespace cairn::live {
namespace {

constexpr net::Quality kEachPose{.reliable = true, .depth = 10};
constexpr net::Quality kEachTransform{.reliable = true, .depth = 100};
constexpr net::Quality kLatest{.reliable = true, .latched = true, .depth = 1};
constexpr std::size_t kMostPublishedPoses = 5'000;
constexpr std::size_t kMostPublishedPoints = 200'000;
constexpr double kUnknownVariance = 1e6;
constexpr std::chrono::milliseconds kSketchPoll{50};

std::unique_ptr<net::Publication> open_output(net::Participant& participant, const std::string& topic,
                                              const MessageType& type, const net::Quality& quality) {
  return participant.advertise({topic, std::string(type.name)}, quality, type.hash);
}

// The velocity is the mean since the frame before.
Motion odometry_motion(const Estimate& now, const std::optional<Estimate>& before) {
  Motion motion{now.odom_from_sensor, now.covariance, Twist::Zero(), kUnknownVariance * Matrix6d::Identity()};
  if (!before || before->stamp >= now.stamp) return motion;
  const double seconds = to_seconds(now.stamp - before->stamp);
  motion.velocity = log_se3(before->odom_from_sensor.inverse() * now.odom_from_sensor) / seconds;
  motion.velocity_covariance = (before->covariance + now.covariance) / (seconds * seconds);
  return motion;
}

}  // namespace

Publisher::Publisher(net::Participant& participant, Task task, Settings settings, const FrameHistory& history)
    : task_(task),
      settings_(std::move(settings)),
      history_(history),
      odometry_(open_output(participant, settings_.prefix + "/odometry", kOdometryType, kEachPose)),
      pose_(open_output(participant, settings_.prefix + "/pose", kPoseType, kEachPose)),
      path_(open_output(participant, settings_.prefix + "/path", kPathType, kLatest)),
      cloud_(open_output(participant, settings_.prefix + "/map", kCloudType, kLatest)) {
  if (settings_.tf) transforms_ = open_output(participant, "/tf", kTransformsType, kEachTransform);
}

void Publisher::began(const std::shared_ptr<const Progress>& progress) {
  sketcher_ =
      std::jthread([this, progress](const std::stop_token& stop) { publish_sketches(stop, *progress); });
}

void Publisher::tracked(const Estimate& estimate) {
  if (!estimate.lost.empty()) {
    last_.reset();
    return;
  }
  const Attachment attachment =
      attach_to_tree(estimate, history_.ancestry(frame_, estimate.stamp), settings_);
  if (!attachment.transforms.empty()) transforms_->send(transforms_message(attachment.transforms));
  odometry_->send(odometry_message({estimate.stamp, attachment.odometry_frame}, frame_,
                                   odometry_motion(estimate, last_)));
  if (estimate.placed)
    pose_->send(pose_message({estimate.stamp, settings_.map_frame},
                             {estimate.world_from_sensor, estimate.covariance}));
  last_ = estimate;

  const std::scoped_lock lock(mutex_);
  note_ = attachment.note;
  if (estimate.placed) placed_at_ = estimate.stamp;
}

std::string Publisher::attachment_note() const {
  const std::scoped_lock lock(mutex_);
  return note_;
}

// Only for those who listen, and only when there is news.
void Publisher::publish_sketches(const std::stop_token& stop, const Progress& progress) const {
  Pace pace(1);
  std::optional<Stamp> path_at;
  std::optional<Stamp> cloud_at;
  for (; !stop.stop_requested(); std::this_thread::sleep_for(kSketchPoll)) {
    std::unique_lock lock(mutex_);
    const std::optional<Stamp> now = placed_at_;
    lock.unlock();
    const bool path = now != path_at && path_->heard();
    const bool cloud = now != cloud_at && !(task_ == Task::kLocalize && cloud_at) && cloud_->heard();
    if (!(path || cloud) || !pace.due()) continue;
    pace.run([&] {
      const Sketch sketch = progress.sketch(kMostPublishedPoses, cloud ? kMostPublishedPoints : 0);
      if (sketch.path.empty()) return;
      const bag::Header header{sketch.path.back().stamp, settings_.map_frame};
      if (path) path_->send(path_message(header, sketch.path));
      if (cloud) cloud_->send(cloud_message(header, sample_map(sketch.map, kMostPublishedPoints)));
      if (path) path_at = now;
      if (cloud) cloud_at = now;
    });
  }
}

}  // namespace cairn::live
