// A text file, read as a trajectory, an IMU's samples, a times file, a config file and a bag's metadata.

#include <array>

#include "cairn/bag/bag_paths.h"
#include "cairn/io/config_file.h"
#include "cairn/io/frame_times.h"
#include "cairn/io/imu_file.h"
#include "cairn/io/trajectory_file.h"
#include "target.h"

namespace cairn::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const InputFile file(view(data, size), "input.txt");
  Notes notes;
  Options options;
  attempt([&] { read_trajectory(file.path()); });
  attempt([&] { read_imu_file(file.path()); });
  attempt([&] { order_frames(std::array<std::string, 2>{"0", "1"}, file.path(), notes); });
  attempt([&] { load_config(file.path(), options); });
  bag::read_metadata_counts(file.path());
  return 0;
}

}  // namespace cairn::fuzz
