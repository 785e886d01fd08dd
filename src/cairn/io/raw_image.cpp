#include "cairn/io/raw_image.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "cairn/core/error.h"
#include "cairn/core/image_mat.h"
#include "cairn/core/text.h"

namespace cairn {
namespace {

constexpr int kAsItIs = -1;

struct Conversion {
  std::string_view name;  // In ROS, less the bits.
  int count;
  int to_grey;
  int to_rgb;
};

// In the order of `Channels`. OpenCV names a Bayer pattern for the second row's second and third pixels.
constexpr std::array<Conversion, 11> kConversions = {{
    {"mono", 1, kAsItIs, cv::COLOR_GRAY2RGB},
    {"rgb", 3, cv::COLOR_RGB2GRAY, kAsItIs},
    {"bgr", 3, cv::COLOR_BGR2GRAY, cv::COLOR_BGR2RGB},
    {"rgba", 4, cv::COLOR_RGBA2GRAY, cv::COLOR_RGBA2RGB},
    {"bgra", 4, cv::COLOR_BGRA2GRAY, cv::COLOR_BGRA2RGB},
    {"uyvy", 2, cv::COLOR_YUV2GRAY_UYVY, cv::COLOR_YUV2RGB_UYVY},
    {"yuyv", 2, cv::COLOR_YUV2GRAY_YUYV, cv::COLOR_YUV2RGB_YUYV},
    {"bayer_rggb", 1, cv::COLOR_BayerBG2GRAY, cv::COLOR_BayerBG2RGB},
    {"bayer_bggr", 1, cv::COLOR_BayerRG2GRAY, cv::COLOR_BayerRG2RGB},
    {"bayer_gbrg", 1, cv::COLOR_BayerGR2GRAY, cv::COLOR_BayerGR2RGB},
    {"bayer_grbg", 1, cv::COLOR_BayerGB2GRAY, cv::COLOR_BayerGB2RGB},
}};

constexpr std::array<std::pair<std::string_view, std::string_view>, 10> kOtherNames = {{
    {"8uc1", "mono8"},
    {"8uc3", "bgr8"},
    {"8uc4", "bgra8"},
    {"16uc1", "mono16"},
    {"16uc3", "bgr16"},
    {"32fc1", "mono32"},
    {"yuv422", "uyvy8"},
    {"uyvy", "uyvy8"},
    {"yuv422_yuy2", "yuyv8"},
    {"yuyv", "yuyv8"},
}};

const Conversion& conversion(Channels channels) { return kConversions[static_cast<std::size_t>(channels)]; }

std::pair<Channels, Sample> parse_encoding(std::string_view encoding) {
  std::string name = lower_case(encoding);
  for (const auto& [other, usual] : kOtherNames) {
    if (name == other) name = usual;
  }
  if (name == "mono32") return {Channels::kGrey, Sample::kFloat};
  for (std::size_t i = 0; i < kConversions.size(); ++i) {
    const std::string stem(kConversions[i].name);
    if (name == stem + "8") return {static_cast<Channels>(i), Sample::kByte};
    if (name == stem + "16" && kConversions[i].count != 2) return {static_cast<Channels>(i), Sample::kWord};
  }
  throw InputError("the pixel encoding '{}' is not supported; use mono, RGB, BGR, Bayer or YUV 4:2:2",
                   excerpt(encoding));
}

cv::Mat view(const RawImage& image) {
  const int depth = image.sample == Sample::kByte ? CV_8U : image.sample == Sample::kWord ? CV_16U : CV_32F;
  return {image.height, image.width, CV_MAKETYPE(depth, conversion(image.channels).count),
          const_cast<std::uint8_t*>(image.bytes.data())};
}

template <typename Pixel>
Image<Pixel> convert_pixels(const RawImage& image, int code, int bits) {
  if (image.sample == Sample::kFloat) throw InputError("its pixels are floats: it is depth, not a picture");
  if (conversion(image.channels).count == 2 && image.width % 2 != 0) {
    throw InputError("it is {} pixels wide, but YUV 4:2:2 comes in pairs", image.width);
  }
  cv::Mat source = view(image);
  if (image.sample == Sample::kWord) {
    // The offset turns OpenCV's rounding into a shift.
    const double scale = 1.0 / (1 << ((bits > 0 ? bits : bits_in_use(image)) - 8));
    source.convertTo(source, CV_8U, scale, (scale - 1) / 2);
  }
  Image<Pixel> result(image.width, image.height);
  if (code == kAsItIs) {
    source.copyTo(as_mat(result));
  } else {
    cv::cvtColor(source, as_mat(result), code);
  }
  return result;
}

}  // namespace

void check_image_size(std::size_t width, std::size_t height) {
  if (width == 0 || height == 0) throw InputError("an image of {}x{} has no pixels", width, height);
  if (std::max(width, height) > kMaxImageSide || width * height > kMaxImagePixels) {
    throw InputError("an image of {}x{} is over the limit of {} pixels a side and {} million in all", width,
                     height, kMaxImageSide, kMaxImagePixels / 1'000'000);
  }
}

RawImage::RawImage(std::size_t columns, std::size_t rows, Channels pixel_channels, Sample pixel_sample)
    : width(static_cast<int>(columns)),
      height(static_cast<int>(rows)),
      channels(pixel_channels),
      sample(pixel_sample) {
  check_image_size(columns, rows);
  bytes.resize(row_bytes() * rows);
}

std::size_t RawImage::row_bytes() const {
  return static_cast<std::size_t>(sample) * conversion(channels).count * width;
}

RawImage copy_pixels(const PixelRows& rows) {
  const auto [channels, sample] = parse_encoding(rows.encoding);
  check_image_size(rows.width, rows.height);
  const auto size = static_cast<std::size_t>(sample);
  const std::size_t length = size * conversion(channels).count * rows.width;
  const std::size_t step = rows.step > 0 ? rows.step : length;
  if (step < length || rows.data.size() < length || (rows.data.size() - length) / step < rows.height - 1) {
    throw InputError("{} bytes in rows of {} are too few for {}x{} pixels of {}", rows.data.size(), step,
                     rows.width, rows.height, rows.encoding);
  }
  RawImage image(rows.width, rows.height, channels, sample);
  for (std::size_t y = 0; y < rows.height; ++y) {
    std::memcpy(&image.bytes[y * length], &rows.data[y * step], length);
  }
  if (size > 1 && rows.big_endian != (std::endian::native == std::endian::big)) {
    for (auto at = image.bytes.begin(); at != image.bytes.end(); at += static_cast<int>(size)) {
      std::reverse(at, at + static_cast<int>(size));
    }
  }
  return image;
}

int bits_in_use(const RawImage& image) {
  if (image.sample != Sample::kWord) return 8;
  // The maximum of the colours alone: alpha is always full.
  const cv::Mat pixels = view(image);
  const cv::Mat samples = pixels.reshape(1, image.width * image.height);
  const double most = cv::norm(samples.colRange(0, std::min(pixels.channels(), 3)), cv::NORM_INF);
  const auto bits = static_cast<int>(std::bit_width(static_cast<unsigned>(most)));
  return std::max(8, bits + bits % 2);
}

GreyImage to_grey(RawImage image, int bits) {
  if (!image.luma.empty()) return std::move(image.luma);
  if (image.channels != Channels::kGrey || image.sample != Sample::kByte) {
    return convert_pixels<std::uint8_t>(image, conversion(image.channels).to_grey, bits);
  }
  GreyImage grey;
  grey.width = image.width;
  grey.height = image.height;
  grey.pixels = std::move(image.bytes);
  return grey;
}

ColourImage to_colour(const RawImage& image, int bits) {
  return convert_pixels<Rgb>(image, conversion(image.channels).to_rgb, bits);
}

DepthImage to_depth(const RawImage& image, double units_per_metre) {
  if (image.channels != Channels::kGrey || image.sample == Sample::kByte) {
    throw InputError(
        "depth must be one channel of 16 bits or floats, but this is {}{}: a picture of depth, perhaps",
        conversion(image.channels).name, 8 * static_cast<int>(image.sample));
  }
  DepthImage depth(image.width, image.height);
  const cv::Mat metres = as_mat(depth);
  view(image).convertTo(metres, CV_32F, 1 / units_per_metre);
  const bool words = image.sample == Sample::kWord;
  if (!words) cv::patchNaNs(metres, 0);
  const double most = words ? 65534.5 / units_per_metre : std::numeric_limits<float>::max();
  cv::threshold(metres, metres, most, 0, cv::THRESH_TOZERO_INV);
  if (!words) cv::threshold(metres, metres, 0, 0, cv::THRESH_TOZERO);
  return depth;
}

}  // namespace cairn
