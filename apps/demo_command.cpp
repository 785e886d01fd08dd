#include <fmt/core.h>

#include <map>
#include <memory>

#include "cairn/core/error.h"
#include "cairn/eval/evaluate.h"
#include "cairn/io/file.h"
#include "cairn/io/trajectory_file.h"
#include "cairn/sim/camera_simulation.h"
#include "cairn/sim/simulation.h"
#include "commands.h"
#include "console.h"

namespace cairn::app {
namespace {

// Scans are rendered as they are read, which spares the disk most of a gigabyte.
class SimulatedRecording : public Recording {
 public:
  explicit SimulatedRecording(const sim::Simulation& simulation) : simulation_(simulation) {}

  [[nodiscard]] std::size_t size() const override { return simulation_.size(); }
  std::optional<Scan> next() override {
    return frame_ < size() ? std::optional(simulation_.scan(frame_++)) : std::nullopt;
  }
  [[nodiscard]] std::vector<std::string> notes() const override {
    return {fmt::format("{} simulated scans of a drive through a town", size())};
  }

 private:
  const sim::Simulation& simulation_;
  std::size_t frame_ = 0;
};

int demo(const Job& job, const Trajectory& truth, bool metric) {
  Console console;
  const RunLog log = run_slam(job, console);
  write_file(job.output / "truth.tum", format_tum(truth));
  const int status = console.conclude(log, job);
  if (log.tracked() >= 2) {
    const Evaluation error = evaluate(log.trajectory(), truth, !metric);
    fmt::print("Error against the simulated truth: ATE {:.3f} m over {:.0f} m{}\n", error.ate_rmse_m,
               error.path_m, metric ? "" : ", after fitting the scale");
  }
  return status;
}

int demo(const std::string& mode, const std::filesystem::path& output) {
  if (output.empty()) throw InputError("the output folder's name is empty; give one with -o");
  if (mode == "lidar") {
    const sim::Simulation simulation({});
    return demo({"simulated town", [&] { return std::make_unique<SimulatedRecording>(simulation); }, output},
                simulation.truth(), true);
  }
  const std::map<std::string, CameraMode> modes{
      {"rgbd", CameraMode::kRgbd}, {"stereo", CameraMode::kStereo}, {"mono", CameraMode::kMono}};
  const sim::CameraSimulation simulation(sim::demo_loop(modes.at(mode)));
  return demo(
      {"simulated " + simulation.scenario().scene, [&] { return sim::as_recording(simulation); }, output},
      simulation.truth(), mode != "mono");
}

}  // namespace

void add_demo_command(CLI::App& app, int& status) {
  const auto output = std::make_shared<std::string>("out/demo");
  CLI::App& command = *app.add_subcommand("demo", "Run SLAM on a simulated trip with a loop");
  command.add_option("-o,--output", *output, "The folder for the results")
      ->type_name("OUT")
      ->capture_default_str();
  const auto mode = std::make_shared<std::string>("lidar");
  command.add_option("--mode", *mode, "The sensor")
      ->check(CLI::IsMember({"lidar", "rgbd", "stereo", "mono"}))
      ->capture_default_str();
  command.callback([mode, output, &status] { status = demo(*mode, *output); });
}

}  // namespace cairn::app
