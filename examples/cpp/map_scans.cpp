// Maps KITTI's scans one by one, writes the results, and says how much room there is at the last pose.
//
//   map_scans OUT velodyne/*.bin

#include <cairn/cairn.h>

#include <fstream>
#include <iostream>

namespace api = cairn::api;

namespace {

// Four floats a point: x, y, z and intensity.
std::vector<float> read_scan(const std::filesystem::path& path) {
  std::vector<float> floats(std::filesystem::file_size(path) / sizeof(float));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(floats.data()),
            static_cast<std::streamsize>(std::span(floats).size_bytes()));
  return floats;
}

void map_scans(const char* output, std::span<char*> files) {
  api::Settings settings{.output = output};
  settings.on_estimate = [](const api::Estimate& estimate) {
    if (!estimate.lost.empty())
      std::cerr << "frame " << estimate.frame << " is lost: " << estimate.lost << '\n';
  };
  api::Slam slam(settings);
  for (const char* file : files) slam.add(api::Scan::of(read_scan(file), 4));
  const api::Result result = slam.finish();

  const api::Pose& last = result.trajectory.back().world_from_sensor;
  const std::vector<api::Vector> places{{last[3], last[7], last[11]}};
  std::cout << result.trajectory.size() << " poses; the nearest surface is "
            << result.map.distances(places)[0].distance << " m from the last\n";
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) {
    std::cerr << "usage: map_scans OUT SCAN...\n";
    return 2;
  }
  try {
    map_scans(argv[1], std::span(argv, argc).subspan(2));
  } catch (const api::InputError& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
