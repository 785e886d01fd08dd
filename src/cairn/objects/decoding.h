#pragma once

#include <array>
#include <string>
#include <vector>

#include "cairn/core/detection.h"
#include "cairn/nn/network.h"

namespace cairn {

/// Turns an SSD's outputs into detections, as its file's metadata says. See docs/objects.md.
class Decoding {
 public:
  static constexpr float kLeastScore = 0.4F;
  static constexpr std::size_t kMostClasses = 4096;
  static constexpr std::size_t kMostDetections = 100;

  /// Throws InputError if the metadata is missing or wrong.
  explicit Decoding(const Network& network);

  /// Without the background and unused numbers. Labels index them.
  [[nodiscard]] const std::vector<std::string>& classes() const { return classes_; }

  /// Best first. Throws InputError if the outputs' sizes do not fit the metadata.
  [[nodiscard]] std::vector<Detection> decode(const Network::Outputs& outputs) const;

 private:
  /// The default boxes of one feature map.
  struct Level {
    std::array<float, 2> step;
    std::vector<std::array<float, 2>> sizes;
  };

  void gather(const Level& level, const Tensor& offsets, const Tensor& logits,
              std::vector<Detection>& found) const;

  std::vector<std::string> classes_;
  std::vector<int> columns_;  ///< Of each class among a box's logits.
  int logit_count_ = 0;
  std::vector<Level> levels_;
  std::vector<float> variances_;
  float suppression_;
  bool softmax_;
};

/// The `count` finite numbers under a key of the metadata. Throws InputError otherwise.
std::vector<float> metadata_numbers(const Network& network, const std::string& key, std::size_t count);

/// Keeps, best first, the detections that no better one of their class overlaps by more than `limit`.
std::vector<Detection> suppress(std::vector<Detection> found, float limit, std::size_t most);

}  // namespace cairn
