#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "cairn/settings.h"

namespace cairn::python {

namespace py = pybind11;

using MaybePath = std::optional<std::filesystem::path>;

/// Raises what a signal's handler raises, such as KeyboardInterrupt. Call it without the GIL.
void check_signals();

/// File names in it may be in any encoding.
py::str to_text(const std::string& text);

/// An option's key as a keyword argument can spell it.
std::string keyword_of(std::string key);

/// `map` is None, a Map or a path.
api::Settings make_settings(const MaybePath& output, const py::object& map, bool localize,
                            const MaybePath& config, const py::kwargs& options);

/// From at most one of the two.
std::optional<api::Time> time_of(std::optional<double> seconds, std::optional<std::int64_t> nanoseconds);

template <typename Work>
auto without_gil(const Work& work) {
  const py::gil_scoped_release released;
  return work();
}

}  // namespace cairn::python
