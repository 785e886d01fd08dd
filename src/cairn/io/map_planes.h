#pragma once

// Records that keyframes hold one of for each point. They are stored in blocks, as byte 0 of each record,
// then byte 1, and so on: each plane has statistics of its own to exploit.

#include <algorithm>
#include <utility>

#include "cairn/io/map_container.h"
#include "cairn/map/neural_map.h"

namespace cairn {

constexpr std::size_t kRecordsPerBlock = 65536;

template <typename Record>
void write_planes(ContainerWriter& out, const NeuralMap& map, std::vector<Record> Keyframe::*records) {
  std::size_t left = 0;
  for (const Keyframe& keyframe : map.keyframes) left += (keyframe.*records).size();
  std::vector<std::uint8_t> planes(std::min(left, kRecordsPerBlock) * sizeof(Record));
  std::size_t filled = 0;
  for (const Keyframe& keyframe : map.keyframes) {
    for (const Record& record : keyframe.*records) {
      const std::size_t block = std::min(left, kRecordsPerBlock);
      const auto bytes = std::bit_cast<std::array<std::uint8_t, sizeof(Record)>>(record);
      for (std::size_t plane = 0; plane < bytes.size(); ++plane)
        planes[plane * block + filled] = bytes[plane];
      if (++filled < block) continue;
      for (std::size_t plane = 0; plane < bytes.size(); ++plane) {
        out.bytes(&planes[plane * block], block);
        out.flush();
      }
      left -= std::exchange(filled, 0);
    }
  }
}

/// `counts` has an entry for each keyframe.
template <typename Record>
void read_planes(SectionReader& in, const std::vector<std::uint32_t>& counts, NeuralMap& map,
                 std::vector<Record> Keyframe::*records) {
  std::uint64_t left = 0;
  for (const std::uint32_t count : counts) left += count;
  in.require(left * sizeof(Record));
  std::vector<std::uint8_t> planes;
  std::size_t block = 0;
  std::size_t used = 0;
  for (std::size_t k = 0; k < counts.size(); ++k) {
    std::vector<Record>& read = map.keyframes[k].*records;
    read.reserve(counts[k]);
    for (; read.size() < counts[k]; ++used, --left) {
      if (used == block) {
        block = std::min<std::size_t>(left, kRecordsPerBlock);
        used = 0;
        planes.resize(block * sizeof(Record));
        in.bytes(planes.data(), planes.size());
      }
      std::array<std::uint8_t, sizeof(Record)> bytes;
      for (std::size_t plane = 0; plane < bytes.size(); ++plane) bytes[plane] = planes[plane * block + used];
      read.push_back(std::bit_cast<Record>(bytes));
    }
  }
}

/// For records that only some keyframes have: a flag for each keyframe, then the planes.
template <typename Record>
void write_optional_planes(ContainerWriter& out, const NeuralMap& map,
                           std::vector<Record> Keyframe::*records) {
  for (const Keyframe& keyframe : map.keyframes) out.field<std::uint8_t>(!(keyframe.*records).empty());
  write_planes(out, map, records);
}

/// `map` must have its points already.
template <typename Record>
void read_optional_planes(SectionReader& in, NeuralMap& map, std::vector<Record> Keyframe::*records) {
  std::vector<std::uint32_t> counts;
  for (const Keyframe& keyframe : map.keyframes) counts.push_back(in.flag() ? keyframe.points.size() : 0);
  read_planes(in, counts, map, records);
}

}  // namespace cairn
