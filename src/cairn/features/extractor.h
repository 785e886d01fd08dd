#pragma once

#include <Eigen/Core>
#include <memory>
#include <string_view>
#include <vector>

#include "cairn/core/descriptor.h"
#include "cairn/core/image.h"

namespace cairn {

struct Keypoint {
  Eigen::Vector2f pixel = Eigen::Vector2f::Zero();  ///< In the full image.
  float scale = 1;     ///< Full pixels to one of the image that it was found in; about its uncertainty.
  float strength = 0;  ///< Ranks the keypoints of one image.
};

struct Features {
  std::vector<Keypoint> keypoints;
  std::vector<Descriptor> descriptors;  ///< One for each.
};

/// Finds keypoints, spread over the image, and describes them. `extract` runs on the calling thread, and
/// several threads may call it at once.
class Extractor {
 public:
  virtual ~Extractor() = default;
  [[nodiscard]] virtual Features extract(const GreyImage& image, int count) const = 0;

  /// The Hamming distance up to which two descriptors may well show the same point.
  [[nodiscard]] virtual int match_distance() const = 0;
};

/// `name` is a value of the option `features`. Throws InputError for any other.
std::unique_ptr<Extractor> make_extractor(std::string_view name);

}  // namespace cairn
