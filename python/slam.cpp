#include "bindings.h"

namespace cairn::python {
namespace {

using api::Camera;
using api::Slam;
using Seconds = std::optional<double>;
using Nanoseconds = std::optional<std::int64_t>;

api::Time sample_time(Seconds seconds, Nanoseconds nanoseconds) {
  if (const std::optional<api::Time> time = time_of(seconds, nanoseconds)) return *time;
  throw py::type_error("a sample needs its time or time_ns");
}

void add_scan(Slam& slam, const py::object& points, Seconds seconds, Nanoseconds nanoseconds,
              const py::object& point_times) {
  Held held;
  const api::Scan scan = scan_view(points, point_times, held);
  const std::optional<api::Time> time = time_of(seconds, nanoseconds);
  without_gil([&] { slam.add(scan, time); });
}

void add_images(Slam& slam, const py::object& image, Seconds seconds, Nanoseconds nanoseconds,
                const py::object& right, const py::object& depth, Seconds depth_seconds,
                Nanoseconds depth_nanoseconds, bool bgr) {
  Held held;
  api::Images images{.image = image_view(image, bgr, held),
                     .depth_time = time_of(depth_seconds, depth_nanoseconds)};
  if (!right.is_none()) images.right = image_view(right, bgr, held);
  if (!depth.is_none()) images.depth = depth_view(depth, held);
  const std::optional<api::Time> time = time_of(seconds, nanoseconds);
  without_gil([&] { slam.add(images, time); });
}

void add_imu(Slam& slam, const api::Vector& angular_velocity, const api::Vector& acceleration,
             Seconds seconds, Nanoseconds nanoseconds) {
  slam.add_imu(angular_velocity, acceleration, sample_time(seconds, nanoseconds));
}

void add_wheels(Slam& slam, const Doubles& pose, Seconds seconds, Nanoseconds nanoseconds) {
  if (pose.ndim() != 2 || pose.shape(0) != 4 || pose.shape(1) != 4)
    throw api::InputError(py::str("pose has the shape {}, but must be 4 by 4").format(pose.attr("shape")));
  api::Pose rows;
  std::copy_n(pose.data(), rows.size(), rows.begin());
  slam.add_wheels(rows, sample_time(seconds, nanoseconds));
}

py::tuple preview_of(const Slam& slam, std::size_t most_points) {
  api::Preview preview = without_gil([&] { return slam.preview(most_points); });
  return py::make_tuple(Owned(std::move(preview.path)).array<double>({3}),
                        Owned(std::move(preview.points)).array<double>({3}));
}

}  // namespace

void bind_slam(py::module_& module) {
  const py::none none;
  py::class_<Camera>(module, "Camera", "One camera, a rectified stereo pair, or a camera with aligned depth.")
      .def(py::init<double, double, double, double, std::vector<double>, bool, double>(), "fx"_a, "fy"_a,
           "cx"_a, "cy"_a, py::kw_only(), "distortion"_a = py::tuple(), "fisheye"_a = false,
           "baseline"_a = 0.0);

  const py::call_guard<py::gil_scoped_release> released;
  // Its threads never call Python, so they can go on while the interpreter does anything, exiting included.
  py::class_<Slam>(module, "Slam", py::release_gil_before_calling_cpp_dtor(),
                   "Takes frames one by one, and works on them on its own threads.")
      .def(py::init([](const std::optional<Camera>& camera, bool imu, bool wheels, bool live,
                       const py::object& map, bool localize, const MaybePath& output, const MaybePath& config,
                       const py::kwargs& options) {
             return Slam(make_settings(output, map, localize, config, options), {camera, imu, wheels, live});
           }),
           "camera"_a = none, py::kw_only(), "imu"_a = false, "wheels"_a = false, "live"_a = false,
           "map"_a = none, "localize"_a = false, "output"_a = none, "config"_a = none)
      .def("add_scan", &add_scan, "points"_a, "time"_a = none, py::kw_only(), "time_ns"_a = none,
           "point_times"_a = none,
           "Queues a LiDAR scan: rows that start with x, y and z, or a structured array. `time` is in "
           "seconds.")
      .def("add_images", &add_images, "image"_a, "time"_a = none, py::kw_only(), "time_ns"_a = none,
           "right"_a = none, "depth"_a = none, "depth_time"_a = none, "depth_time_ns"_a = none,
           "bgr"_a = false,
           "Queues a camera's frame. `time` is in seconds. Set `bgr` for OpenCV's colour images.")
      .def("add_imu", &add_imu, "angular_velocity"_a, "acceleration"_a, "time"_a = none, py::kw_only(),
           "time_ns"_a = none, "In rad/s and m/s², in the IMU's frame.")
      .def("add_wheels", &add_wheels, "pose"_a, "time"_a = none, py::kw_only(), "time_ns"_a = none,
           "The base's pose by wheel odometry, 4 by 4.")
      .def_property_readonly("latest", &Slam::latest,
                             "The Estimate of the last frame tracked by now, or None.")
      .def("wait", &Slam::wait, released, "The same as `latest`, once all frames added so far are done.")
      .def("preview", &preview_of, "most_points"_a = 100'000,
           "Positions along the path so far, and points of the map.")
      .def("finish", &Slam::finish, released,
           "Applies all loops, writes the files if any, and returns the Result.");
}

}  // namespace cairn::python
