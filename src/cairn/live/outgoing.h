#pragma once

// The messages that are published, in CDR.

#include <span>
#include <string>
#include <string_view>

#include "cairn/bag/messages.h"
#include "cairn/report/map_sample.h"

namespace cairn::live {

struct MessageType {
  std::string_view name;
  std::string_view hash;
};

constexpr MessageType kOdometryType{
    "nav_msgs/Odometry", "RIHS01_3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0"};
constexpr MessageType kPoseType{"geometry_msgs/PoseWithCovarianceStamped",
                                "RIHS01_26432f9803e43727d3c8f668d1fdb3c630f548af631e2f4e31382371bfea3b6e"};
constexpr MessageType kPathType{"nav_msgs/Path",
                                "RIHS01_1957a5bb3cee5da65c4e52e52b65a93df227efce4c20f8458b36e73066ca334b"};
constexpr MessageType kCloudType{"sensor_msgs/PointCloud2",
                                 "RIHS01_9198cabf7da3796ae6fe19c4cb3bdd3525492988c70522628af5daa124bae2b5"};
constexpr MessageType kTransformsType{
    "tf2_msgs/TFMessage", "RIHS01_e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087"};

/// A frame's motion. Both covariances are in that frame: of a twist on the right of the pose, and of the
/// velocity.
struct Motion {
  Pose parent_from_child = Pose::Identity();
  Matrix6d covariance = Matrix6d::Zero();
  Twist velocity = Twist::Zero();
  Matrix6d velocity_covariance = Matrix6d::Zero();
};

/// ROS wants a pose's covariance along the parent's axes, so these two turn it.
std::string pose_message(const bag::Header& header, const Motion& motion);
std::string odometry_message(const bag::Header& header, std::string_view child, const Motion& motion);

std::string transforms_message(std::span<const bag::Transform> transforms);
std::string path_message(const bag::Header& header, std::span<const StampedPose> path);

/// In the map's own frame, with `rgb` if the sample has colours.
std::string cloud_message(const bag::Header& header, const MapSample& sample);

}  // namespace cairn::live
