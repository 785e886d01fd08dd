#include "cairn/run/stream.h"

#include <algorithm>
#include <atomic>
#include <thread>

#include "cairn/core/error.h"
#include "cairn/io/file.h"
#include "cairn/io/label_files.h"
#include "cairn/io/map_file.h"
#include "cairn/run/job_checks.h"
#include "cairn/run/pushed_recording.h"
#include "cairn/slam/outcome.h"

namespace cairn {
namespace {

// Covers the rounding between a sweep's end here and in the preprocessor.
constexpr Stamp kSweepEndSlack = std::chrono::microseconds(1);

StreamSetup with_options(StreamSetup setup, const Options& options) {
  if (!setup.calibration && !options.calib.empty()) setup.calibration = read_calibration(options.calib);
  if (options.imu_topic == "none") setup.imu.reset();
  if (options.odometry_topic == "none") setup.wheels.reset();
  return setup;
}

}  // namespace

Job checked_for_pushing(Job job, Task task) {
  check_task(job, task);
  if (!job.cloud.empty())
    throw InputError("--cloud reads the scans twice, so it needs a recording; export the map instead");
  if (job.options.frames != Options{}.frames)
    throw InputError("--frames chooses from a recording; leave it out where frames come one by one");
  if (names_label_folder(job.options))
    throw InputError("--labels names a folder for a recording; leave it out where frames come one by one");
  if (!job.map.empty() && !job.open_map)
    job.open_map = [map = std::make_shared<NeuralMap>(load_map(job.map))] { return std::move(*map); };
  if (!job.output.empty()) const StagedFiles writable(job.output);
  return job;
}

struct Stream::State {
  enum Kind : std::uint8_t { kUnknown, kScans, kImages };

  State(Job given_job, StreamSetup given_setup)
      : job(std::move(given_job)),
        setup(with_options(std::move(given_setup), job.options)),
        kind(job.options.mode == "auto"    ? kUnknown
             : job.options.mode == "lidar" ? kScans
                                           : kImages) {}

  void run(Task task, Observer& observer) {
    try {
      outcome = run_job(job, task, observer);
    } catch (...) {
      error = std::current_exception();
    }
    queue.end();
  }

  void throw_if_failed() const {
    if (queue.state().ended && error) std::rethrow_exception(error);
  }

  void push(PushedFrame frame, Kind own) {
    if (Kind before = kUnknown; !kind.compare_exchange_strong(before, own) && before != own) {
      throw InputError("{}: by its mode or its first frame it takes {}", job.input,
                       own == kScans ? "images, not scans" : "scans, not images");
    }
    queue.push(std::move(frame));
    throw_if_failed();
  }

  Job job;
  StreamSetup setup;
  std::atomic<Kind> kind;
  FrameQueue queue{setup};
  std::atomic<bool> finished = false;
  Outcome outcome;           ///< These two are the job thread's until the queue has ended.
  std::exception_ptr error;  // NOLINT(bugprone-throw-keyword-missing)
  std::jthread thread;
};

Stream::Stream(Job job, Task task, StreamSetup setup, Observer& observer)
    : state_(std::make_unique<State>(checked_for_pushing(std::move(job), task), std::move(setup))) {
  State& state = *state_;
  state.job.open = [&state] { return open_pushed(state.queue, state.setup, state.job); };
  state.thread = std::jthread([&state, task, &observer] { state.run(task, observer); });
}

Stream::~Stream() { state_->queue.close(/*discard=*/true); }

void Stream::push(Scan scan) {
  const Stamp stamp = scan.stamp;
  const float last = scan.times.empty() ? 0 : std::ranges::max(scan.times);
  const Stamp end =
      scan.times.empty() ? stamp : stamp + std::max(Stamp{}, from_seconds(last) + kSweepEndSlack);
  state_->push({std::move(scan), stamp, end}, State::kScans);
}

void Stream::push(Images images) {
  const std::optional<Calibration>& calibration = state_->setup.calibration;
  const Stamp stamp = images.stamp;
  const Stamp lead =
      calibration && !calibration->cameras.empty() ? calibration->cameras[0].imu_time_shift : Stamp{};
  state_->push({std::move(images), stamp, stamp + std::max(Stamp{}, lead)}, State::kImages);
}

void Stream::push(const ImuSample& sample) {
  if (sample.angular_velocity.allFinite() && sample.acceleration.allFinite()) state_->queue.push(sample);
}

void Stream::push(const OdometrySample& sample) {
  if (sample.odom_from_base.matrix().allFinite()) state_->queue.push(sample);
}

void Stream::note(std::string text) { state_->queue.note(std::move(text)); }
void Stream::miss(std::size_t frames) { state_->queue.miss(frames); }
std::size_t Stream::dropped() const { return state_->queue.state().dropped; }

void Stream::wait() {
  state_->queue.wait();
  state_->throw_if_failed();
}

Outcome Stream::finish() {
  state_->queue.close(/*discard=*/false);
  state_->queue.wait_for_end();
  state_->throw_if_failed();
  if (state_->finished.exchange(true)) throw InputError("{}: it is finished already", state_->job.input);
  return std::move(state_->outcome);
}

}  // namespace cairn
