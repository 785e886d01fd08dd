#include <cstddef>

#include "bindings.h"

namespace cairn::python {
namespace {

using api::Estimate;
using api::FramePose;
using api::Result;

double seconds_of(api::Time time) { return std::chrono::duration<double>(time).count(); }

template <std::size_t kCount>
auto square(std::array<double, kCount> Estimate::*member, py::ssize_t side) {
  return [member, side](const Estimate& estimate) {
    return Doubles({side, side}, (estimate.*member).data());
  };
}

// A view of the trajectory, which stays as it is for `tum`.
template <typename Number>
auto trajectory_member(std::size_t offset, const std::vector<py::ssize_t>& shape = {}) {
  return [offset, shape](const py::object& self) {
    py::array view = member_array<Number>(self.cast<const Result&>().trajectory, offset, shape, self);
    view.attr("setflags")("write"_a = false);
    return view;
  };
}

}  // namespace

void bind_results(py::module_& module) {
  py::class_<Estimate>(module, "Estimate", "Where the sensor was when a frame had just been tracked.")
      .def_readonly("frame", &Estimate::frame)
      .def_property_readonly("time", [](const Estimate& self) { return seconds_of(self.time); })
      .def_property_readonly("time_ns", [](const Estimate& self) { return self.time.count(); })
      .def_readonly("lost", &Estimate::lost, "The reason, or empty. A lost frame repeats the last poses.")
      .def_property_readonly("pose", square(&Estimate::world_from_sensor, 4),
                             "In the world; it jumps when a loop closes.")
      .def_property_readonly("odometry", square(&Estimate::odom_from_sensor, 4),
                             "It never jumps, but drifts.")
      .def_property_readonly("covariance", square(&Estimate::covariance, 6),
                             "Of a shift and a turn in the sensor's frame.")
      .def_readonly("placed", &Estimate::placed, "False until the sensor is found in a given map.")
      .def_readonly("metric", &Estimate::metric, "False for one camera, whose unit of length is its own.")
      .def("__repr__", [](const Estimate& self) {
        const api::Pose& pose = self.world_from_sensor;
        if (!self.lost.empty())
          return py::str("<Estimate of frame {}, lost: {}>").format(self.frame, self.lost);
        return py::str("<Estimate of frame {} at {:.3f}, {:.3f}, {:.3f}>")
            .format(self.frame, pose[3], pose[7], pose[11]);
      });

  py::class_<Result>(module, "Result", "The tracked frames after all corrections, and the map.")
      .def_property_readonly("poses",
                             trajectory_member<double>(offsetof(FramePose, world_from_sensor), {4, 4}))
      .def_property_readonly("frames", trajectory_member<std::int64_t>(offsetof(FramePose, frame)))
      .def_property_readonly("times_ns", trajectory_member<std::int64_t>(offsetof(FramePose, time)))
      .def_property_readonly(
          "times", [](const py::object& self) { return py::object(self.attr("times_ns")) / py::float_(1e9); })
      .def_property_readonly(
          "summary",
          [](const Result& self) { return py::module_::import("json").attr("loads")(self.summary); },
          "What summary.json holds.")
      .def_property_readonly("map", [](const Result& self) { return self.map; })
      .def("tum", &Result::tum, "The text of trajectory.tum.")
      .def("__repr__",
           [](const Result& self) { return py::str("<Result of {} poses>").format(self.trajectory.size()); });
}

}  // namespace cairn::python
