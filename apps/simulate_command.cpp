#include <fmt/core.h>

#include <memory>
#include <string>

#include "cairn/core/error.h"
#include "cairn/sim/write_recording.h"
#include "commands.h"

namespace cairn::app {
namespace {

struct SimulateRequest {
  sim::Scenario scenario;
  std::string folder;
  std::string mode = "lidar";
  std::optional<int> beams;
  std::optional<int> columns;

  sim::CameraScenario cameras;
  int width = 640;
  int height = 480;
  std::string lens = "pinhole";
  std::optional<double> rate_hz;
  std::pair<double, double> bare;
};

void simulate_lidar(SimulateRequest request) {
  sim::Lidar& lidar = request.scenario.lidar.emplace(sim::default_lidar(request.scenario.scene));
  lidar.beams = request.beams.value_or(lidar.beams);
  lidar.columns = request.columns.value_or(lidar.columns);
  const sim::Simulation simulation(request.scenario);
  const std::filesystem::path truth = sim::write_recording(simulation, request.folder);
  fmt::print("Wrote {} scans to {}, and their true poses to {}\n", simulation.size(), request.folder,
             truth.string());
}

Camera requested_camera(const SimulateRequest& request) {
  Camera camera = sim::pinhole(request.width, request.height);
  if (request.lens == "barrel") camera.distortion = {-0.28, 0.07, 0.0002, -0.0001};
  if (request.lens == "fisheye") {
    camera.lens = Lens::kFisheye;
    camera.focal *= 0.64;
    camera.distortion = {-0.01, 0.003};
  }
  return camera;
}

void simulate_cameras(const SimulateRequest& request) {
  sim::CameraScenario scenario = request.cameras;
  scenario.scene = request.scenario.scene;
  scenario.seed = request.scenario.seed;
  scenario.length_m = request.scenario.length_m;
  if (request.mode == "stereo") scenario.mode = CameraMode::kStereo;
  if (request.mode == "mono") scenario.mode = CameraMode::kMono;
  scenario.camera = requested_camera(request);
  scenario.rate_hz = request.rate_hz.value_or(scenario.mode == CameraMode::kStereo ? 10 : 30);
  std::tie(scenario.bare_at_m, scenario.bare_radius_m) = request.bare;
  const sim::CameraSimulation simulation(scenario);
  const std::filesystem::path truth = sim::write_recording(simulation, request.folder);
  fmt::print("Wrote {} frames to {}, and their true poses to {}\n", simulation.size(), request.folder,
             truth.string());
}

void add_sensor_options(CLI::App& command, SimulateRequest& request) {
  command.option_defaults()->group("LiDAR");
  command.add_option("--beams", request.beams, "The scanner's beams (default: 64 on drives, 32 on walks)");
  command.add_option("--columns", request.columns, "Firings in each sweep (default: 1024)");

  command.option_defaults()->group("Cameras");
  command.add_option("--width", request.width, "Of the images, in pixels")->capture_default_str();
  command.add_option("--height", request.height, "Of the images, in pixels")->capture_default_str();
  command.add_option("--lens", request.lens, "Stereo pairs are rectified, so theirs is a pinhole")
      ->check(CLI::IsMember({"pinhole", "barrel", "fisheye"}))
      ->capture_default_str();
  command.add_option("--rate", request.rate_hz, "Frames a second (default: 10 for stereo, else 30)");
  command.add_option("--exposure", request.cameras.exposure_s, "Seconds of motion blur");
  command.add_option("--readout", request.cameras.readout_s, "Seconds that a rolling shutter takes");
  command.add_option("--max-depth", request.cameras.max_depth_m, "The depth camera's reach, in metres")
      ->capture_default_str();
  command
      .add_option("--bare", request.bare,
                  "No texture within RADIUS metres of the point AT metres along the route")
      ->type_name("AT RADIUS");
}

/// An option of the other kind of sensor would do nothing.
void refuse_idle_options(const CLI::App& command, const std::string& mode) {
  const bool lidar = mode == "lidar";
  for (const CLI::Option* option : command.get_options()) {
    if (option->count() > 0 && option->get_group() == (lidar ? "Cameras" : "LiDAR")) {
      throw InputError("{} does not apply to --mode {}; leave it out, or choose --mode {}",
                       option->get_name(), mode, lidar ? "rgbd, stereo or mono" : "lidar");
    }
  }
}

}  // namespace

void add_simulate_command(CLI::App& app, int& status) {
  const auto request = std::make_shared<SimulateRequest>();
  CLI::App& command = *app.add_subcommand("simulate", "Write a simulated recording and its true poses");
  command.add_option("SCENE", request->scenario.scene, "What to drive or walk through")
      ->required()
      ->check(CLI::IsMember(sim::scene_names()));
  command
      .add_option("-o,--output", request->folder, "A new or empty folder; the truth goes to DIR.truth.tum")
      ->required()
      ->type_name("DIR");
  command.add_option("--mode", request->mode, "The sensor")
      ->check(CLI::IsMember({"lidar", "rgbd", "stereo", "mono"}))
      ->capture_default_str();
  command.add_option("--seed", request->scenario.seed, "Decides the scene, the motion and the noise")
      ->capture_default_str();
  command.add_option("--length", request->scenario.length_m,
                     "Metres to travel, up to 10000 (default: the scene's standard route)");
  add_sensor_options(command, *request);
  command.callback([request, &command, &status] {
    refuse_idle_options(command, request->mode);
    if (request->mode == "lidar") {
      simulate_lidar(*request);
    } else {
      simulate_cameras(*request);
    }
    status = 0;
  });
}

}  // namespace cairn::app
