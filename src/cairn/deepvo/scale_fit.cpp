#include "cairn/deepvo/scale_fit.h"

#include <Eigen/SparseCholesky>

#include "cairn/core/median.h"

namespace cairn {
namespace {

constexpr double kUsualError = 0.05;  // The mean error of a yardstick's logarithm, in an unknown place.
constexpr int kReweightings = 5;

// The metres over which the scale is smoothed, in the order in which they are tried.
constexpr std::array kReaches{3200.0, 800.0, 400.0, 200.0, 100.0, 50.0};
constexpr double kShortestEdge = 0.1;

double log_ratio(const Yardstick& yardstick) { return std::log(yardstick.metres / yardstick.units); }

// Minimises the integral along the path of huber(x - measured) + (reach x')².
void smooth(std::span<const PoseEdge> edges, std::span<const Yardstick> yardsticks, double reach,
            Eigen::VectorXd& logs) {
  for (int round = 0; round < kReweightings; ++round) {
    std::vector<Eigen::Triplet<double, KeyframeId>> terms;
    Eigen::VectorXd unreached = Eigen::VectorXd::Ones(logs.size());
    Eigen::VectorXd pull = Eigen::VectorXd::Zero(logs.size());
    for (const PoseEdge& edge : edges) {
      const double metres = edge.a_from_b.translation().norm() * std::exp(logs[edge.a]);
      const double weight = reach * reach / std::max(metres, kShortestEdge);
      terms.emplace_back(edge.a, edge.a, weight);
      terms.emplace_back(edge.b, edge.b, weight);
      terms.emplace_back(std::max(edge.a, edge.b), std::min(edge.a, edge.b), -weight);
      unreached[edge.a] = unreached[edge.b] = 0;
    }
    for (const Yardstick& yardstick : yardsticks) {
      const double error = std::abs(log_ratio(yardstick) - logs[yardstick.keyframe]);
      const double weight = yardstick.metres / std::max(1.0, error / (2 * kUsualError));
      terms.emplace_back(yardstick.keyframe, yardstick.keyframe, weight);
      pull[yardstick.keyframe] += weight * log_ratio(yardstick);
      unreached[yardstick.keyframe] = 0;
    }
    for (KeyframeId id = 0; id < logs.size(); ++id) terms.emplace_back(id, id, unreached[id]);
    Eigen::SparseMatrix<double> system(logs.size(), logs.size());
    system.setFromTriplets(terms.begin(), terms.end());
    logs = Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>>(system).solve(pull);
  }
}

double mean_error(std::span<const Yardstick> yardsticks, const Eigen::VectorXd& logs) {
  double sum = 0;
  double metres = 0;
  for (const Yardstick& yardstick : yardsticks) {
    sum += yardstick.metres * std::abs(log_ratio(yardstick) - logs[yardstick.keyframe]);
    metres += yardstick.metres;
  }
  return sum / metres;
}

}  // namespace

std::vector<double> fit_scales(std::size_t keyframes, std::span<const PoseEdge> edges,
                               std::span<const Yardstick> yardsticks) {
  std::vector<double> ratios;
  for (const Yardstick& yardstick : yardsticks) ratios.push_back(log_ratio(yardstick));
  Eigen::VectorXd logs = Eigen::VectorXd::Constant(static_cast<Eigen::Index>(keyframes), median(ratios));
  for (const double reach : kReaches) {
    smooth(edges, yardsticks, reach, logs);
    if (mean_error(yardsticks, logs) <= kUsualError) break;
  }
  logs = logs.array().exp();
  return {logs.begin(), logs.end()};
}

}  // namespace cairn
