#include "cairn/slam/track.h"

namespace cairn {

TrackedFrame begin_frame(const PreparedScan& scan) {
  TrackedFrame frame;
  frame.log.frame = scan.frame;
  frame.log.stamp = scan.stamp;
  frame.middle = scan.tracking.stamp;
  if (!scan.usable()) frame.log.lost = "the scan is empty, or has too few points in range";
  return frame;
}

void note_registration(const Registration& registration, TrackedFrame& frame) {
  frame.log.overlap = registration.agreement.overlap;
  frame.log.rms = registration.agreement.rms;
  frame.log.unobserved = registration.unobserved;
}

void teach(MotionAid& aid, const PreparedScan& scan, const Tracking& tracking) {
  if (tracking.first) aid.restart();
  aid.learn({scan.tracking.stamp, tracking.odom_from_sensor}, true, tracking.registration.unobserved.empty());
}

Pose pose_at_stamp(const std::vector<TrackedFrame>& frames, std::size_t index) {
  const TrackedFrame& own = frames[index];
  const auto since_middle = [&](const TrackedFrame& frame) {
    return to_seconds(own.log.stamp - frame.middle);
  };
  const auto according_to = [&](const TrackedFrame& frame) -> Pose {
    return frame.sweep.field_from_sensor * frame.sweep.motion.pose_at(since_middle(frame));
  };
  const double offset = since_middle(own);
  if (offset == 0) return own.sweep.field_from_sensor;
  const std::size_t next = offset > 0 ? index + 1 : index - 1;
  if (next >= frames.size() || !frames[next].log.lost.empty() || frames[next].run != own.run)
    return according_to(own);
  const double fraction = offset / (offset - since_middle(frames[next]));
  if (fraction < 0.3 || fraction > 1) return according_to(own);
  return interpolate(according_to(own), according_to(frames[next]), fraction);
}

}  // namespace cairn
