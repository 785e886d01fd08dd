#pragma once

#include <optional>
#include <string>

#include "cairn/core/pose.h"

namespace cairn {

/// Compares the steps that were tracked with a source's own, to find how it is turned or what is wrong with
/// it.
class MountingFit {
 public:
  void add(const Eigen::Vector3d& tracked, const Eigen::Vector3d& in_source);

  /// The rotation sensor_from_source, once steps along two axes agree on one.
  [[nodiscard]] std::optional<Eigen::Matrix3d> rotation() const;

  /// Why a source that is mounted as given does not agree. `pose_flag` is the option that mounts it.
  [[nodiscard]] std::string fault(const Eigen::Matrix3d& sensor_from_source,
                                  std::string_view pose_flag) const;

 private:
  /// What a rotation leaves unexplained, as a share of the squared steps.
  [[nodiscard]] double misfit(const Eigen::Matrix3d& sensor_from_source) const;

  Eigen::Matrix3d scatter_ = Eigen::Matrix3d::Zero();
  double tracked_squares_ = 0;
  double source_squares_ = 0;
  int steps_ = 0;
};

}  // namespace cairn
