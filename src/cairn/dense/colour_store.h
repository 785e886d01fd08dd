#pragma once

#include <deque>

#include "cairn/dense/swatch.h"
#include "cairn/map/local_map.h"

namespace cairn {

/// The swatches of a local map's points. A point is known by its place and the scan that made it.
class ColourStore {
 public:
  /// A point of the local map, or one that has just left it.
  struct Name {
    Eigen::Array3d position;  ///< In voxels, in the odometry frame.
    std::uint32_t created;
  };

  /// Adds a view to the swatches of all the points that it shows.
  void paint(const LocalMap& map, const ColourView& view, const Pose& odom_from_camera);

  /// Grey if no view showed the point.
  [[nodiscard]] Swatch find(const Name& name) const;

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  void keep_only(const std::vector<Name>& names);

 private:
  struct Entry {
    Swatch swatch;
    Eigen::Quaternionf orientation = Eigen::Quaternionf::Identity();  ///< The point's, when it was painted.
  };
  using Index = CellMap<std::uint32_t>;

  [[nodiscard]] Index::const_iterator locate(const Name& name) const;

  Index index_;
  std::deque<Entry> entries_;
};

}  // namespace cairn
