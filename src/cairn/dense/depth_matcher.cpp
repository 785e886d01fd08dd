#include "cairn/dense/depth_matcher.h"

#include <algorithm>

namespace cairn {
namespace {

constexpr std::size_t kOutlinesKept = 500;
constexpr float kSameWay = 0.75F;  // The cosine between normals that may belong to one surface.

// In voxels.
constexpr float kCoarseReach = 12;
constexpr float kFineReach = 2;
constexpr float kLeastNoise = 0.08F;
constexpr float kCoarseNoise = 0.25F;

float square(float value) { return value * value; }

Tangent tangent_to(const Facet& plane, const Eigen::Vector3f& at, float variance) {
  return {at, plane.normal, plane.normal.dot(at - plane.position), variance, 1};
}

}  // namespace

DepthSample::DepthSample(std::span<const Facet> on_surfaces, std::span<const Facet> on_outlines)
    : surfaces(on_surfaces.size()) {
  for (const std::span<const Facet> facets : {on_surfaces, on_outlines}) {
    for (const Facet& facet : facets) {
      points.push_back(facet.position);
      normals.push_back(facet.normal);
    }
  }
}

DepthMatcher::DepthMatcher(const DepthGrid& grid, const LocalMap& map, const DepthView& last)
    : grid_(grid),
      field_(map.field()),
      last_(last.points),
      field_from_last_((map.odom_from_field().inverse() * last.odom_from_camera).cast<float>()),
      last_from_field_(field_from_last_.inverse()),
      outlines_(sample_outlines(last.points, kOutlinesKept)) {
  for (Facet& facet : outlines_)
    facet = {field_from_last_ * facet.position, field_from_last_.linear() * facet.normal};
}

float DepthMatcher::variance(const Eigen::Vector3f& point) const {
  return square(kLeastNoise * field_.voxel_size()) + square(grid_.noise() * square(point.z()));
}

std::optional<Facet> DepthMatcher::seen_toward(const Eigen::Vector3f& at) const {
  const std::optional<Eigen::Vector2f> pixel = grid_.pixel(last_from_field_ * at);
  if (!pixel) return {};
  const int cell = grid_.cell(*pixel);
  const std::optional<Eigen::Vector3f> normal = normal_at(last_, cell);
  if (!normal) return {};
  return Facet{field_from_last_ * last_.pixels[cell], field_from_last_.linear() * *normal};
}

std::vector<Tangent> DepthMatcher::match_coarsely(const DepthSample& sample,
                                                  const Pose& field_from_camera) const {
  const Eigen::Isometry3f place = field_from_camera.cast<float>();
  const float reach = kCoarseReach * field_.voxel_size();
  std::vector<Tangent> tangents(sample.normals.size());
  for (std::size_t i = 0; i < sample.surfaces; ++i) {
    const Eigen::Vector3f at = place * sample.points[i];
    const Eigen::Vector3f normal = place.linear() * sample.normals[i];
    const auto fits = [&](const Facet& plane) {
      return plane.normal.dot(normal) > kSameWay && std::abs(plane.normal.dot(at - plane.position)) < reach;
    };
    std::optional<Facet> plane = seen_toward(at);
    if (!plane || !fits(*plane)) {
      const PointId id = field_.nearest(at);
      if (id == kNoPoint || !field_.point(id).has_surface()) continue;
      plane = Facet{field_.point(id).position, field_.point(id).normal()};
      if (!fits(*plane)) continue;
    }
    tangents[i] =
        tangent_to(*plane, at, variance(sample.points[i]) + square(kCoarseNoise * field_.voxel_size()));
  }
  match_outlines(sample, place, reach, tangents);
  for (Tangent& tangent : std::span(tangents).subspan(sample.surfaces))
    tangent.variance += square(kCoarseNoise * field_.voxel_size());
  return tangents;
}

std::vector<Tangent> DepthMatcher::match_finely(const DepthSample& sample,
                                                const Pose& field_from_camera) const {
  const Eigen::Isometry3f place = field_from_camera.cast<float>();
  Points placed(sample.surfaces);
  for (std::size_t i = 0; i < placed.size(); ++i) placed[i] = place * sample.points[i];
  std::vector<FieldValue> values(placed.size());
  field_.evaluate(placed, values, Eigen::Vector3f(place.translation()));

  std::vector<Tangent> tangents(sample.normals.size());
  for (std::size_t i = 0; i < placed.size(); ++i) {
    const FieldValue& value = values[i];
    if (!value.known() || value.normal.dot(place.linear() * sample.normals[i]) < kSameWay) continue;
    tangents[i] = {placed[i], value.normal, value.distance,
                   variance(sample.points[i]) + value.roughness * square(field_.voxel_size()), 1};
  }
  match_outlines(sample, place, kFineReach * field_.voxel_size(), tangents);
  return tangents;
}

void DepthMatcher::match_outlines(const DepthSample& sample, const Eigen::Isometry3f& field_from_camera,
                                  float reach, std::vector<Tangent>& tangents) const {
  for (std::size_t i = sample.surfaces; i < tangents.size(); ++i) {
    const Eigen::Vector3f at = field_from_camera * sample.points[i];
    const Eigen::Vector3f normal = field_from_camera.linear() * sample.normals[i];
    const Facet* nearest = nullptr;
    float least = reach * reach;
    for (const Facet& facet : outlines_) {
      const float squared = (facet.position - at).squaredNorm();
      if (squared >= least || facet.normal.dot(normal) < kSameWay) continue;
      least = squared;
      nearest = &facet;
    }
    // An outline is known to about a cell.
    if (nearest != nullptr)
      tangents[i] = tangent_to(*nearest, at, square(sample.points[i].z() / grid_.focal()));
  }
}

double DepthMatcher::conflict(const DepthSample& sample, const Pose& field_from_camera) const {
  const Eigen::Isometry3f place = field_from_camera.cast<float>();
  int seen_through = 0;
  for (const Eigen::Vector3f& point : std::span(sample.points).first(sample.surfaces)) {
    const Eigen::Vector3f at = place * point;
    const std::optional<Facet> plane = seen_toward(at);
    if (plane &&
        plane->normal.dot(at - plane->position) > field_.voxel_size() + 3 * std::sqrt(variance(point)))
      ++seen_through;
  }
  return seen_through / static_cast<double>(sample.surfaces);
}

}  // namespace cairn
