#include "cairn/run/job.h"

#include <tbb/global_control.h>
#include <tbb/info.h>

#include "cairn/core/error.h"
#include "cairn/io/map_file.h"
#include "cairn/run/feed.h"
#include "cairn/run/full_cloud.h"
#include "cairn/run/outputs.h"
#include "cairn/slam/localizer.h"
#include "cairn/slam/slam.h"

namespace cairn {
namespace {

// A loaded map decides the voxel size.
Options options_for(const Job& job, const NeuralMap& map) {
  Options options = job.options;
  if (job.map.empty()) {
    if (!options.initial_pose.empty())
      throw InputError("--initial-pose is a pose in a saved map; give one with --map");
    return options;
  }
  if (std::error_code absent; std::filesystem::equivalent(std::filesystem::absolute(job.map).parent_path(),
                                                          job.output / kCheckpoint, absent)) {
    throw InputError(
        "{}: this run would replace that checkpoint and its trajectory; choose another output folder",
        job.map.string());
  }
  if (map.point_count() == 0)
    throw InputError("{}: the map is empty; make one with 'cairn run'", job.map.string());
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

// A localiser's results need no concluding.
Outcome conclude(Outcome outcome) { return outcome; }

template <typename Estimator>
RunLog run(const Job& job, Observer& observer) {
  const Stopwatch watch;
  const tbb::global_control threads(
      tbb::global_control::max_allowed_parallelism,
      job.options.threads > 0 ? job.options.threads : tbb::info::default_concurrency());
  const auto open = [&] { return job.open ? job.open() : open_recording(job.input, job.options); };
  const std::unique_ptr<Recording> recording = open();
  NeuralMap map = job.map.empty() ? NeuralMap{} : load_map(job.map);
  const Options options = options_for(job, map);
  Outputs outputs(job.output, std::is_same_v<Estimator, Slam>, options.checkpoint_seconds);
  std::optional<CloudWriter> cloud;
  if (!job.cloud.empty()) {
    check_cloud_path(job);
    cloud.emplace(job.cloud);
  }

  Estimator estimator(options, std::move(map));
  FeedReport fed =
      feed(job.input, *recording, options, observer, [&](const PreparedScan& scan) -> const FrameLog& {
        const FrameLog& frame = estimator.add(scan);
        if (scan.usable() && outputs.checkpoint_due()) {
          outputs.checkpoint([state = estimator.snapshot()]() mutable { return conclude(std::move(state)); });
        }
        return frame;
      });

  const Stopwatch concluding;
  Outcome outcome = conclude(std::move(estimator).finish());
  RunLog& log = outcome.log;
  log.input = job.input;
  log.frames_chosen = recording->size();
  log.notes = std::move(fed.notes);
  log.stages.insert(log.stages.begin(),
                    {{"reading", fed.reading_seconds}, {"thinning", fed.preparing_seconds}});
  log.stages.push_back({"concluding", concluding.seconds()});
  outputs.publish(outcome, job.options, watch);
  if (cloud) write_full_cloud(*open(), outcome, fed.scales, options, *cloud);
  return std::move(log);
}

}  // namespace

RunLog run_slam(const Job& job, Observer& observer) { return run<Slam>(job, observer); }

RunLog run_localization(const Job& job, Observer& observer) {
  if (job.map.empty()) throw InputError("localising needs a map; make one with 'cairn run'");
  return run<Localizer>(job, observer);
}

}  // namespace cairn
