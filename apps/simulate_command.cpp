#include <fmt/core.h>

#include <memory>
#include <string>

#include "cairn/sim/write_recording.h"
#include "commands.h"

namespace cairn::app {
namespace {

struct SimulateRequest {
  sim::Scenario scenario;
  std::string folder;
  std::optional<int> beams;
  std::optional<int> columns;
};

void simulate(SimulateRequest request) {
  sim::Lidar& lidar = request.scenario.lidar.emplace(sim::default_lidar(request.scenario.scene));
  lidar.beams = request.beams.value_or(lidar.beams);
  lidar.columns = request.columns.value_or(lidar.columns);
  const sim::Simulation simulation(request.scenario);
  const std::filesystem::path truth = sim::write_recording(simulation, request.folder);
  fmt::print("Wrote {} scans to {}, and their true poses to {}\n", simulation.size(), request.folder,
             truth.string());
}

}  // namespace

void add_simulate_command(CLI::App& app, int& status) {
  const auto request = std::make_shared<SimulateRequest>();
  CLI::App& command = *app.add_subcommand("simulate", "Write a simulated LiDAR recording and its true poses");
  command.add_option("SCENE", request->scenario.scene, "What to drive or walk through")
      ->required()
      ->check(CLI::IsMember(sim::scene_names()));
  command
      .add_option("-o,--output", request->folder, "A new or empty folder; the truth goes to DIR.truth.tum")
      ->required()
      ->type_name("DIR");
  command.add_option("--seed", request->scenario.seed, "Decides the scene, the motion and the noise")
      ->capture_default_str();
  command.add_option("--length", request->scenario.length_m,
                     "Metres to travel, up to 10000 (default: the scene's standard route)");
  command.add_option("--beams", request->beams, "The scanner's beams (default: 64 on drives, 32 on walks)");
  command.add_option("--columns", request->columns, "Firings in each sweep (default: 1024)");
  command.callback([request, &status] {
    simulate(*request);
    status = 0;
  });
}

}  // namespace cairn::app
