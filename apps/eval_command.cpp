#include <fmt/core.h>

#include <memory>
#include <nlohmann/json.hpp>
#include <string>

#include "cairn/core/error.h"
#include "cairn/eval/evaluate.h"
#include "cairn/io/trajectory_file.h"
#include "commands.h"

namespace cairn::app {
namespace {

struct Arguments {
  std::string estimate;
  std::string truth;
  bool scale = false;
  bool json = false;
};

Evaluation evaluate_files(const Arguments& arguments) {
  const TrajectoryFile estimate = read_trajectory(arguments.estimate);
  const TrajectoryFile truth = read_trajectory(arguments.truth);
  try {
    return evaluate(estimate.poses, truth.poses, arguments.scale,
                    estimate.timed && truth.timed ? Pairing::kByTime : Pairing::kByOrder);
  } catch (const InputError& error) {
    throw InputError("{} against {}: {}", arguments.estimate, arguments.truth, error.what());
  }
}

void print_json(const Evaluation& result) {
  using Json = nlohmann::ordered_json;
  const Json json = {{"pairs", result.pairs},
                     {"path_m", result.path_m},
                     {"scale", result.scale},
                     {"ate_rmse_m", result.ate_rmse_m},
                     {"rpe_rmse_m", result.rpe_rmse_m},
                     {"rpe_rmse_deg", result.rpe_rmse_deg},
                     {"drift_percent", result.drift ? Json(result.drift->percent) : Json()},
                     {"drift_deg_per_100m", result.drift ? Json(result.drift->deg_per_100m) : Json()}};
  fmt::print("{}\n", json.dump(2));
}

void print_text(const Evaluation& result, bool scaled) {
  fmt::print("pairs  {} over {:.3f} m\n", result.pairs, result.path_m);
  fmt::print("ATE    {:.6f} m RMSE, aligned {}\n", result.ate_rmse_m,
             scaled ? fmt::format("with scale {:.6f}", result.scale) : "rigidly");
  fmt::print("RPE    {:.6f} m and {:.6f} deg RMSE from one pair to the next\n", result.rpe_rmse_m,
             result.rpe_rmse_deg);
  if (result.drift) {
    fmt::print("drift  {:.3f} % and {:.3f} deg/100 m\n", result.drift->percent, result.drift->deg_per_100m);
  } else {
    fmt::print("drift  needs a path of over 100 m\n");
  }
}

}  // namespace

void add_eval_command(CLI::App& app, int& status) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command =
      app.add_subcommand("eval", "Measure a trajectory against the truth: ATE, RPE and drift");
  command->add_option("ESTIMATE", arguments->estimate, "Trajectory in TUM, KITTI or EuRoC format")
      ->required();
  command->add_option("TRUTH", arguments->truth, "True trajectory, in any of those formats")->required();
  command->add_flag("--scale", arguments->scale, "Also fit a scale, as a single camera needs");
  command->add_flag("--json", arguments->json, "Print the result as JSON");
  command->callback([arguments, &status] {
    const Evaluation result = evaluate_files(*arguments);
    if (arguments->json) {
      print_json(result);
    } else {
      print_text(result, arguments->scale);
    }
    status = 0;
  });
}

}  // namespace cairn::app
