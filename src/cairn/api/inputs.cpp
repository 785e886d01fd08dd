#include "cairn/api/inputs.h"

#include <bit>

#include "cairn/io/cloud.h"
#include "cairn/io/in_file.h"

namespace cairn {
namespace {

RawImage image_from(const std::optional<api::Image>& image, const char* which) {
  if (!image) return {};
  return in_file(which, [&] {
    return copy_pixels({image->encoding,
                        image->width,
                        image->height,
                        image->row_bytes,
                        std::endian::native == std::endian::big,
                        {reinterpret_cast<const char*>(image->bytes.data()), image->bytes.size()}});
  });
}

}  // namespace

api::Scan api::Scan::of(std::span<const float> rows, std::size_t width) {
  if (width < 3 || rows.size() % width != 0)
    throw cairn::InputError("{} floats are not rows of {} that start with x, y and z", rows.size(), width);
  if (rows.empty()) return {};
  const std::size_t stride = width * sizeof(float);
  return {rows.size() / width,
          {Column::of("x", rows.data(), stride), Column::of("y", &rows[1], stride),
           Column::of("z", &rows[2], stride)}};
}

Scan scan_from(const api::Scan& scan, Stamp stamp, Notes& notes) {
  static_assert(+api::Column::kSigned == +FieldType::kSigned && +api::Column::kFloat == +FieldType::kFloat);
  return in_file("the scan", [&] {
    check_point_count(scan.points);
    Cloud cloud{{}, {}, scan.points};
    for (const api::Column& column : scan.columns) {
      if (scan.points == 0 || column.first == nullptr) continue;
      const std::string_view bytes(static_cast<const char*>(column.first),
                                   (scan.points - 1) * column.stride + column.size);
      cloud.fields.push_back(
          {column.name, {static_cast<FieldType::Kind>(column.kind), column.size}, 0, column.stride, bytes});
    }
    return decode_cloud(cloud, stamp, notes);
  });
}

Images images_from(const api::Images& images, Stamp stamp) {
  return {stamp, image_from(images.image, "the image"), image_from(images.right, "the right image"),
          image_from(images.depth, "the depth image"), images.depth_time};
}

Calibration calibration_from(const api::Camera& camera) {
  Calibration calibration{.source = "the given camera"};
  in_file(calibration.source, [&] {
    calibration.cameras = {
        from_camera_info({.distortion_model = camera.fisheye ? "equidistant" : "",
                          .d = camera.distortion,
                          .k = {camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1}})};
    if (camera.baseline == 0) return;
    if (!std::isfinite(camera.baseline) || camera.baseline < 0)
      throw InputError("the baseline is {}; give it in metres, above 0", camera.baseline);
    CameraCalibration right = calibration.cameras[0];
    if (right.camera.distorted())
      throw InputError(
          "a baseline is for rectified images, which have no distortion; use the option calib for others");
    right.camera_from_rig = Pose(Eigen::Translation3d(-camera.baseline, 0, 0));
    calibration.cameras.push_back(right);
  });
  return calibration;
}

}  // namespace cairn
