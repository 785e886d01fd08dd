#include <memory>

#include "cairn/core/error.h"
#include "cairn/core/option_table.h"
#include "cairn/core/text.h"
#include "cairn/io/config_file.h"
#include "commands.h"
#include "console.h"

namespace cairn::app {
namespace {

struct RunRequest {
  std::string input, output, map, cloud, config;
  std::vector<std::string> assignments;
  std::vector<std::pair<std::string_view, std::string>> flags;
};

// Flags override --set, which overrides the config file.
Job make_job(const RunRequest& request) {
  Job job{.input = request.input, .output = request.output, .map = request.map, .cloud = request.cloud};
  if (request.output.empty()) throw InputError("the output folder's name is empty; give one with -o");
  if (!request.config.empty()) load_config(request.config, job.options);
  for (const std::string& assignment : request.assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos) throw InputError("--set takes key=value, not '{}'", excerpt(assignment));
    set_option(job.options, assignment.substr(0, equals), assignment.substr(equals + 1));
  }
  for (const auto& [key, text] : request.flags) set_option(job.options, key, text);
  return job;
}

// Adds what `run` and `localize` share.
void add_job(CLI::App& command, const std::shared_ptr<RunRequest>& request,
             RunLog (*run)(const Job&, Observer&), int& status) {
  command.add_option("INPUT", request->input, "A recording: a folder, or one file")->required();
  command.add_option("-o,--output", request->output, "The folder for the results")
      ->required()
      ->type_name("OUT");
  command
      .add_option("--cloud", request->cloud, "Also write all points at their final poses: .pcd, .ply or .las")
      ->type_name("FILE");
  command.add_option("--config", request->config, "Options as YAML, such as an earlier run's config.yaml")
      ->type_name("FILE");
  command.add_option("--set", request->assignments, "Set any option below")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  for (const OptionInfo& info : option_table()) {
    const auto record = [request, key = info.key](const std::string& text) {
      request->flags.emplace_back(key, text);
    };
    const std::string flag = option_flag(info);
    if (!std::holds_alternative<bool Options::*>(info.member)) {
      command.add_option_function<std::string>(flag, record, std::string(info.help))->type_name("VALUE");
    } else if (flag.starts_with("--no-")) {
      command.add_flag_callback(
          flag, [record] { record("false"); }, "Do not " + lower_case(info.help));
    } else {
      command.add_flag_callback(
          flag, [record] { record("true"); }, std::string(info.help));
    }
  }
  command.callback([request, run, &status] {
    const Job job = make_job(*request);
    Console console;
    status = console.conclude(run(job, console), job);
  });
}

}  // namespace

void add_run_command(CLI::App& app, int& status) {
  const auto request = std::make_shared<RunRequest>();
  CLI::App& command = *app.add_subcommand("run", "Track the sensor and build a map");
  command.add_option("--map", request->map, "A saved map to extend")->type_name("MAP");
  add_job(command, request, run_slam, status);
}

void add_localize_command(CLI::App& app, int& status) {
  const auto request = std::make_shared<RunRequest>();
  CLI::App& command = *app.add_subcommand("localize", "Find and track the sensor in a saved map");
  command.add_option("MAP", request->map, "A map.cairn from 'cairn run'")->required();
  add_job(command, request, run_localization, status);
}

}  // namespace cairn::app
