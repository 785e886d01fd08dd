#include "cairn/bag/bag_calibration.h"

#include "cairn/bag/bag_paths.h"
#include "cairn/bag/topic_stream.h"

namespace cairn::bag {
namespace {

constexpr double kMillimetres = 1000;  // ROS's unit for depth in whole numbers.
constexpr double kSamePlace = 1e-4;    // Metres, and radians.

CameraCalibration from_info(Bag& bag, const ImageTopic& images, const RawImage& image) {
  return from_first_message(bag, *images.info, [&](Opened& opened) {
    return from_camera_info(read_camera_info(opened.wire, image.width, image.height), images.rectified());
  });
}

void place(CameraCalibration& other, CameraCalibration& first, const Pose& other_from_first) {
  first.camera_from_rig = first.camera_from_rig.value_or(Pose::Identity());
  other.camera_from_rig = other_from_first * *first.camera_from_rig;
}

void add_right(Bag& bag, FrameTree& tree, const CameraTopics& topics, const RawImage& image,
               Calibration& calibration) {
  if (calibration.cameras.size() > 1 || topics.second.info == nullptr) return;
  CameraCalibration right = from_info(bag, topics.second, image);
  // A driver that does not rectify leaves the baseline out of P.
  if (right.camera_from_rig->translation().norm() < kSamePlace) {
    if (const auto right_from_left = tree.find(topics.second.frame, topics.first.frame)) {
      place(right, calibration.cameras[0], *right_from_left);
      bag.notes().add("the right camera's pose comes from tf");
    }
  }
  calibration.cameras.push_back(std::move(right));
}

void add_depth(Bag& bag, FrameTree& tree, const CameraTopics& topics, const RawImage& image,
               Calibration& calibration) {
  const ImageTopic& depth = topics.second;
  if (calibration.depth) return;
  const std::optional<Pose> depth_from_colour =
      depth.frame == topics.first.frame ? Pose::Identity() : tree.find(depth.frame, topics.first.frame);
  if (depth.info != nullptr && depth.info != topics.first.info) {
    calibration.depth = from_info(bag, depth, image);
    calibration.depth->camera_from_rig.reset();
    if (depth_from_colour) place(*calibration.depth, calibration.cameras[0], *depth_from_colour);
  } else if (depth_from_colour && !within(*depth_from_colour, Pose::Identity(), kSamePlace, kSamePlace)) {
    throw InputError(
        "{}: by tf, {} is seen from {:.3f} m beside {}, and it has no CameraInfo to register it with; record "
        "that, or depth aligned to colour",
        bag.name(), depth.topic->name, depth_from_colour->translation().norm(), topics.first.topic->name);
  }
  if (!depth_from_colour) {
    bag.notes().add(fmt::format(
        "no tf joins the frames '{}' and '{}', so depth is taken to share the colour camera's view",
        depth.frame, topics.first.frame));
  }
}

}  // namespace

Calibration calibrate_cameras(Bag& bag, FrameTree& tree, const CameraTopics& topics,
                              std::optional<Calibration> file, const RawImage& first, const RawImage& second,
                              bool needed) {
  if (!file && topics.first.info == nullptr) {
    std::vector<std::filesystem::path> folders;
    if (const auto paths = bag_paths(bag.name()); !paths.empty())
      folders.push_back(std::filesystem::absolute(paths[0]).parent_path());
    file = find_calibration(fmt::format("{}: {} has no CameraInfo", bag.name(), topics.first.topic->name), "",
                            folders, 0, needed);
  }
  Calibration calibration =
      file ? *file
           : Calibration{.source = fmt::format("{}, {}", bag.name(), topics.first.info->name),
                         .cameras = {from_info(bag, topics.first, first)}};
  if (calibration.cameras.empty()) return calibration;
  if (topics.mode == CameraMode::kMono && calibration.cameras.back().topic == topics.first.base) {
    calibration.cameras = {calibration.cameras.back()};
  }
  if (calibration.depth_scale == 0) calibration.depth_scale = kMillimetres;
  if (topics.mode == CameraMode::kStereo) add_right(bag, tree, topics, second, calibration);
  // A file that replaces the colour camera's calibration replaces that of depth aligned to it too.
  const bool aligned = topics.second.frame == topics.first.frame && first.width == second.width &&
                       first.height == second.height;
  if (topics.mode == CameraMode::kRgbd && !(file && aligned))
    add_depth(bag, tree, topics, second, calibration);
  return calibration;
}

}  // namespace cairn::bag
