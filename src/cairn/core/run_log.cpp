#include "cairn/core/run_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace cairn {
namespace {

// `reason` returns nothing for a frame that belongs to no stretch.
std::vector<Stretch> stretches(const std::vector<FrameLog>& frames, std::string (*reason)(const FrameLog&)) {
  std::vector<Stretch> result;
  bool inside = false;
  for (const FrameLog& frame : frames) {
    const std::string why = reason(frame);
    if (!why.empty() && !inside) result.push_back({frame.frame, frame.frame, why});
    inside = !why.empty();
    if (inside) result.back().last = frame.frame;
  }
  return result;
}

std::string name_unobserved(const FrameLog& frame) {
  std::string text;
  for (const Twist& twist : frame.unobserved) {
    const bool slide = twist.head<3>().norm() > 0.7;
    const Eigen::Vector3d axis = (slide ? twist.head<3>().eval() : twist.tail<3>().eval()).normalized();
    text +=
        fmt::format("{}{} ({:.2f}, {:.2f}, {:.2f})", text.empty() ? "nothing shows the sensor's " : " or ",
                    slide ? "motion along" : "turn about", axis.x(), axis.y(), axis.z());
  }
  return frame.lost.empty() ? text : "";
}

}  // namespace

Trajectory RunLog::trajectory() const {
  Trajectory poses;
  for (const FrameLog& frame : frames) {
    if (frame.lost.empty()) poses.push_back({frame.stamp, frame.world_from_sensor});
  }
  return poses;
}

std::size_t RunLog::tracked() const {
  return std::ranges::count_if(frames, [](const FrameLog& frame) { return frame.lost.empty(); });
}

std::vector<Stretch> RunLog::lost_stretches() const {
  return stretches(frames, [](const FrameLog& frame) { return frame.lost; });
}

std::vector<Stretch> RunLog::degenerate_stretches() const { return stretches(frames, name_unobserved); }

}  // namespace cairn
