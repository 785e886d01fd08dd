#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "cairn/core/error.h"
#include "cairn/io/stamp_text.h"

namespace cairn {

inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

/// A text file of numbers in rows, as programs and spreadsheets write it. It has at least one row, and all
/// rows have the same number of cells.
class TextTable {
 public:
  struct Row {
    std::size_t line = 0;  ///< From 1.
    std::vector<std::string_view> cells;
  };
  struct Stamps {
    std::vector<Stamp> values;
    TimeUnit unit;
  };

  explicit TextTable(std::filesystem::path path);
  TextTable(const TextTable&) = delete;
  TextTable& operator=(const TextTable&) = delete;

  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return rows_.front().cells.size(); }

  /// The names in the last header or comment line above the rows, in lower case and without units.
  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  [[nodiscard]] bool comma_separated() const { return comma_separated_; }

  /// Refuses a cell that is not a finite number.
  [[nodiscard]] double number(const Row& row, std::size_t column) const;

  /// A column of times, exact to the nanosecond, in the unit that `infer_unit` finds.
  [[nodiscard]] Stamps stamps(std::size_t column) const;

  /// A refusal that names the file and line.
  [[nodiscard]] InputError error(const Row& row, std::string_view cause) const;

 private:
  void add_line(std::size_t number, std::string_view line);

  std::filesystem::path path_;
  std::string text_;
  std::vector<Row> rows_;
  std::vector<std::string> header_;
  bool comma_separated_ = false;
};

}  // namespace cairn
