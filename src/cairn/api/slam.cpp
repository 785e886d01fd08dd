#include "cairn/slam.h"

#include <numeric>

#include "cairn/api/bridge.h"
#include "cairn/api/inputs.h"
#include "cairn/io/frame_times.h"
#include "cairn/io/in_file.h"
#include "cairn/run/progress.h"
#include "cairn/slam/outcome.h"

namespace cairn::api {
namespace {

// More than a job reads ahead, so that it does not run dry while the caller is refilling the queue.
constexpr std::size_t kFramesQueued = 16;

StreamSetup setup_for(const Settings& settings, const Sensors& sensors) {
  StreamSetup setup{.live = sensors.live, .while_blocked = settings.while_waiting};
  if (!sensors.live) setup.capacity = kFramesQueued;
  if (sensors.camera && settings.options.contains("calib"))
    throw cairn::InputError("give a camera or the option calib, not both");
  if (sensors.camera) setup.calibration = calibration_from(*sensors.camera);
  if (sensors.imu) setup.imu = {"imu"};
  if (sensors.wheels) setup.wheels = {"wheels"};
  return setup;
}

}  // namespace

struct [[gnu::visibility("hidden")]] Slam::State {
  State(Settings given_settings, Sensors given_sensors)
      : settings(std::move(given_settings)),
        sensors(std::move(given_sensors)),
        stream(job_for("frames given one by one", settings), task_for(settings), setup_for(settings, sensors),
               relay) {}

  void check_open() const {
    relay.throw_if_failed();
    if (finished)
      throw cairn::InputError("this Slam is finished; make another, with its map to go on in that");
  }

  // Refuses the frame at once, where the job would skip it with a note that the caller might never read.
  void check_sizes(const cairn::Images& images) {
    const std::lock_guard lock(mutex);
    const std::array given{&images.first, &images.right, &images.depth};
    for (std::size_t i = 0; i < given.size(); ++i) {
      if (given[i]->empty()) continue;
      const std::pair size(given[i]->width, given[i]->height);
      if (!sizes[i]) sizes[i] = size;
      if (const auto usual = sizes[i].value_or(size); usual != size) {
        throw cairn::InputError("the {}image is {}x{}, but the others are {}x{}",
                                std::array{"", "right ", "depth "}[i], size.first, size.second, usual.first,
                                usual.second);
      }
    }
  }

  // `read` takes the frame's stamp.
  template <typename Read>
  void add(std::optional<Time> time, const Read& read) {
    check_open();
    if (frames > 0 && timed != time.has_value()) throw cairn::InputError("give every frame a time, or none");
    if (!time && (sensors.imu || sensors.wheels))
      throw cairn::InputError("with an IMU or wheels, frames need times on the samples' clock");
    stream.push(read(time.value_or(kDefaultPeriod * frames.load())));
    timed = time.has_value();
    ++frames;
  }

  const Settings settings;
  const Sensors sensors;
  Relay relay{settings};
  std::atomic<std::int64_t> frames = 0;
  std::atomic<bool> timed = false;
  std::atomic<bool> finished = false;
  std::mutex mutex;
  std::array<std::optional<std::pair<int, int>>, 3> sizes;
  Stream stream;  ///< Last, so that its thread ends before the rest goes.
};

Slam::Slam(const Settings& settings, const Sensors& sensors)
    : state_(std::make_unique<State>(settings, sensors)) {}
Slam::~Slam() = default;
Slam::Slam(Slam&&) noexcept = default;
Slam& Slam::operator=(Slam&&) noexcept = default;

void Slam::add(const Scan& scan, std::optional<Time> time) {
  state_->add(time, [&](Stamp stamp) {
    Notes notes;
    cairn::Scan copy = scan_from(scan, stamp, notes);
    for (const std::string& note : notes.lines()) state_->stream.note(note);
    return copy;
  });
}

void Slam::add(const Images& images, std::optional<Time> time) {
  state_->add(time, [&](Stamp stamp) {
    cairn::Images copy = images_from(images, stamp);
    state_->check_sizes(copy);
    return copy;
  });
}

void Slam::add_imu(const Vector& angular_velocity, const Vector& acceleration, Time time) {
  state_->check_open();
  if (!state_->sensors.imu) throw cairn::InputError("this Slam expects no IMU; make it with imu set to true");
  state_->stream.push(
      ImuSample{time, Eigen::Vector3d(angular_velocity.data()), Eigen::Vector3d(acceleration.data())});
}

void Slam::add_wheels(const Pose& odom_from_base, Time time) {
  state_->check_open();
  if (!state_->sensors.wheels)
    throw cairn::InputError("this Slam expects no wheels; make it with wheels set to true");
  state_->stream.push(OdometrySample{time, in_file("the wheels' pose", [&] {
                                       return rigid_pose(Eigen::Matrix4d(odom_from_base.data()).transpose());
                                     })});
}

std::optional<Estimate> Slam::latest() const { return state_->relay.latest(); }

std::optional<Estimate> Slam::wait() {
  state_->stream.wait();
  state_->relay.throw_if_failed();
  return latest();
}

Preview Slam::preview(std::size_t most_points) const {
  const std::shared_ptr<const Progress> progress = state_->relay.progress();
  if (!progress) return {};
  const Sketch sketch = progress->sketch(most_points, most_points);
  std::vector<KeyframeId> keyframes(sketch.map.keyframes.size());
  std::iota(keyframes.begin(), keyframes.end(), 0);
  Preview preview{{}, points_of(sketch.map, keyframes)};
  for (const StampedPose& pose : sketch.path)
    preview.path.push_back(to_public(Eigen::Vector3d(pose.world_from_sensor.translation())));
  return preview;
}

Result Slam::finish() {
  state_->finished = true;
  Outcome outcome = state_->stream.finish();
  state_->relay.throw_if_failed();
  return result_of(std::move(outcome), state_->settings);
}

}  // namespace cairn::api
