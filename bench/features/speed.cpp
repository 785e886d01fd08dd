#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "cairn/features/matching.h"
#include "cairn/features/word_index.h"
#include "cairn/io/image_file.h"
#include "figures.h"

namespace cairn::bench {
namespace {

// Of processor time, the least of several tries.
template <typename Work>
double milliseconds(int tries, const Work& work) {
  double least = 1e9;
  for (int i = 0; i < tries; ++i) {
    const std::clock_t start = std::clock();
    work();
    least = std::min(least, 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return least;
}

}  // namespace

void measure_time(const std::filesystem::path& data, const Contenders& contenders) {
  constexpr std::size_t kFrames = 20;
  std::vector<std::filesystem::path> paths(std::filesystem::directory_iterator(data / "fr1-xyz/rgb"), {});
  std::ranges::sort(paths);
  struct Sums {
    double extract = 0, points = 0, match = 0, query = 0;
  };
  std::vector<Sums> sums(contenders.size());
  for (std::size_t frame = 0; frame < kFrames; ++frame) {
    const GreyImage image = read_grey(paths.at(frame * paths.size() / kFrames));
    const GreyImage next = read_grey(paths.at(frame * paths.size() / kFrames + 1));
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      const Extractor& extractor = *contenders[i].extractor;
      const Features other = extractor.extract(next, kPoints);
      WordIndex index(shipped_vocabulary(contenders[i].vocabulary));
      index.add(0, other.descriptors);
      Features features;
      sums[i].extract += milliseconds(3, [&] { features = extractor.extract(image, kPoints); });
      sums[i].points += static_cast<double>(features.keypoints.size());
      sums[i].match += milliseconds(3, [&] {
        match_descriptors(features.descriptors, other.descriptors, extractor.match_distance(), 0.8F);
      });
      sums[i].query += milliseconds(3, [&] { std::ignore = index.query(features.descriptors); });
    }
  }
  fmt::print("\n{:16}{:>9}{:>12}{:>10}{:>10}\n", "fr1-xyz", "points", "extract ms", "match ms", "words ms");
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    fmt::print("{:16}{:9.0f}{:12.2f}{:10.2f}{:10.2f}\n", contenders[i].name, sums[i].points / kFrames,
               sums[i].extract / kFrames, sums[i].match / kFrames, sums[i].query / kFrames);
  }
}

}  // namespace cairn::bench
