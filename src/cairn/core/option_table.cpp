#include "cairn/core/option_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <type_traits>

#include "cairn/core/error.h"
#include "cairn/core/frame_slice.h"
#include "cairn/core/pose_text.h"
#include "cairn/core/text.h"

namespace cairn {
namespace {

using Range = OptionInfo::Range;
using Choices = OptionInfo::Choices;

void check_slice(std::string_view text) { static_cast<void>(FrameSlice(text)); }
void check_pose(std::string_view text) { parse_pose(text); }
void check_box(std::string_view text) { parse_box(text); }

}  // namespace

std::span<const OptionInfo> option_table() {
  static const std::vector<OptionInfo> kTable = {
      {"mode", &Options::mode, Choices{"auto", "lidar", "rgbd", "stereo", "mono", "deepvo"},
       "Which sensor to track with"},
      {"frames", &Options::frames, check_slice, "Frames to use, as a Python slice FIRST:END[:STEP]"},
      {"lidar_topic", &Options::lidar_topic, {}, "A bag's topic of scans; empty finds it"},
      {"image_topic",
       &Options::image_topic,
       {},
       "A bag's topic of left, colour or only images; empty finds it"},
      {"right_topic", &Options::right_topic, {}, "A bag's topic of right images; empty finds it"},
      {"depth_topic", &Options::depth_topic, {}, "A bag's topic of depth images; empty finds it"},
      {"imu_topic", &Options::imu_topic, {}, "A bag's IMU topic, or none; empty finds it"},
      {"odometry_topic",
       &Options::odometry_topic,
       {},
       "A bag's wheel odometry topic, or none; empty finds it"},
      {"imu_pose", &Options::imu_pose, check_pose,
       "The IMU's pose in the tracked sensor's frame, written like initial_pose; empty takes the "
       "recording's"},
      {"odometry_pose", &Options::odometry_pose, check_pose,
       "The same for the frame that wheel odometry follows"},
      {"threads", &Options::threads, Range{0, 1024}, "Worker threads; 0 uses every core"},
      {"elevation_offset", &Options::elevation_offset, Range{-10, 10},
       "Degrees added to each beam's elevation; KITTI's scanner needs 0.205"},
      {"calib", &Options::calib, {}, "The cameras' calibration file; empty looks for one in the recording"},
      {"depth_scale", &Options::depth_scale, Range{0, 1e6},
       "Units a metre in depth images; 0 takes it from the calibration"},
      {"voxel_size", &Options::voxel_size, Range{0, 100},
       "Map resolution in metres; 0 derives it from the data"},
      {"min_range", &Options::min_range, Range{0, 10000},
       "Nearer points are ignored, in metres; 0 derives it from the data"},
      {"max_range", &Options::max_range, Range{0, 10000},
       "Farther points are ignored, in metres; 0 derives it from the data"},
      {"crop_box", &Options::crop_box, check_box,
       "Ignore LiDAR points inside this box, x,y,z,x,y,z in the sensor's frame"},
      {"mask",
       &Options::mask,
       {},
       "An image that is black where the left or colour camera's pixels are to be ignored"},
      {"base_frame",
       &Options::base_frame,
       {},
       "Write the poses of this frame of a bag's tf, such as base_link"},
      {"base_pose", &Options::base_pose, check_pose,
       "The same by the base's pose in the sensor's frame, written like initial_pose"},
      {"deskew", &Options::deskew, {}, "Undo the motion within a sweep, where points have times"},
      {"filter_moving", &Options::filter_moving, {}, "Keep moving objects out of the map"},
      {"loops", &Options::loops, {}, "Close loops"},
      {"loops.words", &Options::loops_words, {}, "Let a camera recognise places by their visual words"},
      {"loops.objects", &Options::loops_objects, {}, "Let a camera recognise places by their objects"},
      {"detector",
       &Options::detector,
       {},
       "An SSD that finds objects in a camera's keyframes, as an ONNX file"},
      {"dense", &Options::dense, {}, "Build the dense map from an RGB-D or stereo camera"},
      {"labels",
       &Options::labels,
       {},
       "What the map learns classes from: auto, off, detections, or a folder of label files"},
      {"deblur", &Options::deblur, Choices{"auto", "smear", "off"},
       "Allow for motion blur and restore the frames that it spoils; smear restores none"},
      {"features", &Options::features, Choices{"orb", "gcn", "gcn-full"},
       "A camera's keypoints; a saved map keeps its own"},
      {"deepvo",
       &Options::deepvo,
       {},
       "The network that gives one camera on a car its scale: auto, off, or an ONNX file"},
      {"bundle_adjustment", &Options::bundle_adjustment, {}, "Refine recent poses and features together"},
      {"initial_pose", &Options::initial_pose, check_pose,
       "Where the recording starts in a saved map, as x,y,z,yaw in metres and degrees or x,y,z,qx,qy,qz,qw; "
       "empty searches the whole map"},
      {"checkpoint_seconds", &Options::checkpoint_seconds, Range{0, 1e6},
       "How often a long run saves its results so far"},
  };
  return kTable;
}

namespace {

const OptionInfo& find_option(std::string_view key) {
  std::string name(key);
  std::ranges::replace(name, '-', '_');
  std::vector<std::string_view> keys;
  for (const OptionInfo& info : option_table()) {
    if (info.key == name) return info;
    keys.push_back(info.key);
  }
  throw InputError("unknown option '{}'; did you mean '{}'?", excerpt(key), nearest_name(name, keys));
}

template <typename Value>
std::optional<Value> parse_value(const OptionInfo& info, std::string_view text) {
  if constexpr (std::is_same_v<Value, bool>) {
    const std::string word = lower_case(text);
    if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
    if (word == "false" || word == "no" || word == "off" || word == "0") return false;
    return std::nullopt;
  } else if constexpr (std::is_arithmetic_v<Value>) {
    const auto number = parse_number<Value>(text);
    const auto* range = std::get_if<Range>(&info.valid);
    if (!number || range == nullptr) return number;
    return *number >= range->low && *number <= range->high ? number : std::nullopt;
  } else {
    if (const auto* check = std::get_if<OptionInfo::Check>(&info.valid)) (*check)(text);
    const auto* choices = std::get_if<Choices>(&info.valid);
    if (choices == nullptr) return std::string(text);
    const std::string word = lower_case(text);
    return std::ranges::count(*choices, word) > 0 ? std::optional(word) : std::nullopt;
  }
}

}  // namespace

void set_option(Options& options, std::string_view key, std::string_view text) {
  const OptionInfo& info = find_option(key);
  std::visit(
      [&]<typename Value>(Value Options::*member) {
        const std::optional<Value> value = parse_value<Value>(info, text);
        if (!value)
          throw InputError("{} is '{}', but must be {}", info.key, excerpt(text), option_values(info));
        options.*member = *value;
      },
      info.member);
}

std::string option_text(const Options& options, const OptionInfo& info) {
  return std::visit([&](auto member) { return fmt::format("{}", options.*member); }, info.member);
}

std::string option_flag(const OptionInfo& info) {
  std::string name(info.key);
  std::ranges::replace(name, '_', '-');
  const auto* toggle = std::get_if<bool Options::*>(&info.member);
  return (toggle != nullptr && Options{}.**toggle ? "--no-" : "--") + name;
}

std::string option_values(const OptionInfo& info) {
  if (std::holds_alternative<bool Options::*>(info.member)) return "true or false";
  if (const auto* choices = std::get_if<Choices>(&info.valid)) {
    return fmt::format("{}", fmt::join(*choices, " or "));
  }
  if (std::holds_alternative<std::string Options::*>(info.member)) return "text";
  const char* kind = std::holds_alternative<int Options::*>(info.member) ? "a whole number" : "a number";
  const auto* range = std::get_if<Range>(&info.valid);
  return range == nullptr ? kind : fmt::format("{} from {} to {}", kind, range->low, range->high);
}

}  // namespace cairn
