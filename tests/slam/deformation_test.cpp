// Odometry in the simulator is too exact to need loops, so these maps are built from poses that are made to
// drift.

#include <gtest/gtest.h>

#include <cstdio>

#include "cairn/export/mesher.h"
#include "cairn/map/thinning.h"
#include "cairn/slam/loop_search.h"
#include "light_scenario.h"

namespace cairn {
namespace {

struct Built {
  NeuralMap map;
  double gap = 0;  ///< How far off the last pose was before loops, in metres.
  int polar_loops = 0;
};

class Deformation : public testing::Test {
 protected:
  // `drift` is the error for each metre travelled, and `information` how sure each pose claims to be. The map
  // comes back aligned with the scene.
  [[nodiscard]] Built build(const Twist& drift, bool loops, double information = 1e8) const {
    Built built;
    Atlas atlas({});
    LocalMap local(0.5, true);
    Preprocessor preprocess({.voxel_size = 0.5});
    Pose last = town_.world_from_sensor(from_seconds(-0.05));
    Tracking tracking;
    tracking.odom_from_sensor = last;
    tracking.registration.information = information * Matrix6d::Identity();
    for (std::size_t frame = 0; frame < town_.size(); frame += 2) {
      const PreparedScan scan = preprocess(town_.scan(frame));
      const Pose truth = town_.world_from_sensor(scan.tracking.stamp);
      const Pose step = last.inverse() * truth;
      last = truth;
      tracking.odom_from_sensor =
          orthonormalized(tracking.odom_from_sensor * step * exp_se3(drift * step.translation().norm()));
      const auto sweep = [&](double time) {
        return log_se3(truth.inverse() * town_.world_from_sensor(scan.tracking.stamp + from_seconds(time)));
      };
      SweepMotion& motion = tracking.registration.pose.motion;
      motion = {(sweep(0.04) - sweep(-0.04)) / 0.08, (sweep(0.04) + sweep(-0.04)) / (0.04 * 0.04)};

      const auto leaving = local.integrate(deskewed(scan.mapping, motion), tracking.odom_from_sensor);
      const bool keyframe = atlas.add_scan(scan, tracking, local);
      atlas.store(leaving);
      const std::optional<Match> match =
          keyframe && loops ? find_loop(atlas, local, scan, tracking) : std::nullopt;
      if (match && atlas.add_loop(*match) && match->place.detector == "polar") ++built.polar_loops;
      built.gap = std::max(built.gap, (tracking.odom_from_sensor.translation() - truth.translation()).norm());
    }
    atlas.end_run(local);
    atlas.settle();
    const Pose alignment = scene_from_world(atlas.map());
    built.map = std::move(atlas).release();
    for (Keyframe& keyframe : built.map.keyframes)
      keyframe.world_from_sensor = alignment * keyframe.world_from_sensor;
    return built;
  }

  // At 10 cm, within 20 m of the path: recall of the scanned static surface, and precision against the true
  // one.
  [[nodiscard]] double f_score(const NeuralMap& map) const {
    const Trajectory truth = town_.truth();
    sim::Mesh mesh;
    double area = 0;
    double correct = 0;
    Mesher(map, map.main_piece(), 0.25).run([&](const MeshPiece& piece) {
      for (const Eigen::Vector3d& vertex : piece.own()) mesh.vertices.emplace_back(vertex.cast<float>());
      for (const Triangle& triangle : piece.triangles) {
        mesh.triangles.push_back(piece.numbered(triangle));
        const Eigen::Vector3d at =
            (piece.vertices[triangle[0]] + piece.vertices[triangle[1]] + piece.vertices[triangle[2]]) / 3;
        const auto near = [&](const StampedPose& pose) {
          return (pose.world_from_sensor.translation() - at).norm() < 20;
        };
        if (mesh.triangles.size() % 37 != 0 || std::ranges::none_of(truth, near)) continue;
        area += piece.area(triangle).norm();
        if (town_.distance_to_surface(at) < 0.1) correct += piece.area(triangle).norm();
      }
    });
    const sim::Surface surface(mesh);
    double points = 0;
    double covered = 0;
    for (std::size_t frame = 1; frame < town_.size(); frame += 20) {
      const auto [scan, moving] = town_.labelled_scan(frame);
      for (const std::uint32_t i : thin(scan.points, 0.5)) {
        if (moving[i] || scan.points[i].norm() > 20) continue;
        ++points;
        const Pose pose = town_.world_from_sensor(scan.stamp + from_seconds(scan.times[i]));
        if (surface.distance(pose * scan.points[i].cast<double>()) < 0.1) ++covered;
      }
    }
    const double score = 2 / (area / correct + points / covered);
    std::printf("precision %.3f, recall %.3f, F-score %.3f, %zu points\n", correct / area, covered / points,
                score, map.point_count());
    return score;
  }

 private:
  [[nodiscard]] Pose scene_from_world(const NeuralMap& map) const {
    Eigen::Matrix3Xd mapped(3, map.keyframes.size());
    Eigen::Matrix3Xd truth = mapped;
    for (int i = 0; i < mapped.cols(); ++i) {
      mapped.col(i) = map.keyframes[i].world_from_sensor.translation();
      truth.col(i) = town_.world_from_sensor(map.keyframes[i].stamp).translation();
    }
    return Pose(Eigen::umeyama(mapped, truth, false));
  }

  const sim::Simulation town_{light_scenario("town", 0)};
};

TEST_F(Deformation, ALoopBendsADriftedMapBackIntoShape) {
  const Twist drift{0, 0, 0.001, 0, 0, 0.005 * kDegree};
  const double ideal = f_score(build(Twist::Zero(), false).map);
  const Built open = build(drift, false);
  const Built closed = build(drift, true);
  std::printf("forced drift: %.1f m\n", closed.gap);
  EXPECT_GT(closed.gap, 3);
  EXPECT_LT(f_score(open.map), 0.6);
  EXPECT_GE(f_score(closed.map), std::max(0.9, ideal - 0.02));
  EXPECT_LT(closed.map.point_count(), 0.85 * open.map.point_count());
}

TEST_F(Deformation, ThePolarDescriptorClosesWhatProximityCannot) {
  const Built closed = build(Twist{0, 0, 0, 0, 0, 0.02 * kDegree}, true, 2e6);
  std::printf("forced drift: %.1f m\n", closed.gap);
  EXPECT_GE(closed.polar_loops, 1);
  EXPECT_GT(f_score(closed.map), 0.8);
}

}  // namespace
}  // namespace cairn
