#include "cairn/sim/camera_simulation.h"

#include <fmt/core.h>

#include <utility>

#include "cairn/core/frame_slice.h"
#include "cairn/sim/readout.h"
#include "cairn/sim/scenario.h"

namespace cairn::sim {
namespace {

Rig checked_rig(const CameraScenario& scenario) {
  scenario.check();
  return {.mode = scenario.mode,
          .camera = scenario.camera,
          .baseline = scenario.mode == CameraMode::kStereo ? scenario.baseline_m : 0};
}

BareBall bare_ball(const CameraScenario& scenario, const Motion& motion) {
  constexpr double kStepSeconds = 0.01;
  Eigen::Vector3d place = motion.world_from_body(0).translation();
  double travelled = 0;
  for (int step = 1; travelled < scenario.bare_at_m && step * kStepSeconds < motion.duration; ++step) {
    const Eigen::Vector3d next = motion.world_from_body(step * kStepSeconds).translation();
    travelled += (next - std::exchange(place, next)).norm();
  }
  return {place.cast<float>(), static_cast<float>(scenario.bare_radius_m)};
}

class RenderedRecording : public CameraRecording {
 public:
  RenderedRecording(const CameraSimulation& simulation, std::vector<std::size_t> chosen)
      : simulation_(simulation), chosen_(std::move(chosen)) {}

  [[nodiscard]] const Rig& rig() const override { return simulation_.rig(); }
  [[nodiscard]] std::size_t size() const override { return chosen_.size(); }

  std::optional<PendingFrame> next() override {
    if (given_ == size()) return std::nullopt;
    const std::size_t frame = chosen_[given_++];
    return PendingFrame{frame, simulation_.stamp(frame), [this, frame] { return simulation_.frame(frame); }};
  }

  [[nodiscard]] std::vector<std::string> notes() const override {
    return {fmt::format("{} simulated frames of {} × {} pixels, in the scene '{}'", size(),
                        rig().camera.width, rig().camera.height, simulation_.scenario().scene)};
  }

 private:
  const CameraSimulation& simulation_;
  std::vector<std::size_t> chosen_;
  std::size_t given_ = 0;
};

}  // namespace

CameraSimulation::CameraSimulation(const CameraScenario& scenario)
    : CameraSimulation(make_world({.scene = scenario.scene,
                                   .seed = scenario.seed,
                                   .length_m = scenario.length_m,
                                   .moving_objects = scenario.moving_objects}),
                       scenario) {}

CameraSimulation::CameraSimulation(World world, const CameraScenario& scenario)
    : scenario_(scenario),
      rig_(checked_rig(scenario)),
      world_(std::move(world)),
      tracer_(world_, scenario.seed, bare_ball(scenario, world_.sensor)),
      rays_(scenario.camera) {}

Stamp CameraSimulation::stamp(std::size_t frame) const {
  return from_seconds(static_cast<double>(frame) / scenario_.rate_hz);
}

Pose CameraSimulation::world_from_sensor(Stamp stamp) const {
  return world_.sensor.world_from_body(to_seconds(stamp)) * scenario_.body_from_camera;
}

Trajectory CameraSimulation::truth() const {
  Trajectory poses(size());
  for (std::size_t frame = 0; frame < poses.size(); ++frame) {
    poses[frame] = {stamp(frame), world_from_sensor(stamp(frame))};
  }
  return poses;
}

Image<Sight> CameraSimulation::snapshot(double seconds, const Pose& body_from_camera) const {
  const int count = scenario_.readout_s > 0 ? rig_.camera.height : 1;
  std::vector<Tracer::Moment> moments(count);
  for (int row = 0; row < count; ++row) {
    const double time = seconds + scenario_.readout_s * ((row + 0.5) / count - 0.5);
    moments[row] = tracer_.moment(time, world_.sensor.world_from_body(time) * body_from_camera);
  }
  return rays_.render(tracer_, [&](int row) -> const Tracer::Moment& { return moments[row % count]; });
}

Image<Sight> CameraSimulation::expose(double seconds, const Pose& body_from_camera) const {
  Image<Sight> sum = snapshot(seconds, body_from_camera);
  if (scenario_.exposure_s == 0) return sum;
  const int count = scenario_.sub_frames;
  for (int step = -count / 2; step <= count / 2; ++step) {
    if (step == 0) continue;
    const Image<Sight> part = snapshot(seconds + scenario_.exposure_s * step / count, body_from_camera);
    for (std::size_t i = 0; i < part.pixels.size(); ++i) sum.pixels[i].rgb += part.pixels[i].rgb;
  }
  for (Sight& sight : sum.pixels) sight.rgb /= static_cast<float>(count);
  return sum;
}

Frame CameraSimulation::frame(std::size_t frame) const {
  Frame result;
  result.frame = frame;
  result.stamp = result.depth_stamp = stamp(frame);
  const double seconds = to_seconds(result.stamp);
  Random random(~scenario_.seed, frame);

  const Image<Sight> left = expose(seconds, scenario_.body_from_camera);
  ColourImage colour = measure_colour(left, scenario_.noise, random);
  result.grey = grey_of(colour);
  if (scenario_.colour) result.colour = std::move(colour);
  if (rig_.mode == CameraMode::kRgbd) result.depth = measure_depth(left, scenario_, random);
  if (rig_.mode == CameraMode::kStereo) {
    const Pose body_from_right = scenario_.body_from_camera * Eigen::Translation3d(rig_.baseline, 0, 0);
    result.right = grey_of(measure_colour(expose(seconds, body_from_right), scenario_.noise, random));
  }
  return result;
}

std::unique_ptr<CameraRecording> as_recording(const CameraSimulation& simulation, std::string_view frames) {
  return std::make_unique<RenderedRecording>(simulation, FrameSlice(frames).choose(simulation.size()));
}

}  // namespace cairn::sim
