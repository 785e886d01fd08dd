#include "cairn/io/frame_builder.h"

#include <algorithm>
#include <utility>

#include "cairn/core/median.h"
#include "cairn/io/depth_registration.h"
#include "cairn/io/image_mask.h"
#include "cairn/io/in_file.h"
#include "cairn/io/stereo_rectifier.h"

namespace cairn {
namespace {

// Where the unit of length is open, a longer baseline is more likely in centimetres or chessboard squares.
constexpr double kLongestUnstatedBaseline = 1.5;

Calibration assumed_calibration(const RawImage& image) {
  constexpr double kFocalPerWidth = 0.58;  // As DeepVO's trainer assumes.
  const Camera camera{image.width, image.height, Eigen::Vector2d::Constant(kFocalPerWidth * image.width),
                      Eigen::Vector2d(image.width - 1, image.height - 1) / 2};
  return {.source = "none found, so a view 82 degrees wide is assumed", .cameras = {{camera}}};
}

// Gives a camera of no stated size that of its images, and refuses one that was calibrated at another.
void fit_camera(Camera& camera, const RawImage& image, std::string_view which) {
  if (camera.width == 0) {
    camera.width = image.width;
    camera.height = image.height;
    const Eigen::Array2d place = camera.centre.array() / Eigen::Array2d(image.width, image.height);
    if ((place - 0.5).abs().maxCoeff() > 0.2) {
      throw InputError(
          "its principal point ({:g}, {:g}) is far from the middle of the {}images, which are {}x{}; give "
          "the "
          "calibration for this size, or state the size in it if it is right",
          camera.centre.x(), camera.centre.y(), which, image.width, image.height);
    }
  }
  if (camera.width != image.width || camera.height != image.height) {
    throw InputError("it is for {}x{}, but the {}images are {}x{}; give the calibration for this size",
                     camera.width, camera.height, which, image.width, image.height);
  }
}

void check_size(const RawImage& image, const Camera& camera, std::string_view which) {
  if (image.width != camera.width || image.height != camera.height) {
    throw InputError("the {}image is {}x{}, but the others are {}x{}", which, image.width, image.height,
                     camera.width, camera.height);
  }
}

// Whether two cameras differ only in their number of pixels, and in distortion.
bool same_view(const Camera& a, const Camera& b) {
  const auto shape = [](const Camera& camera) {
    const Eigen::Array2d size(camera.width, camera.height);
    Eigen::Array4d values;
    values << camera.focal.array() / size, (camera.centre.array() + 0.5) / size;
    return values;
  };
  return (shape(a) - shape(b)).abs().maxCoeff() < 0.003;
}

// The median of what a depth image measures; 0 if nothing.
float typical_depth(DepthImage depth) {
  std::erase(depth.pixels, 0.0F);
  return depth.empty() ? 0 : median(std::move(depth.pixels));
}

}  // namespace

CameraMode choose_camera_mode(const Options& options, bool has_depth, bool has_right) {
  const bool automatic = options.mode == "auto";
  if (has_depth && (automatic || options.mode == "rgbd")) return CameraMode::kRgbd;
  if (has_right && (automatic || options.mode == "stereo")) return CameraMode::kStereo;
  if (options.mode != "rgbd" && options.mode != "stereo") return CameraMode::kMono;
  throw InputError("--mode {} needs {} images, and it has none; leave --mode out", options.mode,
                   options.mode == "rgbd" ? "depth" : "right");
}

FrameBuilder::FrameBuilder(CameraMode mode, Calibration calibration, const RawImage& first,
                           const RawImage& second, const Options& options, Notes& notes)
    : colour_(needs_colour(options, mode)) {
  if (!needs_calibration(options) && !calibration.cameras.empty() &&
      calibration.cameras[0].camera.focal.isZero())
    calibration = assumed_calibration(first);
  in_file(calibration.source, [&] {
    if (calibration.cameras.empty()) throw InputError("no camera in it; give --calib FILE");
    first_ = calibration.cameras[0].camera;
    fit_camera(first_, first, "");
    rig_ = {.mode = mode, .camera = first_};
    camera_from_imu_ = calibration.cameras[0].camera_from_imu;
    notes.add(fmt::format("calibration: {}{}; {}x{}, focal length {:.1f} px, {}", calibration.source,
                          calibration.dialect.empty() ? "" : " (" + calibration.dialect + ")", first_.width,
                          first_.height, first_.focal.x(),
                          first_.lens == Lens::kFisheye ? "fisheye"
                          : first_.distorted()          ? "radial-tangential distortion"
                                                        : "no distortion"));
    if (mode == CameraMode::kStereo) set_up_stereo(calibration, first, second, notes);
    if (mode == CameraMode::kRgbd) set_up_depth(calibration, second, options.depth_scale, notes);
  });
  if (!options.mask.empty()) {
    Frame drawn;
    drawn.grey = read_mask(options.mask, first_);
    if (rectifier_) rectifier_->apply(drawn);
    mask_ = std::move(drawn.grey);
    rig_.mask = std::make_shared<GreyImage>(with_margin(mask_));
  }
  if (first.sample == Sample::kWord) notes.add("16-bit images: each is cut to the top 8 of the bits it uses");
}

void FrameBuilder::set_up_stereo(Calibration& calibration, const RawImage& first, const RawImage& second,
                                 Notes& notes) {
  const std::vector<CameraCalibration>& cameras = calibration.cameras;
  if (cameras.size() < 2 || !cameras[0].camera_from_rig || !cameras[1].camera_from_rig) {
    throw InputError("it does not say where the right camera is; give a stereo calibration, or --mode mono");
  }
  second_ = cameras[1].camera;
  fit_camera(second_, second, "right ");
  const Pose left_from_right = *cameras[0].camera_from_rig * cameras[1].camera_from_rig->inverse();
  if (const double length = left_from_right.translation().norm();
      !calibration.metric && length > kLongestUnstatedBaseline) {
    throw InputError(
        "the baseline is {:g}, in the unit of the chessboard's squares, and too long to be metres; write T "
        "in "
        "metres, or give the calibration in ROS's or Kalibr's form",
        length);
  }
  rectifier_ = std::make_shared<StereoRectifier>(first_, second_, left_from_right);
  rig_ = rectifier_->rig();
  const Frame frame = build(first, second);
  check_left_and_right(frame.grey, frame.right);
  notes.add(fmt::format("stereo: baseline {:.4f} m; {}", rig_.baseline,
                        rectifier_->needed()
                            ? fmt::format("rectified to a focal length of {:.1f} px", rig_.camera.focal.x())
                            : "the images are already rectified"));
}

void FrameBuilder::set_up_depth(Calibration& calibration, const RawImage& depth, double given_scale,
                                Notes& notes) {
  // A calibration's scale is for whole numbers: floats are metres unless the user says otherwise.
  const double stated = depth.sample == Sample::kFloat ? 1 : calibration.depth_scale;
  depth_scale_ = given_scale > 0 ? given_scale : stated;
  if (depth_scale_ <= 0) {
    throw InputError(
        "it does not state the unit of depth; give --depth-scale with the units in a metre (1000 for "
        "millimetres, 5000 for TUM's recordings), or add depth_scale to the file");
  }
  const float typical = typical_depth(to_depth(depth, depth_scale_));
  if (typical > 0 && (typical < 0.01 || typical > 200)) {
    throw InputError(
        "at {:g} units a metre, the typical depth is {:g} m; give --depth-scale with the units in a metre, "
        "such "
        "as 1000 for millimetres",
        depth_scale_, typical);
  }
  notes.add(fmt::format("depth: {:g} units a metre, which makes the first image's median {:.2f} m",
                        depth_scale_, typical));

  second_ = calibration.depth ? calibration.depth->camera : first_;
  if (!calibration.depth && (depth.width != first_.width || depth.height != first_.height)) {
    throw InputError(
        "depth is {}x{} and colour {}x{}, but it has no depth camera; record depth aligned to colour, or "
        "give a "
        "Kalibr chain with a camera whose rostopic has 'depth' in it",
        depth.width, depth.height, first_.width, first_.height);
  }
  if (!calibration.depth) return;
  fit_camera(second_, depth, "depth ");
  const std::optional<Pose>& colour_from_rig = calibration.cameras[0].camera_from_rig;
  Pose colour_from_depth = Pose::Identity();
  if (colour_from_rig && calibration.depth->camera_from_rig) {
    colour_from_depth = *colour_from_rig * calibration.depth->camera_from_rig->inverse();
  } else if (!same_view(first_, second_)) {
    throw InputError(
        "the depth camera ({}x{}, focal length {:g}) is not the colour camera ({}x{}, {:g}), and nothing "
        "says "
        "where it is; record depth aligned to colour, or give a Kalibr chain with both",
        second_.width, second_.height, second_.focal.x(), first_.width, first_.height, first_.focal.x());
  }
  const bool aligned = second_.width == first_.width && second_.height == first_.height &&
                       second_.focal.isApprox(first_.focal, 1e-6) &&
                       second_.centre.isApprox(first_.centre, 1e-6) &&
                       second_.distortion == first_.distortion && colour_from_depth.matrix().isIdentity(1e-6);
  if (aligned) return;
  registration_ = std::make_shared<DepthRegistration>(second_, first_, colour_from_depth);
  notes.add(fmt::format("depth: registered to colour from {}x{} pixels, {:.4f} m away", second_.width,
                        second_.height, colour_from_depth.translation().norm()));
}

Frame FrameBuilder::build(RawImage first, RawImage second) const {
  const bool has_right = rig_.mode == CameraMode::kStereo && !second.empty();
  const bool has_depth = rig_.mode == CameraMode::kRgbd && !second.empty();
  check_size(first, first_, "");
  if (has_right || has_depth) check_size(second, second_, has_right ? "right " : "depth ");

  Frame frame;
  const int bits = std::max(bits_in_use(first), has_right ? bits_in_use(second) : 0);
  if (colour_ && first.channels != Channels::kGrey) frame.colour = to_colour(first, bits);
  frame.grey = to_grey(std::move(first), bits);
  if (has_depth) {
    frame.depth = to_depth(second, depth_scale_);
    if (registration_) frame.depth = registration_->apply(frame.depth);
  } else if (has_right) {
    frame.right = to_grey(std::move(second), bits);
  }
  if (rectifier_) rectifier_->apply(frame);
  if (!mask_.empty()) apply_mask(mask_, frame);
  return frame;
}

}  // namespace cairn
