#pragma once

// The vector kernels and their data. Each lane is a separate query or neural point, so no kernel sums across
// lanes, and results do not depend on how work is batched.

#include <array>
#include <cstdint>

#include "cairn/map/decoder.h"

namespace cairn {

constexpr int kBatch = 16;
using Lanes = std::array<float, kBatch>;

/// One vector of N numbers for each lane.
template <int N>
struct LaneVectors : std::array<Lanes, N> {
  template <typename Vector>
  void set(int lane, const Vector& vector) {
    for (int i = 0; i < N; ++i) (*this)[i][lane] = vector[i];
  }

  template <typename Vector>
  [[nodiscard]] Vector get(int lane) const {
    Vector vector;
    for (int i = 0; i < N; ++i) vector[i] = (*this)[i][lane];
    return vector;
  }
};

/// Where a NeuralPoint keeps its numbers, in floats.
struct PointLayout {
  static constexpr int kOrientation = 0, kFeature = 4, kPosition = 12, kRoughness = 15, kStride = 20;
};

/// A surface is hidden from a viewer whose direction has a lower cosine with its normal.
constexpr float kFacingAway = -0.25F;

struct alignas(64) QueryBatch {
  LaneVectors<3> position;
  LaneVectors<3> to_viewer;                                    ///< Unit, or zero to see all surfaces.
  std::array<std::array<std::int32_t, kBatch>, 6> neighbours;  ///< Negative for none.
  // Results, as in FieldValue.
  Lanes distance;
  LaneVectors<3> gradient;
  LaneVectors<3> normal;
  Lanes roughness;
};

/// Decodes each query in its neighbours' frames and blends by inverse squared distance.
void blend_neighbours(const Decoder& decoder, const float* points, float voxel_size, QueryBatch& batch);

/// The lower triangle of a symmetric matrix over the features, row by row.
constexpr int kTriangle = kFeatures * (kFeatures + 1) / 2;

/// Positions and distances are in voxels, in each point's own frame.
struct alignas(64) FitBatch {
  static constexpr int kMostRays = 8;
  static constexpr int kRaysAlong = 2;  ///< How many of the rays also give a sample off the surface.

  struct Sample {
    LaneVectors<3> position;
    Lanes weight;  ///< Inverse variance; zero for an unused lane.
  };
  struct SampleAlongRay : Sample {
    Lanes label;
  };

  std::array<Sample, kMostRays> end_points;
  std::array<SampleAlongRay, kRaysAlong> along_rays;
  Sample eikonal;
  LaneVectors<kFeatures> feature;      ///< Updated.
  LaneVectors<kTriangle> information;  ///< What earlier samples say about the feature. Updated.
  Lanes misfit;  ///< Result: the end points' weighted squared distance, before the step.
  int rays;      ///< The most that any lane uses.
};

/// One Gauss-Newton step on each feature, for the cross-entropy and Eikonal terms.
void fit_features(const Decoder& decoder, FitBatch& batch);

}  // namespace cairn
