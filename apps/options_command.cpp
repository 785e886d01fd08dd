#include <fmt/core.h>

#include "cairn/core/option_table.h"
#include "commands.h"

namespace cairn::app {

void add_options_command(CLI::App& app, int& status) {
  app.add_subcommand("options", "List the options of run, localize and live, as a Markdown table")
      ->callback([&status] {
        fmt::print("| key | flag | values | default | does |\n| --- | --- | --- | --- | --- |\n");
        for (const OptionInfo& info : option_table()) {
          fmt::print("| `{}` | `{}` | {} | {} | {} |\n", info.key, option_flag(info), option_values(info),
                     option_text({}, info), info.help);
        }
        status = 0;
      });
}

}  // namespace cairn::app
