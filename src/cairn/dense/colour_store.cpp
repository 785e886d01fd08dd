#include "cairn/dense/colour_store.h"

#include "cairn/core/parallel.h"

namespace cairn {
namespace {

// Cells of a quarter voxel never hold two points, which are at least half a voxel apart.
std::uint64_t key_of(const Eigen::Array3d& position, std::uint32_t created) {
  return cell_key((4 * position).floor().cast<int>()) ^ created * 0x9E3779B97F4A7C15;
}

}  // namespace

void ColourStore::paint(const LocalMap& map, const ColourView& view, const Pose& odom_from_camera) {
  if (view.image.empty()) return;
  struct Sighting {
    const NeuralPoint* point;
    Entry* entry;
    Eigen::Vector2f pixel;
  };
  const Pose camera_from_field = odom_from_camera.inverse() * map.odom_from_field();
  const Eigen::Isometry3f place = camera_from_field.cast<float>();
  std::vector<Sighting> sightings;
  for (const NeuralPoint& point : map.field().points()) {
    const std::optional<Eigen::Vector2f> pixel = view.grid.pixel(place * point.position);
    if (!pixel || !point.has_surface()) continue;
    const Name name{map.odom_from_field() * point.position.cast<double>() / view.voxel_size, point.created};
    auto found = locate(name);
    if (found == index_.end()) {
      found = index_.emplace(key_of(name.position, name.created), entries_.size()).first;
      entries_.emplace_back();
    }
    sightings.push_back({&point, &entries_[found->second], *pixel});
  }

  const PointMove move(camera_from_field);
  for_each_index(sightings.size(), [&](std::size_t i) {
    const auto& [point, entry, pixel] = sightings[i];
    // A point that was given a new plane has its spots elsewhere.
    if (!entry->orientation.isApprox(point->orientation)) *entry = {{}, point->orientation};
    entry->swatch.add(view, move(*point), pixel);
  });
}

// A position that has been through other frames may have been rounded into the next cell.
ColourStore::Index::const_iterator ColourStore::locate(const Name& name) const {
  constexpr double kRounding = 0.005;
  auto found = index_.find(key_of(name.position, name.created));
  if (found != index_.end() || key_of(name.position - kRounding, 0) == key_of(name.position + kRounding, 0))
    return found;
  for (int corner = 0; corner < 8 && found == index_.end(); ++corner) {
    const Eigen::Array3d side = Eigen::Array3i(corner & 1, corner >> 1 & 1, corner >> 2).cast<double>();
    found = index_.find(key_of(name.position + kRounding * (2 * side - 1), name.created));
  }
  return found;
}

Swatch ColourStore::find(const Name& name) const {
  const auto found = locate(name);
  return found == index_.end() ? Swatch() : entries_[found->second].swatch;
}

void ColourStore::keep_only(const std::vector<Name>& names) {
  ColourStore kept;
  for (const Name& name : names) {
    const auto found = locate(name);
    if (found != index_.end() && kept.index_.emplace(found->first, kept.size()).second)
      kept.entries_.push_back(entries_[found->second]);
  }
  *this = std::move(kept);
}

}  // namespace cairn
