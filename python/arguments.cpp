#include "arguments.h"

#include <algorithm>

namespace cairn::python {
namespace {

// As it would be written on the command line.
std::string option_text(const py::handle& value) {
  const py::module_ os = py::module_::import("os");
  if (py::isinstance<py::str>(value) || py::isinstance(value, os.attr("PathLike")))
    return py::bytes(os.attr("fsencode")(value));
  std::string text;
  if (py::isinstance<py::slice>(value)) {
    for (const char* part : {"start", "stop", "step"})
      text += (value.attr(part).is_none() ? "" : option_text(value.attr(part))) + ':';
  } else if (py::isinstance<py::iterable>(value)) {
    for (const py::handle item : value) text += std::string(py::str(item)) + ',';
  } else {
    return py::str(value);
  }
  if (!text.empty()) text.pop_back();
  return text;
}

}  // namespace

void check_signals() {
  const py::gil_scoped_acquire held;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

py::str to_text(const std::string& text) { return py::bytes(text).attr("decode")("utf-8", "replace"); }

std::string keyword_of(std::string key) {
  std::ranges::replace(key, '.', '_');
  return key;
}

api::Settings make_settings(const MaybePath& output, const py::object& map, bool localize,
                            const MaybePath& config, const py::kwargs& options) {
  api::Settings settings{.config = config.value_or(""),
                         .output = output.value_or(""),
                         .localize = localize,
                         .while_waiting = check_signals};
  const std::vector<api::Option> table = api::options();
  for (const auto& [name, value] : options) {
    const std::string keyword = py::str(name);
    const auto known =
        std::ranges::find(table, keyword, [](const api::Option& row) { return keyword_of(row.key); });
    if (!value.is_none()) settings.options[known == table.end() ? keyword : known->key] = option_text(value);
  }
  if (py::isinstance<api::Map>(map)) {
    settings.map = map.cast<api::Map>();
  } else if (!map.is_none()) {
    const auto path = py::module_::import("os").attr("fspath")(map).cast<std::filesystem::path>();
    settings.map = without_gil([&] { return api::Map::load(path); });
  }
  return settings;
}

std::optional<api::Time> time_of(std::optional<double> seconds, std::optional<std::int64_t> nanoseconds) {
  if (seconds && nanoseconds) throw py::type_error("give a time in seconds or in nanoseconds, not both");
  if (seconds) return api::from_seconds(*seconds);
  return nanoseconds ? std::optional(api::Time(*nanoseconds)) : std::nullopt;
}

}  // namespace cairn::python
