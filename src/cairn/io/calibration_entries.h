#pragma once

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cairn/core/error.h"

namespace cairn {

/// The values of a calibration file, in YAML, OpenCV's kind of YAML, JSON or KITTI's lines of `key: numbers`.
/// Nested keys are joined by dots, and a matrix in any spelling is one list, row by row.
class CalibrationEntries {
 public:
  explicit CalibrationEntries(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool has(const std::string& key) const { return entries_.contains(key); }

  /// The first of `keys` that the file has; empty if none.
  [[nodiscard]] std::string first_of(std::initializer_list<std::string> keys) const;

  /// A key that has the lower-case `part` in it; empty if none.
  [[nodiscard]] std::string key_with(std::string_view part) const;

  /// Empty if the key is missing.
  [[nodiscard]] std::string text(const std::string& key) const;

  /// Refuses a missing key, values that are not finite numbers, and a count that is not among any `counts`.
  [[nodiscard]] std::vector<double> numbers(const std::string& key,
                                            std::initializer_list<std::size_t> counts = {}) const;
  [[nodiscard]] double number(const std::string& key) const { return numbers(key, {1})[0]; }
  [[nodiscard]] double number_or(const std::string& key, double missing) const {
    return has(key) ? number(key) : missing;
  }

  /// A refusal that names the file, and the key's line.
  [[nodiscard]] InputError error(const std::string& key, std::string_view cause) const;

  /// Runs `action`, and blames its refusal on `key`.
  template <typename Action>
  auto at(const std::string& key, const Action& action) const {
    try {
      return action();
    } catch (const InputError& refusal) {
      throw error(key, refusal.what());
    }
  }

  struct Entry {
    int line = 0;
    std::vector<std::string> words;
    int rival_line = 0;  ///< Where the key is set again, to something else.
  };

 private:
  std::filesystem::path path_;
  std::map<std::string, Entry> entries_;
};

}  // namespace cairn
