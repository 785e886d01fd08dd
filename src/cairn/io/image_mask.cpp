#include "cairn/io/image_mask.h"

#include <opencv2/imgproc.hpp>

#include "cairn/core/error.h"
#include "cairn/core/image_mat.h"
#include "cairn/io/image_file.h"

namespace cairn {
namespace {

constexpr int kMargin = 10;  // Pixels.

}  // namespace

GreyImage read_mask(const std::filesystem::path& path, const Camera& camera) {
  GreyImage mask = read_grey(path);
  if (mask.width != camera.width || mask.height != camera.height) {
    throw InputError("{}: the mask is {}x{}, but the images are {}x{}", path.string(), mask.width,
                     mask.height, camera.width, camera.height);
  }
  // Half the brightest serves masks of 0 and 1 as well as those that JPEG has smeared.
  const int brightest = std::ranges::max(mask.pixels);
  if (brightest == 0)
    throw InputError("{}: the mask is all black; make it white where pixels are to be used", path.string());
  for (std::uint8_t& pixel : mask.pixels) pixel = 2 * pixel > brightest ? 255 : 0;
  return mask;
}

GreyImage with_margin(const GreyImage& mask) {
  GreyImage narrowed(mask.width, mask.height);
  cv::erode(as_mat(mask), as_mat(narrowed), cv::Mat::ones(2 * kMargin + 1, 2 * kMargin + 1, CV_8U));
  return narrowed;
}

void apply_mask(const GreyImage& mask, Frame& frame) {
  const cv::Mat hidden = as_mat(mask) != 255;
  as_mat(frame.grey).setTo(128, hidden);
  if (!frame.depth.empty()) as_mat(frame.depth).setTo(0, hidden);
}

}  // namespace cairn
