#include "cairn/vision/patch.h"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "cairn/core/image_mat.h"

namespace cairn {
namespace {

constexpr int kLevels = 4;
constexpr int kWindow = 12;  // Pixels compared, each way.
constexpr float kHalfWindow = (kWindow - 1) / 2.F;
constexpr float kTaperWidth = 3.5F;
constexpr int kMostSteps = 10;
constexpr float kReach = 5;          // Pixels of the level.
constexpr float kSampleSpacing = 2;  // Along a smear, in pixels of the level.
constexpr float kMostSamples = 12;
constexpr float kLeastCorrelation = 0.75F;

// Neighbouring pixels err together, and no patch is quite flat, so the fit's own covariance is too hopeful.
constexpr float kCorrelatedPixels = 10;
constexpr float kLeastError = 0.3F;

template <int Side>
using Square = Eigen::Array<float, Side, Side, Eigen::RowMajor>;
using Window = Square<kWindow>;

std::optional<Window> read_window(const GreyImage& image, const Eigen::Vector2f& at) {
  const Eigen::Array2f corner = at.array() - kHalfWindow;
  if (!(corner.minCoeff() >= 0 && corner.x() < static_cast<float>(image.width - kWindow) &&
        corner.y() < static_cast<float>(image.height - kWindow))) {
    return std::nullopt;
  }
  const Eigen::Array2i whole = corner.cast<int>();
  const Eigen::Array2f part = corner - whole.cast<float>();
  Eigen::Array<float, kWindow + 1, kWindow, Eigen::RowMajor> rows;
  for (int y = 0; y <= kWindow; ++y) {
    std::array<std::uint8_t, 16> bytes{};  // A whole vector, which compilers convert at once.
    std::copy_n(image.row(whole.y() + y) + whole.x(), kWindow + 1, bytes.begin());
    Eigen::Array<float, 1, 16> row;
    for (int x = 0; x < 16; ++x) row[x] = bytes[x];
    rows.row(y) = row.head<kWindow>() + part.x() * (row.segment<kWindow>(1) - row.head<kWindow>());
  }
  return (1 - part.y()) * rows.topRows<kWindow>() + part.y() * rows.bottomRows<kWindow>();
}

// The middle of a window counts most, as its edges may lie at other depths.
const Window& taper() {
  static const Window kTaper = Window::NullaryExpr([](Eigen::Index y, Eigen::Index x) {
    const Eigen::Vector2f offset(static_cast<float>(x) - kHalfWindow, static_cast<float>(y) - kHalfWindow);
    return std::exp(-offset.squaredNorm() / (2 * kTaperWidth * kTaperWidth));
  });
  return kTaper;
}

// What a window should look like, with gradients from which a change of gain or offset has been taken out.
struct Template {
  explicit Template(const Square<kWindow + 2>& bordered) {
    const auto shifted = [&](int x, int y) -> Window {
      return bordered.block<kWindow, kWindow>(1 + y, 1 + x);
    };
    values = level(shifted(0, 0));
    energy = values.square().sum() + 1e-3F;
    const auto gradient = [&](int x, int y) -> Window {
      const Window slope = level((shifted(x, y) - shifted(-x, -y)) / 2);
      return slope - values * ((slope * values).sum() / energy);
    };
    along_x = gradient(1, 0);
    along_y = gradient(0, 1);
    const float mixed = (along_x * along_y).sum();
    Eigen::Matrix2f hessian;
    hessian << along_x.square().sum(), mixed, mixed, along_y.square().sum();
    inverse_hessian = (hessian + Eigen::Matrix2f::Identity() * (0.01F * hessian.trace() + 1)).inverse();
  }

  static Window level(const Window& window) {
    static const Window kShare = taper().square() / taper().square().sum();
    return (window - (window * kShare).sum()) * taper();
  }

  Window values, along_x, along_y;
  float energy;
  Eigen::Matrix2f inverse_hessian;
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

Patch::Patch(const Pyramid& pyramid, int level, const Eigen::Vector2f& pixel) : level_(level) {
  const GreyImage& image = pyramid[level];
  const Eigen::Vector2f at = pixel / static_cast<float>(1 << level);
  const Eigen::Array2i corner = at.cast<int>().array() - (kSide / 2 - 1);
  centre_ = at - corner.matrix().cast<float>();
  for (int y = 0; y < kSide; ++y) {
    const std::uint8_t* row = image.row(std::clamp(corner.y() + y, 0, image.height - 1));
    for (int x = 0; x < kSide; ++x)
      pixels_[y * kSide + x] = row[std::clamp(corner.x() + x, 0, image.width - 1)];
  }
}

float Patch::sample(const Eigen::Vector2f& offset) const {
  const float x = std::clamp(centre_.x() + offset.x(), 0.F, kSide - 1.001F);
  const float y = std::clamp(centre_.y() + offset.y(), 0.F, kSide - 1.001F);
  const int column = static_cast<int>(x);
  const int row = static_cast<int>(y);
  const std::uint8_t* at = &pixels_[row * kSide + column];
  const auto blend = [](float a, float b, float share) { return a + share * (b - a); };
  const float across = x - static_cast<float>(column);
  return blend(blend(at[0], at[1], across), blend(at[kSide], at[kSide + 1], across),
               y - static_cast<float>(row));
}

std::optional<Alignment> Patch::align(const Pyramid& pyramid, const Eigen::Vector2f& start,
                                      const Eigen::Matrix2f& warp, const Eigen::Vector2f& smear) const {
  const float area = warp.determinant() * static_cast<float>(1 << (2 * level_));
  if (!(area > 0.3F && area < 200)) return std::nullopt;
  const int level = std::clamp(static_cast<int>(std::log2(area) / 2 + 0.4F), 0, kLevels - 1);
  const auto size = static_cast<float>(1 << level);
  const Eigen::Matrix2f patch_from_window = warp.inverse() * (size / static_cast<float>(1 << level_));
  const float samples = std::min(std::floor(smear.norm() / size / kSampleSpacing) + 1, kMostSamples);
  Square<kWindow + 2> bordered = Square<kWindow + 2>::Zero();
  for (int i = 0; i < static_cast<int>(samples); ++i) {
    const Eigen::Vector2f shift = smear / size * ((static_cast<float>(i) + 0.5F) / samples - 0.5F);
    for (int y = 0; y < kWindow + 2; ++y) {
      Eigen::Vector2f offset =
          patch_from_window *
          (shift + Eigen::Vector2f(-kHalfWindow - 1, static_cast<float>(y) - kHalfWindow - 1));
      for (int x = 0; x < kWindow + 2; ++x, offset += patch_from_window.col(0))
        bordered(y, x) += sample(offset);
    }
  }
  const Template expected(bordered / samples);

  // Inverse compositional Lucas-Kanade.
  Eigen::Vector2f at = start / size;
  for (int step = 0; step < kMostSteps; ++step) {
    const std::optional<Window> read = read_window(pyramid[level], at);
    if (!read) return std::nullopt;
    const Window window = Template::level(*read);
    const float energy = window.square().sum() + 1e-3F;
    const Eigen::Vector2f pull((window * expected.along_x).sum(), (window * expected.along_y).sum());
    const Eigen::Vector2f move = expected.inverse_hessian * pull * -std::sqrt(expected.energy / energy);
    at += move;
    if ((at - start / size).norm() > kReach) return std::nullopt;
    if (move.norm() > 0.04F && step + 1 < kMostSteps) continue;

    const float correlation = (window * expected.values).sum() / std::sqrt(energy * expected.energy);
    if (correlation < kLeastCorrelation || move.norm() > 0.2F) return std::nullopt;
    const float misfit = std::max(2 * (1 - correlation), 0.F) * expected.energy / taper().square().sum();
    const Eigen::Matrix2f covariance = kCorrelatedPixels * (misfit + 1) * expected.inverse_hessian +
                                       kLeastError * kLeastError * Eigen::Matrix2f::Identity();
    return Alignment{at * size, covariance * size * size, correlation};
  }
  return std::nullopt;
}

}  // namespace cairn
