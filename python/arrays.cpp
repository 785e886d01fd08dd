#include "arrays.h"

#include <string>

namespace cairn::python {
namespace {

// More columns than any driver gives, so the rows are not the points.
constexpr py::ssize_t kMostColumns = 32;

[[noreturn]] void refuse(const char* name, const py::array& array, const char* wanted) {
  throw api::InputError(py::str("{} has the shape {} and the type {}, but must be {}")
                            .format(name, array.attr("shape"), array.dtype(), wanted));
}

py::array native_array(const py::object& given) {
  py::array array = py::module_::import("numpy").attr("asarray")(given);
  if (array.dtype().attr("isnative").cast<bool>()) return array;
  return array.attr("astype")(array.dtype().attr("newbyteorder")("="));
}

bool is_numeric(const py::array& array) {
  return std::string_view("iuf").find(array.dtype().kind()) != std::string_view::npos;
}

// `values` is numeric, and has one axis.
api::Column column_view(std::string name, py::array values, Held& held) {
  if (values.dtype().kind() == 'f' && values.itemsize() != 4 && values.itemsize() != 8)
    values = Doubles(values);
  if (values.strides(0) < 0) values = values.attr("copy")();
  held.push_back(values);
  const char kind = values.dtype().kind();
  return {std::move(name), values.data(), static_cast<std::size_t>(values.strides(0)),
          kind == 'f'   ? api::Column::kFloat
          : kind == 'i' ? api::Column::kSigned
                        : api::Column::kUnsigned,
          static_cast<std::size_t>(values.itemsize())};
}

api::Scan fields_view(py::array points, Held& held) {
  points = points.reshape({-1});
  api::Scan scan{static_cast<std::size_t>(points.size())};
  for (const py::handle name : points.dtype().attr("names")) {
    const py::array values = points[name];
    if (is_numeric(values) && values.ndim() == 1)
      scan.columns.push_back(column_view(py::str(name), values, held));
  }
  return scan;
}

api::Scan rows_view(py::array points, Held& held) {
  const py::ssize_t width = points.ndim() < 2 ? 0 : points.shape(points.ndim() - 1);
  if (!is_numeric(points) || width < 3 || width > kMostColumns)
    refuse("points", points,
           "numbers in a row for each point, starting with x, y and z, or have such fields");
  points = points.reshape({points.size() / width, width});
  api::Scan scan{static_cast<std::size_t>(points.shape(0))};
  for (const char* name : {"x", "y", "z"})
    scan.columns.push_back(
        column_view(name, points[py::make_tuple(py::ellipsis(), scan.columns.size())], held));
  return scan;
}

py::ssize_t channels_of(const py::array& image) {
  return image.ndim() == 2 ? 1 : image.ndim() == 3 ? image.shape(2) : 0;
}

api::Image pixels_view(py::array image, std::string encoding, Held& held) {
  const py::ssize_t pixel = channels_of(image) * image.itemsize();
  const py::ssize_t row = pixel * image.shape(1);
  const bool in_rows = image.strides(0) >= row && image.strides(1) == pixel &&
                       (channels_of(image) == 1 || image.strides(2) == image.itemsize());
  if (!in_rows) image = image.attr("copy")();
  held.push_back(image);
  const py::ssize_t bytes = image.size() == 0 ? 0 : (image.shape(0) - 1) * image.strides(0) + row;
  return {{static_cast<const std::byte*>(image.data()), static_cast<std::size_t>(bytes)},
          static_cast<std::size_t>(image.shape(1)),
          static_cast<std::size_t>(image.shape(0)),
          std::move(encoding),
          static_cast<std::size_t>(image.strides(0))};
}

}  // namespace

api::Scan scan_view(const py::object& points, const py::object& point_times, Held& held) {
  const py::array array = native_array(points);
  api::Scan scan = array.dtype().has_fields() ? fields_view(array, held) : rows_view(array, held);
  if (point_times.is_none()) return scan;
  py::array times = native_array(point_times);
  if (!is_numeric(times) || static_cast<std::size_t>(times.size()) != scan.points)
    refuse("point_times", times, "one number for each point");
  scan.columns.insert(scan.columns.begin(), column_view("point_times", times.reshape({times.size()}), held));
  return scan;
}

api::Image image_view(const py::object& image, bool bgr, Held& held) {
  const py::array array = native_array(image);
  const py::ssize_t channels = channels_of(array);
  if (array.dtype().kind() != 'u' || array.itemsize() > 2 ||
      (channels != 1 && channels != 3 && channels != 4))
    refuse("an image", array, "uint8 or uint16, as rows, columns and 1, 3 or 4 channels");
  std::string encoding = channels == 1 ? "mono" : bgr ? "bgr" : "rgb";
  if (channels == 4) encoding += 'a';
  return pixels_view(array, encoding + std::to_string(8 * array.itemsize()), held);
}

api::Image depth_view(const py::object& depth, Held& held) {
  const py::array array = native_array(depth);
  const bool floats = array.dtype().kind() == 'f';
  if (channels_of(array) != 1 || !(floats || (array.dtype().kind() == 'u' && array.itemsize() == 2)))
    refuse("depth", array, "floats in metres or uint16, as rows and columns");
  return floats ? pixels_view(py::array_t<float, py::array::forcecast>(array), "32FC1", held)
                : pixels_view(array, "16UC1", held);
}

}  // namespace cairn::python
