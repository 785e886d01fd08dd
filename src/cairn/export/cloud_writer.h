#pragma once

#include <Eigen/Geometry>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include "cairn/core/class_id.h"
#include "cairn/core/image.h"
#include "cairn/export/binary.h"
#include "cairn/io/file.h"

namespace cairn {

/// Streams points to a .pcd or .ply file, as floats, or to a .las file, as whole millimetres.
/// The file appears only at `finish`. Every failure is an InputError.
class CloudWriter {
 public:
  /// Refuses any other ending, and a path that cannot be written.
  explicit CloudWriter(const std::filesystem::path& path, const PointFields& fields = {});

  /// Metres. Each call is one write, so pass a scan at a time rather than a point. A coloured file takes a
  /// colour for each, and a labelled one a class for each or for none.
  void add(std::span<const Eigen::Vector3d> points, std::span<const Rgb> colours = {},
           std::span<const ClassId> classes = {});
  void finish();

  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  enum class Format : std::uint8_t { kPcd, kPly, kLas };

  static Format format_of(const std::filesystem::path& path);
  void add_las_record(const Eigen::Vector3d& point);
  void add_colour(const Rgb& colour);
  void add_class(ClassId label);
  [[nodiscard]] std::string las_header() const;
  [[nodiscard]] std::string header() const;

  Format format_;
  PointFields fields_;
  StagedFile file_;
  std::string records_;
  std::uint32_t size_ = 0;
  Eigen::Vector3d las_offset_ = Eigen::Vector3d::Zero();
  Eigen::AlignedBox3i las_bounds_;  ///< Millimetres from the offset.
};

}  // namespace cairn
