#pragma once

#include "cairn/bag/frame_tree.h"
#include "cairn/bag/partners.h"
#include "cairn/bag/topic_choice.h"
#include "cairn/io/raw_image.h"

namespace cairn::bag {

struct CameraSetup {
  CameraTopics topics;
  Calibration calibration;
  RawImage first;   ///< Of the first whole frame that can be read.
  RawImage second;  ///< Its right or depth image; empty in mono.
};

/// Chooses the cameras' topics and calibrates them, with notes in the bag.
CameraSetup set_up_cameras(Bag& bag, FrameTree& tree, const Options& options);

/// The right or depth images.
Partners partners_of(Bag& bag, const CameraTopics& topics, Notes& notes);

/// An image that was read from the bag, and can be decoded on any thread.
struct StoredImage {
  std::string label;  ///< Empty if there is no image.
  Bytes bytes;
  ImageMessage message;

  [[nodiscard]] RawImage decode(bool colour) const;
};

StoredImage load_image(const Bag& bag, const ImageTopic& images, const std::optional<Stamped>& item);

}  // namespace cairn::bag
