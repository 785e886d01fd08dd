#include "cairn/io/calibration_entries.h"

#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "cairn/core/text.h"
#include "cairn/io/file.h"
#include "cairn/io/text_table.h"

namespace cairn {
namespace {

using Entries = std::map<std::string, CalibrationEntries::Entry>;

constexpr int kMaxNesting = 16;
// These two bound the work, however aliases multiply a small file.
constexpr std::size_t kMaxValues = 200'000;
constexpr std::size_t kMaxExpandedBytes = 16 * kMebibyte;
constexpr std::string_view kBetweenNumbers = " \t,;\"";

YAML::Exception fault(int line, const std::string& cause) {
  YAML::Mark mark;
  mark.line = line - 1;
  return {mark, cause};
}

YAML::Exception too_deep(int line) {
  return fault(line, fmt::format("nested deeper than the limit of {} levels", kMaxNesting));
}

void add_entry(Entries& entries, const std::string& key, CalibrationEntries::Entry entry) {
  const auto [place, added] = entries.try_emplace(key, entry);
  if (!added && place->second.words != entry.words) place->second.rival_line = entry.line;
}

// OpenCV and people write `%YAML:1.0`, tabs and `key:value`, none of which is YAML. Lines keep their numbers.
std::string as_standard_yaml(std::string_view text) {
  std::string yaml;
  int nesting = 0;
  std::size_t margin = std::string::npos;
  for (int number = 1; !text.empty(); ++number) {
    std::string line(take_line(text));
    std::ranges::replace(line, '\t', ' ');
    const std::size_t start = std::min(line.find_first_not_of(' '), line.size());
    if (line[start] == '%' || line[start] == '#' || line.starts_with("---")) {
      line.clear();
    } else if (const std::size_t end = line.find_first_of(":\"'[{#", start);
               end != std::string::npos && line[end] == ':') {
      line.insert(end + 1, " ");
    }
    // yaml-cpp would stop reading at such a line, and say nothing.
    if (start < line.size() && nesting == 0) {
      if (margin == std::string::npos) margin = start;
      if (start < margin) throw fault(number, "indented less than the first key; line them up");
    }
    for (const char c : std::string_view(line).substr(0, line.find(" #"))) {
      nesting = std::max(0, nesting + (c == '[' || c == '{') - (c == ']' || c == '}'));
      if (nesting > kMaxNesting) throw too_deep(number);
    }
    yaml.append(line).append("\n");
  }
  return yaml;
}

class Flattener {
 public:
  explicit Flattener(Entries& entries) : entries_(entries) {}

  void add_map(const YAML::Node& map, const std::string& prefix, int depth) {
    for (const auto& item : map) {
      const std::string key = prefix + item.first.Scalar();
      CalibrationEntries::Entry entry{item.first.Mark().line + 1, {}};
      spend(entry.line, depth, key.size());
      const YAML::Node& value = item.second;
      if (value.IsMap() && !value["data"]) {
        add_map(value, key + ".", depth + 1);
      } else {
        add_words(value.IsMap() ? value["data"] : value, entry, depth + 1);
        add_entry(entries_, key, std::move(entry));
      }
    }
  }

 private:
  void spend(int line, int depth, std::size_t bytes) {
    if (depth > kMaxNesting) throw too_deep(line);
    bytes_ += bytes;
    if (++values_ > kMaxValues || bytes_ > kMaxExpandedBytes) {
      throw fault(line, fmt::format("over the limit of {} values or {} MiB, with its aliases spelt out",
                                    kMaxValues, kMaxExpandedBytes / kMebibyte));
    }
  }

  void add_words(const YAML::Node& node, CalibrationEntries::Entry& entry, int depth) {
    spend(entry.line, depth, node.Scalar().size());
    if (node.IsSequence()) {
      for (const YAML::Node& element : node) add_words(element, entry, depth + 1);
    } else {
      entry.words.push_back(node.Scalar());
    }
  }

  Entries& entries_;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

// Lines of `key: numbers`, with or without the colon. Numbers with no key gather under "numbers".
// False if there are brackets, which make it YAML.
bool read_lines(std::string_view text, Entries& entries) {
  bool bracketed = false;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    std::string data(line.substr(0, std::min(line.find_first_of("#%"), line.find("//"))));
    bracketed = bracketed || data.find_first_of("[{") != std::string::npos;
    // Between semicolons, a comma can only be a decimal mark.
    if (contains(data, ";")) std::ranges::replace(data, ',', '.');
    std::string_view rest = data;
    const std::string key(take_word(rest, " \t,;\":="));
    if (key.empty()) continue;
    const bool bare = parse_number<double>(key).has_value();
    CalibrationEntries::Entry entry{number, {}};
    if (bare) entry.words.push_back(key);
    for (std::string_view word; !(word = take_word(rest, " \t,;\":=")).empty();)
      entry.words.emplace_back(word);
    if (bare) {
      auto& words = entries.try_emplace("numbers", CalibrationEntries::Entry{number, {}}).first->second.words;
      words.insert(words.end(), entry.words.begin(), entry.words.end());
    } else {
      add_entry(entries, key, std::move(entry));
    }
  }
  return !bracketed;
}

}  // namespace

CalibrationEntries::CalibrationEntries(std::filesystem::path path) : path_(std::move(path)) {
  const std::string bytes = read_file(path_, kMebibyte);
  const std::string_view text = without_byte_order_mark(bytes);
  if (bytes.find('\0') != std::string::npos) {
    throw InputError("{}: binary or UTF-16, where text is expected; save it as UTF-8", path_.string());
  }
  if (read_lines(text, entries_) && !first_of({"P0", "P2", "P_rect_00", "P_rect_02", "numbers"}).empty())
    return;
  entries_.clear();
  try {
    const YAML::Node document = YAML::Load(as_standard_yaml(text));
    if (document.IsMap()) Flattener(entries_).add_map(document, "", 1);
  } catch (const YAML::DeepRecursion& deep) {
    throw InputError("{}:{}: {}", path_.string(), deep.mark.line + 1, too_deep(0).msg);
  } catch (const YAML::Exception& bad) {
    throw InputError(
        "{}:{}: {}{}", path_.string(), bad.mark.line + 1, bad.msg,
        contains(text, "\n\t") ? "; if tabs and spaces are mixed, indent with spaces alone" : "");
  }
}

std::string CalibrationEntries::first_of(std::initializer_list<std::string> keys) const {
  const auto* found = std::ranges::find_if(keys, [&](const std::string& key) { return has(key); });
  return found == keys.end() ? "" : *found;
}

std::string CalibrationEntries::key_with(std::string_view part) const {
  const auto found = std::ranges::find_if(
      entries_, [&](const auto& entry) { return contains(lower_case(entry.first), part); });
  return found == entries_.end() ? "" : found->first;
}

std::string CalibrationEntries::text(const std::string& key) const {
  if (!has(key)) return {};
  const Entry& entry = entries_.at(key);
  if (entry.rival_line > 0) {
    throw error(key, fmt::format("set again on line {}, to something else; keep one", entry.rival_line));
  }
  return fmt::format("{}", fmt::join(entry.words, " "));
}

std::vector<double> CalibrationEntries::numbers(const std::string& key,
                                                std::initializer_list<std::size_t> counts) const {
  if (!has(key)) throw error(key, "missing; add it");
  const std::string all = text(key);
  std::vector<double> values;
  for (std::string_view rest = all, word; !(word = take_word(rest, kBetweenNumbers)).empty();) {
    const std::optional<double> value = parse_number<double>(word);
    if (!value || !std::isfinite(*value)) {
      throw error(key, fmt::format("'{}' is not a finite number", excerpt(word)));
    }
    values.push_back(*value);
  }
  if (counts.size() > 0 && std::ranges::count(counts, values.size()) == 0) {
    throw error(key, fmt::format("{} numbers, where there should be {}, each with a decimal point if any",
                                 values.size(), fmt::join(counts, " or ")));
  }
  return values;
}

InputError CalibrationEntries::error(const std::string& key, std::string_view cause) const {
  const std::string line = has(key) ? fmt::format(":{}", entries_.at(key).line) : "";
  return InputError("{}{}: {}: {}", path_.string(), line, key, cause);
}

}  // namespace cairn
