#include "cairn/map/kernels.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "map/random_points.h"

namespace cairn {
namespace {

using Eigen::Vector3d;
using Eigen::Vector3f;
using Feature64 = Eigen::Matrix<double, kFeatures, 1>;
using Information = Eigen::Matrix<double, kFeatures, kFeatures>;

constexpr float kVoxel = 0.4F;

template <typename Vector, typename Function>
Vector central_differences(const Function& function, const Vector& at, typename Vector::Scalar step) {
  return Vector::NullaryExpr([&](Eigen::Index i) {
    return (function(at + step * Vector::Unit(i)) - function(at - step * Vector::Unit(i))) / (2 * step);
  });
}

// The formula in decoder.h, in doubles.
double plain_decode(const Vector3d& x, const Feature64& feature) {
  double distance = x.z() + shipped_decoder().bias;
  for (const Decoder::Unit& unit : shipped_decoder().units) {
    const double input = Vector3f(unit.position.data()).cast<double>().dot(x) +
                         Feature(unit.feature.data()).cast<double>().dot(feature) + unit.bias;
    if (input > 0) distance += unit.output * input * input;
  }
  return distance;
}

double plain_distance(const NeuralPoint& point, const Vector3d& at) {
  const Vector3d local = point.orientation.cast<double>().inverse() * (at - point.position.cast<double>());
  return kVoxel * plain_decode(local / kVoxel, point.feature.cast<double>());
}

Vector3d plain_normal(const NeuralPoint& point, const Vector3d& at) {
  return central_differences([&](const Vector3d& x) { return plain_distance(point, x); }, at, 1e-6);
}

// The blend of `value(point)` over the neighbours whose surface is known.
template <typename Value>
double plain_blend(const NeuralField& field, const Neighbours& near, const Vector3d& at, const Value& value) {
  double sum = 0;
  double total = 0;
  for (const PointId id : near) {
    if (id == kNoPoint || !field.point(id).has_surface()) continue;
    const double weight = 1 / (((at - field.point(id).position.cast<double>()) / kVoxel).squaredNorm() + 0.1);
    sum += weight * value(field.point(id));
    total += weight;
  }
  return sum / total;
}

FieldValue value_at(const NeuralField& field, const Vector3f& at,
                    const std::optional<Vector3f>& viewpoint = {}) {
  FieldValue value;
  field.evaluate({&at, 1}, {&value, 1}, viewpoint);
  return value;
}

// Runs each test with every instruction set that both the program and this CPU have.
class Kernels : public testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  Random random_{1};
};

INSTANTIATE_TEST_SUITE_P(On, Kernels, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

TEST_P(Kernels, TheFieldMatchesAPlainDecoderAndBlend) {
  NeuralField field = random_field(random_, kVoxel, 2, 300);
  for (PointId id = 0; id < std::ssize(field.points()); id += 5)
    field.point(id).roughness = kUnknownRoughness;
  Points queries(501);
  std::ranges::generate(queries, [&] { return random_position(random_, 2.6F); });
  std::vector<FieldValue> values(queries.size());
  field.evaluate(queries, values);

  for (std::size_t i = 0; i < queries.size(); ++i) {
    const Vector3d at = queries[i].cast<double>();
    const auto blend = [&](const auto& value) {
      return plain_blend(field, field.neighbours(queries[i]), at, value);
    };
    const double distance = blend([&](const NeuralPoint& point) { return plain_distance(point, at); });
    ASSERT_EQ(values[i].known(), !std::isnan(distance));
    if (!values[i].known()) continue;
    EXPECT_NEAR(values[i].distance, distance, 1e-5);
    EXPECT_NEAR(values[i].roughness, blend([](const NeuralPoint& point) { return point.roughness; }), 1e-5);
    for (int axis = 0; axis < 3; ++axis)
      EXPECT_NEAR(values[i].normal[axis],
                  blend([&](const NeuralPoint& point) { return plain_normal(point, at)[axis]; }), 1e-4);
    EXPECT_EQ(values[i].distance, value_at(field, queries[i]).distance) << "it depends on the batch";
  }
  const auto known = std::ranges::count_if(values, &FieldValue::known);
  EXPECT_GT(known, 300);
  EXPECT_LT(known, 490);
}

TEST_P(Kernels, TheGradientMatchesFiniteDifferences) {
  const NeuralField field = random_field(random_, kVoxel, 2, 500);
  int compared = 0;
  for (int i = 0; i < 300; ++i) {
    const Vector3f at = random_position(random_, 2);
    bool smooth = true;  // The field steps where a neighbour enters or leaves.
    const auto distance = [&](const Vector3f& x) {
      smooth = smooth && field.neighbours(x) == field.neighbours(at);
      return value_at(field, x).distance;
    };
    const Vector3f numeric = central_differences(distance, at, 1e-3);
    if (!smooth) continue;
    ++compared;
    EXPECT_LT((value_at(field, at).gradient - numeric).norm(), 3e-3) << at.transpose();
  }
  EXPECT_GT(compared, 250);
}

TEST_P(Kernels, TheFieldMovesRigidlyWithItsPoints) {
  // The search depends on the grid, except for points within a voxel of the query or beyond the reach. Three
  // of each lie in rings here, far enough apart to keep a voxel each.
  const Pose b_from_a = exp_se3(Twist(30, -12, 4, 0.9, -1.7, 0.6));
  const Eigen::Isometry3f move = b_from_a.cast<float>();
  for (int i = 0; i < 100; ++i) {
    NeuralField before(kVoxel);
    NeuralField after(kVoxel);
    const Vector3f query = random_position(random_, 5);
    const Eigen::Quaternionf turn = random_point(random_, 1).orientation;
    for (int k = 0; k < 6; ++k) {
      NeuralPoint point = random_point(random_, 1);
      const float angle = static_cast<float>(120 * k * kDegree);
      const float radius = (k < 3 ? 0.99F : -2.5F) * kVoxel;
      point.position = query + turn * Vector3f(radius * std::cos(angle), radius * std::sin(angle), 0);
      ASSERT_NE(before.insert(point), kNoPoint);
      ASSERT_NE(after.insert(PointMove(b_from_a)(point)), kNoPoint);
    }
    const FieldValue a = value_at(before, query);
    const FieldValue b = value_at(after, move * query);
    ASSERT_TRUE(a.known() && b.known());
    EXPECT_NEAR(b.distance, a.distance, 1e-4);
    EXPECT_LT((b.gradient - move.linear() * a.gradient).norm(), 1e-3);
    EXPECT_LT((b.normal - move.linear() * a.normal).norm(), 1e-3);
  }
}

TEST_P(Kernels, ASurfaceIsHiddenFromBehind) {
  NeuralPoint floor;
  floor.roughness = 0.01F;
  NeuralField field(kVoxel);
  field.insert(floor);
  const Vector3f query(0.1F, 0, 0.1F);
  EXPECT_NEAR(value_at(field, query, Vector3f(5, 0, 2)).distance, 0.1, 0.02);
  EXPECT_FALSE(value_at(field, query, Vector3f(5, 0, -2)).known());
}

// The loss of one lane of a batch, from plain_decode alone.
struct LaneLoss {
  const FitBatch& batch;
  int lane;

  [[nodiscard]] double distance(const FitBatch::Sample& sample, const Feature64& feature) const {
    return plain_decode(sample.position.get<Vector3d>(lane), feature);
  }

  [[nodiscard]] double eikonal_error(const Feature64& feature) const {
    const auto decode = [&](const Vector3d& x) { return plain_decode(x, feature); };
    return central_differences(decode, batch.eikonal.position.get<Vector3d>(lane), 1e-5).norm() - 1;
  }

  // The loss whose slope is sigmoid(distance) - sigmoid(label), scaled to be half the squared error near
  // zero.
  static double cross_entropy(double distance, double label) {
    constexpr double kScale = 0.2;
    return kScale * (std::hypot(kScale, distance) - distance * label / std::hypot(kScale, label));
  }

  double operator()(const Feature64& feature) const {
    double loss = batch.eikonal.weight[lane] * std::pow(eikonal_error(feature), 2) / 2;
    for (const auto& end : std::span(batch.end_points).first(batch.rays))
      loss += end.weight[lane] * cross_entropy(distance(end, feature), 0);
    for (const auto& off : batch.along_rays)
      loss += off.weight[lane] * cross_entropy(distance(off, feature), off.label[lane]);
    return loss;
  }
};

FitBatch random_batch(Random& random, float end_weight, float ray_weight, float eikonal_weight) {
  FitBatch batch{};
  batch.rays = 5;
  for (int lane = 0; lane < kBatch; ++lane) {
    const auto place = [&](FitBatch::Sample& sample, float weight) {
      sample.position.set(lane, random_position(random, 1).cwiseProduct(Vector3f(1, 1, 0.3F)).eval());
      sample.weight[lane] = weight * random.uniform(0.5F, 1);
    };
    for (auto& end : batch.end_points) place(end, end_weight);
    for (auto& off : batch.along_rays) {
      place(off, ray_weight);
      off.label[lane] = random.uniform(-0.4F, 0.4F);
    }
    place(batch.eikonal, eikonal_weight);
    batch.feature.set(lane, random_point(random, 1).feature);
    for (int f = 0; f < kFeatures; ++f) batch.information[f * (f + 3) / 2][lane] = 1;
  }
  return batch;
}

Information information_of(const FitBatch& batch, int lane) {
  return Information::NullaryExpr([&](Eigen::Index a, Eigen::Index b) {
    return batch.information[std::max(a, b) * (std::max(a, b) + 1) / 2 + std::min(a, b)][lane];
  });
}

TEST_P(Kernels, TheFeatureStepSolvesForTheSlopeOfEachTermOfTheLoss) {
  for (const Vector3f& weights :
       {Vector3f(50, 0, 0), Vector3f(0, 50, 0), Vector3f(0, 0, 50), Vector3f(50, 10, 20)}) {
    const FitBatch before = random_batch(random_, weights[0], weights[1], weights[2]);
    FitBatch after = before;
    fit_features(shipped_decoder(), after);
    double steepest = 0;
    for (int lane = 0; lane < kBatch; ++lane) {
      const auto feature = before.feature.get<Feature64>(lane);
      const Feature64 slope = central_differences(LaneLoss{before, lane}, feature, 1e-4);
      const Feature64 step = after.feature.get<Feature64>(lane) - feature;
      EXPECT_LT((information_of(after, lane) * step + slope).norm(), 1e-3 * slope.norm() + 1e-5)
          << weights.transpose();
      steepest = std::max(steepest, slope.norm());
    }
    EXPECT_GT(steepest, 0.1);
  }
}

TEST_P(Kernels, AFitAddsItsSamplesToWhatThePointRemembers) {
  const FitBatch before = random_batch(random_, 50, 0, 20);
  FitBatch after = before;
  fit_features(shipped_decoder(), after);
  for (int lane = 0; lane < kBatch; ++lane) {
    const LaneLoss loss{before, lane};
    const auto feature = before.feature.get<Feature64>(lane);
    Information expected = information_of(before, lane);
    const auto add = [&](double weight, const auto& residual) {
      const Feature64 jacobian = central_differences(residual, feature, 1e-4);
      expected += weight * jacobian * jacobian.transpose();
    };
    add(before.eikonal.weight[lane], [&](const Feature64& f) { return loss.eikonal_error(f); });
    double misfit = 0;
    for (const auto& end : std::span(before.end_points).first(before.rays)) {
      const double distance = loss.distance(end, feature);
      const double slope =
          (LaneLoss::cross_entropy(distance + 1e-6, 0) - LaneLoss::cross_entropy(distance - 1e-6, 0)) / 2e-6;
      add(end.weight[lane] * slope / distance, [&](const Feature64& f) { return loss.distance(end, f); });
      misfit += end.weight[lane] * distance * distance;
    }
    EXPECT_TRUE(information_of(after, lane).isApprox(expected, 1e-3));
    EXPECT_NEAR(after.misfit[lane], misfit, 1e-3 * misfit);
  }
}

}  // namespace
}  // namespace cairn
