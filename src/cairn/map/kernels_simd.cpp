#include "cairn/map/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cairn/map/kernels_simd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

// NOLINTBEGIN(modernize-avoid-c-arrays): vector types lose their attributes as template arguments.
HWY_BEFORE_NAMESPACE();
namespace cairn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

using Tag = hn::CappedTag<float, kBatch>;
using V = hn::Vec<Tag>;
constexpr Tag kTag;

HWY_INLINE V all(float value) { return hn::Set(kTag, value); }
HWY_INLINE V load(const Lanes& lanes, std::size_t at) { return hn::Load(kTag, lanes.data() + at); }
HWY_INLINE void store(V value, Lanes& lanes, std::size_t at) { hn::Store(value, kTag, lanes.data() + at); }

struct V3 {
  V x, y, z;
};

HWY_INLINE V3 load(const LaneVectors<3>& v, std::size_t at) {
  return {load(v[0], at), load(v[1], at), load(v[2], at)};
}
HWY_INLINE void store(const V3& value, LaneVectors<3>& v, std::size_t at) {
  store(value.x, v[0], at);
  store(value.y, v[1], at);
  store(value.z, v[2], at);
}
HWY_INLINE V3 scaled(V s, const V3& a) { return {s * a.x, s * a.y, s * a.z}; }
HWY_INLINE V3 add_scaled(V s, const V3& a, const V3& b) {
  return {MulAdd(s, a.x, b.x), MulAdd(s, a.y, b.y), MulAdd(s, a.z, b.z)};
}
HWY_INLINE V dot(const V3& a, const V3& b) { return MulAdd(a.x, b.x, MulAdd(a.y, b.y, a.z * b.z)); }
HWY_INLINE V3 cross(const V3& a, const V3& b) {
  return {MulSub(a.y, b.z, a.z * b.y), MulSub(a.z, b.x, a.x * b.z), MulSub(a.x, b.y, a.y * b.x)};
}

// By the unit quaternion (w, axis). Negating w inverts it.
HWY_INLINE V3 rotated(V w, const V3& axis, const V3& v) {
  const V3 twice = scaled(all(2), cross(axis, v));
  return add_scaled(w, twice, add_scaled(all(1), cross(axis, twice), v));
}

HWY_INLINE V3 position_weights(const Decoder::Unit& unit) {
  return {all(unit.position[0]), all(unit.position[1]), all(unit.position[2])};
}

// The decoder with its features bound: their half of the first layer is computed once for all samples.
class Surface {
 public:
  HWY_INLINE Surface(const Decoder& decoder, const V* feature) : decoder_(decoder) {
    for (int h = 0; h < kHiddenUnits; ++h) {
      V sum = all(decoder.units[h].bias);
      HWY_UNROLL(8)
      for (int f = 0; f < kFeatures; ++f) sum = MulAdd(all(decoder.units[h].feature[f]), feature[f], sum);
      bound_[h] = sum;
    }
  }

  // Returns the distance, and leaves in `slope` half its derivative by each unit's input.
  HWY_INLINE V decode(const V3& x, V (&slope)[kHiddenUnits]) const {
    V distance = x.z + all(decoder_.bias);
    for (int h = 0; h < kHiddenUnits; ++h) {
      const V3 w = position_weights(decoder_.units[h]);
      const V active = Max(all(0), MulAdd(w.x, x.x, MulAdd(w.y, x.y, MulAdd(w.z, x.z, bound_[h]))));
      slope[h] = active * all(decoder_.units[h].output);
      distance = MulAdd(slope[h], active, distance);
    }
    return distance;
  }

  [[nodiscard]] HWY_INLINE V3 by_position(const V (&slope)[kHiddenUnits]) const {
    V3 sum{all(0), all(0), all(0.5F)};
    for (int h = 0; h < kHiddenUnits; ++h)
      sum = add_scaled(slope[h], position_weights(decoder_.units[h]), sum);
    return scaled(all(2), sum);
  }

  HWY_INLINE void by_feature(const V (&slope)[kHiddenUnits], V (&result)[kFeatures]) const {
    V sum[kFeatures];
    HWY_UNROLL(8)
    for (V& s : sum) s = all(0);
    for (int h = 0; h < kHiddenUnits; ++h) {
      HWY_UNROLL(8)
      for (int f = 0; f < kFeatures; ++f)
        sum[f] = MulAdd(slope[h], all(decoder_.units[h].feature[f]), sum[f]);
    }
    HWY_UNROLL(8)
    for (int f = 0; f < kFeatures; ++f) result[f] = sum[f] + sum[f];
  }

  // Turns `slope` into that of the spatial gradient's component along `direction`.
  HWY_INLINE void differentiate(const V3& direction, V (&slope)[kHiddenUnits]) const {
    for (int h = 0; h < kHiddenUnits; ++h) {
      const Decoder::Unit& unit = decoder_.units[h];
      slope[h] =
          IfThenZeroElse(slope[h] == all(0), all(unit.output) * dot(direction, position_weights(unit)));
    }
  }

 private:
  const Decoder& decoder_;
  V bound_[kHiddenUnits];
};

void blend(const Decoder& decoder, const float* points, float voxel_size, QueryBatch& batch) {
  // Keeps a point from taking all the weight at its own position. Voxels squared.
  constexpr float kSoftening = 0.1F;
  const hn::RebindToSigned<Tag> ints;
  for (std::size_t at = 0; at < kBatch; at += hn::Lanes(kTag)) {
    const V3 query = load(batch.position, at);
    const V3 to_viewer = load(batch.to_viewer, at);
    const V3 zero{all(0), all(0), all(0)};
    V total = all(0);
    V distance = all(0);
    V roughness = all(0);
    V3 normal = zero;
    V3 total_slope = zero;
    V3 distance_slope = zero;
    for (const auto& neighbours : batch.neighbours) {
      const auto id = hn::Load(ints, neighbours.data() + at);
      const auto absent = RebindMask(kTag, id < hn::Zero(ints));
      if (AllTrue(kTag, absent)) break;
      const auto first = Mul(Max(id, hn::Zero(ints)), hn::Set(ints, PointLayout::kStride));
      V number[PointLayout::kRoughness + 1];
      for (int i = 0; i <= PointLayout::kRoughness; ++i) number[i] = GatherIndex(kTag, points + i, first);
      const V* q = number + PointLayout::kOrientation;
      const V* p = number + PointLayout::kPosition;
      const V3 axis{q[0], q[1], q[2]};
      const V3 away{query.x - p[0], query.y - p[1], query.z - p[2]};
      const V3 offset = scaled(IfThenZeroElse(absent, all(1 / voxel_size)), away);

      const Surface surface(decoder, number + PointLayout::kFeature);
      V slope[kHiddenUnits];
      const V value = surface.decode(rotated(Neg(q[3]), axis, offset), slope);
      const V3 gradient = rotated(q[3], axis, surface.by_position(slope));

      const V rough = number[PointLayout::kRoughness];
      const auto unused = Or(Or(absent, rough >= all(1)), dot(gradient, to_viewer) < all(kFacingAway));
      const V weight = IfThenZeroElse(unused, all(1) / (dot(offset, offset) + all(kSoftening)));
      const V3 weight_slope = scaled(all(-2) * weight * weight, offset);
      total = total + weight;
      distance = MulAdd(weight, value, distance);
      roughness = MulAdd(weight, rough, roughness);
      normal = add_scaled(weight, gradient, normal);
      total_slope = add_scaled(all(1), weight_slope, total_slope);
      distance_slope = add_scaled(value, weight_slope, distance_slope);
    }
    const auto known = total > all(0);
    const V share = IfThenElseZero(known, all(1) / total);
    distance = distance * share;
    normal = scaled(share, normal);
    store(distance * all(voxel_size), batch.distance, at);
    store(normal, batch.normal, at);
    store(add_scaled(share, add_scaled(Neg(distance), total_slope, distance_slope), normal), batch.gradient,
          at);
    store(IfThenElse(known, roughness * share, all(1)), batch.roughness, at);
  }
}

constexpr int lower(int row, int column) { return row * (row + 1) / 2 + column; }

// A weighted least-squares problem over the feature, started from what earlier scans left.
struct NormalEquations {
  V information[kTriangle];
  V descent[kFeatures];

  // GCC would compile an implicit one for the baseline processor, and fail to inline that of a NEON vector.
  HWY_INLINE NormalEquations() {}

  HWY_INLINE void add(const V (&jacobian)[kFeatures], V residual, V weight) {
    HWY_UNROLL(8)
    for (int row = 0; row < kFeatures; ++row) {
      const V weighted = weight * jacobian[row];
      descent[row] = NegMulAdd(weighted, residual, descent[row]);
      HWY_UNROLL(8)
      for (int column = 0; column <= row; ++column) {
        information[lower(row, column)] = MulAdd(weighted, jacobian[column], information[lower(row, column)]);
      }
    }
  }

  // Cholesky, in place; the step replaces `descent`.
  HWY_INLINE void solve() {
    V* factor = information;  // Its diagonal holds reciprocals.
    for (int row = 0; row < kFeatures; ++row) {
      for (int column = 0; column <= row; ++column) {
        V sum = factor[lower(row, column)];
        for (int k = 0; k < column; ++k)
          sum = NegMulAdd(factor[lower(row, k)], factor[lower(column, k)], sum);
        factor[lower(row, column)] =
            column < row ? sum * factor[lower(column, column)] : all(1) / Sqrt(Max(sum, all(1e-2F)));
      }
      for (int k = 0; k < row; ++k) descent[row] = NegMulAdd(factor[lower(row, k)], descent[k], descent[row]);
      descent[row] = descent[row] * factor[lower(row, row)];
    }
    for (int row = kFeatures - 1; row >= 0; --row) {
      for (int k = row + 1; k < kFeatures; ++k) {
        descent[row] = NegMulAdd(factor[lower(k, row)], descent[k], descent[row]);
      }
      descent[row] = descent[row] * factor[lower(row, row)];
    }
  }
};

// The cross-entropy between sigmoid(distance / scale) and sigmoid(label / scale) has the slope
// sigmoid(distance) - sigmoid(label). Dividing that by the residual gives the least-squares weight with the
// same slope: 1 for a small residual at the surface, falling for outliers and far from the surface.
HWY_INLINE V cross_entropy_weight(V distance, V label) {
  constexpr float kSigmoidScale = 0.1F;  // voxels
  // With the sigmoid as (1 + u / sqrt(1 + u^2)) / 2, the quotient has a closed form that is exact at u = v.
  const V u = distance * all(0.5F / kSigmoidScale);
  const V v = label * all(0.5F / kSigmoidScale);
  const V a = Sqrt(MulAdd(u, u, all(1)));
  const V b = Sqrt(MulAdd(v, v, all(1)));
  return (all(1) + a * b - u * v) / (a * b * (a + b));
}

void fit(const Decoder& decoder, FitBatch& batch) {
  for (std::size_t at = 0; at < kBatch; at += hn::Lanes(kTag)) {
    NormalEquations system;
    V feature[kFeatures];
    for (int i = 0; i < kTriangle; ++i) system.information[i] = load(batch.information[i], at);
    for (int f = 0; f < kFeatures; ++f) {
      feature[f] = load(batch.feature[f], at);
      system.descent[f] = all(0);
    }
    const Surface surface(decoder, feature);
    V slope[kHiddenUnits];
    V jacobian[kFeatures];

    V misfit = all(0);
    for (int i = 0; i < batch.rays + FitBatch::kRaysAlong; ++i) {
      const bool on_surface = i < batch.rays;
      const FitBatch::Sample& sample = on_surface ? batch.end_points[i] : batch.along_rays[i - batch.rays];
      const V label = on_surface ? all(0) : load(batch.along_rays[i - batch.rays].label, at);
      const V distance = surface.decode(load(sample.position, at), slope);
      const V weight = load(sample.weight, at);
      surface.by_feature(slope, jacobian);
      system.add(jacobian, distance - label, weight * cross_entropy_weight(distance, label));
      if (on_surface) misfit = MulAdd(weight * distance, distance, misfit);
    }

    surface.decode(load(batch.eikonal.position, at), slope);
    const V3 gradient = surface.by_position(slope);
    const V length = Sqrt(dot(gradient, gradient) + all(1e-12F));
    surface.differentiate(scaled(all(1) / length, gradient), slope);
    surface.by_feature(slope, jacobian);
    system.add(jacobian, length - all(1), load(batch.eikonal.weight, at));

    for (int i = 0; i < kTriangle; ++i) store(system.information[i], batch.information[i], at);
    system.solve();
    for (int f = 0; f < kFeatures; ++f) store(feature[f] + system.descent[f], batch.feature[f], at);
    store(misfit, batch.misfit, at);
  }
}

}  // namespace
}  // namespace cairn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace cairn {

HWY_EXPORT(blend);
HWY_EXPORT(fit);

void blend_neighbours(const Decoder& decoder, const float* points, float voxel_size, QueryBatch& batch) {
  HWY_DYNAMIC_DISPATCH(blend)(decoder, points, voxel_size, batch);
}

void fit_features(const Decoder& decoder, FitBatch& batch) { HWY_DYNAMIC_DISPATCH(fit)(decoder, batch); }

}  // namespace cairn
#endif
