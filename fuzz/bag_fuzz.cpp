// A whole bag in any container, read as a run reads it.

#include "cairn/bag/open_input.h"
#include "target.h"

namespace cairn::fuzz {
namespace {

constexpr int kMostFrames = 20;

void use(const Scan& /*scan*/) {}
void use(const PendingFrame& frame) { frame.decode(); }

template <typename Frames>
void drain(Frames& recording) {
  for (int i = 0; i < kMostFrames; ++i) {
    attempt([&] {
      const auto item = recording.next();
      if (!item) return;
      recording.platform().samples_until(item->stamp);
      use(*item);
    });
  }
  static_cast<void>(recording.platform().sensor_from("base_link"));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const InputFile file(view(data, size), "input.bag");
  attempt([&] { std::visit([](const auto& recording) { drain(*recording); }, open_input(file.path(), {})); });
  return 0;
}

}  // namespace cairn::fuzz
