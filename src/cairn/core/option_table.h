#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "cairn/core/options.h"

namespace cairn {

/// One option, as the flags, `--set`, the config file and the reference page see it.
struct OptionInfo {
  struct Range {
    double low = 0;
    double high = 0;
  };
  using Choices = std::vector<std::string_view>;
  /// Throws InputError for text of the wrong form.
  using Check = void (*)(std::string_view);

  std::string_view key;
  std::variant<bool Options::*, int Options::*, double Options::*, std::string Options::*> member;
  std::variant<std::monostate, Range, Choices, Check> valid;
  std::string_view help;
};

std::span<const OptionInfo> option_table();

/// Refuses an unknown key, suggesting the nearest, and a value that is not valid. In keys, `-` equals `_`.
void set_option(Options& options, std::string_view key, std::string_view text);

/// The option's value, as text that `set_option` reads back exactly.
std::string option_text(const Options& options, const OptionInfo& info);

/// `--elevation-offset`; `--no-deskew` for a switch that is on by default.
std::string option_flag(const OptionInfo& info);

/// The valid values in words, such as "a number from 0 to 10" or "auto or lidar".
std::string option_values(const OptionInfo& info);

}  // namespace cairn
