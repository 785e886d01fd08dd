// Maps labelled scans with some points left out, and asks the saved map for the classes of those points.

#include <fmt/core.h>

#include <map>

#include "cairn/core/error.h"
#include "cairn/core/option_table.h"
#include "cairn/core/random.h"
#include "cairn/io/map_file.h"
#include "cairn/io/recording.h"
#include "cairn/map/class_field.h"
#include "cairn/map/thinning.h"
#include "cairn/slam/slam.h"

namespace cairn::bench {
namespace {

struct Split {
  std::string_view name;
  bool (*left_out)(const Scan& scan, std::size_t point);
  bool keeps_geometry = false;  ///< Only the labels are withheld, so that the scan still gets a pose.
};

const std::array<Split, 3> kSplits{{
    {"a random tenth of the points",
     [](const Scan& scan, std::size_t i) { return Random(scan.frame, i).uniform() < 0.1; }},
    {"a tenth of each scan's 1 m cubes",
     [](const Scan& scan, std::size_t i) {
       return Random(scan.frame, cell_key(cell_at(scan.points[i]))).uniform() < 0.1;
     }},
    {"all labels of every second scan", [](const Scan& scan, std::size_t) { return scan.frame % 2 == 1; },
     true},
}};

// A point that is out of range, untracked or far from the map counts as wrong.
struct Score {
  struct Counts {
    double truly = 0;
    double said = 0;
    double both = 0;
  };
  std::map<ClassId, Counts> classes;

  void print(std::string_view name) {
    classes.erase(kNoClass);
    Counts all;
    double overlaps = 0;
    double present = 0;
    for (const auto& [label, counts] : classes) {
      all = {all.truly + counts.truly, all.said + counts.said, all.both + counts.both};
      if (counts.truly == 0) continue;
      overlaps += counts.both / (counts.truly + counts.said - counts.both);
      ++present;
    }
    fmt::print("| {} | {} | {:.1f} % | {:.1f} % | {:.1f} % of {} |\n", name, all.truly,
               100 * all.both / all.truly, 100 * (1 - all.said / all.truly), 100 * overlaps / present,
               present);
  }
};

void measure(const std::filesystem::path& input, const Options& options, const Split& split) {
  const std::unique_ptr<Recording> recording = open_recording(input, options);
  if (!recording->labelled()) throw InputError("{}: its scans have no labels", input.string());
  Preprocessor preprocess(options);
  Slam slam(options);
  std::vector<Scan> withheld;
  while (std::optional<Scan> scan = recording->next()) {
    std::vector<std::uint32_t> fitted;
    std::vector<std::uint32_t> asked;
    for (std::uint32_t i = 0; i < scan->points.size(); ++i)
      (split.left_out(*scan, i) ? asked : fitted).push_back(i);
    withheld.push_back(select(*scan, asked));
    if (!split.keeps_geometry) {
      scan = select(*scan, fitted);
    } else if (!asked.empty()) {
      scan->labels.clear();
    }
    slam.add(preprocess(std::move(*scan)));
  }
  const Outcome outcome = conclude(std::move(slam).finish());
  const ClassField field(parse_map(serialize_map(outcome.map), "the map"));

  Score score;
  for (std::size_t frame = 0; frame < withheld.size(); ++frame) {
    for (const ClassId label : withheld[frame].labels) ++score.classes[label].truly;
    if (!outcome.log.frames[frame].lost.empty()) continue;
    const Scan scan = cleaned(withheld[frame], preprocess.scales().value(), options);
    const SweepPose& sweep = outcome.sweeps[frame];
    const Points points = deskewed(scan, sweep.motion);
    for (std::size_t i = 0; i < scan.labels.size(); ++i) {
      if (scan.labels[i] == kNoClass) continue;
      const ClassId said = field.at(sweep.field_from_sensor * points[i].cast<double>());
      ++score.classes[said].said;
      if (said == scan.labels[i]) ++score.classes[said].both;
    }
  }
  score.print(split.name);
}

}  // namespace
}  // namespace cairn::bench

int main(int argc, char** argv) {
  if (argc % 2 != 0 || argv[1][0] == '-') {
    fmt::print(stderr, "usage: semantic_bench SCANS [OPTION VALUE]...\n");
    return 2;
  }
  try {
    cairn::Options options;
    for (int i = 2; i < argc; i += 2) cairn::set_option(options, argv[i], argv[i + 1]);
    fmt::print(
        "| left out | points | right | given no class | mean IoU of classes |\n| --- | --- | --- | --- | --- "
        "|\n");
    for (const auto& split : cairn::bench::kSplits) cairn::bench::measure(argv[1], options, split);
  } catch (const std::exception& error) {
    fmt::print(stderr, "semantic_bench: {}\n", error.what());
    return 2;
  }
}
