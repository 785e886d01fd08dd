#include "cairn/graph/solver.h"

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <cmath>

#include "cairn/graph/edge_error.h"

namespace cairn {
namespace {

constexpr int kMostGraphSteps = 30;
constexpr double kFirstDamping = 1e-12;  // Bending a long chain is soft, so any more stalls it.
constexpr double kLeastGain = 1e-4;      // As a share of the cost.
constexpr double kNoCost = 1e-20;
constexpr double kCauchyScale = 3;  // Standard deviations. Huber's is 1.
constexpr int kFixed = -1;

using SparseMatrix = Eigen::SparseMatrix<double>;

struct Loss {
  double cost;
  double weight;  // Its derivative by the squared error.
};

Loss loss_of(double squared, LoopLoss kind) {
  constexpr double kSquare = kCauchyScale * kCauchyScale;
  if (kind == LoopLoss::kCauchy)
    return {kSquare * std::log1p(squared / kSquare), 1 / (1 + squared / kSquare)};
  if (kind == LoopLoss::kHuber && squared > 1) return {2 * std::sqrt(squared) - 1, 1 / std::sqrt(squared)};
  return {squared, 1};
}

// Each keyframe's place among the unknowns, in an order that keeps the Cholesky factor sparse.
std::vector<int> elimination_order(std::size_t keyframes, const std::vector<const PoseEdge*>& edges) {
  std::vector<KeyframeId> moving;
  for (const PoseEdge* edge : edges) moving.insert(moving.end(), {edge->a, edge->b});
  std::ranges::sort(moving);
  moving.erase(std::unique(moving.begin(), moving.end()), moving.end());
  moving.erase(moving.begin());

  const auto count = static_cast<int>(moving.size());
  std::vector<int> places(keyframes, kFixed);
  std::vector<Eigen::Triplet<double>> ties;
  for (int i = 0; i < count; ++i) {
    places[moving[i]] = i;
    ties.emplace_back(i, i, 1);
  }
  for (const PoseEdge* edge : edges) {
    if (places[edge->a] != kFixed && places[edge->b] != kFixed)
      ties.emplace_back(places[edge->a], places[edge->b], 1);
  }
  if (count == 0) return places;
  SparseMatrix pattern(count, count);
  pattern.setFromTriplets(ties.begin(), ties.end());
  Eigen::AMDOrdering<int>::PermutationType order;
  Eigen::AMDOrdering<int>()(pattern, order);
  for (int i = 0; i < count; ++i) places[moving[order.indices()[i]]] = i;
  return places;
}

class GraphProblem {
 public:
  GraphProblem(std::size_t keyframes, const std::vector<const PoseEdge*>& edges, LoopLoss loss)
      : places_(elimination_order(keyframes, edges)) {
    for (const PoseEdge* edge : edges) {
      terms_.push_back({edge->a, edge->b, EdgeError(*edge),
                        edge->kind == EdgeKind::kOdometry ? LoopLoss::kSquared : loss});
      if (edge->scale_variance > 0) side_ = 7;
    }
  }

  [[nodiscard]] Eigen::Index unknowns() const { return side_ * (std::ranges::max(places_) + 1); }

  [[nodiscard]] double cost(const std::vector<GraphNode>& nodes) const {
    double sum = 0;
    for (const Term& term : terms_)
      sum += loss_of(term.error(nodes[term.a], nodes[term.b]).squaredNorm(), term.loss).cost;
    return sum;
  }

  // Gauss-Newton's matrix, as its upper triangle, and half the gradient of the cost.
  void linearise(const std::vector<GraphNode>& nodes, SparseMatrix& hessian,
                 Eigen::VectorXd& gradient) const {
    std::vector<Eigen::Triplet<double>> entries;
    entries.reserve(terms_.size() * side_ * (2 * side_ + 1));
    gradient.setZero(unknowns());
    for (const Term& term : terms_) {
      const EdgeError::Error error = term.error(nodes[term.a], nodes[term.b]);
      const double weight = loss_of(error.squaredNorm(), term.loss).weight;
      const auto [by_a, by_b] = term.error.slopes(nodes[term.a], nodes[term.b]);
      const auto ends = {std::pair(places_[term.a], &by_a), std::pair(places_[term.b], &by_b)};
      for (const auto& [row, left] : ends) {
        if (row == kFixed) continue;
        const EdgeError::Slope weighted = weight * left->transpose();
        gradient.segment(side_ * row, side_) += (weighted * error).head(side_);
        for (const auto& [column, right] : ends) {
          if (column >= row) add_block(entries, row, column, weighted.lazyProduct(*right));
        }
      }
    }
    hessian.resize(unknowns(), unknowns());
    hessian.setFromTriplets(entries.begin(), entries.end());
  }

  [[nodiscard]] std::vector<GraphNode> changed(std::vector<GraphNode> nodes,
                                               const Eigen::VectorXd& step) const {
    for (std::size_t id = 0; id < nodes.size(); ++id) {
      if (places_[id] == kFixed) continue;
      GraphNode::Change change = GraphNode::Change::Zero();
      change.head(side_) = step.segment(side_ * places_[id], side_);
      nodes[id] = nodes[id].changed(change);
    }
    return nodes;
  }

 private:
  struct Term {
    KeyframeId a;
    KeyframeId b;
    EdgeError error;
    LoopLoss loss;
  };

  void add_block(std::vector<Eigen::Triplet<double>>& entries, int row, int column,
                 const EdgeError::Slope& block) const {
    for (Eigen::Index x = 0; x < side_; ++x) {
      for (Eigen::Index y = 0; y < (row == column ? x + 1 : side_); ++y)
        entries.emplace_back(side_ * row + y, side_ * column + x, block(y, x));
    }
  }

  std::vector<int> places_;
  std::vector<Term> terms_;
  Eigen::Index side_ = 6;  // Unknowns a keyframe: 7 with a scale.
};

// Levenberg-Marquardt, with Nielsen's rule for the damping.
void minimise(const GraphProblem& problem, std::vector<GraphNode>& nodes) {
  SparseMatrix hessian;
  Eigen::VectorXd gradient;
  Eigen::VectorXd diagonal;
  Eigen::SimplicialLDLT<SparseMatrix, Eigen::Upper, Eigen::NaturalOrdering<int>> factors;
  double cost = problem.cost(nodes);
  double damping = kFirstDamping;
  double growth = 2;
  bool moved = true;
  for (int round = 0; round < kMostGraphSteps && cost > kNoCost; ++round) {
    if (moved) {
      problem.linearise(nodes, hessian, gradient);
      diagonal = hessian.diagonal().cwiseMax(1e-6);
    }
    hessian.diagonal() = (1 + damping) * diagonal;
    if (round == 0) factors.analyzePattern(hessian);
    factors.factorize(hessian);
    moved = false;
    if (factors.info() == Eigen::Success) {
      const Eigen::VectorXd step = -factors.solve(gradient);
      std::vector<GraphNode> tried = problem.changed(nodes, step);
      const double gain = cost - problem.cost(tried);
      const double share_of_hoped = gain / step.dot(damping * diagonal.cwiseProduct(step) - gradient);
      moved = gain > 0 && share_of_hoped > 1e-3;
      if (moved) nodes = std::move(tried);
      if (std::abs(gain) <= kLeastGain * cost) return;
      if (moved) {
        cost -= gain;
        damping *= std::max(1.0 / 3, 1 - std::pow(2 * share_of_hoped - 1, 3));
      }
    }
    if (!moved) damping *= growth;
    growth = moved ? 2 : 2 * growth;
  }
}

}  // namespace

void solve_poses(std::vector<Pose>& poses, std::vector<double>& log_scales,
                 const std::vector<const PoseEdge*>& edges, LoopLoss loss) {
  if (edges.empty()) return;
  const GraphProblem problem(poses.size(), edges, loss);
  if (problem.unknowns() == 0) return;
  std::vector<GraphNode> nodes;
  for (std::size_t id = 0; id < poses.size(); ++id) nodes.push_back({poses[id], log_scales[id]});
  minimise(problem, nodes);
  for (std::size_t id = 0; id < poses.size(); ++id) {
    poses[id] = nodes[id].pose;
    log_scales[id] = nodes[id].log_scale;
  }
}

}  // namespace cairn
