#pragma once

#include <opencv2/core.hpp>

#include "cairn/core/pose.h"

namespace cairn {

inline Pose pose_of(const cv::Matx33d& rotation, const cv::Vec3d& translation) {
  Pose pose = Pose::Identity();
  pose.linear() = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>(rotation.val);
  pose.translation() = Eigen::Vector3d(translation.val);
  return pose;
}

}  // namespace cairn
