#include "cairn/io/frame_times.h"

#include <algorithm>
#include <utility>

#include "cairn/core/error.h"
#include "cairn/core/text.h"
#include "cairn/io/stamp_text.h"
#include "cairn/io/text_table.h"

namespace cairn {
namespace {

constexpr std::string_view kDigits = "0123456789";

std::vector<TimedFrame> in_numeric_order(std::span<const std::string> stems) {
  std::vector<TimedFrame> frames;
  std::vector<std::pair<std::string, std::string_view>> keys;
  for (const std::string& stem : stems) {
    frames.push_back({.file = frames.size()});
    keys.emplace_back(numeric_key(stem), stem);
  }
  std::ranges::sort(frames,
                    [&](const TimedFrame& a, const TimedFrame& b) { return keys[a.file] < keys[b.file]; });
  return frames;
}

std::string_view last_digits(std::string_view text) {
  return text.substr(text.find_last_not_of(kDigits) + 1);
}

// Stamps the frames, and sorts them by it, if their names are times rather than a count. Returns the unit.
std::optional<TimeUnit> stamp_from_names(std::span<const std::string> stems,
                                         std::vector<TimedFrame>& frames) {
  // No frame counter advances by this much, and a clock in µs or ns always does.
  constexpr double kClockStep = 1e4;
  std::vector<std::string> numbers;
  std::vector<double> values;
  for (const TimedFrame& frame : frames) {
    numbers.push_back(last_number(stems[frame.file]));
    const auto value = parse_number<double>(numbers.back());
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  const bool dated = date_unit(values).has_value();
  const bool fractions = std::ranges::any_of(numbers, [](const std::string& n) { return contains(n, "."); });
  const double step = median_step(values);
  const bool clock = step >= kClockStep && std::ranges::is_sorted(values);
  if ((!dated && !fractions && !clock) || (frames.size() > 1 && step == 0)) return std::nullopt;

  const TimeUnit unit = infer_unit(values);
  std::vector<TimedFrame> stamped = frames;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const std::optional<Stamp> stamp = parse_stamp(numbers[i], unit);
    if (!stamp) return std::nullopt;
    stamped[i].stamp = *stamp;
  }
  std::ranges::stable_sort(stamped, {}, &TimedFrame::stamp);
  frames = std::move(stamped);
  return unit;
}

// The one column of numbers, not counting a frame index or a file name beside it.
std::size_t time_column(const TextTable& table) {
  const std::vector<TextTable::Row>& rows = table.rows();
  if (table.columns() == 1) return 0;
  std::vector<std::size_t> candidates;
  for (std::size_t column = 0; column < table.columns(); ++column) {
    const std::string_view first = rows.front().cells[column];
    const auto start = parse_number<std::size_t>(first);
    const auto last = parse_number<std::size_t>(rows.back().cells[column]);
    const bool index = column == 0 && start && last && *start <= 1 && *last == *start + rows.size() - 1;
    if (!index && parse_number<double>(first)) candidates.push_back(column);
  }
  if (candidates.size() != 1) {
    throw table.error(rows.front(),
                      fmt::format("cannot tell which of {} columns is the time; write one time a "
                                  "line, with a decimal point",
                                  table.columns()));
  }
  return candidates.front();
}

std::vector<Stamp> read_times(const std::filesystem::path& path, Notes& notes) {
  const TextTable table(path);
  const auto date = [](const TextTable::Row& row) {
    return parse_date(row.cells.size() > 1 ? fmt::format("{} {}", row.cells[0], row.cells[1])
                                           : std::string(row.cells[0]));
  };
  if (!date(table.rows().front())) {
    TextTable::Stamps column = table.stamps(time_column(table));
    notes.add(fmt::format("frame times: {}, in {}", path.filename().string(), column.unit.name));
    return std::move(column.values);
  }
  std::vector<Stamp> stamps;
  for (const TextTable::Row& row : table.rows()) {
    const std::optional<Stamp> stamp = date(row);
    if (!stamp) throw table.error(row, "not a date such as 2011-09-26 13:02:25.964389445");
    stamps.push_back(*stamp);
  }
  notes.add(fmt::format("frame times: {}, dates taken as UTC", path.filename().string()));
  return stamps;
}

void stamp_from_file(std::span<const std::string> stems, const std::filesystem::path& path,
                     std::vector<TimedFrame>& frames, Notes& notes) {
  const std::vector<Stamp> stamps = read_times(path, notes);
  // Part of a sequence, beside the whole sequence's times: each file's number says which is its own.
  const bool by_number = stamps.size() != frames.size();
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const auto row = by_number ? parse_number<std::size_t>(last_number(stems[frames[i].file])) : i;
    if (stamps.size() < frames.size() || !row || *row >= stamps.size()) {
      throw InputError("{}: {} times for {} frames; give each frame one line, or remove the file",
                       path.string(), stamps.size(), frames.size());
    }
    frames[i].stamp = stamps[*row];
  }
  if (frames.size() > 1 && std::ranges::count(stamps, stamps.front()) == std::ssize(stamps)) {
    throw InputError("{}: all its times are equal; write them with more digits, or remove the file",
                     path.string());
  }
  if (by_number) {
    notes.add(fmt::format("{} times for {} frames: each file's number picks its time, counting from 0",
                          stamps.size(), frames.size()));
  }
}

}  // namespace

std::string last_number(std::string_view stem) {
  stem = stem.substr(0, stem.find_last_of(kDigits) + 1);
  const std::string_view tail = last_digits(stem);
  stem.remove_suffix(tail.size());
  const std::string_view head = last_digits(stem.substr(0, stem.size() - 1));
  const bool split_stamp = head.size() == 10 && tail.size() == 9;
  const bool fraction = !head.empty() && (stem.ends_with('.') || split_stamp);
  return fraction ? fmt::format("{}.{}", head, tail) : std::string(tail);
}

std::string number_in(const std::filesystem::path& path) {
  const std::string number = last_number(path.stem().native());
  return number.substr(std::min(number.find_first_not_of('0'), number.size()));
}

bool names_are_times(std::span<const std::string> stems) {
  std::vector<TimedFrame> frames = in_numeric_order(stems);
  return stamp_from_names(stems, frames).has_value();
}

std::string numeric_key(std::string_view stem) {
  constexpr std::size_t kWidth = 24;
  std::string key;
  while (!stem.empty()) {
    const std::size_t digits = std::min(stem.find_first_not_of(kDigits), stem.size());
    if (digits > 0 && digits < kWidth) key.append(kWidth - digits, '0');
    const std::size_t length = std::max<std::size_t>(digits, 1);
    key += stem.substr(0, length);
    stem.remove_prefix(length);
  }
  return key;
}

std::vector<TimedFrame> order_frames(std::span<const std::string> stems,
                                     const std::optional<std::filesystem::path>& times_file, Notes& notes) {
  std::vector<TimedFrame> frames = in_numeric_order(stems);
  const std::optional<TimeUnit> name_unit = stamp_from_names(stems, frames);
  if (times_file) {
    stamp_from_file(stems, *times_file, frames, notes);
  } else if (name_unit) {
    notes.add(fmt::format("frame times: file names, in {}", name_unit->name));
  } else {
    for (std::size_t i = 0; i < frames.size(); ++i) frames[i].stamp = kDefaultPeriod * i;
    notes.add("frame times: none found, so frames are taken as 0.1 s apart");
  }
  return frames;
}

}  // namespace cairn
