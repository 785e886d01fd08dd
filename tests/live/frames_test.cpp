#include <gmock/gmock.h>

#include "cairn/live/attachment.h"
#include "cairn/live/outgoing.h"

namespace cairn::live {
namespace {

using testing::ElementsAre;

Pose along_x(double metres) { return Pose(Eigen::Translation3d(metres, 0, 0)); }

std::vector<std::string> links_for(const std::vector<std::string>& way, bool placed = true) {
  std::vector<std::string> links;
  for (const bag::Transform& link : attach_to_tree({.placed = placed}, {way}, {}).transforms)
    links.push_back(link.parent + ">" + link.child);
  return links;
}

TEST(Attachment, GivesNoFrameASecondParent) {
  EXPECT_THAT(links_for({"lidar", "base"}), ElementsAre("map>odom", "odom>base"));
  EXPECT_THAT(links_for({"lidar", "base", "odom"}), ElementsAre("map>cairn_odom", "map>odom"));
  EXPECT_THAT(links_for({"lidar", "base", "odom", "map"}), ElementsAre("map>cairn_odom"));
}

TEST(Attachment, LeavesOutTheMapUntilThePlaceInItIsKnown) {
  EXPECT_THAT(links_for({"lidar"}, false), ElementsAre("odom>lidar"));
  EXPECT_THAT(links_for({"lidar", "odom"}, false), ElementsAre());
}

TEST(FrameHistory, InterpolatesHoldsTheLatestAndSurvivesACycle) {
  FrameHistory history;
  history.add({"base", "lidar", along_x(1)});
  history.add({"odom", "base", along_x(10), Stamp(100)});
  history.add({"odom", "base", along_x(20), Stamp(200)});
  history.add({"lidar", "odom", along_x(1000)});
  EXPECT_THAT(history.ancestry("lidar", Stamp(0)).frames, ElementsAre("lidar", "base", "odom"));
  EXPECT_NEAR(history.ancestry("lidar", Stamp(150)).root_from_frame.translation().x(), 16, 1e-9);
  EXPECT_NEAR(history.ancestry("lidar", Stamp(900)).root_from_frame.translation().x(), 21, 1e-9);
}

TEST(Outgoing, APosesCovarianceIsAlongTheParentsAxes) {
  Motion motion{Pose(Eigen::AngleAxisd(90 * kDegree, Eigen::Vector3d::UnitZ()))};
  motion.covariance.diagonal() << 1, 2, 3, 4, 5, 6;
  const std::string message = pose_message({Stamp(1), "map"}, motion);
  bag::Wire wire(message, bag::Encoding::kCdr);
  bag::read_header(wire);
  for (int i = 0; i < 7; ++i) wire.f64();
  Matrix6d covariance;
  for (int i = 0; i < 36; ++i) covariance(i) = wire.f64();
  EXPECT_TRUE(covariance.diagonal().isApprox((Twist() << 2, 1, 3, 5, 4, 6).finished()));
}

}  // namespace
}  // namespace cairn::live
