#include "cairn/bag/messages.h"

#include <array>
#include <span>

namespace cairn::bag {
namespace {

constexpr std::size_t kMaxPointFields = 1024;
constexpr std::size_t kMaxDistortionTerms = 32;

std::string frame_name(Wire& wire) {
  const std::string_view name = wire.text();
  return printable_name(name.substr(name.starts_with('/') ? 1 : 0));
}

template <std::size_t Count>
std::array<double, Count> doubles(Wire& wire) {
  std::array<double, Count> values;
  for (double& value : values) value = wire.f64();
  return values;
}

Eigen::Vector3d read_vector(Wire& wire) { return Eigen::Vector3d(doubles<3>(wire).data()); }

std::optional<Pose> read_pose(Wire& wire) {
  const Eigen::Vector3d position = read_vector(wire);
  const Eigen::Quaterniond turn(doubles<4>(wire).data());
  if (!position.allFinite() || !(std::abs(turn.norm() - 1) < 0.1)) return std::nullopt;
  return Eigen::Translation3d(position) * turn.normalized();
}

// By PointField's constants. One that is unknown gets no size, which matters only if the field is needed.
FieldType field_type(std::uint8_t datatype) {
  using enum FieldType::Kind;
  constexpr std::array<FieldType, 11> kTypes = {{{kFloat, 0},
                                                 {kSigned, 1},
                                                 {kUnsigned, 1},
                                                 {kSigned, 2},
                                                 {kUnsigned, 2},
                                                 {kSigned, 4},
                                                 {kUnsigned, 4},
                                                 {kFloat, 4},
                                                 {kFloat, 8},
                                                 {kSigned, 8},
                                                 {kUnsigned, 8}}};
  return kTypes[datatype < kTypes.size() ? datatype : 0];
}

Cloud read_point_cloud(Wire& wire) {
  Cloud cloud;
  cloud.height = wire.u32();
  cloud.width = wire.u32();
  check_point_count(cloud.width, cloud.height);
  const std::size_t fields = wire.u32();
  if (fields > kMaxPointFields)
    throw InputError("it declares {} fields, over the limit of {}", fields, kMaxPointFields);
  cloud.fields.resize(fields);
  for (Field& field : cloud.fields) {
    field.name = printable_name(wire.text());
    field.offset = wire.u32();
    field.type = field_type(wire.u8());
    wire.u32();  // The count of values, of which only the first can matter.
  }
  cloud.big_endian = wire.u8() != 0;
  const std::size_t point_step = wire.u32();
  cloud.row_step = wire.u32();
  cloud.data = wire.block();
  if (point_step < 3 && cloud.width * cloud.height > 0) throw InputError("its point_step is {}", point_step);
  for (Field& field : cloud.fields) field.stride = point_step;
  return cloud;
}

// A point has 19 bytes: its time in ns, x, y, z, reflectivity, tag and line. CDR pads all but the last to 20.
Cloud read_livox(Wire& wire) {
  constexpr std::size_t kPointBytes = 19;
  wire.u64();    // The time base, which drivers also put in the header unless they stamp by the host's clock.
  wire.u32();    // The number of points again.
  wire.take(4);  // The LiDAR's id, and spare bytes.
  const std::size_t count = wire.u32();
  check_point_count(count);
  const std::size_t step = kPointBytes + (wire.cdr() ? 1 : 0);
  return {.fields = {{"offset_time", {FieldType::kUnsigned, 4}, 0, step},
                     {"x", {}, 4, step},
                     {"y", {}, 8, step},
                     {"z", {}, 12, step}},
          .data = wire.take(count == 0 ? 0 : (count - 1) * step + kPointBytes),
          .width = count,
          .big_endian = wire.big_endian()};
}

}  // namespace

Stamp read_stamp(Wire& wire) {
  if (!wire.cdr()) wire.u32();  // Sequence.
  const std::chrono::seconds seconds(wire.cdr() ? std::int64_t{wire.get<std::int32_t>()} : wire.u32());
  return seconds + Stamp(wire.u32());
}

Header read_header(Wire& wire) { return {read_stamp(wire), frame_name(wire)}; }

Cloud read_cloud(Wire& wire, Type type) {
  return type == Type::kLivox ? read_livox(wire) : read_point_cloud(wire);
}

ImuSample read_imu(Wire& wire) {
  ImuSample sample;
  doubles<4 + 9>(wire);  // The orientation, and its covariance.
  sample.angular_velocity = read_vector(wire);
  doubles<9>(wire);
  sample.acceleration = read_vector(wire);
  if (!sample.angular_velocity.allFinite() || !sample.acceleration.allFinite()) {
    throw InputError("its values are not finite");
  }
  return sample;
}

OdometryMessage read_odometry(Wire& wire) {
  std::string base_frame = frame_name(wire);
  const std::optional<Pose> pose = read_pose(wire);
  if (!pose) throw InputError("its pose is not finite, or has no unit quaternion");
  return {std::move(base_frame), *pose};
}

ImageMessage read_image(Wire& wire, Type type) {
  ImageMessage image;
  image.compressed = type == Type::kCompressedImage;
  if (!image.compressed) {
    image.height = wire.u32();
    image.width = wire.u32();
  }
  image.encoding = wire.text();
  if (!image.compressed) {
    image.big_endian = wire.u8() != 0;
    image.step = wire.u32();
  }
  image.data = wire.block();
  return image;
}

CameraInfo read_camera_info(Wire& wire, int image_width, int image_height) {
  CameraInfo info;
  info.height = wire.get<std::int32_t>();
  info.width = wire.get<std::int32_t>();
  info.distortion_model = printable_name(wire.text());
  const std::size_t terms = wire.u32();
  if (terms > kMaxDistortionTerms) throw InputError("it declares {} distortion coefficients", terms);
  info.d.resize(terms);
  for (double& term : info.d) term = wire.f64();
  info.k = doubles<9>(wire);
  info.r = doubles<9>(wire);
  info.p = doubles<12>(wire);
  if (info.width == image_width && info.height == image_height) return info;

  const std::array<int, 2> binning = {wire.get<std::int32_t>(), wire.get<std::int32_t>()};
  const std::array<double, 2> corner = {1.0 * wire.u32(), 1.0 * wire.u32()};
  if (const int height = wire.get<std::int32_t>(); height > 0) info.height = height;
  if (const int width = wire.get<std::int32_t>(); width > 0) info.width = width;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const int bin = std::max(binning[axis], 1);
    (axis == 0 ? info.width : info.height) /= bin;
    // Whole coordinates are pixel centres, so binning also shifts them.
    const double shift = corner[axis] + (bin - 1) / 2.0;
    const auto reduce = [&](std::span<double> matrix, std::size_t columns) {
      for (std::size_t i = 0; i < columns; ++i) {
        matrix[axis * columns + i] = (matrix[axis * columns + i] - shift * matrix[2 * columns + i]) / bin;
      }
    };
    reduce(info.k, 3);
    reduce(info.p, 4);
  }
  return info;
}

std::vector<Transform> read_transforms(Wire& wire) {
  std::vector<Transform> transforms;
  for (std::uint32_t left = wire.u32(); left > 0; --left) {
    Header header = read_header(wire);
    std::string child = frame_name(wire);
    if (const auto pose = read_pose(wire))
      transforms.push_back({std::move(header.frame), std::move(child), *pose, header.stamp});
  }
  return transforms;
}

}  // namespace cairn::bag
