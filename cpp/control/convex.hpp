// The distance between two convex solids, by Gilbert, Johnson and Keerthi (1988).
#pragma once

#include "control/dynamics.hpp"

namespace surefoot {

// The convex hull of some points, placed in the world. Its origin lies within it.
struct Hull {
  static constexpr int kMostPoints = 128;
  using Points = Eigen::Matrix<double, Eigen::Dynamic, 3>;  // in whole lanes: repeat one to fill up

  // The index of its furthest point in a direction.
  int support(const Vector3& direction) const;
  Vector3 point(int index) const { return origin + axes * points->row(index).transpose(); }

  const Points* points;
  Vector3 origin;
  Matrix3 axes;
};

// The points of each hull that were nearest on an earlier call. A search from them is short.
struct Witnesses {
  int count = 0, points[4][2];
};

struct Nearest {
  Vector3 points[2];
  Vector3 normal;   // the way that the first must move to get clear
  double distance;  // negative where they overlap
};

// The gap between two hulls along a unit `normal`. It is at most their distance.
double gap_along(const Hull& first, const Hull& second, const Vector3& normal);

// Exact for hulls that are apart. For those that overlap it is a way out, but not the shortest.
Nearest nearest(const Hull& first, const Hull& second, Witnesses* earlier = nullptr);

}  // namespace surefoot
