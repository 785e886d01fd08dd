#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cairn/core/detection.h"
#include "cairn/core/pose_edge.h"
#include "cairn/core/sparse_map.h"
#include "cairn/map/class_feature.h"
#include "cairn/map/colour.h"
#include "cairn/map/neural_field.h"
#include "cairn/map/packed_point.h"

namespace cairn {

/// A pose that neural points are fixed to. Moving it moves and turns them, which is all that deformation
/// takes.
struct Keyframe {
  Pose world_from_sensor = Pose::Identity();
  Stamp stamp{};
  std::uint32_t recording = 0;  ///< 0, then one more for each recording that extended the map.
  std::uint64_t frame = 0;      ///< Its input frame in that recording.
  std::vector<PackedPoint> points;
  std::vector<std::uint8_t> place;       ///< Its polar descriptor, or empty.
  std::vector<ColourFeature> colours{};  ///< One for each point, or none.
  std::vector<ClassFeature> classes{};   ///< The same.

  /// The first point with a known class gives the keyframe its `classes`.
  void add(const PackedPoint& point, const ClassFeature& feature);
  std::vector<Detection> objects{};  ///< What a detector found in its image.
};

/// The whole elastic map.
struct NeuralMap {
  float voxel_size = 0;
  Decoder decoder = shipped_decoder();
  std::vector<Keyframe> keyframes;
  std::vector<PoseEdge> edges;  ///< Between keyframes, by index.
  SparseMap sparse;
  ColourDecoder colour_decoder = shipped_colour_decoder();

  [[nodiscard]] std::size_t point_count() const;
  [[nodiscard]] bool coloured() const;
  [[nodiscard]] bool labelled() const;

  /// Whether cameras made it. Its keyframes are then optical frames: x right, y down and z forward.
  [[nodiscard]] bool from_cameras() const { return !sparse.features.empty(); }

  /// The keyframes that edges connect to the first, in order. Any others belong to pieces that never met it,
  /// whose poses are in frames of their own.
  [[nodiscard]] std::vector<KeyframeId> main_piece() const;

  /// The landmarks that are fixed to the keyframes of `piece`, which are in order.
  [[nodiscard]] std::vector<const MapLandmark*> landmarks_of(std::span<const KeyframeId> piece) const;

  /// Adds the points of one keyframe, as they lie now, to the free voxels of a field in another frame.
  void add_to(NeuralField& field, const Pose& field_from_world, KeyframeId keyframe) const;
};

}  // namespace cairn
