#include "cairn/graph/pose_graph.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <utility>

#include "cairn/graph/solver.h"

namespace cairn {
namespace {

// Squared Mahalanobis distances over six dimensions. Chance passes 22 once in a thousand, but drift is partly
// systematic, and a true loop that is refused costs more than a false one that is put to the vote.
constexpr double kBeyondOdometry = 100;
constexpr double kContradiction = 30;
constexpr double kWorthSolving = 15;

double squared_distance(const Pose& expected, const Pose& measured, const Matrix6d& covariance) {
  const Twist error = log_se3(expected.inverse() * measured);
  return error.dot(covariance.llt().solve(error));
}

double squared_scale_error(const PoseEdge& edge, double expected, double variance) {
  return edge.scale_variance > 0 ? std::pow(edge.log_scale - expected, 2) / (edge.scale_variance + variance)
                                 : 0;
}

double surprise(const Expectation& expected, const PoseEdge& loop) {
  return squared_distance(expected.other_from_this, loop.a_from_b, expected.covariance + loop.covariance) +
         squared_scale_error(loop, 0, expected.scale_variance);
}

}  // namespace

KeyframeId PoseGraph::start_piece(const Pose& world_from_sensor) {
  poses_.push_back(world_from_sensor);
  log_scales_.push_back(0);
  return poses_.size() - 1;
}

KeyframeId PoseGraph::extend(const Pose& last_from_new, const Matrix6d& covariance) {
  const KeyframeId id = start_piece(orthonormalized(poses_.back() * last_from_new));
  edges_.push_back({id - 1, id, last_from_new, covariance, EdgeKind::kOdometry});
  return id;
}

std::vector<std::optional<Expectation>> PoseGraph::expectations(KeyframeId keyframe, bool loops) const {
  std::vector<std::optional<Expectation>> result(poses_.size());
  for (const auto& [id, distance, edge] : walk_edges(poses_.size(), edges_, keyframe, {.loops = loops})) {
    if (edge == nullptr) {
      result[id] = {Pose::Identity(), Matrix6d::Zero(), 0};
      continue;
    }
    const bool at_a = edge->a == id;
    const Expectation& before = *result[at_a ? edge->b : edge->a];
    const Pose pose = (at_a ? edge->a_from_b : edge->a_from_b.inverse()) * before.other_from_this;
    const Matrix6d this_from_b = adjoint((at_a ? before.other_from_this : pose).inverse());
    Matrix6d covariance = before.covariance + this_from_b * edge->covariance * this_from_b.transpose();
    // An error of scale here stretches all the way back to the keyframe.
    const Eigen::Vector3d lever = pose.inverse().translation();
    covariance.topLeftCorner<3, 3>() += edge->scale_variance * lever * lever.transpose();
    result[id] = {pose, covariance, distance, before.scale_variance + edge->scale_variance};
  }
  return result;
}

bool PoseGraph::add_loop(PoseEdge loop) {
  const std::optional<Expectation> by_odometry = expectations(loop.b, false)[loop.a];
  if (by_odometry && surprise(*by_odometry, loop) > kBeyondOdometry) return false;

  const std::optional<Expectation> by_loops = expectations(loop.b, true)[loop.a];
  if (!by_loops) join(loop);
  const bool contradicts = by_loops && surprise(*by_loops, loop) > kContradiction;
  loop.kind = contradicts ? EdgeKind::kRejectedLoop : EdgeKind::kLoop;
  edges_.push_back(loop);
  unsettled_.push_back(loop.b);
  if (contradicts || misfit(loop) > kWorthSolving) solve(loop.b, contradicts);
  return true;
}

void PoseGraph::settle() {
  const bool vote = std::ranges::count(edges_, EdgeKind::kRejectedLoop, &PoseEdge::kind) > 0;
  std::vector<bool> settled(poses_.size());
  for (const KeyframeId member : std::exchange(unsettled_, {})) {
    if (settled[member]) continue;
    for (const Reached& reached : walk_edges(poses_.size(), edges_, member)) settled[reached.keyframe] = true;
    solve(member, vote);
  }
}

// The piece that began later moves, as a whole, into the other's frame.
void PoseGraph::join(const PoseEdge& loop) {
  const std::vector<Reached> piece_a = walk_edges(poses_.size(), edges_, loop.a);
  const std::vector<Reached> piece_b = walk_edges(poses_.size(), edges_, loop.b);
  const auto first = [](const std::vector<Reached>& piece) {
    return std::ranges::min(piece, {}, &Reached::keyframe).keyframe;
  };
  const bool move_b = first(piece_b) > first(piece_a);
  const double growth = (move_b ? 1 : -1) * (log_scales_[loop.a] + loop.log_scale - log_scales_[loop.b]);
  for (const Reached& reached : move_b ? piece_b : piece_a) {
    poses_[reached.keyframe].translation() *= std::exp(growth);
    log_scales_[reached.keyframe] += growth;
  }
  Pose a_from_b = loop.a_from_b;
  a_from_b.translation() *= std::exp(log_scales_[loop.a]);
  const Pose frame_a_from_frame_b = poses_[loop.a] * a_from_b * poses_[loop.b].inverse();

  const Pose move = move_b ? frame_a_from_frame_b : frame_a_from_frame_b.inverse();
  for (const Reached& reached : move_b ? piece_b : piece_a)
    poses_[reached.keyframe] = move * poses_[reached.keyframe];
}

void PoseGraph::solve(KeyframeId member, bool vote) {
  const auto piece_edges = [&](bool with_rejected) {
    std::vector<bool> inside(poses_.size());
    for (const Reached& reached : walk_edges(poses_.size(), edges_, member)) inside[reached.keyframe] = true;
    std::vector<const PoseEdge*> chosen;
    for (const PoseEdge& edge : edges_) {
      if (inside[edge.a] && inside[edge.b] && (with_rejected || edge.kind != EdgeKind::kRejectedLoop)) {
        chosen.push_back(&edge);
      }
    }
    return chosen;
  };
  if (vote) {
    const std::vector<const PoseEdge*> voters = piece_edges(true);
    solve_poses(poses_, log_scales_, voters, LoopLoss::kHuber);
    solve_poses(poses_, log_scales_, voters, LoopLoss::kCauchy);
    for (const PoseEdge* voter : voters) {
      if (voter->kind == EdgeKind::kOdometry) continue;
      edges_[voter - edges_.data()].kind =
          misfit(*voter) > kContradiction ? EdgeKind::kRejectedLoop : EdgeKind::kLoop;
    }
  }
  solve_poses(poses_, log_scales_, piece_edges(false), LoopLoss::kSquared);
}

double PoseGraph::misfit(const PoseEdge& edge) const {
  Pose a_from_b = poses_[edge.a].inverse() * poses_[edge.b];
  a_from_b.translation() /= std::exp(log_scales_[edge.a]);
  return squared_distance(edge.a_from_b, a_from_b, edge.covariance) +
         squared_scale_error(edge, log_scales_[edge.b] - log_scales_[edge.a], 0);
}

}  // namespace cairn
