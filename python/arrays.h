#pragma once

#include <pybind11/numpy.h>

#include <memory>
#include <vector>

#include "cairn/frames.h"

namespace cairn::python {

namespace py = pybind11;

using Doubles = py::array_t<double, py::array::c_style | py::array::forcecast>;

/// The arrays that views point into. It must outlive them, and go while the GIL is held.
using Held = std::vector<py::array>;

/// These copy an array only if its layout or type cannot be described to the library.
api::Scan scan_view(const py::object& points, const py::object& point_times, Held& held);
api::Image image_view(const py::object& image, bool bgr, Held& held);
api::Image depth_view(const py::object& depth, Held& held);

/// Shows one member of each of `items` as an array, whose axes after the first are `shape`. The array keeps
/// `owner` alive.
template <typename Number, typename Item>
py::array member_array(const std::vector<Item>& items, std::size_t offset, std::vector<py::ssize_t> shape,
                       const py::handle& owner) {
  shape.insert(shape.begin(), std::ssize(items));
  std::vector<py::ssize_t> strides(shape.size(), sizeof(Number));
  for (std::size_t axis = shape.size() - 1; axis > 1; --axis) strides[axis - 1] = strides[axis] * shape[axis];
  strides[0] = sizeof(Item);
  if (items.empty()) return py::array_t<Number>(shape);
  return {py::dtype::of<Number>(), shape, strides, reinterpret_cast<const char*>(items.data()) + offset,
          owner};
}

/// Hands a vector over to Python without copying its items.
template <typename Item>
class Owned {
 public:
  explicit Owned(std::vector<Item> items) {
    auto kept = std::make_unique<std::vector<Item>>(std::move(items));
    owner_ = py::capsule(kept.get(), [](void* own) { delete static_cast<std::vector<Item>*>(own); });
    items_ = kept.release();
  }

  template <typename Number>
  [[nodiscard]] py::array array(std::vector<py::ssize_t> shape, std::size_t offset = 0) const {
    return member_array<Number>(*items_, offset, std::move(shape), owner_);
  }

 private:
  py::capsule owner_;
  const std::vector<Item>* items_;
};

}  // namespace cairn::python
