// The row that keeps two bodies apart at their nearest points.
#pragma once

#include <array>

#include "control/assembly.hpp"

namespace surefoot {

struct Separating {
  // `normal` is the way that the first must move to get clear, and `velocity` the second's own.
  Separating(const Dynamics& dynamics, const std::array<int, 2>& bodies,
             const std::array<Vector3, 2>& points, const Vector3& normal, const Vector3& velocity)
      : bodies(bodies), points(points), normal(normal) {
    // The distance from a point to a convex solid curves upwards, so it accelerates at least as
    // the point does along the normal, seen from the solid. Either side may be the point.
    for (int side = 0; side < 2; ++side) {
      const int own = bodies[side], other = bodies[1 - side];
      const Vector3& point = points[side];
      const double sign = side == 0 ? 1 : -1;
      const Vector6 carried = dynamics.twist(other, point);
      const Vector3 relative = (dynamics.twist(own, point) - carried).head<3>() - sign * velocity;
      const Vector3 coasting =
          (dynamics.drift(own, point) - dynamics.drift(other, point)).head<3>() -
          2 * carried.tail<3>().cross(relative);
      speed = sign * normal.dot(relative);
      drift = std::min(drift, sign * normal.dot(coasting));
    }
  }

  // Bounds the distance's acceleration from below.
  void write(Assembly& assembly, double least) const {
    double* row = assembly.row({0, assembly.nv});
    assembly.dynamics.add_force(bodies[0], points[0], normal, row);
    assembly.dynamics.add_force(bodies[1], points[1], -normal, row);
    assembly.add(least - drift, kInfinity);
  }

  const std::array<int, 2> bodies;
  const std::array<Vector3, 2> points;
  const Vector3 normal;
  double speed = 0, drift = kInfinity;  // of the distance
};

}  // namespace surefoot
