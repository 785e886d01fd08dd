#pragma once

#include "cairn/core/options.h"
#include "cairn/features/word_index.h"
#include "cairn/slam/object_places.h"

namespace cairn {

/// Recognises where a camera is. Proximity, words and objects propose keyframes, and geometry decides.
class CameraPlaces {
 public:
  /// Indexes the loaded keyframes.
  CameraPlaces(const CameraAtlas& atlas, const Options& options);

  /// Finds a view anywhere in the map by its words, or near `hint` (world_from_camera) if there is one.
  [[nodiscard]] std::optional<Fix> relocalise(const CameraAtlas& atlas, const View& view,
                                              const std::optional<Pose>& hint) const;

  /// The same by the view's objects, which are worth detecting only if it `knows_objects`.
  std::optional<Fix> relocalise_by_objects(CameraSession& session, const View& view,
                                           std::span<const Detection> detections) const;
  [[nodiscard]] bool knows_objects() const { return !layouts_.empty(); }

  /// Indexes the newest keyframe, whose view this is. Returns whether that closed a loop, or joined a piece.
  bool add_keyframe(CameraSession& session, const View& view);

 private:
  [[nodiscard]] Layout layout_of(const CameraAtlas& atlas, std::span<const Detection> detections) const;
  bool find_loop(CameraSession& session, const View& view, const WordIndex::Bag& bag,
                 const Layout& layout) const;

  bool loops_;
  bool by_words_;
  bool by_objects_;
  WordIndex words_;
  LayoutIndex layouts_;
};

}  // namespace cairn
