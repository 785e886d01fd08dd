#include <fmt/core.h>

#include "cairn/core/error.h"
#include "cairn/core/median.h"
#include "cairn/core/random.h"
#include "cairn/io/file.h"
#include "cairn/io/image_file.h"
#include "cairn/objects/boxes.h"
#include "cairn/objects/layout_index.h"
#include "figures.h"

namespace cairn::bench {
namespace {

constexpr float kPaperScore = 0.5F;
constexpr float kPaperSimilarity = 0.5F;
constexpr std::size_t kRecentViews = 20;  // Neighbours, not loops.

// The paper keeps every class.
Layout paper_layout(std::vector<Detection> detections) {
  std::erase_if(detections, [](const Detection& detection) { return detection.score < kPaperScore; });
  return Layout(std::move(detections));
}

using Views = std::vector<std::vector<Detection>>;
using Relation = std::function<bool(std::size_t later, std::size_t earlier)>;

// Each view asks for its best earlier one.
void print_retrieval(const char* set, const Detector& detector, const Views& views, const Relation& same) {
  struct Tally {
    double right = 0;
    double wrong = 0;
  };
  std::array<Tally, 2> tallies;
  double revisits = 0;
  LayoutIndex index;
  for (std::size_t i = kRecentViews; i < views.size(); ++i) {
    index.add(still_layout(views[i - kRecentViews], detector.classes()));
    const auto judge = [&](Tally& tally, std::size_t answer) {
      ++(same(i, answer) ? tally.right : tally.wrong);
    };
    std::pair<float, std::size_t> best;
    bool revisit = false;
    for (std::size_t j = 0; j + kRecentViews <= i; ++j) {
      revisit |= same(i, j);
      best = std::max(best, {strict_similarity(paper_layout(views[j]), paper_layout(views[i])), j});
    }
    revisits += revisit ? 1 : 0;
    if (best.first >= kPaperSimilarity) judge(tallies[0], best.second);
    const auto found =
        index.query(still_layout(views[i], detector.classes()), [](std::uint32_t) { return true; });
    if (!found.empty()) judge(tallies[1], found[0].keyframe);
  }
  for (const int rule : {0, 1}) {
    const auto [right, wrong] = tallies[rule];
    fmt::print("{:16}{:8}{:8}{:10}{:8}{:8}{:12.2f}{:8.2f}\n", set, rule == 0 ? "paper" : "Cairn",
               views.size() - kRecentViews, revisits, right, wrong, right / (right + wrong),
               right / revisits);
  }
}

std::vector<Detection> jostled(std::vector<Detection> detections, Random& random) {
  const ViewShift shift{random.uniform(0.9F, 1.1F), random.uniform(-0.15F, 0.1F),
                        random.uniform(-0.15F, 0.1F)};
  for (Detection& detection : detections) {
    const ViewShift own{shift.zoom, shift.x + 0.02F * random.normal(), shift.y + 0.02F * random.normal()};
    detection.box = intersection(own(detection.box), kWholeImage);
  }
  std::erase_if(detections, [&](const Detection& detection) {
    return area(detection.box) == 0 || random.uniform() < 0.1F;
  });
  return detections;
}

}  // namespace

void measure_light(const std::filesystem::path& data, const Detector& detector) {
  std::array<std::vector<float>, kLamps.size()> paper;
  std::array<std::vector<float>, kLamps.size()> cairn;
  walk_desk(data, "::10", [&](const Frame& frame, const Rig&) {
    const std::vector<Detection> before = detector.detect(frame.colour);
    const Layout layout = still_layout(before, detector.classes());
    if (layout.size() < LayoutMatch::kFewestPairs) return;
    for (std::size_t lamp = 0; lamp < kLamps.size(); ++lamp) {
      Frame relit = frame;
      kLamps[lamp].shine_on(relit);
      const std::vector<Detection> after = detector.detect(relit.colour);
      paper[lamp].push_back(strict_similarity(paper_layout(before), paper_layout(after)));
      cairn[lamp].push_back(match_layouts(layout, still_layout(after, detector.classes())).similarity);
    }
  });
  fmt::print("\nlight: the median similarity, and the views above 0.9 of {}; the paper's, then Cairn's\n",
             cairn[0].size());
  for (std::size_t lamp = 0; lamp < kLamps.size() && !cairn[0].empty(); ++lamp) {
    fmt::print("{:16}", kLamps[lamp].name);
    for (const std::vector<float>& scores : {paper[lamp], cairn[lamp]})
      fmt::print("{:10.3f}{:4}", median(scores),
                 std::ranges::count_if(scores, [](float score) { return score > 0.9F; }));
    fmt::print("\n");
  }
  // Its objects are parked cars, so no class is left out.
  const auto leuven = [&](int number) {
    return detector.detect(read_colour(data / fmt::format("oxford-affine/leuven/img{}.ppm", number)));
  };
  const std::vector<Detection> bright = leuven(1);
  for (int number = 2; number <= 6; ++number) {
    const std::vector<Detection> darker = leuven(number);
    fmt::print("leuven 1 and {:<3}{:10.3f}{:14.3f}\n", number,
               strict_similarity(paper_layout(bright), paper_layout(darker)),
               match_layouts(Layout(bright), Layout(darker)).similarity);
  }
}

void measure_rules(const std::filesystem::path& data, const Detector& detector) {
  fmt::print("\n{:24}{:>8}{:>10}{:>8}{:>8}{:>12}{:>8}\n", "", "queries", "revisits", "right", "wrong",
             "precision", "recall");
  Views desk;
  std::vector<Eigen::Vector3d> targets;  // A metre ahead, which is about where the desk is.
  walk_desk(data, "::3", [&](const Frame& frame, const Rig&) {
    desk.push_back(detector.detect(frame.colour));
    targets.push_back(desk_truth(data, frame.stamp) * Eigen::Vector3d::UnitZ());
  });
  print_retrieval("fr1-desk-mono", detector, desk,
                  [&](std::size_t a, std::size_t b) { return (targets[a] - targets[b]).norm() < 0.5; });

  constexpr std::size_t kFrames = 84;
  // A BMP of one byte a pixel ends with its rows, last first.
  const std::string truth = read_file(data / "rtabmap-loop/samples_GT.bmp");
  if (truth.size() < kFrames * kFrames) throw InputError("samples_GT.bmp is not {0}×{0}", kFrames);
  Views laps;
  for (std::size_t i = 1; i <= kFrames; ++i)
    laps.push_back(detector.detect(read_colour(data / fmt::format("rtabmap-loop/samples/{}.jpg", i))));
  const auto loop = [&](std::size_t a, std::size_t b) {
    return truth[truth.size() - (a + 1) * kFrames + b] != 0;
  };
  print_retrieval("rtabmap-loop", detector, laps, loop);
}

// All keyframes are variations on one desk, which makes for longer lists than any real map has.
void measure_index(const std::filesystem::path& data, const Detector& detector) {
  constexpr std::size_t kKeyframes = 100'000;
  Views desk;
  walk_desk(data, "::6",
            [&](const Frame& frame, const Rig&) { desk.push_back(detector.detect(frame.colour)); });
  Random random(1);
  LayoutIndex index;
  Views added;
  for (std::size_t i = 0; i < kKeyframes; ++i)
    index.add(still_layout(added.emplace_back(jostled(desk[i % desk.size()], random)), detector.classes()));
  std::vector<double> times;
  int same_view = 0;
  for (std::size_t i = 0; i < kKeyframes; i += 97) {
    const Layout layout = still_layout(added[i], detector.classes());
    if (layout.size() < LayoutMatch::kFewestPairs) continue;
    const double start = cpu_milliseconds();
    const auto found = index.query(layout, [](std::uint32_t) { return true; });
    times.push_back(cpu_milliseconds() - start);
    same_view += !found.empty() && found[0].keyframe == i ? 1 : 0;
  }
  if (times.empty()) return fmt::print("\nindex: no view has enough objects\n");
  std::ranges::sort(times);
  fmt::print(
      "\na query among {}: {:.3f} ms at the median, {:.3f} for 99 %, {:.3f} at most; {} of {} find "
      "themselves\n",
      kKeyframes, median(times), times[times.size() * 99 / 100], times.back(), same_view, times.size());
}

}  // namespace cairn::bench
