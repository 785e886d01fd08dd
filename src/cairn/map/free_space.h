#pragma once

#include <Eigen/Geometry>
#include <vector>

#include "cairn/core/scan.h"

namespace cairn {

/// The space that one scan saw through, as a depth for each direction. It errs toward "not free": a place
/// counts only if rays passed on all four sides of it, so grazed ground and the edges of objects never do.
class FreeSpace {
 public:
  /// `points` are in the sensor's frame; queries are in another, such as a field's.
  FreeSpace(const Points& points, const Eigen::Affine3f& sensor_from_query, float margin);

  [[nodiscard]] bool contains(const Eigen::Vector3f& query) const;

 private:
  Eigen::Affine3f sensor_from_query_;
  std::vector<float> depth_;
};

}  // namespace cairn
