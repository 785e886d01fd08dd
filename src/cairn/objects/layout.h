#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "cairn/core/detection.h"

namespace cairn {

/// Whether things of this class go about by themselves: people, animals and vehicles.
bool can_move(std::string_view name);

/// The objects of one image, by class and then by distance from its origin (Luo and Zhang).
class Layout {
 public:
  static constexpr std::size_t kMostObjects = 12;

  /// Keeps those with the best scores.
  explicit Layout(std::vector<Detection> objects);

  [[nodiscard]] std::size_t size() const { return objects_.size(); }
  const Detection& operator[](std::size_t index) const { return objects_[index]; }

 private:
  std::vector<Detection> objects_;
};

/// Of the detections whose class, in `classes`, cannot move.
Layout still_layout(std::span<const Detection> detections, std::span<const std::string> classes);

/// The paper's rule: 0 unless every class has the same count, and otherwise the mean overlap of the boxes,
/// paired in order. Two empty layouts score 1.
float strict_similarity(const Layout& a, const Layout& b);

/// How a turn or a step forward moves what is in an image, in fractions of it.
struct ViewShift {
  float zoom = 1;
  float x = 0;
  float y = 0;

  [[nodiscard]] Box operator()(const Box& box) const {
    return {zoom * box.left + x, zoom * box.top + y, zoom * box.right + x, zoom * box.bottom + y};
  }
};

struct LayoutMatch {
  static constexpr std::size_t kFewestPairs = 3;

  float similarity = 0;  ///< From 0 to 1; 0 with too few pairs.
  ViewShift b_from_a{};
  std::vector<std::pair<Detection, Detection>> pairs{};
};

/// Cairn's rule: the overlap of the boxes after the best shift of view, less for objects that only one image
/// has where the other looked too.
LayoutMatch match_layouts(const Layout& a, const Layout& b);

}  // namespace cairn
