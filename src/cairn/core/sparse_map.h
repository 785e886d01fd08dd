#pragma once

#include <string>
#include <vector>

#include "cairn/core/descriptor.h"
#include "cairn/core/pose_edge.h"

namespace cairn {

/// A point that a camera can recognise, at rest.
struct MapLandmark {
  Eigen::Vector3f position = Eigen::Vector3f::Zero();  ///< In the frame of the first of `seen_by`.
  Descriptor descriptor{};
  std::uint8_t grey = 0;
  std::vector<KeyframeId> seen_by;  ///< Never empty.

  bool operator==(const MapLandmark&) const = default;
};

/// The part of a map that cameras localise in.
struct SparseMap {
  std::string features;  ///< The extractor that made the descriptors; empty in a LiDAR's map.
  bool metric = true;    ///< False where one camera left the unit of length unknown.
  std::vector<MapLandmark> landmarks;
  std::vector<std::string> object_classes{};  ///< The names of the labels in the keyframes' `objects`.

  bool operator==(const SparseMap&) const = default;
};

}  // namespace cairn
