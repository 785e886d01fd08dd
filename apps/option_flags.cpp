#include "option_flags.h"

#include "cairn/core/error.h"
#include "cairn/core/option_table.h"
#include "cairn/core/text.h"
#include "cairn/io/config_file.h"

namespace cairn::app {

Options OptionRequest::resolve() const {
  Options options;
  if (!config.empty()) load_config(config, options);
  for (const std::string& assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos) throw InputError("--set takes key=value, not '{}'", excerpt(assignment));
    set_option(options, assignment.substr(0, equals), assignment.substr(equals + 1));
  }
  for (const auto& [key, text] : flags) set_option(options, key, text);
  return options;
}

void add_option_flags(CLI::App& command, OptionRequest& request) {
  command.add_option("--config", request.config, "Options as YAML, such as an earlier run's config.yaml")
      ->type_name("FILE");
  command.add_option("--set", request.assignments, "Set any option below")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  for (const OptionInfo& info : option_table()) {
    const auto record = [&request, key = info.key](const std::string& text) {
      request.flags.emplace_back(key, text);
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
}

}  // namespace cairn::app
