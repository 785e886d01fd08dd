#include "cairn/dense/swatch.h"

#include <Eigen/Cholesky>

namespace cairn {
namespace {

constexpr float kSpacing = 0.3F;  // Voxels between spots, as the decoder was trained.
constexpr float kLeastRate = 0.1F;
constexpr float kGuess = 1e-3F;  // The worth of a view in which the point seems hidden, until a better comes.

}  // namespace

Eigen::Vector2f Swatch::spot(int index) {
  return kSpacing * Eigen::Vector2i(index % kSide - kSide / 2, index / kSide - kSide / 2).cast<float>();
}

void Swatch::add(const ColourView& view, const NeuralPoint& point, const Eigen::Vector2f& pixel) {
  const Eigen::Vector3f& at = point.position;
  const Eigen::Matrix3f axes = point.orientation.toRotationMatrix();
  const float tolerance = view.voxel_size + 2 * view.grid.noise() * at.z() * at.z();
  const auto shows = [&](const Eigen::Vector2f& where) {
    const Eigen::Vector3f& seen = view.points.pixels[view.grid.cell(where)];
    return seen.z() > 0 && std::abs(axes.col(2).dot(seen - at)) < tolerance &&
           std::abs(seen.z() - at.z()) < 3 * tolerance;
  };
  const float facing = -axes.col(2).dot(at.normalized());
  if (weight_ > 0 && (facing < 0.1F || !shows(pixel))) return;

  Eigen::Matrix<float, 2, 3> projection;
  projection << Eigen::Matrix2f::Identity(), -at.hnormalized();
  const Eigen::Matrix2f per_voxel =
      view.grid.camera().pixels_per_ray(at.hnormalized().cast<double>()).cast<float>() * projection *
      axes.leftCols<2>() * (view.voxel_size / at.z());
  const float area = std::abs(per_voxel.determinant());  // Pixels to a square voxel.
  const int level = view.image.level_for(kSpacing * std::sqrt(area));

  // Spots that do not show keep their colour, which at first is that of the centre.
  Eigen::Array<float, 3, kSpots> colours = colours_.cast<float>();
  if (weight_ == 0) colours.colwise() = kSteps * view.image.sample(level, pixel);
  Eigen::Array<float, 3, kSpots> seen = colours;
  float share = kGuess;
  for (int i = 0; i < kSpots; ++i) {
    const Eigen::Vector2f where = pixel + per_voxel * spot(i);
    if (!shows(where)) continue;
    seen.col(i) = kSteps * view.image.sample(level, where);
    share += 1.0F / kSpots;
  }
  const float weight = share * share * (area + kGuess);
  weight_ = std::min(weight_ + weight, std::max(weight_, weight / kLeastRate));
  colours_ = (colours + (seen - colours) * (weight / weight_) + 0.5F).cast<std::uint16_t>();
}

ColourEncoder::ColourEncoder(const ColourDecoder& decoder) {
  Eigen::MatrixXf basis(3 * Swatch::kSpots, kColourFeatures);
  for (int i = 0; i < Swatch::kSpots; ++i)
    basis.middleRows<3>(Eigen::Index{3} * i) = decoder.basis(Swatch::spot(i));
  least_squares_ = (basis.transpose() * basis).ldlt().solve(basis.transpose());
}

ColourFeature ColourEncoder::operator()(const Swatch& swatch) const {
  const Eigen::Vector<float, 3 * Swatch::kSpots> levels =
      swatch.colours_.reshaped().cast<float>() / Swatch::kSteps - 128;
  ColourFeature feature;
  Eigen::Vector<std::int8_t, kColourFeatures>::Map(feature.data()) =
      (least_squares_ * levels).array().max(-128).min(127).rint().cast<std::int8_t>();
  return feature;
}

}  // namespace cairn
