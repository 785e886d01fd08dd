#include "cairn/dense/dense_mapper.h"

#include <algorithm>
#include <cmath>

#include "cairn/core/median.h"
#include "cairn/dense/cell_labels.h"
#include "cairn/map/thinning.h"

namespace cairn {
namespace {

constexpr std::size_t kFewestDepths = 100;
constexpr float kLeastVoxel = 0.03F, kMostVoxel = 0.5F;  // metres
constexpr float kCellsPerVoxel = 3.3F;                   // At the median depth.
constexpr float kWidestCell = 1.2F;                      // Voxels. Sparser points would span no surface.

// Detectors miss far more than they invent, so a point outside every box says less than one inside.
constexpr float kUndetectedWeight = 0.3F;

Pose depth_offset(const Frame& frame, const Twist& velocity) {
  return exp_se3(velocity * (frame.depth.empty() ? 0 : to_seconds(frame.depth_stamp - frame.stamp)));
}

// The local map takes a sensor's z to be up.
Pose camera_from_upright() {
  Pose pose = Pose::Identity();
  pose.linear() << 0, -1, 0, 0, 0, -1, 1, 0, 0;
  return pose;
}

// 0 if there is too little depth to tell.
float derive_voxel_size(const DepthGrid& grid, const PointImage& points) {
  std::vector<float> depths;
  for (const Eigen::Vector3f& point : points.pixels) {
    if (point.z() > 0) depths.push_back(point.z());
  }
  if (depths.size() < kFewestDepths) return 0;
  const float middle = median(std::move(depths));
  const float size = std::max(kCellsPerVoxel * middle / grid.focal(), grid.noise() * middle * middle);
  return std::clamp(std::round(size * 200) / 200, kLeastVoxel, kMostVoxel);
}

}  // namespace

DenseMapper::DenseMapper(const Rig& rig, Options options, float voxel_size, const Decoder& decoder)
    : grid_(rig),
      options_(std::move(options)),
      voxel_size_(voxel_size > 0 ? voxel_size : static_cast<float>(options_.voxel_size)),
      decoder_(decoder) {}

// Unless the user says how far, depth is used while its noise stays under a voxel and its cells are dense
// enough.
PointImage DenseMapper::within_range(PointImage points) const {
  const float deepest =
      std::min(std::sqrt(voxel_size_ / grid_.noise()), kWidestCell * voxel_size_ * grid_.focal());
  const auto nearest = static_cast<float>(options_.min_range);
  const auto farthest = static_cast<float>(options_.max_range);
  for (Eigen::Vector3f& point : points.pixels) {
    const float range = point.norm();
    if (range < nearest || range > kLongestRange * voxel_size_ ||
        (farthest > 0 ? range > farthest : point.z() > deepest))
      point.setZero();
  }
  return points;
}

void DenseMapper::integrate(const Frame& frame, KeyframeId keyframe, const Pose& odom_from_camera,
                            const Twist& velocity) {
  PointImage points = grid_.measure(frame);
  if (voxel_size_ == 0) voxel_size_ = derive_voxel_size(grid_, points);
  if (voxel_size_ == 0) return;
  points = within_range(std::move(points));
  const Eigen::Matrix3f turn = camera_from_upright().linear().transpose().cast<float>();
  Scan scan;
  for (const Eigen::Vector3f& point : points.pixels) {
    if (point.z() > 0) scan.points.emplace_back(turn * point);
  }
  if (scan.points.size() < kFewestDepths) return;

  const Pose camera_from_depth = depth_offset(frame, velocity);
  anchors_.push_back({keyframe, odom_from_camera, camera_from_depth * camera_from_upright()});
  last_ = {std::move(points), odom_from_camera * camera_from_depth};
  if (!local_) local_.emplace(voxel_size_, options_.filter_moving, decoder_);
  for (const AnchoredPoint& anchored : local_->integrate(
           thinned(scan, voxel_size_ / 2).points, odom_from_camera * anchors_.back().camera_from_scan)) {
    left_.push_back({anchored, colours_.find(name_of(anchored))});
  }

  last_labelled_ = !frame.labels.empty();
  if (last_labelled_) learn_labels(frame, last_.points, odom_from_camera, camera_from_depth);
  colours_.paint(*local_, {grid_, last_.points, ColourPyramid(frame), voxel_size_}, odom_from_camera);
  if (colours_.size() > 2 * local_->field().points().size()) {
    std::vector<ColourStore::Name> names;
    for (const AnchoredPoint& anchored : local_->snapshot()) names.push_back(name_of(anchored));
    colours_.keep_only(names);
  }
}

void DenseMapper::label(const Frame& frame, const Pose& odom_from_camera, const Twist& velocity) {
  if (!local_ || last_labelled_ || frame.labels.empty()) return;
  learn_labels(frame, within_range(grid_.measure(frame)), odom_from_camera, depth_offset(frame, velocity));
}

void DenseMapper::label(KeyframeId keyframe, std::span<const Detection> objects) {
  if (!local_ || anchors_.back().keyframe != keyframe) return;
  const LabelledPoints seen = label_by_boxes(grid_, last_.points, objects);
  local_->label(seen.points, seen.labels, last_.odom_from_camera, kUndetectedWeight);
}

void DenseMapper::learn_labels(const Frame& frame, const PointImage& points, const Pose& odom_from_camera,
                               const Pose& camera_from_depth) {
  const LabelledPoints seen = label_by_image(grid_, points, frame.labels, camera_from_depth.cast<float>());
  local_->label(seen.points, seen.labels, odom_from_camera * camera_from_depth);
}

std::optional<DepthPose> DenseMapper::track(const Frame& frame, std::span<const Pose> guesses) const {
  if (!local_) return {};
  return register_depth(grid_, *local_, last_, within_range(grid_.measure(frame)), guesses);
}

ColourStore::Name DenseMapper::name_of(const AnchoredPoint& anchored) const {
  const Anchor& anchor = anchors_[anchored.anchor];
  const Eigen::Vector3d in_camera = anchor.camera_from_scan * anchored.point.position.cast<double>();
  return {anchor.odom_from_camera * in_camera / voxel_size_, anchored.point.created};
}

void DenseMapper::store(const AnchoredPoint& anchored, const Swatch& swatch, const ColourEncoder& encoder,
                        NeuralMap& map) const {
  const Anchor& anchor = anchors_[anchored.anchor];
  const NeuralPoint point = PointMove(anchor.camera_from_scan)(anchored.point);
  if (!point.has_surface() || !packable(point.position, voxel_size_)) return;
  Keyframe& keyframe = map.keyframes.at(anchor.keyframe);
  keyframe.add(pack(point, voxel_size_), anchored.classes);
  keyframe.colours.push_back(encoder(swatch));
}

void DenseMapper::store_left(NeuralMap& map) {
  if (local_) map.voxel_size = voxel_size_;
  if (left_.empty()) return;
  const ColourEncoder encoder(map.colour_decoder);
  for (const auto& [anchored, swatch] : left_) store(anchored, swatch, encoder, map);
  left_.clear();
}

void DenseMapper::store_all(NeuralMap& map, std::size_t stride) const {
  if (!local_) return;
  map.voxel_size = voxel_size_;
  const ColourEncoder encoder(map.colour_decoder);
  for (const auto& [anchored, swatch] : left_) store(anchored, swatch, encoder, map);
  for (const AnchoredPoint& anchored : local_->snapshot(stride))
    store(anchored, colours_.find(name_of(anchored)), encoder, map);
}

}  // namespace cairn
