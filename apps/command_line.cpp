#include "command_line.h"

#include <fmt/core.h>
#include <malloc.h>

#include <exception>

#include "cairn/core/error.h"
#include "cairn/core/text.h"
#include "commands.h"

namespace cairn::app {
namespace {

constexpr int kFault = 1;
constexpr int kBadInput = 2;

// The first word that the parser did not know, with the nearest flag or command. Empty if there is none.
std::string misspelling(const CLI::App& app) {
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  std::vector<std::string> names;
  for (const CLI::App* other : command.get_subcommands({})) names.push_back(other->get_name());
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  for (const std::string& word : app.remaining(true)) {
    if (&command != &app && !word.starts_with("--")) continue;
    const std::string name = word.substr(0, word.find('='));
    return fmt::format("unknown {} '{}'; did you mean '{}'?", word.starts_with('-') ? "option" : "command",
                       excerpt(name),
                       nearest_name(name, std::vector<std::string_view>(names.begin(), names.end())));
  }
  return {};
}

int run(int argc, const char* const* argv) {
  CLI::App app("Cairn turns a recording into a trajectory and a map.", "cairn");
  app.set_version_flag("--version", "cairn " CAIRN_VERSION);
  app.require_subcommand(1);
  int status = 0;
  for (const auto add : {add_demo_command, add_run_command, add_localize_command, add_live_command,
                         add_inspect_command, add_export_command, add_deblur_command, add_eval_command,
                         add_simulate_command, add_vocabulary_command, add_options_command}) {
    add(app, status);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const std::string misspelt = misspelling(app);
    if (!misspelt.empty()) throw InputError("{}", misspelt);
    throw InputError("{}; see 'cairn {}--help'", error.what(),
                     app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name() + " ");
  }
  return status;
}

}  // namespace
}  // namespace cairn::app

int cairn::app::command_line(int argc, const char* const* argv) {
  // Each scan needs a few megabytes for a moment. Left alone, glibc returns them and faults them in again.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  try {
    return cairn::app::run(argc, argv);
  } catch (const cairn::InputError& error) {
    fmt::print(stderr, "cairn: {}\n", error.what());
    return cairn::app::kBadInput;
  } catch (const std::exception& error) {
    fmt::print(stderr, "cairn: internal error: {}\n", error.what());
    return cairn::app::kFault;
  }
}
