// A map file. Its checksums would stop nearly every mutation, so a whole file is also mutated unpacked: the
// input is then the sections' contents, each after a line `#section NAME`.

#include <algorithm>

#include "cairn/io/map_container.h"
#include "cairn/io/map_file.h"
#include "target.h"

namespace cairn::fuzz {
namespace {

constexpr std::string_view kMarker = "#section ";

std::string pack(std::string_view text) {
  ContainerWriter out(text.size());
  while (text.starts_with(kMarker) && text.find('\n') != std::string_view::npos) {
    const std::size_t line_end = text.find('\n');
    out.begin_section(text.substr(kMarker.size(), line_end - kMarker.size()).substr(0, 12));
    text.remove_prefix(line_end + 1);
    const std::size_t size = std::min(text.find(kMarker), text.size());
    out.bytes(text.data(), size);
    out.end_section();
    text.remove_prefix(size);
  }
  return std::move(out).finish();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input = view(data, size);
  attempt([&] { parse_map(input.starts_with(kMarker) ? pack(input) : std::string(input), "input"); });
  return 0;
}

}  // namespace cairn::fuzz
