#include <fmt/core.h>

#include <memory>

#include "cairn/inspect/inspect.h"
#include "commands.h"
#include "option_flags.h"

namespace cairn::app {
namespace {

struct InspectRequest {
  std::string input;
  bool json = false;
  OptionRequest options;
};

}  // namespace

void add_inspect_command(CLI::App& app, int& status) {
  const auto request = std::make_shared<InspectRequest>();
  CLI::App& command =
      *app.add_subcommand("inspect", "Describe a recording or map, and what 'run' would make of it");
  command.add_option("INPUT", request->input, "Anything that 'run' takes, or a map.cairn")->required();
  command.add_flag("--json", request->json, "Print the result as JSON");
  add_option_flags(command, request->options);
  command.callback([request, &status] {
    const Inspection inspection = inspect(request->input, request->options.resolve());
    fmt::print("{}", request->json ? format_json(inspection) : format_text(inspection));
    status = 0;
  });
}

}  // namespace cairn::app
