#include "cairn/run/job.h"

#include <tbb/global_control.h>
#include <tbb/info.h>

#include "cairn/bag/open_input.h"
#include "cairn/core/error.h"
#include "cairn/io/map_file.h"
#include "cairn/run/carrier.h"
#include "cairn/run/deepvo_job.h"
#include "cairn/run/full_cloud.h"
#include "cairn/run/job_checks.h"
#include "cairn/run/outputs.h"
#include "cairn/run/scan_feed.h"
#include "cairn/run/view_feed.h"
#include "cairn/slam/camera_slam.h"
#include "cairn/slam/learned_odometry.h"
#include "cairn/slam/localizer.h"
#include "cairn/slam/slam.h"

namespace cairn {
namespace {

// A localiser's results need no concluding.
Outcome conclude(Outcome outcome) { return outcome; }

// One job, from an open recording to the files.
class Runner {
 public:
  Runner(const Job& job, Observer& observer, bool mapping)
      : job_(job), observer_(observer), mapping_(mapping) {}

  RunLog run() {
    const tbb::global_control threads(
        tbb::global_control::max_allowed_parallelism,
        job_.options.threads > 0 ? job_.options.threads : tbb::info::default_concurrency());
    return std::visit(
        [&](const auto& recording) {
          return run(*recording, job_.map.empty() ? NeuralMap{} : load_map(job_.map));
        },
        open());
  }

 private:
  [[nodiscard]] AnyRecording open() const {
    return job_.open ? job_.open() : open_input(job_.input, job_.options);
  }

  RunLog run(Recording& recording, NeuralMap map) {
    const Options options = lidar_options(job_, map);
    carrier_.emplace(job_, recording.platform(), nullptr);
    Outputs outputs(job_.output, mapping_, options.checkpoint_seconds);
    std::optional<CloudWriter> cloud;
    if (!job_.cloud.empty()) cloud.emplace(job_.cloud);
    Preprocessor preprocess(options);
    const auto scans = [&](MotionAid& aid, const auto& consume) {
      return feed(job_.input, recording, preprocess, aid, observer_, consume);
    };
    Outcome outcome = mapping_
                          ? estimate(Slam(options, std::move(map)), recording.size(), outputs, scans)
                          : estimate(Localizer(options, std::move(map)), recording.size(), outputs, scans);
    if (cloud) write_full_cloud(*std::get<0>(open()), outcome, *preprocess.scales(), options, *cloud);
    return std::move(outcome.log);
  }

  // A camera localises by going on in the map. That carries it through what the map lacks.
  RunLog run(CameraRecording& recording, NeuralMap map) {
    carrier_.emplace(job_, recording.platform(), &recording.rig());
    std::optional<Odometer> odometer = open_odometer(job_, recording.rig());
    Options options = camera_options(job_, recording.rig(), map);
    if (options.mode == "deepvo")
      return run(recording, LearnedOdometry(std::move(*odometer), options.features));
    options.dense &= mapping_;
    map.sparse.features = options.features;
    const std::unique_ptr<Extractor> extractor = make_extractor(options.features);
    Outputs outputs(job_.output, mapping_, options.checkpoint_seconds);
    const auto views = [&](MotionAid& aid, const auto& consume) {
      return feed(recording, *extractor, options.deblur == "auto", aid, observer_, consume);
    };
    CameraSlam slam(recording.rig(), options, std::move(map));
    if (odometer) slam.consult(std::move(*odometer), trained_height(options));
    return estimate(std::move(slam), recording.size(), outputs, views).log;
  }

  RunLog run(CameraRecording& recording, LearnedOdometry odometry) {
    Outputs outputs(job_.output, mapping_, job_.options.checkpoint_seconds);
    const auto views = [&](MotionAid& aid, const auto& consume) {
      aid = {};  // The network has no use for an IMU or wheels.
      return feed(recording, NoFeatures(), /*neighbours=*/false, aid, observer_, consume);
    };
    return estimate(std::move(odometry), recording.size(), outputs, views).log;
  }

  template <typename Estimator, typename Feed>
  Outcome estimate(Estimator estimator, std::size_t frames, Outputs& outputs, const Feed& feed_frames) {
    estimator.aid() = carrier_->aid();
    FeedReport fed = feed_frames(estimator.aid(), [&](const auto& input) -> const FrameLog& {
      const FrameLog& frame = estimator.add(input);
      if (frame.lost.empty() && outputs.checkpoint_due()) {
        outputs.checkpoint([this, state = estimator.snapshot(), aid = estimator.aid()]() mutable {
          return carrier_->finish(conclude(std::move(state)), aid);
        });
      }
      return frame;
    });

    const Stopwatch concluding;
    const MotionAid aid = std::move(estimator.aid());
    Outcome outcome = carrier_->finish(conclude(std::move(estimator).finish()), aid);
    RunLog& log = outcome.log;
    for (const std::string& note : log.notes) observer_.note(note);
    log.input = job_.input;
    log.frames_chosen = frames;
    log.notes.insert(log.notes.begin(), fed.notes.begin(), fed.notes.end());
    log.stages.insert(log.stages.begin(), fed.stages.begin(), fed.stages.end());
    log.stages.push_back({"concluding", concluding.seconds()});
    outputs.publish(outcome, job_.options, watch_);
    return outcome;
  }

  const Job& job_;
  Observer& observer_;
  bool mapping_;
  Stopwatch watch_;
  std::optional<Carrier> carrier_;
};

}  // namespace

RunLog run_slam(const Job& job, Observer& observer) { return Runner(job, observer, true).run(); }

RunLog run_localization(const Job& job, Observer& observer) {
  if (job.map.empty()) throw InputError("localising needs a map; make one with 'cairn run'");
  return Runner(job, observer, false).run();
}

}  // namespace cairn
