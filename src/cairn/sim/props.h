#pragma once

#include "cairn/core/random.h"
#include "cairn/sim/mesh.h"
#include "cairn/sim/world.h"

/// The things that fill a scene. Each stands on the origin of `place`, with its length along x.
namespace cairn::sim {

void add_car(Mesh& mesh, const Pose& place, double scale = 1);
void add_person(Mesh& mesh, const Pose& place);
void add_tree(Mesh& mesh, const Pose& place, Random& random);
void add_pole(Mesh& mesh, const Pose& place, Random& random);

/// A mover's shape, about its own origin.
Mesh body_mesh(Body body);

/// A building over x in [0, `width`] and y in [0, `depth`], with its front at y = 0.
void add_building(Mesh& mesh, const Pose& place, double width, double depth, Random& random);

/// A table, shelf, sofa, cabinet or column within `half_size` of the origin.
void add_furniture(Mesh& mesh, const Pose& place, const Eigen::Vector2d& half_size, double ceiling,
                   Random& random);

}  // namespace cairn::sim
