#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace cairn {

/// The number that the whole of `text` spells, whatever the locale.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (error != std::errc{} || end != last) return std::nullopt;
  return value;
}

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string lower_case(std::string_view text);

/// Removes the first line from `text` and returns it. Lines end in LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

/// Removes the first word from `text` and returns it; empty when only separators are left.
std::string_view take_word(std::string_view& text, std::string_view separators = " \t\r\n");

/// `text` made short and printable, to quote in a message.
std::string excerpt(std::string_view text);

/// The candidate with the fewest edits from `word`, for "did you mean".
std::string_view nearest_name(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace cairn
