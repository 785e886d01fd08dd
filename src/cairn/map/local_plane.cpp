#include "cairn/map/local_plane.h"

#include <Eigen/Eigenvalues>

namespace cairn {
namespace {

constexpr float kFewestPoints = 5;
constexpr float kLeastSpread = 0.06F;  // Variance across a patch, below which it is a line. Voxels squared.
constexpr float kDoubt = 0.02F;        // Roughness added for what the points cannot show.

// Moments of positions about a centre, in voxels.
class Scatter {
 public:
  Scatter(const Eigen::Vector3f& centre, float voxel_size) : centre_(centre), per_metre_(1 / voxel_size) {}

  void add(const Eigen::Vector3f& position) {
    const Eigen::Vector3f offset = (position - centre_) * per_metre_;
    const Eigen::Vector4f homogeneous(offset.x(), offset.y(), offset.z(), 1);
    moments_.noalias() += homogeneous * homogeneous.transpose();
  }

  [[nodiscard]] float count() const { return moments_(3, 3); }

  [[nodiscard]] Eigen::Matrix3f covariance() const {
    const Eigen::Vector3f mean = moments_.topRightCorner<3, 1>() / count();
    return moments_.topLeftCorner<3, 3>() / count() - mean * mean.transpose();
  }

 private:
  Eigen::Vector3f centre_;
  float per_metre_;
  Eigen::Matrix4f moments_ = Eigen::Matrix4f::Zero();
};

}  // namespace

LocalPlane local_plane(const NeuralField& field, const Eigen::Vector3f& at,
                       std::span<const Eigen::Vector3f> hits, const Viewpoint& viewpoint) {
  const Eigen::Vector3f to_viewer = (viewpoint.position - at).normalized();
  for (const int reach : {1, 2, 4}) {
    Scatter scatter(at, field.voxel_size());
    field.for_each_near(at, reach, [&](PointId id) { scatter.add(field.point(id).position); });
    const float neural_points = scatter.count();
    if (neural_points < 3) continue;
    for (const Eigen::Vector3f& hit : hits) scatter.add(hit);
    Eigen::SelfAdjointEigenSolver<Eigen::Matrix3f> axes;
    axes.computeDirect(scatter.covariance());
    const Eigen::Vector3f spread = axes.eigenvalues().cwiseMax(0);

    if (neural_points >= kFewestPoints && spread[1] > kLeastSpread * static_cast<float>(reach)) {
      const Eigen::Vector3f normal = axes.eigenvectors().col(0);
      // Few points fit a plane well by chance, and a wide patch may be two surfaces.
      const float doubt = kDoubt * static_cast<float>(reach * reach) / neural_points;
      return {normal.dot(to_viewer) < 0 ? -normal : normal, std::min(spread[0] + doubt, 0.5F), reach > 1};
    }
    // A line along the spin axis crosses the scan lines, so it is a real pole and not a lone scan line.
    const Eigen::Vector3f line = axes.eigenvectors().col(2);
    if (spread[2] > 4 * spread[1] && std::abs(line.dot(viewpoint.spin_axis)) > 0.9F) {
      return {(to_viewer - line * line.dot(to_viewer)).normalized(), spread[1] + kDoubt, true};
    }
  }
  return {to_viewer, kUnknownRoughness, true};
}

}  // namespace cairn
