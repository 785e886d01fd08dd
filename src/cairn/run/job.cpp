#include "cairn/run/job.h"

#include <tbb/global_control.h>
#include <tbb/info.h>

#include "cairn/bag/open_input.h"
#include "cairn/io/map_file.h"
#include "cairn/run/carrier.h"
#include "cairn/run/deepvo_job.h"
#include "cairn/run/detector_job.h"
#include "cairn/run/full_cloud.h"
#include "cairn/run/job_checks.h"
#include "cairn/run/outputs.h"
#include "cairn/run/present.h"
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

// Shows an estimator to observers for as long as it may be read.
struct Showing {
  std::shared_ptr<Present> present;
  ~Showing() { present->close(); }
};

// One job, from an open recording to the files.
class Runner {
 public:
  Runner(const Job& job, Observer& observer, bool mapping)
      : job_(job), observer_(observer), mapping_(mapping) {}

  Outcome run() {
    const tbb::global_control threads(
        tbb::global_control::max_allowed_parallelism,
        job_.options.threads > 0 ? job_.options.threads : tbb::info::default_concurrency());
    return std::visit([&](const auto& recording) { return run(*recording, open_map()); }, open());
  }

 private:
  [[nodiscard]] AnyRecording open() const {
    Options options = job_.options;
    options.dense &= mapping_;  // Which spares decoding colour.
    return job_.open ? job_.open() : open_input(job_.input, options);
  }

  [[nodiscard]] NeuralMap open_map() const {
    if (job_.map.empty()) return {};
    return job_.open_map ? job_.open_map() : load_map(job_.map);
  }

  Outcome run(Recording& recording, NeuralMap map) {
    const Options options = lidar_options(job_, map);
    carrier_.emplace(job_, recording.platform(), nullptr);
    Outputs outputs(job_.output, mapping_, options.checkpoint_seconds);
    std::optional<CloudWriter> cloud;
    if (!job_.cloud.empty()) cloud.emplace(job_.cloud, PointFields{.labelled = recording.labelled()});
    Preprocessor preprocess(options);
    const auto scans = [&](const auto& consume) {
      return feed(job_.input, recording, preprocess, observer_, consume);
    };
    Outcome outcome = mapping_ ? estimate(Slam(options, std::move(map)), recording, outputs, scans)
                               : estimate(Localizer(options, std::move(map)), recording, outputs, scans);
    if (cloud) write_full_cloud(*std::get<0>(open()), outcome, *preprocess.scales(), options, *cloud);
    return outcome;
  }

  // A camera localises by going on in the map. That carries it through what the map lacks.
  Outcome run(CameraRecording& recording, NeuralMap map) {
    carrier_.emplace(job_, recording.platform(), &recording.rig());
    std::optional<Odometer> odometer = open_odometer(job_, recording.rig());
    Options options = camera_options(job_, recording.rig(), map);
    if (options.mode == "deepvo")
      return run(recording, LearnedOdometry(std::move(*odometer), options.features));
    options.dense &= mapping_;
    map.sparse.features = options.features;
    const std::unique_ptr<Extractor> extractor = make_extractor(options.features);
    std::optional<Spotter> spotter = open_detector(options);
    Outputs outputs(job_.output, mapping_, options.checkpoint_seconds);
    const auto views = [&](const auto& consume) {
      return feed(recording, *extractor, options.deblur == "auto", observer_, consume);
    };
    CameraSlam slam(recording.rig(), options, std::move(map));
    if (spotter) slam.watch(std::move(*spotter));
    if (odometer) slam.consult(std::move(*odometer), trained_height(options));
    return estimate(std::move(slam), recording, outputs, views);
  }

  Outcome run(CameraRecording& recording, LearnedOdometry odometry) {
    Outputs outputs(job_.output, mapping_, job_.options.checkpoint_seconds);
    const auto views = [&](const auto& consume) {
      return feed(recording, NoFeatures(), /*neighbours=*/false, observer_, consume);
    };
    return estimate(std::move(odometry), recording, outputs, views);
  }

  template <typename Estimator>
  MotionAid& aid_of(Estimator& estimator) {
    return estimator.aid() = carrier_->aid();
  }
  MotionAid& aid_of(LearnedOdometry& /*odometry*/) { return no_aid_; }

  template <typename Estimator>
  std::shared_ptr<Present> show(const Estimator& estimator, const Platform& platform, const MotionAid& aid) {
    const Present::Setup setup{carrier_->sensor_from_base(),
                               aid.imu ? platform.imu()->sensor_from_source : std::nullopt,
                               !job_.map.empty()};
    return std::make_shared<Present>(setup,
                                     [&](const SketchLimits& limits) { return estimator.sketch(limits); });
  }

  template <typename Estimator, typename Feed>
  FeedReport track(Estimator& estimator, MotionAid& aid, FrameSource& source, Outputs& outputs,
                   const Feed& feed_frames) {
    const Showing showing{show(estimator, source.platform(), aid)};
    Present& present = *showing.present;
    observer_.began(showing.present);
    const Announce announce = [&](const Placement& placement) { observer_.tracked(present.add(placement)); };
    return feed_frames([&](const auto& input, const MotionSamples& samples) -> const FrameLog& {
      const std::unique_lock lock = present.hold();
      aid.add(samples);
      present.add(samples);
      const FrameLog& frame = estimator.add(input, announce);
      if (frame.lost.empty() && outputs.checkpoint_due()) {
        outputs.checkpoint([this, state = estimator.snapshot(), aid]() mutable {
          return carrier_->finish(conclude(std::move(state)), aid);
        });
      }
      return frame;
    });
  }

  template <typename Estimator, typename Feed>
  Outcome estimate(Estimator estimator, FrameSource& source, Outputs& outputs, const Feed& feed_frames) {
    MotionAid& aid = aid_of(estimator);
    FeedReport fed = track(estimator, aid, source, outputs, feed_frames);
    for (const std::string& note : source.notes()) fed.tell(observer_, note);

    const Stopwatch concluding;
    const MotionAid last_aid = std::move(aid);
    Outcome outcome = carrier_->finish(conclude(std::move(estimator).finish()), last_aid);
    RunLog& log = outcome.log;
    for (const std::string& note : log.notes) observer_.note(note);
    log.input = job_.input;
    log.frames_chosen = source.size();
    log.dropped = source.missed();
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
  MotionAid no_aid_;
};

}  // namespace

Outcome run_job(const Job& job, Task task, Observer& observer) {
  check_task(job, task);
  Job chosen = job;
  if (task != Task::kMap) chosen.options.labels = "off";  // Only a map has a use for them.
  return Runner(chosen, observer, task == Task::kMap).run();
}

RunLog run_slam(const Job& job, Observer& observer) { return run_job(job, Task::kMap, observer).log; }

RunLog run_localization(const Job& job, Observer& observer) {
  return run_job(job, Task::kLocalize, observer).log;
}

}  // namespace cairn
