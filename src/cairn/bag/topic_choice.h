#pragma once

#include "cairn/bag/bag.h"
#include "cairn/core/frame.h"
#include "cairn/core/options.h"
#include "cairn/io/stream_pairing.h"

namespace cairn::bag {

/// The scans to track with; null if `options` or the bag's contents call for a camera. Refuses to guess
/// between equals.
const Topic* choose_lidar(Bag& bag, const Options& options);

/// A topic of images, as its name and first message describe it.
struct ImageTopic {
  const Topic* topic = nullptr;
  std::string base{};  ///< Its name, less a transport's ending such as `/compressed`.
  std::string frame{};
  bool depth = false;
  bool colour = false;
  const Topic* info = nullptr;  ///< Its CameraInfo, if it has one.

  [[nodiscard]] bool rectified() const;
};

struct CameraTopics {
  CameraMode mode = CameraMode::kMono;
  ImageTopic first;
  ImageTopic second;  ///< Right or depth; it has no topic in mono.

  [[nodiscard]] bool paired() const { return mode != CameraMode::kMono; }

  /// How far apart the stamps of a pair may be.
  [[nodiscard]] Stamp tolerance() const {
    return mode == CameraMode::kStereo ? kStereoTolerance : kDepthTolerance;
  }
};

/// `calibrated` are the topics that a calibration file names, which are preferred.
CameraTopics choose_cameras(Bag& bag, const Options& options, const std::vector<std::string>& calibrated);

/// Keeps the items that `prefer` accepts, unless it accepts none.
template <typename Item, typename Prefer>
void narrow(std::vector<Item>& items, const Prefer& prefer) {
  if (std::ranges::any_of(items, prefer)) std::erase_if(items, std::not_fn(prefer));
}

/// Refuses, listing `topics`, if there are several.
void ask_if_several(const Bag& bag, const std::vector<const Topic*>& topics, std::string_view kind,
                    std::string_view option);

}  // namespace cairn::bag
