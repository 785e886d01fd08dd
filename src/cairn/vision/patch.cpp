#include "cairn/vision/patch.h"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <cstring>
#include <opencv2/imgproc.hpp>

#include "cairn/core/image_mat.h"

namespace cairn {
namespace {

constexpr int kLevels = 4;
constexpr float kHalfWindow = (kWindow - 1) / 2.F;
constexpr float kTaperWidth = 3.5F;
constexpr int kMostSteps = 10;
constexpr float kReach = 5;          // Pixels of the level.
constexpr float kFaintestSmear = 2;  // The same.
constexpr float kLeastCorrelation = 0.75F;

// Neighbouring pixels err together, and no patch is quite flat, so the fit's own covariance is too hopeful.
constexpr float kCorrelatedPixels = 10;
constexpr float kLeastError = 0.3F;

// The middle of a window counts most, as its edges may lie at other depths.
struct Taper {
  Taper() {
    for (int y = 0; y < kWindow; ++y) {
      for (int x = 0; x < kWindow; ++x) {
        const Eigen::Vector2f offset = Eigen::Array2i(x, y).cast<float>() - kHalfWindow;
        total += weights[y * kWindowPitch + x] =
            std::exp(-offset.squaredNorm() / (kTaperWidth * kTaperWidth));
      }
    }
  }

  WindowValues weights{};
  float total = 0;
};

std::array<float, 2> pair_of(const Eigen::Vector2f& vector) { return {vector.x(), vector.y()}; }

// What a window should look like, with slopes from which a change of gain or offset has been taken out.
class Template {
 public:
  struct Comparison {
    Eigen::Vector2f move;  // Toward a better fit.
    float correlation;
  };

  Template(const PatchPixels& patch, const WindowPlace& place) {
    model_window(patch, place, taper().weights, model_);
    const Eigen::Vector3f sums(model_.sums.data());
    const Eigen::Matrix3f scatter =
        Eigen::Matrix3f(model_.products.data()) - sums * sums.transpose() / taper().total;
    energy_ = std::max(scatter(0, 0), 0.F) + 1e-3F;
    by_gain_ = scatter.col(0).tail<2>() / energy_;
    const Eigen::Matrix2f hessian = scatter.bottomRightCorner<2, 2>() - by_gain_ * scatter.row(0).tail<2>();
    inverse_hessian_ = (hessian + Eigen::Matrix2f::Identity() * (0.01F * hessian.trace() + 1)).inverse();
  }

  // Nothing if the window around `at` leaves the image.
  [[nodiscard]] std::optional<Comparison> compare(const GreyImage& image, const Eigen::Vector2f& at) const {
    const Eigen::Array2f corner = at.array() - kHalfWindow;
    if (!(corner.x() >= 0 && corner.y() >= 0 && corner.x() < static_cast<float>(image.width - kWindow) &&
          corner.y() < static_cast<float>(image.height - kWindow))) {
      return std::nullopt;
    }
    const Eigen::Array2i whole = corner.cast<int>();
    const int first = whole.y() * image.width + whole.x();
    if (first + kWindow * image.width + kWindowPitch >= image.width * image.height) return std::nullopt;
    const Eigen::Array2f part = corner - whole.cast<float>();
    const WindowSums sums =
        compare_window(&image.pixels[first], image.width, part.x(), part.y(), taper().weights, model_);
    const float mean = sums.values / taper().total;
    const Eigen::Vector3f shared =
        Eigen::Vector3f(sums.products.data()) - mean * Eigen::Vector3f(model_.sums.data());
    const float gain = std::sqrt(energy_ / (std::max(sums.squares - mean * sums.values, 0.F) + 1e-3F));
    return Comparison{inverse_hessian_ * (by_gain_ * shared[0] - shared.tail<2>()) * gain,
                      shared[0] * gain / energy_};
  }

  [[nodiscard]] float slack() const { return std::sqrt(inverse_hessian_.trace()); }

  [[nodiscard]] Eigen::Matrix2f covariance(float correlation) const {
    const float misfit = std::max(2 * (1 - correlation), 0.F) * energy_ / taper().total;
    return kCorrelatedPixels * (misfit + 1) * inverse_hessian_ +
           kLeastError * kLeastError * Eigen::Matrix2f::Identity();
  }

 private:
  static const Taper& taper() {
    static const Taper kTaper;
    return kTaper;
  }

  WindowModel model_;
  float energy_;
  Eigen::Vector2f by_gain_;  // The part of each slope that looks like the values.
  Eigen::Matrix2f inverse_hessian_;
};

}  // namespace

Pyramid make_pyramid(GreyImage image) {
  Pyramid pyramid;
  pyramid.push_back(std::move(image));
  while (pyramid.size() < kLevels) {
    GreyImage half((pyramid.back().width + 1) / 2, (pyramid.back().height + 1) / 2);
    cv::pyrDown(as_mat(pyramid.back()), as_mat(half));
    pyramid.push_back(std::move(half));
  }
  return pyramid;
}

Patch::Patch(const Pyramid& pyramid, int level, const Eigen::Vector2f& pixel, const Eigen::Vector2f& smear)
    : level_(level) {
  const GreyImage& image = pyramid[level];
  const Eigen::Vector2f at = pixel / static_cast<float>(1 << level);
  const Eigen::Array2i corner = at.cast<int>().array() - (kPatchSide / 2 - 1);
  centre_ = at - corner.matrix().cast<float>();
  if (const Eigen::Vector2f line = smear / static_cast<float>(1 << level); line.norm() > kFaintestSmear) {
    pixels_ =
        smear_patch(image.pixels.data(), image.width, image.height, corner.x(), corner.y(), pair_of(line));
    return;
  }
  const bool inside = corner.x() >= 0 && corner.x() + kPatchSide <= image.width;
  for (int y = 0; y < kPatchSide; ++y) {
    const std::uint8_t* from = image.row(std::clamp(corner.y() + y, 0, image.height - 1));
    std::uint8_t* to = &pixels_[std::size_t{kPatchSide} * y];
    if (inside) {
      std::memcpy(to, from + corner.x(), kPatchSide);
    } else {
      for (int x = 0; x < kPatchSide; ++x) to[x] = from[std::clamp(corner.x() + x, 0, image.width - 1)];
    }
  }
}

Patch Patch::smeared(const Eigen::Vector2f& smear) const {
  Patch result = *this;
  if (const Eigen::Vector2f line = smear / static_cast<float>(1 << level_); line.norm() > kFaintestSmear)
    result.pixels_ = smear_patch(pixels_.data(), kPatchSide, kPatchSide, 0, 0, pair_of(line));
  return result;
}

float Patch::slack() const {
  return Template(pixels_, {pair_of(centre_.array() - (kHalfWindow + 1)), {1, 0}, {0, 1}}).slack();
}

[[gnu::flatten]] std::optional<Alignment> Patch::align(const Pyramid& pyramid, const Eigen::Vector2f& start,
                                                       const Eigen::Matrix2f& warp,
                                                       const Eigen::Vector2f& smear) const {
  const float growth = warp.determinant() * static_cast<float>(1 << (2 * level_));
  if (!(growth > 0.3F && growth < 200)) return std::nullopt;
  const int level = std::clamp(static_cast<int>(std::log2(growth) / 2 + 0.4F), 0, kLevels - 1);
  const auto size = static_cast<float>(1 << level);
  const Eigen::Matrix2f patch_from_window = warp.inverse() * (size / static_cast<float>(1 << level_));
  if (!patch_from_window.allFinite()) return std::nullopt;
  const Template expected(pixels_, {pair_of(centre_ - patch_from_window.rowwise().sum() * (kHalfWindow + 1)),
                                    pair_of(patch_from_window.col(0)), pair_of(patch_from_window.col(1))});

  Eigen::Vector2f at = start / size;
  GreyImage smeared;
  Eigen::Vector2f origin = Eigen::Vector2f::Zero();  // Of the image that is searched.
  if (smear.norm() > kFaintestSmear * size) {
    if (!expected.compare(pyramid[level], at)) return std::nullopt;
    const Patch around(pyramid, level, start, smear);
    smeared = GreyImage(kPatchSide, kPatchSide + 1);  // The spare row is for reads past a window's end.
    std::ranges::copy(around.pixels_, smeared.pixels.begin());
    origin = at - around.centre_;
  }
  const GreyImage& image = smeared.empty() ? pyramid[level] : smeared;

  // Inverse compositional Lucas-Kanade.
  for (int step = 0; step < kMostSteps; ++step) {
    const std::optional<Template::Comparison> compared = expected.compare(image, at - origin);
    if (!compared) return std::nullopt;
    const auto& [move, correlation] = *compared;
    at += move;
    if ((at - start / size).norm() > kReach) return std::nullopt;
    if (move.norm() > 0.04F && step + 1 < kMostSteps) continue;
    if (correlation < kLeastCorrelation || move.norm() > 0.2F) return std::nullopt;
    return Alignment{at * size, expected.covariance(correlation) * size * size, correlation};
  }
  return std::nullopt;
}

}  // namespace cairn
