#include <fmt/core.h>

#include <memory>

#include "cairn/eval/evaluate.h"
#include "cairn/io/file.h"
#include "cairn/io/trajectory_file.h"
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
  [[nodiscard]] std::size_t dropped() const override { return 0; }

 private:
  const sim::Simulation& simulation_;
  std::size_t frame_ = 0;
};

int demo(const std::filesystem::path& output) {
  const sim::Simulation simulation({});
  const Job job{"simulated town", [&] { return std::make_unique<SimulatedRecording>(simulation); }, output};
  Console console;
  const RunLog log = run_slam(job, console);
  write_file(output / "truth.tum", format_tum(simulation.truth()));
  const int status = console.conclude(log, job);
  if (log.tracked() >= 2) {
    const Evaluation error = evaluate(log.trajectory(), simulation.truth(), false);
    fmt::print("Error against the simulated truth: ATE {:.3f} m over {:.0f} m\n", error.ate_rmse_m,
               error.path_m);
  }
  return status;
}

}  // namespace

void add_demo_command(CLI::App& app, int& status) {
  const auto output = std::make_shared<std::string>("out/demo");
  CLI::App& command = *app.add_subcommand("demo", "Run SLAM on a simulated drive with a loop");
  command.add_option("-o,--output", *output, "The folder for the results")
      ->type_name("OUT")
      ->capture_default_str();
  command.callback([output, &status] { status = demo(*output); });
}

}  // namespace cairn::app
