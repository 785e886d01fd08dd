#include "cairn/loops/place.h"

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

constexpr int kRings = 20;
constexpr int kSectors = 60;
constexpr int kRows = 2 * kRings;  // All rings of one channel, then of the other.
constexpr std::size_t kUpBytes = 3;
constexpr std::size_t kPlaceBytes = kUpBytes + std::size_t{kRows} * kSectors;
constexpr float kUpSteps = 127;
constexpr float kHighest = 8;   // Voxels above the sensor.
constexpr float kHalfFull = 6;  // Points in a bin.

using Grid = Eigen::Map<const Eigen::Array<std::uint8_t, kRows, kSectors, Eigen::RowMajor>>;
using Shifts = Eigen::Array<float, kSectors, 1>;

// The commonest direction of flat surfaces near the sensor's z axis, by mean shift in narrowing cones.
Eigen::Vector3f find_up(const std::vector<Eigen::Vector3f>& normals) {
  Eigen::Vector3f up = Eigen::Vector3f::UnitZ();
  for (const float cone : {0.72F, 0.8F, 0.9F, 0.97F, 0.99F}) {
    Eigen::Vector3f sum = 3 * up;
    for (const Eigen::Vector3f& normal : normals) {
      const float cosine = normal.dot(up);
      if (std::abs(cosine) > cone) sum += cosine * normal;
    }
    up = sum.normalized();
  }
  return up;
}

// The shortest turn that takes `up` to z.
Eigen::Quaternionf levelling(const Eigen::Vector3f& up) {
  return Eigen::Quaternionf(up.norm() + up.z() + 1e-6F, up.y(), -up.x(), 0).normalized();
}

Pose levelled_from_sensor(std::span<const std::uint8_t> place) {
  const Eigen::Vector3f up = Eigen::Vector3f(place[0], place[1], place[2]).array() - kUpSteps;
  return Pose(levelling(up).cast<double>().normalized());
}

Eigen::VectorXf ring_key(std::span<const std::uint8_t> place) {
  return Grid(place.data() + kUpBytes).cast<float>().rowwise().sum().matrix().normalized();
}

}  // namespace

PlaceView::PlaceView(const NeuralField& field, const Pose& field_from_sensor)
    : voxel_size_(field.voxel_size()) {
  const Eigen::Isometry3f sensor_from_field = field_from_sensor.inverse().cast<float>();
  std::vector<Eigen::Vector3f> flat;
  for (std::size_t i = 0; i < field.points().size(); i += 1 + field.points().size() / 3000) {
    const NeuralPoint& point = field.points()[i];
    if (point.roughness < 0.03F) flat.emplace_back(sensor_from_field.linear() * point.normal());
  }
  up_ = (find_up(flat) * kUpSteps).array().round();

  const Eigen::Affine3f levelled = Eigen::Scaling(1 / voxel_size_) * (levelling(up_) * sensor_from_field);
  const Eigen::Vector3f field_up = sensor_from_field.linear().transpose() * up_.normalized();
  for (const NeuralPoint& point : field.points()) {
    if (!point.has_surface() || std::abs(point.normal().dot(field_up)) > 0.8F) continue;
    const Eigen::Vector3f position = levelled * point.position;
    // What is high up shows in a map but seldom in a single scan.
    if (position.z() > kHighest || position.head<2>().norm() > 1.1F * kPlaceRadius) continue;
    const float relief = point.feature.squaredNorm() / kFeatures + point.roughness / 0.05F;
    uprights_.push_back({position.head<2>(), relief / (1 + relief)});
  }
}

std::vector<std::uint8_t> PlaceView::describe(const Eigen::Vector2f& offset) const {
  Eigen::Array<float, kRows, kSectors, Eigen::RowMajor> sums = decltype(sums)::Zero();
  for (const Upright& upright : uprights_) {
    const Eigen::Vector2f at = upright.position - offset;
    const int ring = static_cast<int>(at.norm() * (kRings / kPlaceRadius));
    if (ring >= kRings) continue;
    const float turn = 0.5F + std::atan2(at.y(), at.x()) / (2 * std::numbers::pi_v<float>);
    const int sector = static_cast<int>(turn * kSectors) % kSectors;
    sums(ring, sector) += 1;
    sums(kRings + ring, sector) += upright.detail;
  }
  std::vector<std::uint8_t> place(kPlaceBytes);
  for (std::size_t i = 0; i < kUpBytes; ++i)
    place[i] = static_cast<std::uint8_t>(up_[static_cast<Eigen::Index>(i)] + kUpSteps);
  for (int bin = 0; bin < kRings * kSectors; ++bin) {
    // Saturating makes one scan look like the map that many scans built. Fifteen levels compress well.
    const float count = sums.data()[bin];
    const float level = 15 / (count + kHalfFull);
    for (const int i : {bin, bin + kRings * kSectors}) {
      place[kUpBytes + i] = static_cast<std::uint8_t>(std::lrint(level * sums.data()[i]));
    }
  }
  return place;
}

PlaceQuery::PlaceQuery(const PlaceView& view) {
  // In voxels: a lane or two to either side, whichever axis the sensor drives along.
  for (const auto& [x, y] :
       {std::pair{0.0F, 0.0F}, {0, 6}, {0, -6}, {0, 12}, {0, -12}, {6, 0}, {-6, 0}, {12, 0}, {-12, 0}}) {
    const std::vector<std::uint8_t> place = view.describe({x, y});
    if (viewpoints_.empty()) rings_ = ring_key(place);
    Viewpoint& viewpoint = viewpoints_.emplace_back();
    viewpoint.levelled_from_sensor =
        Eigen::Translation3d(-view.voxel_size() * Eigen::Vector3d(x, y, 0)) * levelled_from_sensor(place);
    const Grid grid(place.data() + kUpBytes);
    const float length = grid.cast<float>().matrix().norm();
    for (int sector = 0; sector < kSectors; ++sector) {
      if ((grid.col(sector) > 0).any()) viewpoint.sectors.push_back(sector);
      for (int row = 0; row < kRows; ++row) {
        if (grid(row, sector) > 0)
          viewpoint.bins.push_back({row, sector, static_cast<float>(grid(row, sector)) / length});
      }
    }
  }
}

float PlaceQuery::ring_distance(std::span<const std::uint8_t> place) const {
  return place.size() == kPlaceBytes ? (ring_key(place) - rings_).squaredNorm() : 2;
}

PlaceMatch PlaceQuery::match(std::span<const std::uint8_t> place) const {
  PlaceMatch best;
  if (place.size() != kPlaceBytes) return best;
  // With each ring written twice, all 60 shifts of a bin are one contiguous run.
  Eigen::Array<float, kRows, 2 * kSectors, Eigen::RowMajor> twice;
  twice.leftCols<kSectors>() = Grid(place.data() + kUpBytes).cast<float>();
  twice.rightCols<kSectors>() = twice.leftCols<kSectors>();
  const Eigen::Array<float, 1, 2 * kSectors> energy = twice.square().colwise().sum();
  const Pose keyframe_from_levelled = levelled_from_sensor(place).inverse();

  for (const Viewpoint& viewpoint : viewpoints_) {
    Shifts product = Shifts::Zero();
    Shifts squared = Shifts::Constant(1 + 0.01F * energy.sum());
    for (const Bin& bin : viewpoint.bins)
      product += bin.value * Eigen::Map<const Shifts>(&twice(bin.row, bin.sector));
    for (const int sector : viewpoint.sectors) squared += Eigen::Map<const Shifts>(energy.data() + sector);
    Eigen::Index shift = 0;
    const float similarity = (product / squared.sqrt()).maxCoeff(&shift);
    if (similarity <= best.similarity) continue;
    const Eigen::AngleAxisd yaw(static_cast<double>(shift) * 360 / kSectors * kDegree,
                                Eigen::Vector3d::UnitZ());
    best = {similarity, keyframe_from_levelled * yaw * viewpoint.levelled_from_sensor};
  }
  return best;
}

}  // namespace cairn
