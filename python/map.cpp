#include <cstddef>

#include "bindings.h"

namespace cairn::python {
namespace {

using api::Map;

py::tuple mesh_of(const Map& map, std::optional<double> resolution) {
  api::Mesh mesh = without_gil([&] { return map.mesh(resolution, check_signals); });
  py::object colours = py::none();
  if (!mesh.colours.empty()) colours = Owned(std::move(mesh.colours)).array<std::uint8_t>({3});
  return py::make_tuple(Owned(std::move(mesh.vertices)).array<double>({3}),
                        Owned(std::move(mesh.triangles)).array<std::int32_t>({3}), colours);
}

py::tuple distances_to(const Map& map, const Doubles& points) {
  const py::tuple shape = points.attr("shape");
  if (points.ndim() == 0 || points.shape(points.ndim() - 1) != 3)
    throw api::InputError(
        py::str("points has the shape {}, but its last axis must be x, y and z").format(shape));
  const std::span queries(reinterpret_cast<const api::Vector*>(points.data()),
                          static_cast<std::size_t>(points.size() / 3));
  const Owned answers(without_gil([&] { return map.distances(queries, check_signals); }));
  const py::object leading = shape[py::slice(0, -1, 1)];
  return py::make_tuple(answers.array<double>({}, offsetof(api::Distance, distance)).attr("reshape")(leading),
                        answers.array<double>({3}, offsetof(api::Distance, gradient)).attr("reshape")(shape),
                        answers.array<bool>({}, offsetof(api::Distance, in_field)).attr("reshape")(leading));
}

}  // namespace

void bind_map(py::module_& module) {
  const py::call_guard<py::gil_scoped_release> released;
  py::class_<Map>(module, "Map", "A map, which never changes. Any number of threads may use it.")
      .def_static("load", &Map::load, "path"_a, released)
      .def("save", &Map::save, "path"_a, released)
      .def_property_readonly("voxel_size", &Map::voxel_size, "In metres; 0 for a map of landmarks alone.")
      .def(
          "keyframes",
          [](const Map& self) {
            return Owned(self.keyframes()).array<double>({4, 4}, offsetof(api::FramePose, world_from_sensor));
          },
          "The keyframes' poses.")
      .def(
          "points",
          [](const Map& self) {
            return Owned(without_gil([&] { return self.points(); })).array<double>({3});
          },
          "The neural points, or the landmarks where there are none.")
      .def("mesh", &mesh_of, "resolution"_a = py::none(), "Vertices, triangles, and colours or None.")
      .def("distances", &distances_to, "points"_a,
           "Each point's distance to the nearest surface, its gradient, and whether the neural field gave "
           "them.\n\n"
           "The field reaches 1.8 voxels, and is negative behind a surface. Farther off, distances are "
           "positive.")
      .def(
          "export",
          [](const Map& self, const std::filesystem::path& path, std::optional<double> resolution,
             std::optional<double> robot_height, const std::optional<api::Vector>& up) {
            self.export_to(path, {resolution, robot_height, up});
          },
          "path"_a, py::kw_only(), "resolution"_a = py::none(), "robot_height"_a = py::none(),
          "up"_a = py::none(), released, "Writes a mesh, cloud or occupancy grid, as `cairn export` does.")
      .def(
          "localize",
          [](const py::object& self, const std::filesystem::path& input, const MaybePath& output,
             const MaybePath& config, const py::object& on_note, const py::object& on_estimate,
             const py::kwargs& options) {
            return run(input, make_settings(output, self, true, config, options), on_note, on_estimate);
          },
          "input"_a, "output"_a = py::none(), py::kw_only(), "config"_a = py::none(),
          "on_note"_a = py::none(), "on_estimate"_a = py::none(),
          "Finds and tracks a recording's sensor in this map, as `cairn localize` does.");
}

}  // namespace cairn::python
