#include "cairn/dense/dense_mapper.h"

#include <gtest/gtest.h>
#include <tbb/global_control.h>

#include "cairn/map/class_field.h"
#include "cairn/map/merging.h"
#include "dense/box_scene.h"

namespace cairn {
namespace {

class Dense : public testing::Test {
 protected:
  void add(const Pose& pose) { add(scene.frame(pose), pose); }

  void add(const Frame& frame, const Pose& pose, const Twist& velocity = Twist::Zero()) {
    if (!mapper) mapper.emplace(scene.rig, options);
    const auto id = static_cast<KeyframeId>(map.keyframes.size());
    if (id > 0) map.edges.push_back({id - 1, id});
    map.keyframes.emplace_back().world_from_sensor = pose;
    mapper->integrate(frame, id, pose, velocity);
    mapper->store_left(map);
  }

  void end_piece() {
    mapper->store_all(map);
    mapper.reset();
  }

  // The mean over the stored points, in the world's frame.
  double mean(const std::function<double(const NeuralPoint&, const ColourFeature&)>& measure) const {
    double sum = 0;
    for (const Keyframe& keyframe : map.keyframes) {
      const PointMove move(keyframe.world_from_sensor);
      for (std::size_t i = 0; i < keyframe.points.size(); ++i)
        sum += measure(move(unpack(keyframe.points[i], map.voxel_size)), keyframe.colours.at(i));
    }
    return sum / static_cast<double>(map.point_count());
  }

  [[nodiscard]] double mean_height() const {
    return mean([](const NeuralPoint& point, const ColourFeature&) { return std::abs(point.position.z()); });
  }

  // In levels, at a spot off the points' centres.
  [[nodiscard]] double colour_error(bool with_details = true) const {
    const Eigen::Vector3f spot(0.35F, -0.25F, 0);
    const ColourDecoder::Basis basis = map.colour_decoder.basis(spot.head<2>());
    return mean([&](const NeuralPoint& point, ColourFeature colour) {
      if (!with_details) std::fill(colour.begin() + 3, colour.end(), 0);
      const Eigen::Vector3f at = point.position + point.orientation * spot * map.voxel_size;
      return (ColourDecoder::decode(basis, colour).cast<double>() - scene.paint(at.cast<double>()))
          .cwiseAbs()
          .mean();
    });
  }

  static Pose over_floor(double x) { return looking({x, 0, 1.2}, {x, 0.5, 0}); }

  static Pose around_cabinet(double degrees) {
    return looking({1.4 * std::sin(degrees * kDegree), -1.4 * std::cos(degrees * kDegree), 1.2}, {0, 0, 0.3});
  }
  void add_cabinet() { scene.add_box({-0.25, -0.35, 0}, {0.25, 0.35, 0.6}); }

  BoxScene scene;
  Options options;
  std::optional<DenseMapper> mapper;
  NeuralMap map;
};

TEST_F(Dense, LearnsClassesFromLabelImagesOfKeyframesOrOfTheFramesBetween) {
  scene.paint = [](const Eigen::Vector3d& at) { return Eigen::Vector3d::Constant(at.x() > 0.1 ? 3 : 200); };
  const auto labelled = [&](const Pose& pose) {
    Frame frame = scene.frame(pose);
    frame.labels = {frame.grey.width, frame.grey.height};
    std::ranges::copy(frame.grey.pixels, frame.labels.pixels.begin());
    return frame;
  };
  for (const bool on_keyframe : {true, false}) {
    map = {};
    add(on_keyframe ? labelled(over_floor(0)) : scene.frame(over_floor(0)), over_floor(0));
    if (!on_keyframe) mapper->label(labelled(over_floor(0.2)), over_floor(0.2));
    end_piece();
    const ClassField field(map);
    for (const double y : {0.3, 0.4, 0.5, 0.6}) {
      EXPECT_EQ(field.at({0.11, y, 0}), 3);
      EXPECT_EQ(field.at({0.09, y, 0}), 200);
    }
  }
}

TEST_F(Dense, BoxesPaintTheirObjectButNotItsBackgroundAndAFalseOneFades) {
  scene.add_box({-0.2, 0, 0.8}, {0.2, 0.3, 1.2});
  scene.add_box({-3, 1, 0}, {3, 2, 3});
  for (KeyframeId id = 0; id < 8; ++id) {
    add(looking({0.001 * id, -1.3, 1}, {0, 0, 1}));
    std::vector<Detection> objects;
    if (id % 2 == 0) objects.push_back({0, 0.9F, {0.33F, 0.28F, 0.67F, 0.72F}});
    if (id == 1) objects.push_back({5, 0.9F, {0.75F, 0.3F, 1.1F, 0.6F}});
    mapper->label(id, objects);
  }
  end_piece();
  const ClassField field(map);
  EXPECT_EQ(field.at({0, 0, 1}), 1);
  EXPECT_EQ(field.at({0.17, 0, 0.83}), 1);
  EXPECT_EQ(field.at({0.42, 1, 1}), kNoClass);
  EXPECT_EQ(field.at({1, 1, 1}), kNoClass);
}

TEST_F(Dense, MapsSurfacesAndColoursFinerThanAVoxelThroughADistortingLens) {
  scene.rig.camera.distortion = {0.2, -0.3, 0.004, 0.002};
  for (const double x : {0.0, 0.001, 0.1}) add(over_floor(x));
  end_piece();
  EXPECT_GT(map.point_count(), 1500);
  EXPECT_LT(mean_height(), 0.003);
  EXPECT_LT(colour_error(), 5);
  EXPECT_GT(colour_error(false), 3 * colour_error());
}

TEST_F(Dense, PointsThatLeaveKeepTheirColoursAndKeyframes) {
  for (int i = 0; i < 15; ++i) add(over_floor(0.6 * i));
  EXPECT_GT(map.keyframes[0].points.size(), 500);
  EXPECT_TRUE(map.keyframes.back().points.empty());
  EXPECT_LT(mean_height(), 0.003);
  EXPECT_LT(colour_error(), 5);

  NeuralMap checkpoint = map;
  mapper->store_all(checkpoint);
  end_piece();
  EXPECT_EQ(map.point_count(), checkpoint.point_count());
  EXPECT_LT(colour_error(), 5);
}

TEST_F(Dense, TheVoxelFollowsTheFirstDepthUnlessItIsGiven) {
  add(Frame(), over_floor(0));
  EXPECT_EQ(map.voxel_size, 0);
  EXPECT_FALSE(mapper->track(scene.frame(over_floor(0)), {{over_floor(0)}}));
  add(looking({0, 0, 4}, {0, 0.1, 0}));
  EXPECT_NEAR(map.voxel_size, 0.1, 0.01);
  options.voxel_size = 0.25;
  EXPECT_EQ(DenseMapper(scene.rig, options).voxel_size(), 0.25F);
  EXPECT_EQ(DenseMapper(scene.rig, options, 0.5F).voxel_size(), 0.5F);
}

TEST_F(Dense, DepthThatIsNotFiniteIsNoMeasurement) {
  Frame frame = scene.frame(over_floor(0));
  for (std::size_t i = 0; i < frame.depth.pixels.size(); i += 7)
    frame.depth.pixels[i] = std::array{NAN, INFINITY, -1.0F}[i % 3];
  add(frame, over_floor(0));
  end_piece();
  EXPECT_GT(map.point_count(), 1000);
  EXPECT_LT(mean_height(), 0.003);
}

TEST_F(Dense, DepthFromAnotherMomentIsPlacedByTheVelocity) {
  const Twist velocity{0, 0, 1, 1, 0, 0};
  Frame frame = scene.frame(over_floor(0) * exp_se3(0.02 * velocity));
  frame.depth_stamp = from_seconds(0.02);
  add(frame, over_floor(0), velocity);
  end_piece();
  EXPECT_LT(mean_height(), 0.003);
}

TEST_F(Dense, StereoMapsOnlyAsFarAsItsNoiseAllows) {
  scene.rig.mode = CameraMode::kStereo;
  scene.rig.baseline = 0.1;
  scene.paint = [](const Eigen::Vector3d& at) -> Eigen::Vector3d {
    return Eigen::Vector3d::Constant(
        255 * Random(cell_key(cell_at(Eigen::Vector3f(40 * at.x(), 40 * at.y(), 0)))).uniform());
  };
  add(looking({0, 0, 1.2}, {0, 1.5, 0}));
  end_piece();
  EXPECT_GT(map.point_count(), 500);
  EXPECT_LT(mean_height(), map.voxel_size / 4);
  EXPECT_EQ(mean([](const NeuralPoint& point, const ColourFeature&) { return point.position.y() > 3; }), 0);
}

TEST_F(Dense, TracksPastTheFlatFrontOfAPlainCabinetInLargeSteps) {
  add_cabinet();
  Pose pose = around_cabinet(-32);
  add(pose);
  for (const double degrees : {-24, -16, -8, 0, 8, 16, 24}) {
    const Frame frame = scene.frame(around_cabinet(degrees));
    const std::optional<DepthPose> found = mapper->track(frame, {{pose}});
    ASSERT_TRUE(found) << degrees;
    pose = found->odom_from_camera;
    const Twist error = log_se3(pose.inverse() * around_cabinet(degrees));
    EXPECT_LT(error.head<3>().norm(), 0.02) << degrees;
    EXPECT_LT(error.dot(found->information * error), 25) << degrees;
    EXPECT_GT(found->information(0, 0), 1 / (0.02 * 0.02)) << degrees;
    EXPECT_GT(found->overlap, 0.6);
    add(frame, pose);
  }
}

TEST_F(Dense, AFloorAloneSaysNothingOfSlidingOrTurningOnIt) {
  add(over_floor(0));
  const Pose guess = Eigen::Translation3d(0.08, 0, 0.05) * over_floor(0);
  const std::optional<DepthPose> found = mapper->track(scene.frame(over_floor(0.02)), {{guess}});
  ASSERT_TRUE(found);
  EXPECT_TRUE(within(found->odom_from_camera, over_floor(0.08), 0.005, 0.3 * kDegree));
  const Matrix6d carry = adjoint(found->odom_from_camera.inverse());
  const Twist in_world = (carry.transpose() * found->information * carry).diagonal();
  for (const int axis : {0, 1, 5}) EXPECT_LT(in_world[axis], 10) << axis;
  for (const int axis : {2, 3, 4}) EXPECT_GT(in_world[axis], 1000) << axis;
}

TEST_F(Dense, AnotherPlaceOrNoDepthGivesNoPose) {
  add(around_cabinet(30));
  EXPECT_FALSE(mapper->track(Frame(), {{around_cabinet(30)}}));
  add_cabinet();
  EXPECT_FALSE(mapper->track(scene.frame(around_cabinet(30)), {{around_cabinet(30)}}));
}

TEST_F(Dense, GivesTheSameBytesAtAnyThreadCount) {
  add_cabinet();
  std::vector<NeuralMap> maps;
  for (const int threads : {1, 3}) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    add(around_cabinet(30));
    const Frame frame = scene.frame(around_cabinet(35));
    add(frame, mapper->track(frame, {{around_cabinet(30)}}).value().odom_from_camera);
    end_piece();
    maps.push_back(std::exchange(map, {}));
  }
  for (const int id : {0, 1}) {
    EXPECT_EQ(maps[0].keyframes[id].points, maps[1].keyframes[id].points);
    EXPECT_EQ(maps[0].keyframes[id].colours, maps[1].keyframes[id].colours);
  }
}

TEST_F(Dense, MergingThinsASecondPassButNotAFirstOrAnUnconnectedOne) {
  const auto share_kept = [](NeuralMap& merged) {
    const auto before = static_cast<double>(merged.point_count());
    merge_all_passes(merged);
    return static_cast<double>(merged.point_count()) / before;
  };
  add(over_floor(0));
  end_piece();
  EXPECT_GT(share_kept(map), 0.99);

  add(over_floor(0.05));
  map.keyframes[1].recording = 1;
  end_piece();
  NeuralMap apart = map;
  apart.edges.clear();
  EXPECT_GT(share_kept(apart), 0.99);
  EXPECT_NEAR(share_kept(map), 0.53, 0.05);
  EXPECT_LT(colour_error(), 5);
}

}  // namespace
}  // namespace cairn
