#include "cairn/slam/learned_scale.h"

#include <fmt/core.h>

#include <map>

#include "cairn/deepvo/scale_fit.h"
#include "cairn/graph/solver.h"
#include "cairn/slam/camera_height.h"
#include "cairn/slam/learned_bridges.h"
#include "cairn/slam/learned_steps.h"

namespace cairn {
namespace {

constexpr double kMostHeightError = 0.1;  // In its logarithm.

using Yardsticks = std::map<KeyframeId, std::vector<Yardstick>>;  // By piece.

Trust measure(const CameraSession& session, Yardsticks& yardsticks) {
  Trust trust;
  for (std::size_t first = 1; first + kComparedSteps <= session.steps.size();) {
    const std::optional<Comparison> comparison = compare_steps(session, first, first + kComparedSteps);
    if (!comparison) {
      ++first;
      continue;
    }
    trust.add(*comparison);
    const KeyframeId keyframe = session.frames[first + kComparedSteps / 2].keyframe;
    if (comparison->verdict == Comparison::Verdict::kAgree)
      yardsticks[session.atlas.piece(keyframe)].push_back({keyframe, comparison->metres, comparison->units});
    first += kComparedSteps;
  }
  return trust;
}

// Stretches each edge by the scale at its ends, and solves for the poses, so that loops stay closed.
void stretch_piece(const CameraAtlas& atlas, KeyframeId piece, std::span<const Yardstick> yardsticks,
                   std::vector<Pose>& poses, std::vector<double>& stretches) {
  std::vector<PoseEdge> edges = atlas.present_edges();
  std::erase_if(edges, [&](const PoseEdge& edge) { return atlas.piece(edge.a) != piece; });
  const std::vector<double> scales = fit_scales(poses.size(), edges, yardsticks);
  for (KeyframeId id = 0; id < poses.size(); ++id) {
    if (atlas.piece(id) != piece) continue;
    stretches[id] = scales[id];
    poses[id].translation() *= scales[piece];
  }
  std::vector<const PoseEdge*> members;
  for (PoseEdge& edge : edges) {
    const double scale = std::sqrt(scales[edge.a] * scales[edge.b]);
    edge.a_from_b.translation() *= scale;
    edge.covariance.topLeftCorner<3, 3>() *= scale * scale;
    edge.scale_variance = 0;
    members.push_back(&edge);
  }
  std::vector<double> unused(poses.size());
  solve_poses(poses, unused, members, LoopLoss::kSquared);
}

void stretch_odometry(std::vector<CameraFrame>& frames, std::span<const double> stretches) {
  const CameraFrame* last = nullptr;
  Eigen::Vector3d unstretched = Eigen::Vector3d::Zero();  // Its position.
  for (CameraFrame& frame : frames) {
    if (!frame.log.lost.empty()) continue;
    const Eigen::Vector3d position = frame.odom_from_camera.translation();
    if (last != nullptr && last->run == frame.run) {
      frame.odom_from_camera.translation() =
          last->odom_from_camera.translation() + stretches[frame.keyframe] * (position - unstretched);
    }
    last = &frame;
    unstretched = position;
  }
}

// Whether no piece that lacks a scale could become the main one.
bool covers_main_piece(const CameraSession& session, const Yardsticks& yardsticks) {
  std::map<KeyframeId, std::size_t> sizes;
  for (const CameraFrame& frame : session.frames) {
    if (frame.log.lost.empty()) ++sizes[session.atlas.piece(frame.keyframe)];
  }
  return yardsticks.contains(
      std::ranges::max_element(sizes, {}, &decltype(sizes)::value_type::second)->first);
}

// Empty if there is none.
std::string doubt_about(const CameraSession& session, const Trust& trust, const Yardsticks& yardsticks) {
  if (!trust.consistent()) return "the motion is not that of a car as DeepVO knows it";
  if (!trust.earned() || !covers_main_piece(session, yardsticks))
    return "DeepVO needs a longer tracked drive to give metres";
  if (!session.trained_height) return "";
  // The network goes by more than the road, so on a much lower or higher vehicle it contradicts itself.
  std::vector<Yardstick> all;
  for (const auto& [piece, own] : yardsticks) all.insert(all.end(), own.begin(), own.end());
  const std::optional<double> height = camera_height(session.atlas.sparse(), all);
  if (!height) return "too few landmarks lie on the road to check DeepVO's metres by the camera's height";
  if (std::abs(std::log(*height / *session.trained_height)) > kMostHeightError) {
    return fmt::format(
        "by DeepVO's metres the camera's height above the road is {:.2f} m, but the model is for {:g} m; fit "
        "it to this vehicle",
        *height, *session.trained_height);
  }
  return "";
}

}  // namespace

bool apply_learned_steps(CameraSession& session, std::vector<std::string>& notes) {
  Yardsticks yardsticks;
  if (const std::string doubt = doubt_about(session, measure(session, yardsticks), yardsticks);
      !doubt.empty()) {
    notes.push_back("scale: unknown; " + doubt);
    return false;
  }
  notes.push_back(
      "scale: metres as DeepVO estimates them" +
      (session.trained_height
           ? fmt::format(", for a camera {:g} m above the road; at another height, they are wrong",
                         *session.trained_height)
           : ""));

  LandmarkMap& map = session.atlas.sparse();
  std::vector<Pose> poses = session.atlas.present_poses();
  std::vector<double> stretches(poses.size(), 1);
  for (const auto& [piece, own] : yardsticks) stretch_piece(session.atlas, piece, own, poses, stretches);
  map.deform(poses, stretches);
  stretch_odometry(session.frames, stretches);

  std::vector<bool> in_metres;
  for (KeyframeId id = 0; id < poses.size(); ++id)
    in_metres.push_back(yardsticks.contains(session.atlas.piece(id)));
  for (const auto& [before, after] : bridge_gaps(session, in_metres))
    notes.push_back(fmt::format("DeepVO carried the pose from frame {} to frame {}", before, after));
  return true;
}

}  // namespace cairn
