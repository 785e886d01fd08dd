#pragma once

#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "cairn/core/error.h"

namespace cairn::fuzz {

/// A refusal is a right answer to any input. Every other exception is a finding.
template <typename Action>
void attempt(const Action& action) {
  try {
    action();
  } catch (const InputError&) {
    return;
  }
}

inline std::string_view view(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

/// The input as a file, alone in a folder of its own.
class InputFile {
 public:
  InputFile(std::string_view bytes, const std::string& name)
      : path_(std::filesystem::temp_directory_path() / ("cairn-fuzz-" + std::to_string(::getpid())) / name) {
    std::filesystem::create_directories(path_.parent_path());
    std::ofstream(path_, std::ios::binary) << bytes;
  }
  ~InputFile() { std::filesystem::remove_all(path_.parent_path()); }
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace cairn::fuzz
