#include "cairn/deepvo/road_view.h"

#include <Eigen/Geometry>
#include <opencv2/imgproc.hpp>

#include "cairn/core/image_mat.h"

namespace cairn {
namespace {

constexpr double kBlockFocal = 240;  // Training images are averaged down to this, and then interpolated.

cv::Mat as_pairs(const Image<std::array<std::int16_t, 2>>& image) {
  return {image.height, image.width, CV_16SC2, const_cast<std::int16_t*>(image.pixels.front().data())};
}

}  // namespace

RoadView::RoadView(const Camera& camera) : sources_(kWidth, kHeight), fractions_(kWidth, kHeight) {
  const Eigen::Array2d size(camera.width, camera.height);
  block_ = (camera.focal.array() / kBlockFocal).round().max(1).min(size).cast<int>();
  const Eigen::Array2d block = block_.cast<double>();
  const Eigen::Array2d last = (size / block).floor() - 1;
  cv::Mat_<cv::Vec2f> sources(kHeight, kWidth);
  Eigen::AlignedBox2d used;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      const Eigen::Vector2d ray(x - (kWidth - 1) / 2.0, y - (kHeight - 1) / 2.0);
      const Eigen::Vector2d at = ((camera.pixel(ray / kFocal).array() + 0.5) / block - 0.5).max(0).min(last);
      used.extend(at);
      sources(y, x) = cv::Vec2d(at.x(), at.y());
    }
  }
  first_ = used.min().array().floor().cast<int>();
  count_ = used.max().array().ceil().cast<int>() - first_ + 1;
  sources -= cv::Scalar(first_.x(), first_.y());
  cv::convertMaps(sources, cv::noArray(), as_pairs(sources_), as_mat(fractions_), CV_16SC2);
}

Image<float> RoadView::resample(const GreyImage& image) const {
  const Eigen::Array2i corner = first_ * block_;
  const Eigen::Array2i size = count_ * block_;
  cv::Mat blocks;
  cv::resize(as_mat(image)(cv::Rect(corner.x(), corner.y(), size.x(), size.y())), blocks,
             {count_.x(), count_.y()}, 0, 0, cv::INTER_AREA);
  cv::Mat bytes;
  cv::remap(blocks, bytes, as_pairs(sources_), as_mat(fractions_), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  Image<float> view(kWidth, kHeight);
  bytes.convertTo(as_mat(view), CV_32F, 1.0 / 255, -cv::mean(bytes)[0] / 255);
  return view;
}

}  // namespace cairn
