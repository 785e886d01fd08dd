#include "cairn/sim/props.h"

namespace cairn::sim {
namespace {

/// How far things reach below their origin, so that no gap opens under them on a slope.
constexpr double kFooting = 1.0;

void add_post(Mesh& mesh, const Pose& place, double radius, double height) {
  mesh.add_cylinder(place * upright({0, 0}, -0.1), radius, height + 0.1);
}

/// A roof whose ridge runs along x.
void add_gable(Mesh& mesh, const Pose& place, const Eigen::Vector3d& size, double rise) {
  // The first and last rows fold down to close the two ends.
  mesh.add_sheet(4, 3, [&](int row, int column) {
    const bool on_ridge = column == 1 && (row == 1 || row == 2);
    return place *
           Eigen::Vector3d(row < 2 ? 0 : size.x(), size.y() * column / 2, size.z() + (on_ridge ? rise : 0));
  });
}

}  // namespace

void add_car(Mesh& mesh, const Pose& place, double scale) {
  // The side view, from the rear bumper over the roof and back underneath: x, z and half the width.
  static const std::array<Eigen::Vector3d, 9> outline{{{-2.1, 0.3, 0.85},
                                                       {-2.1, 0.9, 0.85},
                                                       {-1.7, 1.0, 0.85},
                                                       {-1.2, 1.45, 0.68},
                                                       {0.4, 1.45, 0.68},
                                                       {1.1, 0.95, 0.85},
                                                       {2.1, 0.75, 0.8},
                                                       {2.1, 0.3, 0.8},
                                                       {-2.1, 0.3, 0.85}}};
  mesh.begin(Material::kPaint);
  // The outer rows gather to a point on each door.
  mesh.add_sheet(4, static_cast<int>(outline.size()), [&](int row, int column) {
    const Eigen::Vector3d edge = row == 0 || row == 3 ? Eigen::Vector3d(0, 0.7, 0.9) : outline[column];
    return place * Eigen::Vector3d(scale * edge.x(), row < 2 ? edge.z() : -edge.z(), scale * edge.y());
  });
  for (const double x : {-1.3 * scale, 1.3 * scale}) {
    for (const double y : {-0.68, 0.88}) {
      const Pose hub = upright({x, y}, 0.32) * Eigen::AngleAxisd(90 * kDegree, Eigen::Vector3d::UnitX());
      mesh.add_cylinder(place * hub, 0.32, 0.2);
    }
  }
}

void add_person(Mesh& mesh, const Pose& place) {
  mesh.begin(Material::kPaint);
  mesh.add_cylinder(place * upright({0.08, 0.1}), 0.08, 0.9);
  mesh.add_cylinder(place * upright({-0.08, -0.1}), 0.08, 0.9);
  mesh.add_ellipsoid(place, {0, 0, 1.15}, {0.16, 0.27, 0.42});
  mesh.add_ellipsoid(place, {0, 0, 1.65}, {0.1, 0.09, 0.12});
}

Mesh body_mesh(Body body) {
  Mesh mesh;
  if (body == Body::kCar) {
    add_car(mesh, Pose::Identity());
  } else {
    add_person(mesh, Pose::Identity());
  }
  return mesh;
}

void add_tree(Mesh& mesh, const Pose& place, Random& random) {
  const double trunk = random.uniform(2.8, 4);
  mesh.begin(Material::kWood);
  add_post(mesh, place, random.uniform(0.12, 0.3), trunk + 1);
  mesh.begin(Material::kFoliage);
  for (int clump = 0; clump < 3; ++clump) {
    const Eigen::Vector3d radii{random.uniform(0.9, 2), random.uniform(0.9, 2), random.uniform(0.9, 1.8)};
    mesh.add_ellipsoid(place, {random.uniform(-1, 1), random.uniform(-1, 1), trunk + radii.z() + 0.5 * clump},
                       radii);
  }
}

void add_pole(Mesh& mesh, const Pose& place, Random& random) {
  mesh.begin(Material::kPaint);
  if (random.uniform() < 0.5) {
    add_post(mesh, place, 0.1, 7);
    mesh.add_box(place, {-0.12, -2, 7}, {0.12, 0.1, 7.15});
  } else {
    add_post(mesh, place, 0.05, 2.3);
    mesh.add_box(place, {-0.03, -0.35, 2.3}, {0.03, 0.35, 3});
  }
}

void add_building(Mesh& mesh, const Pose& place, double width, double depth, Random& random) {
  constexpr double kStorey = 3.1;
  const int storeys = 1 + static_cast<int>(random.bits() % 5);
  const double height = storeys * kStorey + random.uniform(0.3, 1.2);
  mesh.begin(Material::kPlaster);
  mesh.add_box(place, {0, 0, -kFooting}, {width, depth, height});
  if (storeys <= 2) add_gable(mesh, place, {width, depth, height}, random.uniform(1.5, 3));

  const int bays = std::max(1, static_cast<int>(width / random.uniform(3, 6)));
  const float style = random.uniform();
  const double relief = random.uniform(0.3, 0.9);
  for (int bay = 0; bay < bays; ++bay) {
    const double x = width * (bay + 0.5) / bays;
    if (style < 0.3) {  // Piers.
      mesh.add_box(place, {x - 0.4, -relief / 2, -kFooting}, {x + 0.4, 0, height});
    } else if (style < 0.55) {  // Balconies.
      for (int storey = 1; storey < storeys; ++storey) {
        mesh.add_box(place, {x - 1.1, -relief, storey * kStorey}, {x + 1.1, 0, storey * kStorey + 1});
      }
    } else if (style < 0.8 && bay % 2 == 0) {  // Bay windows.
      mesh.add_box(place, {x - 1.2, -relief, -kFooting}, {x + 1.2, 0, kStorey});
    }
  }
}

void add_furniture(Mesh& mesh, const Pose& place, const Eigen::Vector2d& half_size, double ceiling,
                   Random& random) {
  const double x = half_size.x();
  const double y = half_size.y();
  const std::uint64_t kind = random.bits() % 5;
  mesh.begin(kind < 2 ? Material::kWood : Material::kPaint);
  switch (kind) {
    case 0:  // Table.
      mesh.add_box(place, {-x, -y, 0.71}, {x, y, 0.75});
      for (const double leg_x : {0.05 - x, x - 0.05}) {
        for (const double leg_y : {0.05 - y, y - 0.05}) {
          mesh.add_cylinder(place * upright({leg_x, leg_y}), 0.03, 0.71);
        }
      }
      break;
    case 1:  // Shelves.
      mesh.add_box(place, {-x, y - 0.03, 0}, {x, y, 2});
      for (const double z : {0.1, 0.55, 1.0, 1.45, 1.9}) mesh.add_box(place, {-x, 0, z}, {x, y, z + 0.04});
      break;
    case 2:  // Sofa.
      mesh.add_box(place, {-x, -y, 0}, {x, y - 0.2, 0.45});
      mesh.add_box(place, {-x, y - 0.2, 0}, {x, y, 0.9});
      break;
    case 3:  // Cabinet.
      mesh.add_box(place, {-x, -y, 0}, {x, y, random.uniform(0.8, 2.1)});
      break;
    default:
      mesh.add_cylinder(place, 0.6 * std::min(x, y), ceiling);
  }
}

}  // namespace cairn::sim
