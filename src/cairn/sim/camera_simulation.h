#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "cairn/io/camera_recording.h"
#include "cairn/sim/camera_scenario.h"
#include "cairn/sim/pixel_rays.h"
#include "cairn/sim/tracer.h"
#include "cairn/sim/world.h"

namespace cairn::sim {

/// A camera rig's trip through a textured world, with its exact truth. Frames are rendered on demand, in any
/// order and from any thread, and are the same at any thread count.
///
/// Poses and surfaces are in the scene's frame, where z is up and the first pose is not the origin.
class CameraSimulation {
 public:
  /// Throws InputError if the scenario makes no sense.
  explicit CameraSimulation(const CameraScenario& scenario);

  /// Runs the scenario's rig through a world of the caller's own.
  CameraSimulation(World world, const CameraScenario& scenario);

  const CameraScenario& scenario() const { return scenario_; }
  const Rig& rig() const { return rig_; }
  std::size_t size() const { return world_.sensor.samples(scenario_.rate_hz); }
  Stamp stamp(std::size_t frame) const;  ///< The first is 0.
  Frame frame(std::size_t frame) const;

  /// Of the (left) camera's optical frame.
  Pose world_from_sensor(Stamp stamp) const;
  Trajectory truth() const;  ///< At each frame's stamp.

  /// Of the body that carries the camera.
  const Motion& motion() const { return world_.sensor; }

  /// Everything that stands still, including faces that no ray can reach.
  const Mesh& mesh() const { return world_.mesh; }
  double distance_to_surface(const Eigen::Vector3d& point) const { return tracer_.distance(point); }

 private:
  Image<Sight> snapshot(double seconds, const Pose& body_from_camera) const;
  Image<Sight> expose(double seconds, const Pose& body_from_camera) const;

  CameraScenario scenario_;
  Rig rig_;
  World world_;
  Tracer tracer_;
  PixelRays rays_;
};

/// Renders each frame when it is decoded, so `simulation` must outlive it. `frames` is a FrameSlice.
std::unique_ptr<CameraRecording> as_recording(const CameraSimulation& simulation,
                                              std::string_view frames = ":");

}  // namespace cairn::sim
