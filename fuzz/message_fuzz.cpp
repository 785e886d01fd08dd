// One ROS message, read as each type in both encodings.

#include "cairn/bag/image_messages.h"
#include "target.h"

namespace cairn::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using bag::Type;
  using bag::Wire;
  for (const bag::Encoding encoding : {bag::Encoding::kRos1, bag::Encoding::kCdr}) {
    const auto parse = [&](const auto& read) {
      attempt([&] {
        Wire wire(view(data, size), encoding);
        read(wire, bag::read_header(wire).stamp);
      });
    };
    Notes notes;
    for (const Type type : {Type::kPointCloud, Type::kLivox}) {
      parse([&](Wire& wire, Stamp stamp) { decode_cloud(bag::read_cloud(wire, type), stamp, notes); });
    }
    for (const Type type : {Type::kImage, Type::kCompressedImage}) {
      parse([&](Wire& wire, Stamp) { bag::decode_image_message(bag::read_image(wire, type), true); });
    }
    parse([](Wire& wire, Stamp) { from_camera_info(bag::read_camera_info(wire, 32, 24)); });
    parse([](Wire& wire, Stamp) { bag::read_imu(wire); });
    parse([](Wire& wire, Stamp) { bag::read_odometry(wire); });
    attempt([&] {
      Wire wire(view(data, size), encoding);
      bag::read_transforms(wire);
    });
  }
  return 0;
}

}  // namespace cairn::fuzz
