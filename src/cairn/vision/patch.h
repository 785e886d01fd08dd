#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

#include "cairn/core/image.h"
#include "cairn/vision/patch_kernels.h"

namespace cairn {

/// An image, then at half the size, and so on. Pixel (0, 0) is the same spot in all.
using Pyramid = std::vector<GreyImage>;

Pyramid make_pyramid(GreyImage image);

/// Where a patch was found, in full pixels.
struct Alignment {
  Eigen::Vector2f pixel;
  Eigen::Matrix2f covariance;  ///< Long along an edge, or along the smear of a blurred image.
  float correlation;
};

/// The pixels around a point, kept to find the same point again to a fraction of a pixel.
class Patch {
 public:
  /// It is blurred along `smear`, a line in full pixels.
  Patch(const Pyramid& pyramid, int level, const Eigen::Vector2f& pixel,
        const Eigen::Vector2f& smear = Eigen::Vector2f::Zero());

  /// The same once the image is gone. Only a smear of a few pixels has room.
  [[nodiscard]] Patch smeared(const Eigen::Vector2f& smear) const;

  /// Looks within a few pixels of `start`, at the level that suits the patch's size there. `warp` takes
  /// full-pixel offsets in the patch's own image to those in `pyramid`. Gain and offset may differ. The image
  /// is first blurred along `smear`.
  [[nodiscard]] std::optional<Alignment> align(const Pyramid& pyramid, const Eigen::Vector2f& start,
                                               const Eigen::Matrix2f& warp,
                                               const Eigen::Vector2f& smear = Eigen::Vector2f::Zero()) const;

  /// How far, in its own pixels, noise of one grey level would make it slide.
  [[nodiscard]] float slack() const;

  [[nodiscard]] int level() const { return level_; }
  [[nodiscard]] std::uint8_t grey() const { return pixels_[kPatchSide * (kPatchSide + 1) / 2]; }

 private:
  PatchPixels pixels_{};
  Eigen::Vector2f centre_;
  int level_;
};

}  // namespace cairn
