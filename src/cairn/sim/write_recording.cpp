#include "cairn/sim/write_recording.h"

#include <tbb/parallel_for.h>

#include <string>

#include "cairn/core/error.h"
#include "cairn/io/file.h"
#include "cairn/io/stamp_text.h"
#include "cairn/io/trajectory_file.h"
#include "cairn/sim/camera_files.h"

namespace cairn::sim {
namespace {

namespace fs = std::filesystem;

std::string format_pcd(const Scan& scan) {
  const bool timed = !scan.times.empty();
  std::string bytes =
      fmt::format("VERSION 0.7\n{0}\nWIDTH {1}\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS {1}\nDATA binary\n",
                  timed ? "FIELDS x y z time\nSIZE 4 4 4 4\nTYPE F F F F\nCOUNT 1 1 1 1"
                        : "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1",
                  scan.points.size());
  const auto append = [&](const float* values, std::size_t count) {
    bytes.append(reinterpret_cast<const char*>(values), count * sizeof(float));
  };
  for (std::size_t i = 0; i < scan.points.size(); ++i) {
    append(scan.points[i].data(), 3);
    if (timed) append(&scan.times[i], 1);
  }
  return bytes;
}

fs::path truth_beside(const fs::path& folder) {
  const fs::path whole = fs::absolute(folder).lexically_normal();
  return (whole.has_filename() ? whole : whole.parent_path()).string() + ".truth.tum";
}

void require_empty(const fs::path& folder) {
  std::error_code unreadable;  // StagedFiles reports it.
  if (fs::is_directory(folder, unreadable) && !fs::is_empty(folder, unreadable)) {
    throw InputError("{}: the folder is not empty; choose a new one, or empty it first", folder.string());
  }
}

}  // namespace

fs::path write_recording(const Simulation& simulation, const fs::path& folder) {
  require_empty(folder);
  StagedFiles files(folder);
  std::string times;
  for (std::size_t frame = 0; frame < simulation.size(); ++frame) {
    files.write(fmt::format("{:06}.pcd", frame), format_pcd(simulation.scan(frame)));
    files.publish();  // An interrupted run then leaves visible scans, not a folder that only looks empty.
    times += format_stamp(simulation.stamp(frame)) + '\n';
  }
  files.write("times.txt", times);
  fs::path truth = truth_beside(folder);
  write_file(truth, format_tum(simulation.truth()));
  files.publish();
  return truth;
}

fs::path write_recording(const CameraSimulation& simulation, const fs::path& folder) {
  require_empty(folder);
  StagedFiles files(folder);
  const auto write_frame = [&](std::size_t frame) {
    for (const auto& [name, bytes] : image_files(simulation, frame)) write_file(folder / name, bytes);
  };
  write_frame(0);  // Alone, because it creates the folders.
  tbb::parallel_for(std::size_t{1}, simulation.size(), write_frame);
  for (const auto& [name, text] : text_files(simulation)) files.write(name, text);
  fs::path truth = truth_beside(folder);
  write_file(truth, format_tum(simulation.truth()));
  files.publish();
  return truth;
}

}  // namespace cairn::sim
