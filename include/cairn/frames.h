#pragma once

#include <optional>
#include <span>
#include <type_traits>

#include "cairn/types.h"

// Scans and images are views of the caller's memory, which is read once, during the call that takes them.

namespace cairn::api {

/// One number for each point of a scan.
struct Column {
  enum Kind : std::uint8_t { kSigned, kUnsigned, kFloat };

  std::string name;  ///< `x`, `y`, `z`, or a name for times, such as `t`. Others are ignored.
  const void* first = nullptr;
  std::size_t stride = 0;  ///< In bytes, as is the size.
  Kind kind = kFloat;
  std::size_t size = 4;

  template <typename Number>
  static Column of(std::string name, const Number* first, std::size_t stride = sizeof(Number)) {
    static_assert(std::is_arithmetic_v<Number>);
    const Kind kind = std::is_floating_point_v<Number> ? kFloat
                      : std::is_signed_v<Number>       ? kSigned
                                                       : kUnsigned;
    return {std::move(name), first, stride, kind, sizeof(Number)};
  }
};

/// One sweep, in metres and in the sensor's frame. Points that are not finite or at the origin are skipped.
/// The unit and epoch of the points' times are inferred, as they are for files.
struct Scan {
  std::size_t points = 0;
  std::vector<Column> columns{};

  /// From rows of `width` floats that start with x, y and z.
  CAIRN_PUBLIC static Scan of(std::span<const float> rows, std::size_t width = 3);
};

struct Image {
  std::span<const std::byte> bytes{};
  std::size_t width = 0;
  std::size_t height = 0;
  std::string encoding = "mono8";  ///< As in ROS: `rgb8`, `bgr8`, `16UC1`, `32FC1`, `bayer_rggb8` and so on.
  std::size_t row_bytes = 0;       ///< 0 if rows have no padding.
};

/// What the cameras saw at one moment. The first frame decides between RGB-D, stereo and one camera.
struct Images {
  Image image{};  ///< Of the left, colour or only camera.
  std::optional<Image> right{};
  std::optional<Image> depth{};  ///< Floats in metres, or 16 bits with the option `depth_scale`.
  std::optional<Time> depth_time{};
};

/// One camera, a rectified stereo pair, or a camera with aligned depth. Other rigs need the option `calib`.
struct Camera {
  double fx = 0;  ///< In pixels, as are the next three.
  double fy = 0;
  double cx = 0;
  double cy = 0;
  std::vector<double> distortion{};  ///< In OpenCV's order.
  bool fisheye = false;
  double baseline = 0;  ///< Metres to the right camera.
};

}  // namespace cairn::api
