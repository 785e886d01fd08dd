// A calibration file in any dialect.

#include "cairn/io/calibration.h"
#include "target.h"

namespace cairn::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const InputFile file(view(data, size), "camera.yaml");
  attempt([&] { read_calibration(file.path()); });
  return 0;
}

}  // namespace cairn::fuzz
