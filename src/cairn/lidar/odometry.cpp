#include "cairn/lidar/odometry.h"

#include <fmt/core.h>

#include <cmath>

namespace cairn {
namespace {

constexpr double kFreshFor = 0.15;  // Seconds for which a prediction is good to centimetres.
constexpr double kJolt = 300;       // Times the usual acceleration.

// What an IMU leaves unexplained, in m/s^2 and rad/s^2.
constexpr double kUnfeltShift = 0.5;
constexpr double kUnfeltTurn = 0.3;

// At the ends of the first sweep, for it to be worth mapping again.
constexpr double kLeastSkew = 0.03;  // voxels
constexpr double kLeastSkewTurn = 0.05 * kDegree;

// Wheels can slip, so their guess is only the first. A gyroscope's turn goes into all.
std::vector<Twist> with_forecast(std::vector<Twist> guesses, const std::optional<Forecast>& forecast) {
  if (!forecast) return guesses;
  if (forecast->has_shift) guesses.insert(guesses.begin(), log_se3(forecast->last_from_next));
  if (forecast->path.empty()) return guesses;
  for (Twist& guess : guesses) {
    Pose step = exp_se3(guess);
    step.linear() = forecast->last_from_next.linear();
    guess = log_se3(step);
  }
  return guesses;
}

// A steadied sweep continues from where the sensor would have been, had it not turned or swayed.
void straighten(Continuity& continuity, const Forecast& forecast, const Steadying& steadying) {
  continuity.field_from_previous = continuity.field_from_previous * Pose(forecast.last_from_next.linear()) *
                                   Eigen::Translation3d(-steadying.sway);
  continuity.acceleration.tail<3>().setConstant(kUnfeltTurn);
  if (forecast.path_has_shift) continuity.acceleration.head<3>().setConstant(kUnfeltShift);
}

std::string reason_lost(const Agreement& agreement, double usual_score) {
  if (agreement.inliers < 30 || agreement.overlap < 0.08) {
    return fmt::format("only {:.0f} % of the scan lies on the map", 100 * agreement.overlap);
  }
  if (agreement.consistency < (agreement.score < 0.4 * usual_score ? 0.65 : 0.48)) {
    return fmt::format("the scan contradicts the map: {:.0f} % of its points near a surface are on it",
                       100 * agreement.consistency);
  }
  return {};
}

std::vector<AnchoredPoint> write_scan(LocalMap& map, const Scan& scan, const SweepMotion& motion,
                                      const Pose& odom_from_sensor) {
  const Points points = deskewed(scan, motion);
  std::vector<AnchoredPoint> leaving = map.integrate(points, odom_from_sensor);
  map.label(points, scan.labels, odom_from_sensor);
  return leaving;
}

}  // namespace

Odometry::Odometry(const Scales& scales, const Options& options, const Decoder& decoder)
    : filter_moving_(options.filter_moving), map_(scales.voxel_size, options.filter_moving, decoder) {}

Tracking Odometry::track(const PreparedScan& scan, const MotionAid& aid) {
  if (motion_.poses() == 0) {
    first_ = scan.mapping;
    Tracking tracking;
    tracking.first = true;
    return tracking;
  }
  const std::optional<Forecast> forecast = aid.forecast(scan.tracking.stamp, from_seconds(scan.half_sweep));
  if (motion_.poses() == 1) return track_second(scan, forecast);
  if (!forecast || forecast->path.empty()) return search(scan, forecast);

  const auto steadied = std::make_shared<PreparedScan>(scan);
  const Steadying steadying = steady(*steadied, forecast->path);
  Tracking tracking = search(*steadied, forecast, &steadying);
  tracking.steadied = steadied;
  tracking.steadying = steadying.motion;
  return tracking;
}

std::vector<AnchoredPoint> Odometry::map(const PreparedScan& scan, const Tracking& tracking) {
  const Agreement& agreement = tracking.registration.agreement;
  const double rate = motion_.poses() < 3 ? 1 : 0.2;
  usual_score_ += rate * (agreement.score - usual_score_);
  usual_consistency_ += rate * (agreement.consistency - usual_consistency_);
  motion_.update(scan.tracking.stamp, tracking.odom_from_sensor);
  return write_scan(map_, tracking.scan_or(scan).mapping, tracking.registration.pose.motion,
                    tracking.odom_from_sensor);
}

// A recording may start at full speed. The first sweep was mapped as if still, so once the second gives the
// motion it is mapped again.
Tracking Odometry::track_second(const PreparedScan& scan, const std::optional<Forecast>& forecast) {
  if (first_->times.empty()) return search(scan, forecast);
  PreparedScan skewed = scan;  // Like the map, so that the two agree.
  skewed.tracking.times.clear();
  Tracking tracking = search(skewed, forecast);
  const double elapsed = motion_.elapsed(scan.tracking.stamp);
  for (int round = 0; round < 2 && tracking.lost.empty(); ++round) {
    const Twist mean_velocity = log_se3(tracking.odom_from_sensor) / elapsed;
    SweepPose pose = tracking.registration.pose;
    if (round == 0) pose.motion.velocity = mean_velocity;
    const Twist skew = (mean_velocity - first_motion_.velocity) * scan.half_sweep;
    first_motion_.velocity = mean_velocity;
    if (!within(Pose::Identity(), exp_se3(skew), kLeastSkew * map_.field().voxel_size(), kLeastSkewTurn)) {
      map_ = LocalMap(map_.field().voxel_size(), filter_moving_, map_.field().decoder());
      write_scan(map_, *first_, first_motion_, Pose::Identity());
    }
    const PosePrior prior{pose.field_from_sensor, elapsed < kFreshFor,
                          Continuity{Pose::Identity(), elapsed, motion_.acceleration()},
                          forecast && forecast->rolled};
    tracking.registration = register_scan(map_.field(), scan.tracking, pose, prior);
    tracking.odom_from_sensor = tracking.registration.pose.field_from_sensor;
  }
  return tracking;
}

bool Odometry::convincing(const Registration& registration) const {
  const Agreement& agreement = registration.agreement;
  // With nothing to compare with, only a near-perfect fit will do, as from a sensor at rest.
  if (motion_.poses() < 2) return agreement.overlap > 0.9 && agreement.consistency > 0.95;
  return reason_lost(agreement, usual_score_).empty() && agreement.score > 0.8 * usual_score_ &&
         agreement.consistency > 0.9 * usual_consistency_;
}

Tracking Odometry::search(const PreparedScan& scan, const std::optional<Forecast>& forecast,
                          const Steadying* steadying) const {
  const NeuralField& field = map_.field();
  const Pose field_from_last = map_.odom_from_field().inverse() * motion_.last().world_from_sensor;
  const double elapsed = motion_.elapsed(scan.tracking.stamp);
  const std::vector<Twist> guesses = with_forecast(motion_.guesses(scan.tracking.stamp), forecast);
  PosePrior prior{field_from_last * exp_se3(guesses.front()), elapsed < kFreshFor,
                  Continuity{field_from_last, elapsed, motion_.acceleration()}, forecast && forecast->rolled};
  if (steadying != nullptr) straighten(*prior.continuity, *forecast, *steadying);
  const auto starts_at = [&](std::span<const Twist> centres, const std::vector<Twist>& offsets) {
    std::vector<SweepPose> starts;
    for (const Twist& guess : centres) {
      SweepMotion motion{guess / elapsed, Twist::Zero()};
      if (steadying != nullptr)
        motion.velocity =
            log_se3(prior.continuity->field_from_previous.inverse() * field_from_last * exp_se3(guess)) /
            elapsed;
      for (const Twist& offset : offsets)
        starts.push_back({field_from_last * exp_se3(guess) * exp_se3(offset), motion});
    }
    return starts;
  };

  // Among many starts one may fit well by chance, so a pose far from every guess needs more to show for it.
  const auto merit = [&](const Registration& result) {
    double voxels = motion_.poses() > 1 ? 12 : 0;
    for (const Twist& guess : guesses) {
      const Eigen::Vector3d miss =
          (field_from_last * exp_se3(guess)).translation() - result.pose.field_from_sensor.translation();
      voxels = std::min(voxels, miss.norm() / field.voxel_size());
    }
    return result.agreement.score / (1 + voxels / 15);
  };

  Tracking tracking;
  Registration& best = tracking.registration;
  best = register_best(field, scan.tracking, starts_at(guesses, {Twist::Zero()}), prior);

  // The prediction failed, so the motion was not smooth either.
  if (motion_.poses() > 1) prior.continuity->acceleration *= kJolt;
  for (int ring = 0; ring < 2 && !convincing(best); ++ring) {
    tracking.widened = true;
    std::vector<Twist> offsets = search_ring(ring, field.voxel_size());
    if (ring == 0) offsets.insert(offsets.end(), {Twist::Zero(), -guesses.front()});
    const std::span<const Twist> centres(guesses.data(), ring == 0 ? guesses.size() : 1);
    Registration found = register_best(field, scan.tracking, starts_at(centres, offsets), prior);
    if (merit(found) > 1.05 * merit(best)) best = std::move(found);
    // The second scan is never convincing while moving. The far ring would only delay a fit this good.
    if (motion_.poses() == 1 && best.agreement.overlap > 0.65 && best.agreement.consistency > 0.8) break;
  }
  tracking.lost = reason_lost(best.agreement, usual_score_);
  if (tracking.lost.empty() && !convincing(best) &&
      free_space_conflict(field, scan.mapping, best) > kMostConflict) {
    tracking.lost = "the scan sees through the surfaces of the map";
  }
  tracking.odom_from_sensor = map_.odom_from_field() * best.pose.field_from_sensor;
  return tracking;
}

}  // namespace cairn
