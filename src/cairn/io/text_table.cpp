#include "cairn/io/text_table.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cairn/core/text.h"
#include "cairn/io/file.h"
#include "cairn/io/image_file.h"

namespace cairn {
namespace {

constexpr std::size_t kMaxBytes = 256 * kMebibyte;
constexpr std::size_t kMaxRows = 2'000'000;
constexpr std::size_t kMaxColumns = 64;
constexpr std::string_view kSeparators = " \t,;\"";

// Stops one past the limit.
std::vector<std::string_view> split(std::string_view line) {
  std::vector<std::string_view> cells;
  while (cells.size() <= kMaxColumns) {
    const std::string_view cell = take_word(line, kSeparators);
    if (cell.empty()) break;
    cells.push_back(cell);
  }
  return cells;
}

// Data opens with a number, a date or a numbered file's name. Mostly numbers is data too, so that a first row
// with one bad cell is refused rather than skipped as a header.
bool is_data(const std::vector<std::string_view>& cells) {
  const std::string_view first = cells.front();
  if (parse_number<double>(first) || (is_digit(first.front()) && is_digit(first.back()))) return true;
  if (cells.size() <= 3 && std::ranges::any_of(cells, is_image_file)) return true;
  const auto numbers =
      std::ranges::count_if(cells, [](auto cell) { return parse_number<double>(cell).has_value(); });
  if (parse_date(first) || 2 * numbers > std::ssize(cells)) return true;
  return cells.size() == 2 && std::ranges::any_of(first, is_digit) && numbers == 1;
}

// What a spreadsheet leaves in a cell that it could not work out only looks like a comment.
std::string_view without_comment(std::string_view line) {
  const std::size_t mark = std::min(line.find_first_of("#%"), line.find("//"));
  for (const char* failed : {"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NAME?"}) {
    if (mark != std::string_view::npos && line.substr(mark).starts_with(failed)) return line;
  }
  return line.substr(0, mark);
}

std::vector<std::string> column_names(std::string_view line) {
  std::vector<std::string> names;
  for (std::string_view rest = line; !rest.empty() && names.size() <= kMaxColumns;) {
    const std::string_view outside = rest.substr(0, rest.find_first_of("[("));
    for (std::string_view cell : split(outside)) {
      const std::string_view name = take_word(cell, "#%");
      if (!name.empty()) names.push_back(lower_case(name));
    }
    const std::size_t close = rest.find_first_of("])", outside.size());
    rest.remove_prefix(close == std::string_view::npos ? rest.size() : close + 1);
  }
  return names;
}

}  // namespace

TextTable::TextTable(std::filesystem::path path)
    : path_(std::move(path)), text_(read_file(path_, kMaxBytes)) {
  if (text_.find('\0') != std::string::npos) {
    throw InputError("{}: binary or UTF-16, where text is expected; save it as UTF-8", path_.string());
  }
  std::string_view rest = without_byte_order_mark(text_);
  for (std::size_t number = 1; !rest.empty(); ++number) add_line(number, take_line(rest));
  if (rows_.empty()) throw InputError("{}: it has no rows of numbers", path_.string());
}

void TextTable::add_line(std::size_t number, std::string_view line) {
  const std::string_view data = without_comment(line);
  // Between semicolons, a comma can only be a decimal mark.
  if (contains(data, ";")) {
    const auto first = text_.begin() + (data.data() - text_.data());
    std::replace(first, first + std::ssize(data), ',', '.');
  }
  Row row{number, split(data)};
  if (rows_.empty()) {
    if (row.cells.empty() || !is_data(row.cells)) {
      if (auto names = column_names(line); !names.empty()) header_ = std::move(names);
      return;
    }
    comma_separated_ = contains(data, ",") || contains(data, ";");
  }
  if (row.cells.empty()) return;
  if (row.cells.size() > kMaxColumns || rows_.size() == kMaxRows) {
    throw error(row, fmt::format("over the limit of {} columns or {} rows", kMaxColumns, kMaxRows));
  }
  if (!rows_.empty() && row.cells.size() != columns()) {
    throw error(
        row, fmt::format("{} values, but line {} has {}", row.cells.size(), rows_.front().line, columns()));
  }
  rows_.push_back(std::move(row));
}

double TextTable::number(const Row& row, std::size_t column) const {
  const auto value = parse_number<double>(row.cells[column]);
  if (!value || !std::isfinite(*value)) {
    throw error(row, fmt::format("'{}' is not a finite number", excerpt(row.cells[column])));
  }
  return *value;
}

TextTable::Stamps TextTable::stamps(std::size_t column) const {
  std::vector<double> rough;
  rough.reserve(rows_.size());
  for (const Row& row : rows_) rough.push_back(number(row, column));
  Stamps stamps{{}, infer_unit(rough)};
  for (const Row& row : rows_) {
    const std::optional<Stamp> stamp = parse_stamp(row.cells[column], stamps.unit);
    if (!stamp) {
      throw error(row, fmt::format("'{}' is too large for a time in {}", excerpt(row.cells[column]),
                                   stamps.unit.name));
    }
    stamps.values.push_back(*stamp);
  }
  return stamps;
}

InputError TextTable::error(const Row& row, std::string_view cause) const {
  return InputError("{}:{}: {}", path_.string(), row.line, cause);
}

}  // namespace cairn
