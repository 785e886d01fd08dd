#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cairn/core/pose.h"
#include "cairn/map/neural_field.h"

namespace cairn {

/// The polar descriptor's radius, in voxels. It is also how much of the map counts as one place.
constexpr float kPlaceRadius = 120;

/// What stands around the sensor, seen from above. "Up" is the ground's normal, so a tilted sensor sees the
/// same.
class PlaceView {
 public:
  PlaceView(const NeuralField& field, const Pose& field_from_sensor);

  /// The descriptor about a point `offset` voxels from the sensor, as kept in Keyframe::place: for 20 rings
  /// and 60 sectors, how much stands there, and how much of that the features and roughness say is not flat.
  [[nodiscard]] std::vector<std::uint8_t> describe(
      const Eigen::Vector2f& offset = Eigen::Vector2f::Zero()) const;

  [[nodiscard]] float voxel_size() const { return voxel_size_; }

 private:
  struct Upright {
    Eigen::Vector2f position;  ///< Voxels, in the levelled frame.
    float detail;              ///< From 0 (a plane) to 1.
  };

  float voxel_size_;
  Eigen::Vector3f up_;
  std::vector<Upright> uprights_;
};

struct PlaceMatch {
  float similarity = 0;  ///< Up to 1.
  Pose keyframe_from_sensor = Pose::Identity();
};

/// Compares a view with stored descriptors, at every yaw and from several virtual viewpoints. Directions in
/// which the view holds nothing do not count, so a narrow field of view matches its part of a place.
class PlaceQuery {
 public:
  explicit PlaceQuery(const PlaceView& view);

  [[nodiscard]] PlaceMatch match(std::span<const std::uint8_t> place) const;

  /// A cheap measure that ignores yaw, for shortlists: lower is more alike.
  [[nodiscard]] float ring_distance(std::span<const std::uint8_t> place) const;

 private:
  struct Bin {
    int row;
    int sector;
    float value;
  };
  struct Viewpoint {
    Pose levelled_from_sensor;
    std::vector<Bin> bins;     ///< Those that are not empty, scaled to unit length together.
    std::vector<int> sectors;  ///< Those that hold anything.
  };

  std::vector<Viewpoint> viewpoints_;
  Eigen::VectorXf rings_;
};

}  // namespace cairn
