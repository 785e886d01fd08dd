#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "cairn/features/extractor.h"
#include "cairn/features/vocabulary.h"

namespace cairn::bench {

constexpr int kPoints = 1000;

struct Contender {
  std::string name;
  std::unique_ptr<Extractor> extractor;
  std::string vocabulary;  ///< The name of a shipped one.
};
using Contenders = std::vector<Contender>;

/// `cv::ORB` as it comes.
std::unique_ptr<Extractor> stock_orb();

// Each prints a line for each contender. docs/features.md gives the methods.
void measure_time(const std::filesystem::path& data, const Contenders& contenders);
void measure_oxford(const std::filesystem::path& data, const Contenders& contenders);
void measure_blur(const std::filesystem::path& data, const Contenders& contenders);
void measure_night(const std::filesystem::path& data, const Contenders& contenders);
void measure_loops(const std::filesystem::path& data, const Contenders& contenders);

}  // namespace cairn::bench
