#include "cairn/io/config_file.h"

#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

#include "cairn/core/error.h"
#include "cairn/core/option_table.h"
#include "cairn/core/text.h"
#include "cairn/io/file.h"

namespace cairn {
namespace {

// Refuses with YAML's own exception, which carries the line.
void apply(const YAML::Node& document, Options& options) {
  if (document.IsNull()) return;
  if (!document.IsMap()) throw YAML::Exception(document.Mark(), "expected lines of 'key: value'");
  std::set<std::string> seen;
  for (const auto& entry : document) {
    std::string key = entry.first.Scalar();
    std::ranges::replace(key, '-', '_');
    try {
      if (!entry.second.IsScalar())
        throw InputError("'{}' needs one plain value, as in 'key: value'", excerpt(key));
      if (!seen.insert(key).second) throw InputError("'{}' is set twice; keep one", excerpt(key));
      set_option(options, key, entry.second.Scalar());
    } catch (const InputError& error) {
      throw YAML::Exception(entry.first.Mark(), error.what());
    }
  }
}

}  // namespace

void load_config(const std::filesystem::path& path, Options& options) {
  const std::string text = read_file(path, kMebibyte);
  try {
    apply(YAML::Load(text), options);
  } catch (const YAML::DeepRecursion& error) {
    throw InputError("{}:{}: nested too deeply; expected lines of 'key: value'", path.string(),
                     error.mark.line + 1);
  } catch (const YAML::Exception& error) {
    throw InputError("{}:{}: {}", path.string(), error.mark.line + 1, error.msg);
  }
}

std::string format_config(const Options& options) {
  std::string text;
  for (const OptionInfo& info : option_table()) {
    YAML::Emitter value;
    if (std::holds_alternative<std::string Options::*>(info.member)) value << YAML::DoubleQuoted;
    value << option_text(options, info);
    text += fmt::format("# {}\n{}: {}\n", info.help, info.key, value.c_str());
  }
  return text;
}

}  // namespace cairn
