#include "cairn/run/job_checks.h"

#include "cairn/core/error.h"
#include "cairn/io/label_files.h"
#include "cairn/run/outputs.h"

namespace cairn {
namespace {

Options options_for(const Job& job, const NeuralMap& map) {
  Options options = job.options;
  if (job.map.empty()) {
    if (!options.initial_pose.empty())
      throw InputError("--initial-pose is a pose in a saved map; give one with --map");
    return options;
  }
  if (std::error_code absent;
      !job.output.empty() && std::filesystem::equivalent(std::filesystem::absolute(job.map).parent_path(),
                                                         job.output / kCheckpoint, absent)) {
    throw InputError(
        "{}: this run would replace that checkpoint and its trajectory; choose another output folder",
        job.map.string());
  }
  if (map.point_count() == 0 && map.sparse.landmarks.empty())
    throw InputError("{}: the map is empty; make one with 'cairn run'", job.map.string());
  if (map.voxel_size == 0) return options;
  if (options.voxel_size > 0 && static_cast<float>(options.voxel_size) != map.voxel_size) {
    throw InputError("{}: its voxels are {:g} m, not {:g} m; leave out --voxel-size", job.map.string(),
                     map.voxel_size, options.voxel_size);
  }
  options.voxel_size = map.voxel_size;
  return options;
}

void check_cloud_path(const Job& job) {
  std::error_code absent;
  const std::filesystem::path cloud = std::filesystem::absolute(job.cloud);
  if (std::filesystem::equivalent(cloud, job.input, absent) ||
      std::filesystem::equivalent(cloud.parent_path(), job.input, absent)) {
    throw InputError("{}: it would replace a scan or be taken for one; write the cloud outside the recording",
                     job.cloud.string());
  }
}

// A detector that the user chose paints the dense map, unless there are label images.
void choose_labels(const Job& job, const Rig& rig, Options& options) {
  if (names_label_folder(options) && !rig.labelled) {
    throw InputError(
        "{}: label images are read only for a folder of RGB-D frames, with a dense map; leave out --labels",
        job.input);
  }
  if (options.labels == "detections" && (!options.dense || options.detector.empty()))
    throw InputError(
        "--labels detections needs a --detector, and the dense map of an RGB-D or stereo camera");
  if (options.labels == "auto" && !rig.labelled && !options.detector.empty()) options.labels = "detections";
}

}  // namespace

void check_task(const Job& job, Task task) {
  if (task == Task::kLocalize && job.map.empty())
    throw InputError("localising needs a map; make one with 'cairn run'");
}

Options lidar_options(const Job& job, const NeuralMap& map) {
  if (!map.sparse.features.empty())
    throw InputError("{}: a camera made this map, but {} is a LiDAR's recording", job.map.string(),
                     job.input);
  if (job.options.labels == "detections")
    throw InputError("{}: --labels detections needs a camera; give a folder of .label files", job.input);
  if (!job.cloud.empty()) check_cloud_path(job);
  return options_for(job, map);
}

Options camera_options(const Job& job, const Rig& rig, const NeuralMap& map) {
  if (!job.cloud.empty())
    throw InputError("--cloud is for LiDAR scans; for a camera's cloud, use 'cairn export' on the map");
  Options options = options_for(job, map);
  options.dense &= rig.mode != CameraMode::kMono;
  choose_labels(job, rig, options);
  if (job.map.empty()) return options;
  if (map.sparse.features.empty())
    throw InputError("{}: a LiDAR made this map, but {} is a camera's recording", job.map.string(),
                     job.input);
  if (!map.sparse.metric && rig.mode != CameraMode::kMono) {
    throw InputError("{}: one camera made this map, so it is not in measured metres; use it with --mode mono",
                     job.map.string());
  }
  options.features = map.sparse.features;
  return options;
}

}  // namespace cairn
