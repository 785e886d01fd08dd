#include <fmt/core.h>
#include <malloc.h>

#include <cstring>
#include <map>
#include <opencv2/features2d.hpp>

#include "cairn/core/image_mat.h"
#include "cairn/features/gcn.h"
#include "cairn/io/file.h"
#include "figures.h"

namespace cairn::bench {
namespace {

class StockOrb final : public Extractor {
 public:
  [[nodiscard]] Features extract(const GreyImage& image, int count) const override {
    std::vector<cv::KeyPoint> corners;
    cv::Mat bits;
    cv::ORB::create(count)->detectAndCompute(as_mat(image), cv::noArray(), corners, bits);
    Features features;
    for (int i = 0; i < bits.rows; ++i) {
      features.keypoints.push_back({{corners[i].pt.x, corners[i].pt.y}});
      std::memcpy(features.descriptors.emplace_back().data(), bits.ptr(i), sizeof(Descriptor));
    }
    return features;
  }
  [[nodiscard]] int match_distance() const override { return 64; }
};

Contender contender(const std::string& name) {
  if (name == "cv-orb") return {name, stock_orb(), "orb"};
  if (!name.ends_with(".onnx")) return {name, make_extractor(name), name};
  const std::string stem = std::filesystem::path(name).stem();
  return {stem, std::make_unique<GcnExtractor>(read_file(name)),
          stem.starts_with("gcn-full") ? "gcn-full" : "gcn"};
}

void run(const std::filesystem::path& data, const std::vector<std::string>& words) {
  const std::map<std::string, decltype(&measure_time)> figures{{"time", measure_time},
                                                               {"oxford", measure_oxford},
                                                               {"blur", measure_blur},
                                                               {"night", measure_night},
                                                               {"loops", measure_loops}};
  Contenders contenders;
  for (const std::string& word : words) {
    if (!figures.contains(word)) contenders.push_back(contender(word));
  }
  if (contenders.empty()) {
    for (const char* name : {"cv-orb", "orb", "gcn", "gcn-full"}) contenders.push_back(contender(name));
  }
  const bool all =
      std::ranges::none_of(words, [&](const std::string& word) { return figures.contains(word); });
  for (const auto& [name, measure] : figures) {
    if (all || std::ranges::count(words, name) > 0) measure(data, contenders);
  }
}

}  // namespace

std::unique_ptr<Extractor> stock_orb() { return std::make_unique<StockOrb>(); }

}  // namespace cairn::bench

int main(int argc, char** argv) {
  if (argc < 2 || argv[1][0] == '-') {
    fmt::print(stderr,
               "usage: feature_bench DATA [time|oxford|blur|night|loops]... "
               "[cv-orb|orb|gcn|gcn-full|FILE.onnx]...\n");
    return 2;
  }
  // As in cairn, so that no contender pays for page faults.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  cv::setNumThreads(0);
  try {
    cairn::bench::run(argv[1], {argv + 2, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "feature_bench: {}\n", error.what());
    return 2;
  }
}
