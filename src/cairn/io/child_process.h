#pragma once

#include <sys/types.h>

#include <cstdio>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cairn {

/// A program found on PATH and run without a shell, whose output is read as it comes.
class ChildProcess {
 public:
  /// Throws `std::system_error` if it cannot be started.
  explicit ChildProcess(std::vector<std::string> arguments);
  /// Kills it if it still runs.
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// From standard output; false or nothing at its end. Long lines come in pieces.
  bool read(std::span<std::uint8_t> bytes);
  std::optional<std::string> read_line();

  /// What it has written to descriptor 3 since the last call. That is a file, so it never waits to write.
  std::string take_side_output();

  /// The first line of its standard error.
  [[nodiscard]] std::string first_error() const;

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  using File = std::unique_ptr<std::FILE, Close>;

  File output_;
  File errors_;
  File side_;
  off_t side_taken_ = 0;
  pid_t id_ = 0;
};

}  // namespace cairn
