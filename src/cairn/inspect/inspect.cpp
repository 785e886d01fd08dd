#include "cairn/inspect/inspect.h"

#include <set>

#include "cairn/bag/bag_paths.h"
#include "cairn/bag/open_input.h"
#include "cairn/core/error.h"
#include "cairn/core/text.h"
#include "cairn/inspect/streams.h"
#include "cairn/io/in_file.h"
#include "cairn/io/map_file.h"
#include "cairn/lidar/preprocess.h"

namespace cairn {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kFramesTried = 20;

MapSummary summarise_map(const NeuralMap& map) {
  const std::vector<KeyframeId> main_piece = map.main_piece();
  Eigen::AlignedBox3d box;
  for (const KeyframeId id : main_piece) box.extend(map.keyframes[id].world_from_sensor.translation());
  std::set<std::uint32_t> recordings;
  for (const Keyframe& keyframe : map.keyframes) recordings.insert(keyframe.recording);
  return {.voxel_size = map.voxel_size,
          .keyframes = map.keyframes.size(),
          .unjoined_keyframes = map.keyframes.size() - main_piece.size(),
          .recordings = recordings.size(),
          .points = map.point_count(),
          .landmarks = map.sparse.landmarks.size(),
          .loops = static_cast<std::size_t>(std::ranges::count(map.edges, EdgeKind::kLoop, &PoseEdge::kind)),
          .features = map.sparse.features,
          .metric = map.sparse.metric,
          .extent = box.isEmpty() ? Eigen::Vector3d(0, 0, 0) : Eigen::Vector3d(box.sizes())};
}

// Reads up to the first usable scan, as a run does.
void try_start(Recording& recording, const Options& options, Inspection& result, Notes& notes) {
  result.mode = "lidar";
  Preprocessor preprocess(options);
  std::string failure;
  for (std::size_t tried = 0; tried < kFramesTried && !preprocess.scales(); ++tried) {
    std::optional<Scan> scan;
    try {
      scan = recording.next();
    } catch (const InputError& error) {
      if (failure.empty()) failure = error.what();
      continue;
    }
    if (!scan) break;
    in_file(result.input, [&] { return preprocess(std::move(*scan)); });
  }
  for (const std::string& note : recording.notes()) notes.add(note);
  if (const std::optional<Scales>& scales = preprocess.scales()) {
    notes.add(fmt::format("voxels of {:.3g} m; points from {:.3g} to {:.3g} m away", scales->voxel_size,
                          scales->min_range, scales->max_range));
  } else if (!failure.empty()) {
    throw InputError("{}", failure);
  } else {
    throw InputError(
        "{}: none of its first scans has {} points within range; check that they are in metres and in the "
        "sensor's frame",
        result.input, kFewestPoints);
  }
}

// Opening a camera's recording has already decoded a frame.
void try_start(CameraRecording& recording, const Options& /*options*/, Inspection& result, Notes& notes) {
  const Rig& rig = result.rig.emplace(recording.rig());
  result.mode = rig.mode == CameraMode::kRgbd ? "rgbd" : rig.mode == CameraMode::kStereo ? "stereo" : "mono";
  for (const std::string& note : recording.notes()) notes.add(note);
  if (result.streams.empty()) {
    result.streams.push_back({.name = fs::path(result.input).filename(),
                              .kind = "image",
                              .count = recording.size(),
                              .type = "video",
                              .image = ImageSummary{rig.camera.width, rig.camera.height, ""}});
  }
}

}  // namespace

Inspection inspect(const fs::path& input, const Options& options) {
  Inspection result{.input = input};
  if (std::error_code absent;
      lower_case(input.extension().native()) == ".cairn" && !fs::is_directory(input, absent)) {
    result.map = summarise_map(load_map(input));
    return result;
  }
  Notes faults;
  const bool is_bag = bag::is_bag(input);
  try {
    result.streams = is_bag ? bag_streams(input, faults) : folder_streams(input, faults);
  } catch (const fs::filesystem_error& error) {
    throw InputError("{}: cannot read it: {}", input.string(), error.code().message());
  }
  Notes notes;
  try {
    std::visit([&](const auto& recording) { try_start(*recording, options, result, notes); },
               open_input(input, options));
  } catch (const InputError& error) {
    if (result.streams.empty() && !is_bag) throw;
    result.problems.emplace_back(error.what());
  }
  for (const std::string& fault : faults.lines()) {
    if (std::ranges::count(result.problems, fault) == 0) notes.add(fault);
  }
  result.notes = notes.lines();
  return result;
}

}  // namespace cairn
