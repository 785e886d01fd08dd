#pragma once

#include <Eigen/Core>
#include <array>
#include <optional>
#include <vector>

#include "cairn/core/image.h"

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
  Patch(const Pyramid& pyramid, int level, const Eigen::Vector2f& pixel);

  /// Looks within a few pixels of `start`, at the level that suits the patch's size there. `warp` takes
  /// full-pixel offsets in the patch's own image to those in `pyramid`. Gain and offset may differ. The patch
  /// is first blurred along `smear`, a line in the full pixels of `pyramid`.
  [[nodiscard]] std::optional<Alignment> align(const Pyramid& pyramid, const Eigen::Vector2f& start,
                                               const Eigen::Matrix2f& warp,
                                               const Eigen::Vector2f& smear = Eigen::Vector2f::Zero()) const;

  [[nodiscard]] int level() const { return level_; }
  [[nodiscard]] std::uint8_t grey() const { return pixels_[kSide * (kSide + 1) / 2]; }

 private:
  static constexpr int kSide = 22;

  [[nodiscard]] float sample(const Eigen::Vector2f& offset) const;

  std::array<std::uint8_t, static_cast<std::size_t>(kSide) * kSide> pixels_;
  Eigen::Vector2f centre_;
  int level_;
};

}  // namespace cairn
