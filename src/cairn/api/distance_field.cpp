#include "cairn/api/distance_field.h"

#include <limits>
#include <nanoflann.hpp>

#include "cairn/core/error.h"
#include "cairn/core/scan.h"
#include "cairn/export/mesher.h"

namespace cairn {

struct DistanceField::Tree {
  using Positions = Eigen::Matrix<double, Eigen::Dynamic, 3, Eigen::RowMajor>;

  explicit Tree(Positions given) : positions(std::move(given)), index(3, std::cref(positions)) {}

  [[nodiscard]] api::Distance nearest(const Eigen::Vector3d& at) const {
    constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
    if (!std::isfinite(at.squaredNorm())) return {kUnknown, {kUnknown, kUnknown, kUnknown}};
    Eigen::Index row = 0;
    double squared = 0;
    index.query(at.data(), 1, &row, &squared);
    const Eigen::Vector3d away = (at - positions.row(row).transpose()).normalized();
    return {std::sqrt(squared), {away.x(), away.y(), away.z()}};
  }

  Positions positions;
  nanoflann::KDTreeEigenMatrixAdaptor<Positions, 3, nanoflann::metric_L2_Simple> index;
};

DistanceField::DistanceField(const NeuralMap& map) : field_(map.voxel_size, map.decoder) {
  const std::vector<KeyframeId> piece = map.main_piece();
  Eigen::AlignedBox3d visited;
  for (const KeyframeId id : piece) visited.extend(map.keyframes[id].world_from_sensor.translation());
  centre_ = visited.center();
  for (const KeyframeId id : piece) {
    const PointMove move(Eigen::Translation3d(-centre_) * map.keyframes[id].world_from_sensor);
    for (const PackedPoint& packed : map.keyframes[id].points) {
      if (const NeuralPoint point = unpack(packed, map.voxel_size); Scrutiny().accepts(point))
        field_.insert(move(point));
    }
  }
  if (field_.points().empty()) throw InputError("the map holds no steady surface; run on more frames");

  Tree::Positions positions(field_.points().size(), 3);
  for (PointId id = 0; id < positions.rows(); ++id)
    positions.row(id) = field_.point(id).position.cast<double>();
  const double margin = kReach * map.voxel_size;
  reach_ = {positions.colwise().minCoeff().transpose().array() - margin,
            positions.colwise().maxCoeff().transpose().array() + margin};
  tree_ = std::make_unique<Tree>(std::move(positions));
}

DistanceField::~DistanceField() = default;

void DistanceField::evaluate(std::span<const api::Vector> queries, std::span<api::Distance> answers) const {
  const auto local = [&](std::size_t i) -> Eigen::Vector3d {
    return Eigen::Vector3d(queries[i].data()) - centre_;
  };
  Points inside;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    if (reach_.contains(local(i))) inside.emplace_back(local(i).cast<float>());
  }
  std::vector<FieldValue> values(inside.size());
  field_.evaluate(inside, values);
  auto next = values.begin();
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const FieldValue value = reach_.contains(local(i)) ? *next++ : FieldValue{};
    answers[i] = value.known() ? api::Distance{value.distance,
                                               {value.gradient.x(), value.gradient.y(), value.gradient.z()},
                                               true}
                               : tree_->nearest(local(i));
  }
}

}  // namespace cairn
