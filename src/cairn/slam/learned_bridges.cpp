#include "cairn/slam/learned_bridges.h"

#include <algorithm>

namespace cairn {
namespace {

constexpr double kLongestGapSeconds = 10;

// Where geometry knows both ends of a gap, the steps must arrive this near.
constexpr double kMissMetres = 1;
constexpr double kMissShare = 0.3;
constexpr double kMissTurn = 20 * kDegree;

class Bridger {
 public:
  Bridger(CameraSession& session, const std::vector<bool>& in_metres)
      : atlas_(session.atlas), frames_(session.frames), steps_(session.steps), in_metres_(in_metres) {
    // Blind steps take their velocity from geometry where they can, as it is the more exact.
    for (std::size_t i = 1; i < steps_.size(); ++i) {
      if (!tracked(i - 1) || !tracked(i) || !same_piece(i - 1, i)) continue;
      if (steps_[i].kind == Step::Kind::kKnown)
        steps_[i].previous_from_current = pose(i - 1).inverse() * pose(i);
    }
    fill_blind_steps(steps_);
  }

  [[nodiscard]] bool tracked(std::size_t i) const {
    return frames_[i].log.lost.empty() && in_metres_[frames_[i].keyframe];
  }

  // Returns whether there was a gap between these two tracked frames, and it is now closed.
  bool bridge(std::size_t before, std::size_t after) {
    const bool joined = same_piece(before, after);
    if (joined && after == before + 1) return false;
    std::vector<Pose> path{pose(before)};
    double seconds = 0;
    double metres = 0;
    for (std::size_t i = before + 1; i <= after; ++i) {
      if (steps_[i].kind != Step::Kind::kKnown || steps_[i].seconds <= 0) return false;
      path.push_back(path.back() * steps_[i].previous_from_current);
      seconds += steps_[i].seconds;
      metres += steps_[i].previous_from_current.translation().norm();
    }
    if (seconds > kLongestGapSeconds) return false;
    if (!joined) {
      atlas_.join(frames_[before].keyframe, frames_[after].keyframe, path.back() * pose(after).inverse());
    } else if (!within(path.back(), pose(after), kMissMetres + kMissShare * metres, kMissTurn)) {
      return false;
    }
    fill(before, path, pose(after) * path.back().inverse());
    return true;
  }

 private:
  [[nodiscard]] Pose pose(std::size_t i) const {
    return frames_[i].camera_from_world(atlas_.sparse()).inverse();
  }

  [[nodiscard]] bool same_piece(std::size_t a, std::size_t b) const {
    return atlas_.piece(frames_[a].keyframe) == atlas_.piece(frames_[b].keyframe);
  }

  // `path` starts at frame `before`. `correction`, which its end needs, is phased in along it.
  void fill(std::size_t before, std::span<const Pose> path, const Pose& correction) {
    const CameraFrame& start = frames_[before];
    for (std::size_t n = 1; n + 1 < path.size(); ++n) {
      const Pose placed = interpolate(path[n], correction * path[n],
                                      static_cast<double>(n) / static_cast<double>(path.size() - 1));
      CameraFrame& frame = frames_[before + n];
      frame.log.lost.clear();
      frame.run = start.run;
      frame.odom_from_camera = start.odom_from_camera * path[0].inverse() * placed;
      frame.place(atlas_.sparse(), start.keyframe, placed.inverse());
    }
  }

  CameraAtlas& atlas_;
  std::vector<CameraFrame>& frames_;
  std::vector<Step> steps_;
  const std::vector<bool>& in_metres_;
};

}  // namespace

std::vector<std::pair<std::size_t, std::size_t>> bridge_gaps(CameraSession& session,
                                                             const std::vector<bool>& in_metres) {
  Bridger bridger(session, in_metres);
  std::vector<std::pair<std::size_t, std::size_t>> bridged;
  std::optional<std::size_t> before;
  for (std::size_t i = 0; i < session.steps.size(); ++i) {
    if (!bridger.tracked(i)) continue;
    if (before && bridger.bridge(*before, i))
      bridged.emplace_back(session.frames[*before].log.frame, session.frames[i].log.frame);
    before = i;
  }
  return bridged;
}

}  // namespace cairn
