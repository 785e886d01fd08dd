#include "cairn/live/attachment.h"

namespace cairn::live {

Attachment attach_to_tree(const Estimate& estimate, const FrameHistory::Ancestry& way,
                          const Settings& settings) {
  const auto passes = [&](const std::string& frame) { return std::ranges::count(way.frames, frame) > 0; };
  const bool taken = passes(settings.odom_frame) || passes(settings.map_frame);
  Attachment attachment{taken ? "cairn_" + settings.odom_frame : settings.odom_frame};
  if (!settings.tf) return attachment;
  const auto add = [&](const std::string& parent, const std::string& child, const Pose& pose) {
    attachment.transforms.push_back({parent, child, pose, estimate.stamp});
  };
  Pose frame_from_root = way.root_from_frame.inverse();
  if (!estimate.metric && !taken) frame_from_root.translation().setZero();  // Metres mean nothing in its map.
  const std::string& root = way.frames.back();

  if (estimate.placed) {
    add(settings.map_frame, attachment.odometry_frame,
        estimate.world_from_sensor * estimate.odom_from_sensor.inverse());
  }
  if (passes(settings.map_frame)) {
    attachment.note = fmt::format(
        "tf: another node ties '{}' to '{}' already, so Cairn does not; --map-frame names another",
        way.frames[0], settings.map_frame);
  } else if (taken) {
    if (estimate.placed) add(settings.map_frame, root, estimate.world_from_sensor * frame_from_root);
    attachment.note =
        fmt::format("tf: {} to {}, as the robot has odometry of its own", settings.map_frame, root);
  } else {
    add(settings.odom_frame, root, estimate.odom_from_sensor * frame_from_root);
    attachment.note = fmt::format("tf: {} to {} to {}", settings.map_frame, settings.odom_frame, root);
  }
  return attachment;
}

}  // namespace cairn::live
