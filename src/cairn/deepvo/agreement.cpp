#include "cairn/deepvo/agreement.h"

namespace cairn {
namespace {

// Standing still, over all the steps.
constexpr double kStillMetres = 1;
constexpr double kStillParallax = 0.02;
constexpr double kStillTurn = 2 * kDegree;

// The error allowed in each step's rotation, and in the direction of their sum.
constexpr double kTurnError = 0.2 * kDegree;
constexpr double kTurnErrorShare = 0.25;
constexpr double kDirectionError = 6 * kDegree;

// Anything slower than this, in metres a second, may be a walker or a robot, whose camera has any height.
constexpr double kSlowest = 3;
constexpr double kLongestStep = 2.2;     // Metres. Longer ones come out short.
constexpr double kMostDeviation = 0.15;  // As a share of the length.

constexpr double kFewestMetres = 50;
constexpr double kLeastShare = 2.0 / 3;
constexpr double kUntrainedDoubt = 0.2;  // A disagreement is 1.
constexpr double kMostDoubt = 4;

}  // namespace

Comparison compare(std::span<const Step> steps, std::span<const Pose> tracked, double depth) {
  Pose learned = Pose::Identity();
  Pose geometric = Pose::Identity();
  double turned = 0;
  double turn_error = 0;
  double seconds = 0;
  double deviation = 0;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    learned = learned * steps[i].previous_from_current;
    geometric = geometric * tracked[i];
    turned += rotation_angle(tracked[i]);
    turn_error += rotation_angle(tracked[i].inverse() * steps[i].previous_from_current);
    seconds += steps[i].seconds;
    deviation += steps[i].deviation;
  }
  const double metres = learned.translation().norm();
  const double units = geometric.translation().norm();
  const auto count = static_cast<double>(steps.size());
  const auto verdict = [&] {
    using enum Comparison::Verdict;
    if (metres < kStillMetres && units < kStillParallax * depth && turned < kStillTurn) return kStill;
    const bool same_turns = turn_error < count * kTurnError + kTurnErrorShare * turned;
    const bool same_way =
        learned.translation().dot(geometric.translation()) > std::cos(kDirectionError) * metres * units;
    // In a tight corner it misjudges the direction, and knows it.
    const bool sure = deviation < kMostDeviation * metres;
    if (!same_turns || (sure && !same_way)) return kDisagree;
    return sure && metres > kSlowest * seconds && metres < count * kLongestStep ? kAgree : kUntrained;
  };
  return {verdict(), metres, units};
}

void Trust::add(const Comparison& comparison) {
  using enum Comparison::Verdict;
  if (comparison.verdict == kStill) return;
  metres_ += comparison.metres;
  if (comparison.verdict == kAgree) {
    agreed_metres_ += comparison.metres;
    doubt_ -= 1;
  } else {
    doubt_ += comparison.verdict == kDisagree ? 1 : kUntrainedDoubt;
  }
}

bool Trust::earned() const { return consistent() && agreed_metres_ >= kFewestMetres; }

bool Trust::hopeless() const { return doubt_ >= kMostDoubt; }

bool Trust::consistent() const { return doubt_ <= 0 && agreed_metres_ >= kLeastShare * metres_; }

}  // namespace cairn
