#include <pybind11/gil_safe_call_once.h>

#include "bindings.h"
#include "command_line.h"

namespace cairn::python {
namespace {

void bind_error(py::module_& module) {
  PYBIND11_CONSTINIT static py::gil_safe_call_once_and_store<py::object> type;
  type.call_once_and_store_result(
      [&] { return py::exception<api::InputError>(module, "InputError", PyExc_ValueError); });
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(std::move(thrown));
    } catch (const api::InputError& error) {
      py::set_error(type.get_stored(), to_text(error.what()));
    }
  });
}

py::dict option_table() {
  py::dict table;
  for (const auto& [key, value, values, help] : api::options())
    table[py::str(keyword_of(key))] = py::dict("default"_a = value, "values"_a = values, "help"_a = help);
  return table;
}

int command_line(const std::vector<std::string>& words) {
  std::vector<const char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](const std::string& word) { return word.c_str(); });
  return app::command_line(static_cast<int>(words.size()), pointers.data());
}

}  // namespace

api::Result run(const std::filesystem::path& input, api::Settings settings, const py::object& on_note,
                const py::object& on_estimate) {
  if (!on_note.is_none()) {
    settings.on_note = [&](const std::string& text) {
      const py::gil_scoped_acquire held;
      on_note(to_text(text));
    };
  }
  if (!on_estimate.is_none()) {
    settings.on_estimate = [&](const api::Estimate& estimate) {
      const py::gil_scoped_acquire held;
      on_estimate(api::Estimate(estimate));
    };
  }
  return without_gil([&] { return api::run(input, settings); });
}

}  // namespace cairn::python

PYBIND11_MODULE(_core, module) {
  using namespace cairn::python;
  module.attr("__version__") = cairn::api::version();
  bind_error(module);
  bind_map(module);
  bind_results(module);
  bind_slam(module);
  module.def(
      "run",
      [](const std::filesystem::path& input, const MaybePath& output, const py::object& map,
         const MaybePath& config, const py::object& on_note, const py::object& on_estimate,
         const py::kwargs& options) {
        return run(input, make_settings(output, map, false, config, options), on_note, on_estimate);
      },
      "input"_a, "output"_a = py::none(), py::kw_only(), "map"_a = py::none(), "config"_a = py::none(),
      "on_note"_a = py::none(), "on_estimate"_a = py::none(),
      "Does what `cairn run` does with a recording. Other keywords are options: see `options`.");
  module.def("options", &option_table, "Each option's default, valid values and help.");
  module.def("command_line", &command_line, "words"_a, py::call_guard<py::gil_scoped_release>());
}
