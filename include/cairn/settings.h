#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>

#include "cairn/map.h"

namespace cairn::api {

struct Settings {
  /// By the keys of `options()`, with values as on the command line. They outrank the config file.
  std::map<std::string, std::string> options{};
  std::filesystem::path config{};
  std::filesystem::path output{};  ///< A folder for the files of `cairn run`. Empty: none are written.

  std::optional<Map> map{};  ///< To extend a copy of, or to localise in.
  bool localize = false;

  /// These two are called one at a time, on Cairn's threads, and hold up tracking. They must not call the
  /// Slam. If one throws, the job stops, writes what it has, and throws that to its caller.
  std::function<void(const std::string&)> on_note{};
  std::function<void(const Estimate&)> on_estimate{};

  WhileWaiting while_waiting{};
};

struct Option {
  std::string key;
  std::string default_value;
  std::string values;  ///< What is valid, in words.
  std::string help;
};

CAIRN_PUBLIC std::vector<Option> options();

}  // namespace cairn::api
