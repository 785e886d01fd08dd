#include "cairn/map/local_map.h"

#include <utility>

#include "cairn/core/parallel.h"
#include "cairn/core/random.h"

namespace cairn {
namespace {

constexpr float kEagerFits = 2;  // After this many, a point is fitted with falling probability.
constexpr float kFlatRoughness = 0.02F;
constexpr float kLeastSpacing = 0.5F;     // voxels between neural points
constexpr float kMostStability = 20;      // so that a parked car that leaves is cleared in a few scans
constexpr float kLabelReach = 1;          // voxels
constexpr std::size_t kViewsKept = 8;     // scans
constexpr std::uint32_t kPruneEvery = 3;  // scans
constexpr float kRecentreAt = 4000;       // voxels from the field's origin

float high_range(const Points& scan) {
  std::vector<float> ranges;
  for (std::size_t i = 0; i < scan.size(); i += 8) ranges.push_back(scan[i].norm());
  const auto high = ranges.begin() + static_cast<std::ptrdiff_t>(ranges.size() * 99 / 100);
  std::nth_element(ranges.begin(), high, ranges.end());
  return *high;
}

Viewpoint viewpoint_of(const Eigen::Isometry3f& field_from_sensor) {
  return {field_from_sensor.translation(), field_from_sensor.linear().col(2)};
}

Points placed(Points scan, const Eigen::Isometry3f& field_from_sensor) {
  for (Eigen::Vector3f& point : scan) point = field_from_sensor * point;
  return scan;
}

}  // namespace

std::vector<AnchoredPoint> LocalMap::integrate(const Points& scan, const Pose& odom_from_sensor) {
  const Eigen::Vector3d position = odom_from_sensor.translation();
  const double travelled =
      visits_.empty()
          ? 0
          : visits_.back().travelled + (position - visits_.back().odom_from_sensor.translation()).norm();
  visits_.push_back({odom_from_sensor, travelled});
  if (scan.empty()) return {};
  if ((position - odom_from_field_.translation()).norm() > kRecentreAt * field_.voxel_size())
    recentre(position);
  radius_ = std::max(0.99F * radius_, 1.2F * high_range(scan));

  const Eigen::Isometry3f field_from_sensor = (odom_from_field_.inverse() * odom_from_sensor).cast<float>();
  const Viewpoint viewpoint = viewpoint_of(field_from_sensor);
  fit_scan(field_, memory_, grow(placed(scan, field_from_sensor), viewpoint.position), viewpoint,
           current_scan());

  views_.emplace_back(scan, field_from_sensor.inverse(), field_.voxel_size());
  if (views_.size() > kViewsKept) views_.pop_front();
  if (current_scan() % kPruneEvery != kPruneEvery - 1) return {};
  return prune(views_.back(), viewpoint.position);
}

void LocalMap::refit(const Points& scan, const Pose& odom_from_sensor) {
  const Eigen::Isometry3f field_from_sensor = (odom_from_field_.inverse() * odom_from_sensor).cast<float>();
  fit_scan(field_, memory_, placed(scan, field_from_sensor), viewpoint_of(field_from_sensor), current_scan());
}

void LocalMap::label(const Points& scan, std::span<const ClassId> labels, const Pose& odom_from_sensor,
                     float unlabelled_weight) {
  if (labels.empty()) return;
  const Points hits = placed(scan, (odom_from_field_.inverse() * odom_from_sensor).cast<float>());
  std::vector<Neighbours> near(hits.size());
  for_each_index(hits.size(), [&](std::size_t i) { near[i] = field_.neighbours(hits[i]); });
  votes_.resize(field_.points().size());
  for (std::size_t i = 0; i < hits.size(); ++i) {
    const float worth = labels[i] == kNoClass ? unlabelled_weight : 1;
    for (const PointId id : near[i]) {
      if (id == kNoPoint || worth == 0) break;
      const Eigen::Vector3f offset = (hits[i] - field_.point(id).position) / field_.voxel_size();
      const float nearness = 1 - offset.squaredNorm() / (kLabelReach * kLabelReach);
      if (nearness <= 0) break;
      votes_[id].add(labels[i], offset, worth * nearness * nearness);
    }
  }
}

bool LocalMap::was_free(const Eigen::Vector3f& at) const {
  return filter_moving_ && views_.size() >= 3 && views_.front().contains(at) &&
         views_[views_.size() / 2].contains(at);
}

// Makes neural points where the scan found new surface, and returns the hits worth fitting to.
Points LocalMap::grow(const Points& hits, const Eigen::Vector3f& origin) {
  enum class Use : std::uint8_t { kSkip, kMoving, kFit, kNew, kOtherSide };
  const float spacing = kLeastSpacing * field_.voxel_size();
  const auto crowded = [&](const Eigen::Vector3f& at) {
    PointId found = kNoPoint;
    field_.for_each_near(at, 1, [&](PointId id) {
      if ((field_.point(id).position - at).squaredNorm() < spacing * spacing) found = id;
    });
    return found;
  };

  std::vector<Use> uses(hits.size());
  std::vector<PointId> owners(hits.size());
  for_each_index(hits.size(), [&](std::size_t i) {
    PointId id = field_.point_in_voxel(hits[i]);
    if (id == kNoPoint) id = crowded(hits[i]);
    owners[i] = id;
    if (id == kNoPoint) {
      uses[i] = was_free(hits[i]) ? Use::kMoving : Use::kNew;
      return;
    }
    // Most of a scan lands on surface that is already fitted, so a point's turns grow rarer as it ages.
    const auto fits = static_cast<float>(memory_[id].fits);
    uses[i] = Random(current_scan(), id).uniform() * fits < kEagerFits ? Use::kFit : Use::kSkip;
    const NeuralPoint& point = field_.point(id);
    if (point.roughness < kFlatRoughness && point.updated + 5 < current_scan() &&
        point.normal().dot((origin - hits[i]).normalized()) < kFacingAway) {
      uses[i] = Use::kOtherSide;
    }
  });

  Points useful;
  for (std::size_t i = 0; i < hits.size(); ++i) {
    if (uses[i] == Use::kMoving) {
      ++moving_points_;
      continue;
    }
    if (uses[i] != Use::kSkip) useful.push_back(hits[i]);
    NeuralPoint fresh;
    fresh.position = hits[i];
    fresh.stability = 1;
    fresh.created = fresh.updated = current_scan();
    if (uses[i] == Use::kNew) {
      if (field_.point_in_voxel(hits[i]) != kNoPoint || crowded(hits[i]) != kNoPoint) continue;
      field_.insert(fresh);
      memory_.emplace_back();
      if (!votes_.empty()) votes_.emplace_back();
      continue;
    }
    NeuralPoint& point = field_.point(owners[i]);
    if (point.updated == current_scan()) continue;
    if (uses[i] == Use::kOtherSide) {
      // The far side of a thin wall takes the voxel; the near side stays in the map.
      displaced_.push_back(anchored(owners[i]));
      fresh.position = point.position;
      point = fresh;
      memory_[owners[i]] = {};
      if (!votes_.empty()) votes_[owners[i]] = {};
    } else {
      point.updated = current_scan();
      point.stability = std::min(point.stability + 1, kMostStability);
    }
  }
  return useful;
}

// Erases what the scan saw through, and hands over what is too far away or was seen too long ago.
std::vector<AnchoredPoint> LocalMap::prune(const FreeSpace& view, const Eigen::Vector3f& origin) {
  enum class Fate : std::uint8_t { kStay, kErase, kLeave };
  const double oldest = visits_.back().travelled - 2 * radius_;
  std::vector<Fate> fates(field_.points().size(), Fate::kStay);
  for_each_index(fates.size(), [&](std::size_t i) {
    NeuralPoint& point = field_.point(static_cast<PointId>(i));
    if (point.updated == current_scan()) return;
    if ((point.position - origin).squaredNorm() > radius_ * radius_ ||
        visits_[point.updated].travelled < oldest) {
      fates[i] = Fate::kLeave;
    } else if (filter_moving_ && view.contains(point.position)) {
      point.stability = point.stability / 2 - 2;
      if (point.stability < 0) fates[i] = Fate::kErase;
    }
  });

  std::vector<AnchoredPoint> leaving = std::exchange(displaced_, {});
  for (auto id = static_cast<PointId>(fates.size()) - 1; id >= 0; --id) {
    if (fates[id] == Fate::kLeave && field_.point(id).has_surface()) leaving.push_back(anchored(id));
    if (fates[id] != Fate::kStay) remove(id);
  }
  return leaving;
}

std::vector<AnchoredPoint> LocalMap::snapshot(std::size_t stride) const {
  std::vector<AnchoredPoint> result;
  if (stride == 1) result = displaced_;
  for (std::size_t index = stride - 1; index < field_.points().size(); index += stride) {
    const auto id = static_cast<PointId>(index);
    if (field_.point(id).has_surface()) result.push_back(anchored(id));
  }
  return result;
}

AnchoredPoint LocalMap::anchored(PointId id) const {
  const NeuralPoint& point = field_.point(id);
  // A point that is seen again after a detour may be out of range from the scans in between.
  const Eigen::Vector3d position = odom_from_field_ * point.position.cast<double>();
  std::uint32_t anchor = point.created + (point.updated - point.created) / 3;
  if ((visits_[anchor].odom_from_sensor.translation() - position).norm() >
      kLongestRange * field_.voxel_size())
    anchor = point.updated;
  return {anchor, votes_.empty() ? ClassFeature{} : votes_[id].feature(point.orientation),
          PointMove(visits_[anchor].odom_from_sensor.inverse() * odom_from_field_)(point)};
}

void LocalMap::remove(PointId id) {
  field_.remove(id);
  memory_[id] = memory_.back();
  memory_.pop_back();
  if (votes_.empty()) return;
  votes_[id] = votes_.back();
  votes_.pop_back();
}

void LocalMap::recentre(const Eigen::Vector3d& odom_position) {
  const double voxel = field_.voxel_size();
  const Pose odom_from_new(Eigen::Translation3d((odom_position / voxel).array().round() * voxel));
  const PointMove move(odom_from_new.inverse() * odom_from_field_);
  const NeuralField old = std::exchange(field_, NeuralField(field_.voxel_size(), field_.decoder()));
  const std::vector<FitMemory> old_memory = std::exchange(memory_, {});
  const std::vector<ClassVotes> old_votes = std::exchange(votes_, {});
  for (std::size_t i = 0; i < old_memory.size(); ++i) {
    if (field_.insert(move(old.points()[i])) == kNoPoint) continue;
    memory_.push_back(old_memory[i]);
    if (!old_votes.empty()) votes_.push_back(old_votes[i]);
  }
  odom_from_field_ = odom_from_new;
  views_.clear();
}

}  // namespace cairn
