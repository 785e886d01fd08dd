#include "cairn/sim/tracer.h"

#include <algorithm>
#include <utility>

#include "cairn/sim/props.h"
#include "cairn/sim/texture.h"

namespace cairn::sim {
namespace {

constexpr std::size_t kBatch = TextureBatch::kSize;
constexpr float kHorizon = 2000;  // Metres of depth.
constexpr std::uint32_t kMissed = ~0U;

Eigen::AlignedBox2f all_rays() { return {Eigen::Vector2f::Constant(-1e9F), Eigen::Vector2f::Constant(1e9F)}; }

/// Empty if the box is behind the camera.
Eigen::AlignedBox2f rays_towards(const Eigen::AlignedBox3f& box, const Pose& camera_from_box) {
  Eigen::AlignedBox2f rays;
  bool reaches_behind = false;
  for (int i = 0; i < 8; ++i) {
    const Eigen::Vector3d corner =
        camera_from_box * box.corner(static_cast<Eigen::AlignedBox3f::CornerType>(i)).cast<double>();
    if (corner.z() > 1e-3) {
      rays.extend(corner.hnormalized().cast<float>());
    } else {
      reaches_behind = true;
    }
  }
  return reaches_behind && !rays.isEmpty() ? all_rays() : rays;
}

Eigen::Vector3f sky(const Eigen::Vector3f& direction) {
  const Eigen::Vector3f haze(0.78F, 0.83F, 0.9F);
  const Eigen::Vector3f zenith(0.2F, 0.38F, 0.8F);
  return haze + std::clamp(1.6F * direction.z() / direction.norm(), 0.0F, 1.0F) * (zenith - haze);
}

}  // namespace

Tracer::Tracer(const World& world, std::uint64_t seed, BareBall bare)
    : scene_(world.mesh, seed),
      bodies_{PaintedMesh(body_mesh(Body::kCar), seed), PaintedMesh(body_mesh(Body::kPerson), seed)},
      movers_(world.movers),
      bare_(std::move(bare)) {}

Tracer::Moment Tracer::moment(double seconds, const Pose& world_from_camera) const {
  constexpr double kFarthestMover = 150;
  Moment placed{{&scene_, world_from_camera, all_rays(), 0}};
  std::uint32_t seed = 0;
  for (const auto& [body, motion] : movers_) {
    ++seed;
    const Pose body_from_camera = motion.world_from_body(seconds).inverse() * world_from_camera;
    if (body_from_camera.translation().norm() > kFarthestMover) continue;
    const PaintedMesh& mesh = bodies_[static_cast<std::size_t>(body)];
    const Eigen::AlignedBox2f rays = rays_towards(mesh.bounds, body_from_camera.inverse());
    if (!rays.isEmpty()) placed.push_back({&mesh, body_from_camera, rays, seed});
  }
  return placed;
}

void Tracer::trace(const Moment& moment, std::span<const Eigen::Vector3f> directions,
                   std::span<const Eigen::Matrix2f> steps, std::span<Sight> sights) const {
  for (std::size_t first = 0; first < directions.size(); first += kBatch) {
    const std::size_t count = std::min(kBatch, directions.size() - first);
    trace_batch(moment, directions.subspan(first, count), steps.subspan(first, count),
                sights.subspan(first, count));
  }
}

void Tracer::trace_batch(const Moment& moment, std::span<const Eigen::Vector3f> directions,
                         std::span<const Eigen::Matrix2f> steps, std::span<Sight> sights) const {
  Eigen::AlignedBox2f rays;
  for (const Eigen::Vector3f& direction : directions) rays.extend(direction.head<2>());
  std::array<float, kBatch> depths{};
  depths.fill(kHorizon);
  TextureBatch batch{};

  // A nearer mesh overwrites what a farther one left in the batch.
  for (const Placed& placed : moment) {
    if (!placed.rays.intersects(rays)) continue;
    std::array<std::uint32_t, kBatch> triangles{};
    triangles.fill(kMissed);
    placed.mesh->surface.cast(placed.mesh_from_camera, directions, depths, triangles);
    const Eigen::Matrix3f turn = placed.mesh_from_camera.linear().cast<float>();
    const Eigen::Vector3f origin = placed.mesh_from_camera.translation().cast<float>();
    const bool is_scene = placed.mesh == &scene_;
    for (std::size_t i = 0; i < directions.size(); ++i) {
      const Eigen::Vector3f direction = turn * directions[i];
      if (triangles[i] == kMissed) {
        if (is_scene) sights[i] = {sky(direction), 0, 0};
        continue;
      }
      const Face& face = placed.mesh->faces[triangles[i]];
      sights[i] = {face.rgb, depths[i], static_cast<std::uint16_t>(face.look + placed.seed)};

      // The neighbouring pixels' rays, followed to the face's plane.
      const Eigen::Vector3f place = origin + depths[i] * direction;
      const float facing = face.normal.dot(direction);
      const float per_facing = 1 / (std::abs(facing) > 1e-6F ? facing : 1e-6F);
      const int u = face.axis == 0 ? 1 : 0;
      const int v = face.axis == 2 ? 1 : 2;
      const auto follow = [&](int step, std::array<TextureBatch::Lanes, 2>& lanes) {
        const Eigen::Vector3f aside = steps[i](0, step) * turn.col(0) + steps[i](1, step) * turn.col(1);
        const float ahead = face.normal.dot(aside) * per_facing;
        lanes[0][i] = depths[i] * (aside[u] - ahead * direction[u]);
        lanes[1][i] = depths[i] * (aside[v] - ahead * direction[v]);
      };
      follow(0, batch.per_column);
      follow(1, batch.per_row);
      batch.place[0][i] = place[u];
      batch.place[1][i] = place[v];
      batch.seed[i] = face.texture_seed + 1000 * placed.seed;
      const bool may_be_bare = is_scene && bare_.radius > 0;
      batch.contrast[i] =
          may_be_bare ? std::clamp(2 * ((place - bare_.centre).norm() - bare_.radius), 0.0F, 1.0F) : 1;
    }
  }

  for (TextureBatch::Lanes& channel : batch.rgb) channel.fill(1);
  apply_texture(batch);
  for (std::size_t i = 0; i < sights.size(); ++i) {
    for (int channel = 0; channel < 3; ++channel) sights[i].rgb[channel] *= batch.rgb[channel][i];
  }
}

}  // namespace cairn::sim
