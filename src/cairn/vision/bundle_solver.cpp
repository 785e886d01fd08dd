#include "cairn/vision/bundle_solver.h"

#include <Eigen/LU>
#include <algorithm>
#include <utility>

#include "cairn/core/parallel.h"
#include "cairn/vision/pose_system.h"

namespace cairn {
namespace {

constexpr double kKernel = 4;
constexpr double kFarthest = 1000;  // Times the host's median depth.
constexpr double kSettled = 1e-3;   // The share by which a last step lowers the cost.
constexpr std::size_t kShares = 8;  // Of the points, each summed by one thread.

// A step may change the self-calibration only about this much, so it takes many keyframes to move it.
constexpr double kReadoutLeeway = 1e-3;
constexpr double kBiasLeeway = 1e-4;

using Matrix63 = Eigen::Matrix<double, 6, 3>;
using Matrix23 = Eigen::Matrix<double, 2, 3>;

// One point's part of the normal equations.
struct PointSums {
  Eigen::Matrix3d covariance = Eigen::Matrix3d::Zero();  // It stays zero for a fixed point.
  Eigen::Vector3d gradient = Eigen::Vector3d::Zero();
  Matrix23 calibration_coupling = Matrix23::Zero();
};

// Columns: two turns of the direction, and the nearness.
Eigen::Matrix3d freedom(const Bundle::Point& point) {
  Eigen::Matrix3d columns;
  const Eigen::Vector3d side = point.direction.unitOrthogonal();
  columns << side, point.direction.cross(side), point.origin;
  return columns;
}

// What some of the points add to the normal equations. The self-calibration takes the first two rows of a
// slot after the poses.
class alignas(64) PointShare {
 public:
  PointShare(const LandmarkMap& map, const Bundle& bundle, std::span<Matrix63> couplings)
      : map_(map),
        bundle_(bundle),
        last_(static_cast<int>(bundle.moving.size())),
        system_(last_ + 1),
        couplings_(couplings),
        own_(last_, Matrix6d::Zero()),
        shared_(last_, Eigen::Matrix<double, 2, 6>::Zero()) {}

  void add(const Bundle::Point& point, PointSums& sums) {
    const Eigen::Matrix3d hessian = add_terms(point, sums);
    if (!point.fixed) eliminate(point, hessian, sums);
  }

  // Returns its cost.
  double add_to(PoseSystem& system) const {
    system += system_;
    for (int slot = 0; slot < last_; ++slot) {
      system.block(slot, slot) += own_[slot];
      system.block(last_, slot).topRows<2>() += shared_[slot];
    }
    system.block(last_, last_).topLeftCorner<2, 2>() += calibration_hessian_;
    return cost_;
  }

 private:
  // Returns the point's own Hessian.
  [[gnu::flatten]] Eigen::Matrix3d add_terms(const Bundle::Point& point, PointSums& sums) {
    const double kernel = kKernel * bundle_.roughness;
    const Eigen::Matrix3d moves = freedom(point);
    // A point with no parallax keeps its range.
    Eigen::Matrix3d hessian =
        Eigen::Vector3d(1, 1, 1 / (point.usual_nearness * point.usual_nearness)).asDiagonal();
    double growth = 1;  // Cauchy's loss is a sum of logarithms, which one logarithm of a product can give.
    for (std::size_t t = point.first_term; t < point.end_term; ++t) {
      const auto& [keyframe, slot, measurement] = bundle_.terms[t];
      const Vantage& from = map_.keyframes[keyframe];
      Reprojection term = point.reproject(map_, keyframe, *measurement);
      growth *= (1 + term.ray_misfit() / kernel) * (1 + term.depth_misfit() / kernel);
      if (growth > 1e100) cost_ += kernel * std::log(std::exchange(growth, 1));
      term.soften(kernel);

      Eigen::Matrix3d seen_moves = from.exposure.camera_from_world.linear() * moves;
      seen_moves.col(2) += from.exposure.camera_from_world.translation();
      Eigen::Matrix3d by_point = term.by_point * seen_moves;
      by_point(2, 2) += term.by_w;
      const Matrix63 by_camera = term.by_camera().transpose();
      Matrix23 by_calibration;
      by_calibration << -measurement->row * from.velocity.transpose() * by_camera, 0, 0,
          map_.calibration.finds_bias ? term.depth_weight : 0;

      hessian.noalias() += by_point.transpose() * by_point;
      sums.gradient.noalias() += by_point.transpose() * term.error;
      sums.calibration_coupling.noalias() += by_calibration * by_point;
      calibration_hessian_.noalias() += by_calibration * by_calibration.transpose();
      system_.gradient(last_).head<2>().noalias() += by_calibration * term.error;
      if (slot < 0) continue;
      own_[slot].noalias() += by_camera * by_camera.transpose();
      shared_[slot].noalias() += by_calibration * by_camera.transpose();
      system_.gradient(slot).noalias() += by_camera * term.error;
      couplings_[t].noalias() = by_camera * by_point;
    }
    cost_ += kernel * std::log(growth);
    return hessian;
  }

  // The Schur complement.
  [[gnu::flatten]] void eliminate(const Bundle::Point& point, const Eigen::Matrix3d& hessian,
                                  PointSums& sums) {
    sums.covariance = hessian.inverse();
    const Matrix23 shared_gain = sums.calibration_coupling * sums.covariance;
    calibration_hessian_.noalias() -= shared_gain * sums.calibration_coupling.transpose();
    system_.gradient(last_).head<2>().noalias() -= shared_gain * sums.gradient;
    for (std::size_t t = point.first_term; t < point.end_term; ++t) {
      const int slot = bundle_.terms[t].slot;
      if (slot < 0) continue;
      const Matrix63 gain = couplings_[t] * sums.covariance;
      system_.gradient(slot).noalias() -= gain * sums.gradient;
      shared_[slot].noalias() -= shared_gain * couplings_[t].transpose();
      for (std::size_t u = point.first_term; u <= t; ++u) {
        const int other = bundle_.terms[u].slot;
        if (other >= 0)
          (u == t ? own_[slot] : system_.block(slot, other)).noalias() -= gain * couplings_[u].transpose();
      }
    }
  }

  const LandmarkMap& map_;
  const Bundle& bundle_;
  int last_;
  PoseSystem system_;
  double cost_ = 0;
  std::span<Matrix63> couplings_;
  std::vector<Matrix6d> own_;  // The diagonal blocks, and below them the self-calibration's.
  std::vector<Eigen::Matrix<double, 2, 6>> shared_;
  Eigen::Matrix2d calibration_hessian_ = Eigen::Matrix2d::Zero();
};

class Linearisation {
 public:
  Linearisation(const LandmarkMap& map, const Bundle& bundle)
      : map_(map),
        bundle_(bundle),
        last_(static_cast<int>(bundle.moving.size())),
        system_(last_ + 1),
        sums_(bundle.points.size()),
        couplings_(bundle.terms.size()) {
    const std::size_t chunk = sums_.size() / kShares + 1;
    std::array<std::optional<PointShare>, kShares> shares;
    for_each_chunk(sums_.size(), chunk, [&](std::size_t begin, std::size_t end) {
      PointShare& share = shares[begin / chunk].emplace(map, bundle, couplings_);
      for (std::size_t i = begin; i < end; ++i) share.add(bundle.points[i], sums_[i]);
    });
    for (const std::optional<PointShare>& share : shares) cost_ += share ? share->add_to(system_) : 0;
    system_.block(last_, last_).diagonal().head<2>() +=
        Eigen::Vector2d(kReadoutLeeway, kBiasLeeway).cwiseAbs2().cwiseInverse();
    if (last_ == 0) return;
    for (auto link = std::ranges::lower_bound(map.links, bundle.moving.front(), {}, &Link::b);
         link != map.links.end(); ++link)
      add_link(*link);
  }

  [[nodiscard]] double cost() const { return cost_; }

  // False if there is no step.
  bool step(double damping, LandmarkMap& map, Bundle& bundle) const {
    const std::optional<Eigen::VectorXd> change = system_.solve(damping);
    if (!change) return false;
    const auto of = [&](Eigen::Index slot) -> Twist { return change->segment<6>(6 * slot); };
    for (int slot = 0; slot < last_; ++slot) {
      Pose& pose = map.keyframes[bundle.moving[slot]].exposure.camera_from_world;
      pose = orthonormalized(exp_se3(of(slot)) * pose);
    }
    map.calibration.readout += of(last_)[0];
    map.calibration.depth_bias += of(last_)[1];
    for (std::size_t i = 0; i < sums_.size(); ++i) {
      Bundle::Point& point = bundle.points[i];
      Eigen::Vector3d gradient =
          sums_[i].gradient + sums_[i].calibration_coupling.transpose() * of(last_).head<2>();
      for (std::size_t t = point.first_term; t < point.end_term; ++t) {
        if (bundle.terms[t].slot >= 0)
          gradient.noalias() += couplings_[t].transpose() * of(bundle.terms[t].slot);
      }
      const Eigen::Vector3d move = -sums_[i].covariance * gradient;
      point.direction = (point.direction + freedom(point).leftCols<2>() * move.head<2>()).normalized();
      point.nearness = std::max(point.nearness + move.z(), point.usual_nearness / kFarthest);
      point.nearness_error = std::sqrt(sums_[i].covariance(2, 2));
    }
    return true;
  }

 private:
  void add_link(const Link& link) {
    const int a = bundle_.slot_of(link.a);
    const int b = bundle_.slot_of(link.b);
    const Twist error = log_se3(link.a_from_b.inverse() * map_.keyframes[link.a].exposure.camera_from_world *
                                map_.keyframes[link.b].exposure.camera_from_world.inverse());
    const Matrix6d by_a = adjoint(link.a_from_b.inverse());  // That by b is minus the identity.
    const Matrix6d pull = link.information * by_a;
    if (a >= 0) {
      system_.block(a, a) += by_a.transpose() * pull;
      system_.gradient(a) += pull.transpose() * error;
    }
    if (b >= 0) {
      system_.block(b, b) += link.information;
      system_.gradient(b) -= link.information * error;
    }
    if (a >= 0 && b >= 0) system_.block(b, a) -= pull;
    cost_ += error.dot(link.information * error);
  }

  const LandmarkMap& map_;
  const Bundle& bundle_;
  int last_;
  PoseSystem system_;
  double cost_ = 0;
  std::vector<PointSums> sums_;
  std::vector<Matrix63> couplings_;  // Of each term's pose with its point.
};

// All that a step changes.
class Backup {
 public:
  Backup(const LandmarkMap& map, const Bundle& bundle)
      : points_(bundle.points), calibration_(map.calibration) {
    for (const KeyframeId id : bundle.moving) exposures_.push_back(map.keyframes[id].exposure);
  }

  void restore(LandmarkMap& map, Bundle& bundle) const {
    for (std::size_t i = 0; i < exposures_.size(); ++i)
      map.keyframes[bundle.moving[i]].exposure = exposures_[i];
    bundle.points = points_;
    map.calibration = calibration_;
  }

 private:
  std::vector<Bundle::Point> points_;
  SelfCalibration calibration_;
  std::vector<Exposure> exposures_;
};

}  // namespace

[[gnu::flatten]] Reprojection Bundle::Point::reproject(const LandmarkMap& map, KeyframeId keyframe,
                                                       const Measurement& measurement) const {
  const Vantage& from = map.keyframes[keyframe];
  const Exposure exposure{from.exposure.camera_from_world, from.velocity * map.calibration.readout};
  return {map.calibration.corrected(measurement),
          exposure.see(direction + nearness * origin, nearness, measurement.row), nearness};
}

int Bundle::slot_of(KeyframeId id) const {
  const auto found = std::ranges::lower_bound(moving, id);
  return found != moving.end() && *found == id ? static_cast<int>(found - moving.begin()) : -1;
}

void solve_bundle(LandmarkMap& map, Bundle& bundle, int most_steps) {
  double damping = 1e-6;
  double cost = 0;
  std::optional<Backup> before;
  for (int step = 0; step < most_steps; ++step) {
    const Linearisation linearised(map, bundle);
    if (before && linearised.cost() > cost) {
      std::exchange(before, {})->restore(map, bundle);
      damping *= 300;
      continue;
    }
    const bool settled = before && cost - linearised.cost() < kSettled * cost;
    cost = linearised.cost();
    before.emplace(map, bundle);
    if (!linearised.step(damping, map, bundle) || settled) return;
  }
}

}  // namespace cairn
