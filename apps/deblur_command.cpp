#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>

#include "cairn/core/option_table.h"
#include "cairn/run/deblur_job.h"
#include "commands.h"
#include "console.h"

namespace cairn::app {
namespace {

struct DeblurRequest {
  std::string input, output;
  std::string frames = ":";
  std::string restore = "blurred";
};

const std::map<std::string, Restore>& restore_names() {
  static const std::map<std::string, Restore> kNames{
      {"blurred", Restore::kBlurred}, {"all", Restore::kAll}, {"none", Restore::kNone}};
  return kNames;
}

RunLog deblur(const DeblurRequest& request) {
  Job job{.input = request.input, .output = request.output};
  set_option(job.options, "frames", request.frames);
  Console console;
  return run_deblur(job, restore_names().at(request.restore), console);
}

void print_counts(const RunLog& log, const std::string& folder) {
  const auto restored = std::ranges::count_if(log.frames, [](const FrameLog& f) { return f.blur.restored; });
  const auto blurred = std::ranges::count_if(log.frames, [](const FrameLog& f) { return f.blur.blurred(); });
  const auto each = [&](std::size_t stage, std::ptrdiff_t count) {
    return 1000 * log.stages[stage].seconds / static_cast<double>(std::max<std::ptrdiff_t>(count, 1));
  };
  fmt::print("Frames scored: {} ({:.2f} ms each), blurred: {}, restored: {} ({:.1f} ms each)\nResults: {}\n",
             log.frames.size(), each(0, std::ssize(log.frames)), blurred, restored, each(1, restored),
             folder);
}

}  // namespace

void add_deblur_command(CLI::App& app, int& status) {
  const auto request = std::make_shared<DeblurRequest>();
  CLI::App& command = *app.add_subcommand("deblur", "Score frames for motion blur, and restore the blurred");
  command.add_option("INPUT", request->input, "A camera's recording, or one image")->required();
  command.add_option("-o,--output", request->output, "A new or empty folder")->required()->type_name("DIR");
  command.add_option("--frames", request->frames, "Frames to use, as a Python slice FIRST:END[:STEP]");
  command.add_option("--restore", request->restore, "Which frames get a restored image")
      ->check(CLI::IsMember({"blurred", "all", "none"}))
      ->capture_default_str();
  command.callback([request, &status] {
    print_counts(deblur(*request), request->output);
    status = 0;
  });
}

}  // namespace cairn::app
