#include "cairn/export/cloud_writer.h"

#include <array>
#include <limits>

#include "cairn/core/error.h"

namespace cairn {
namespace {

constexpr std::uint32_t kMostPoints = std::numeric_limits<std::uint32_t>::max();

// LAS 1.2 with point format 0, or 2 for colour, which every reader knows.
constexpr double kLasStep = 0.001;  // metres
constexpr std::uint16_t kLasHeaderBytes = 227;
constexpr std::uint16_t kLasRecordBytes = 20, kLasColouredRecordBytes = 26;
constexpr std::uint8_t kFirstOfOneReturn = 0b001'001;

using LasName = std::array<char, 32>;

// LAS's own classification has five bits and fixed meanings, so the class is in extra bytes. This record
// names them.
std::string las_label_record() {
  std::string bytes;
  append_bytes(bytes, std::uint16_t{0}, std::array<char, 16>{"LASF_Spec"}, std::uint16_t{4},
               std::uint16_t{192}, LasName{});
  append_bytes(bytes, std::array<char, 4>{0, 0, 3, 0}, LasName{"label"});   // Type 3 is an unsigned short.
  append_bytes(bytes, std::array<char, 124>{}, LasName{"semantic class"});  // No limits, scale or offset.
  return bytes;
}

}  // namespace

CloudWriter::CloudWriter(const std::filesystem::path& path, const PointFields& fields)
    : format_(format_of(path)), fields_(fields), file_(path) {
  file_.append(header());
}

CloudWriter::Format CloudWriter::format_of(const std::filesystem::path& path) {
  const std::string ending = file_ending(path);
  if (ending == ".pcd") return Format::kPcd;
  if (ending == ".ply") return Format::kPly;
  if (ending == ".las") return Format::kLas;
  throw InputError("{}: the ending names no cloud format; use .pcd, .ply or .las", path.string());
}

void CloudWriter::add(std::span<const Eigen::Vector3d> points, std::span<const Rgb> colours,
                      std::span<const ClassId> classes) {
  if (points.size() > kMostPoints - size_) {
    throw InputError("{}: a cloud file holds at most {} points; write a part of the data at a time",
                     file_.path().string(), kMostPoints);
  }
  records_.clear();
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (format_ == Format::kLas) {
      add_las_record(points[i]);
    } else {
      append_bytes(records_, Eigen::Vector3f(points[i].cast<float>()));
    }
    if (fields_.coloured) add_colour(colours[i]);
    if (fields_.labelled) add_class(classes.empty() ? kNoClass : classes[i]);
  }
  file_.append(records_);
  size_ += static_cast<std::uint32_t>(points.size());
}

void CloudWriter::finish() {
  file_.write_at(0, header());
  file_.publish();
}

void CloudWriter::add_las_record(const Eigen::Vector3d& point) {
  if (las_bounds_.isEmpty()) las_offset_ = (point / 1000).array().rint() * 1000;
  const Eigen::Array3d steps = ((point - las_offset_) / kLasStep).array().rint();
  if (!(steps.abs() <= std::numeric_limits<std::int32_t>::max()).all()) {
    throw InputError("{}: LAS cannot hold points over 2,147 km from the first; use .pcd or .ply",
                     file_.path().string());
  }
  const Eigen::Vector3i position = steps.cast<int>();
  las_bounds_.extend(position);
  // Intensity comes before the return number; class, scan angle, user data and source come after it.
  append_bytes(records_, position, std::array<std::uint8_t, 8>{0, 0, kFirstOfOneReturn});
}

void CloudWriter::add_colour(const Rgb& colour) {
  if (format_ == Format::kLas) {
    for (const std::uint8_t level : colour) append_bytes(records_, static_cast<std::uint16_t>(257 * level));
  } else if (format_ == Format::kPcd) {
    append_bytes(records_, colour[2], colour[1], colour[0], std::uint8_t{0});
  } else {
    append_bytes(records_, colour);
  }
}

void CloudWriter::add_class(ClassId label) {
  append_bytes(records_, label);
  if (format_ == Format::kPcd) append_bytes(records_, std::uint16_t{0});  // PCL's labels have 32 bits.
}

std::string CloudWriter::las_header() const {
  const std::string extra = fields_.labelled ? las_label_record() : "";
  std::string bytes = "LASF";
  append_bytes(bytes, std::array<char, 20>{});              // Source, encoding and project.
  append_bytes(bytes, std::uint8_t{1}, std::uint8_t{2});    // Version.
  append_bytes(bytes, LasName{"OTHER"}, LasName{"Cairn"});  // System and software.
  append_bytes(bytes, std::uint32_t{0});                    // No date, so that a rerun gives the same bytes.
  append_bytes(
      bytes, kLasHeaderBytes, static_cast<std::uint32_t>(kLasHeaderBytes + extra.size()),
      static_cast<std::uint32_t>(fields_.labelled));  // Where points begin, and the records before them.
  const std::size_t point_bytes = (fields_.coloured ? kLasColouredRecordBytes : kLasRecordBytes) +
                                  (fields_.labelled ? sizeof(ClassId) : 0);
  append_bytes(bytes, static_cast<std::uint8_t>(fields_.coloured ? 2 : 0),
               static_cast<std::uint16_t>(point_bytes), size_);
  append_bytes(bytes, std::array<std::uint32_t, 5>{size_});  // By return.
  append_bytes(bytes, kLasStep, kLasStep, kLasStep, las_offset_);
  for (int axis = 0; axis < 3; ++axis) {
    for (const int steps : {las_bounds_.max()[axis], las_bounds_.min()[axis]})
      append_bytes(bytes, size_ == 0 ? 0 : steps * kLasStep + las_offset_[axis]);
  }
  return bytes + extra;
}

std::string CloudWriter::header() const {
  if (format_ == Format::kLas) return las_header();
  return format_ == Format::kPcd ? pcd_header(fields_, size_) : ply_header(fields_, size_);
}

}  // namespace cairn
