#pragma once

#include "arguments.h"
#include "arrays.h"
#include "cairn/cairn.h"

namespace cairn::python {

using namespace py::literals;

void bind_results(py::module_& module);
void bind_map(py::module_& module);
void bind_slam(py::module_& module);

/// `on_note` and `on_estimate` are None or callable.
api::Result run(const std::filesystem::path& input, api::Settings settings, const py::object& on_note,
                const py::object& on_estimate);

}  // namespace cairn::python
