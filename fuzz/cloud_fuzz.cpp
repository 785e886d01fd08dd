// A cloud file, read as each format.

#include "cairn/io/cloud_file.h"
#include "target.h"

namespace cairn::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const char* name : {"scan.pcd", "scan.ply", "scan.bin", "scan.pcd.bin"}) {
    Notes notes;
    std::string scratch;
    attempt([&] { decode_cloud(cloud_format(name)->parse(view(data, size), scratch), {}, notes); });
  }
  return 0;
}

}  // namespace cairn::fuzz
