#include <memory>

#include "cairn/core/error.h"
#include "cairn/live/node.h"
#include "commands.h"
#include "option_flags.h"
#include "watch.h"

namespace cairn::app {
namespace {

struct LiveRequest {
  std::string output, map;
  Task task = Task::kMap;
  live::Settings settings;
  OptionRequest options;
  ViewRequest view;
};

int go_live(const LiveRequest& request) {
  if (request.output.empty()) throw InputError("the output folder's name is empty; give one with -o");
  const live::Network network = live::network_from_environment();
  const Job job{.input = network.name(),
                .output = request.output,
                .map = request.map,
                .options = request.options.resolve()};
  return watch_job(job, request.view, [&](Observer& observer) {
    return live::run_node(job, request.task, network, request.settings, observer);
  });
}

}  // namespace

void add_live_command(CLI::App& app, int& status) {
  const auto request = std::make_shared<LiveRequest>();
  live::Settings& settings = request->settings;
  CLI::App& command = *app.add_subcommand("live", "Map or localise from ROS 2 topics, and publish the poses");
  command.add_option("-o,--output", request->output, "The folder for the results")
      ->required()
      ->type_name("OUT");
  CLI::Option* extend = command.add_option("--map", request->map, "A saved map to extend")->type_name("MAP");
  command.add_option("--localize", request->map, "A saved map to localise in, and leave as it is")
      ->type_name("MAP")
      ->excludes(extend);
  const auto add_name = [&](const char* flag, std::string& name, const char* help) {
    command.add_option(flag, name, help)->type_name("NAME")->capture_default_str();
  };
  add_name("--namespace", settings.prefix, "Where odometry, pose, path and map are published");
  add_name("--map-frame", settings.map_frame, "The map's frame in tf");
  add_name("--odom-frame", settings.odom_frame, "The odometry's frame in tf");
  command.add_flag("--reliable", settings.reliable,
                   "Have lost scans and images sent again, where their publisher can");
  command.add_flag_callback(
      "--no-tf", [&settings] { settings.tf = false; }, "Do not publish to /tf");
  add_view_flags(command, request->view);
  add_option_flags(command, request->options);
  command.callback([request, &command, &status] {
    if (command.count("--localize") > 0) request->task = Task::kLocalize;
    status = go_live(*request);
  });
}

}  // namespace cairn::app
