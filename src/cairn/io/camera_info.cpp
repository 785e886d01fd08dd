#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cairn/core/error.h"
#include "cairn/core/text.h"
#include "cairn/io/calibration.h"
#include "cairn/io/raw_image.h"

namespace cairn {
namespace {

using RowMatrix3 = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;

template <typename Values>
bool all_zero(const Values& values) {
  return std::ranges::all_of(values, [](double value) { return value == 0; });
}

void set_distortion(Camera& camera, const CameraInfo& info) {
  std::string model = lower_case(info.distortion_model);
  std::erase_if(model, [](char c) { return c == '_' || c == '-' || c == ' '; });
  const auto among = [&](std::string_view names) { return contains(names, " " + model + " "); };
  if (among(" equidistant equi fisheye kannalabrandt kannalabrandt8 kb4 ")) {
    camera.lens = Lens::kFisheye;
  } else if (!model.empty() && !among(" plumbbob rationalpolynomial radtan radialtangential brownconrady "
                                      "pinhole rectified none ")) {
    throw InputError(
        "the lens model '{}' is not supported; calibrate as a pinhole with radial-tangential or equidistant "
        "distortion",
        excerpt(info.distortion_model));
  }
  const std::size_t terms = camera.lens == Lens::kFisheye ? 4 : camera.distortion.size();
  for (std::size_t i = 0; i < info.d.size(); ++i) {
    if (!std::isfinite(info.d[i]) || (i >= terms && info.d[i] != 0)) {
      throw InputError(
          "distortion coefficient {} is {}, but the lens model has {} finite ones; calibrate again", i + 1,
          info.d[i], terms);
    }
    if (i < terms) camera.distortion[i] = info.d[i];
  }
}

void set_intrinsics(Camera& camera, const Eigen::Matrix3d& k) {
  camera.focal = {k(0, 0), k(1, 1)};
  camera.centre = {k(0, 2), k(1, 2)};
  // A skew of a thousandth moves no pixel by more than about half.
  const bool pinhole = k.allFinite() && camera.focal.minCoeff() > 0 && k(1, 0) == 0 &&
                       std::abs(k(0, 1)) < 1e-3 * k(0, 0) && k.row(2) == Eigen::RowVector3d(0, 0, 1);
  if (!pinhole) {
    const RowMatrix3 rows = k;
    throw InputError(
        "the camera matrix is [{}], not [fx, 0, cx, 0, fy, cy, 0, 0, 1] with fx and fy above 0{}",
        fmt::join(rows.data(), rows.data() + 9, ", "), k.isZero() ? "; calibrate the camera" : "");
  }
}

}  // namespace

Pose rigid_pose(const Eigen::Matrix4d& matrix) {
  const Eigen::Matrix3d turn = matrix.topLeftCorner<3, 3>();
  const bool rigid = matrix.allFinite() && (turn * turn.transpose()).isIdentity(0.02) &&
                     turn.determinant() > 0 && matrix.row(3).isApprox(Eigen::RowVector4d(0, 0, 0, 1), 1e-6);
  if (!rigid) throw InputError("the matrix is not a rotation and a translation, written row by row");
  return orthonormalized(Pose(matrix));
}

CameraCalibration from_camera_info(const CameraInfo& info, bool rectified) {
  CameraCalibration result;
  Camera& camera = result.camera;
  if (info.width != 0 || info.height != 0)
    check_image_size(std::max(info.width, 0), std::max(info.height, 0));
  camera.width = info.width;
  camera.height = info.height;

  Eigen::Matrix4d rectified_from_camera = Eigen::Matrix4d::Identity();
  Eigen::Vector3d shift = Eigen::Vector3d::Zero();
  if (!all_zero(info.p)) {
    const Eigen::Matrix<double, 3, 4, Eigen::RowMajor> p(info.p.data());
    set_intrinsics(camera, p.leftCols<3>());
    shift = Eigen::Matrix3d(p.leftCols<3>()).inverse() * p.col(3);
    if (!shift.allFinite()) throw InputError("the projection matrix is not finite; calibrate the camera");
  }
  if (!rectified || all_zero(info.p)) set_intrinsics(camera, RowMatrix3(info.k.data()));
  if (!rectified) {
    set_distortion(camera, info);
    if (!all_zero(info.r)) rectified_from_camera.topLeftCorner<3, 3>() = RowMatrix3(info.r.data());
  }
  result.camera_from_rig = rigid_pose(rectified_from_camera).inverse() * Eigen::Translation3d(shift);
  return result;
}

}  // namespace cairn
