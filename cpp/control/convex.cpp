#include "control/convex.hpp"

#include <algorithm>
#include <array>

namespace surefoot {
namespace {

constexpr double kLargest = 100;  // m, of a hull
constexpr int kMostSteps = 32;
constexpr double kTouching = 1e-7;   // m
constexpr double kTolerance = 1e-6;  // of the distance

// A point of the first hull less one of the second, and its share in the nearest such difference.
struct Corner {
  Corner() = default;
  Corner(const Hull& one, int own, const Hull& other, int others)
      : points{own, others}, first(one.point(own)), apart(first - other.point(others)) {}

  int points[2];
  Vector3 first, apart;
  double share;
};

struct Simplex {
  std::array<Corner, 4> corners;
  int count = 0;

  Vector3 mix(Vector3 Corner::* part) const {
    Vector3 sum = Vector3::Zero();
    for (int i = 0; i < count; ++i) sum += corners[i].share * corners[i].*part;
    return sum;
  }

  // Shares out the point of its span that is nearest to the origin. False if that lies outside.
  bool project() {
    const Vector3& a = corners[0].apart;
    const auto edge = [&](int i) -> Vector3 { return corners[i].apart - a; };
    Vector3 shares = Vector3::Zero();
    if (count == 2) {
      shares[0] = -a.dot(edge(1)) / edge(1).squaredNorm();
    } else if (count > 2) {
      const Vector3 b = edge(1), c = edge(2), normal = b.cross(c), d = count > 3 ? edge(3) : normal;
      shares << a.dot(d.cross(c)), a.dot(b.cross(d)), count > 3 ? -a.dot(normal) : 0;
      shares /= normal.dot(d);
    }
    corners[0].share = 1 - shares.sum();
    for (int i = 1; i < count; ++i) corners[i].share = shares[i - 1];
    return corners[0].share >= 0 && shares[0] >= 0 && shares[1] >= 0 && shares[2] >= 0;
  }

  // The face with a new corner that comes nearest to the origin.
  Simplex with(const Corner& added) const {
    Simplex best, face;
    double least = INFINITY;
    face.corners[0] = added;
    for (int kept = (1 << count) - 1; kept >= 0; --kept) {
      face.count = 1;
      for (int i = 0; i < count; ++i) {
        if (kept >> i & 1) face.corners[face.count++] = corners[i];
      }
      if (!face.project()) continue;
      if (face.count > count) return face;
      const double squared = face.mix(&Corner::apart).squaredNorm();
      if (squared < least) least = squared, best = face;
    }
    return best;
  }
};

// False if they overlap.
bool separate(const Hull& first, const Hull& second, Witnesses& known, Nearest& found) {
  Simplex simplex;
  for (; simplex.count < known.count; ++simplex.count) {
    const int* points = known.points[simplex.count];
    simplex.corners[simplex.count] = {first, points[0], second, points[1]};
  }
  while (simplex.count > 0 && !simplex.project()) --simplex.count;
  known.count = 0;
  Vector3 apart = simplex.count ? simplex.mix(&Corner::apart) : first.origin - second.origin;
  for (int step = 0; step < kMostSteps; ++step) {
    const Corner corner(first, first.support(-apart), second, second.support(apart));
    if (simplex.count && apart.dot(corner.apart) >= (1 - kTolerance) * apart.squaredNorm()) break;
    const Simplex next = simplex.with(corner);
    const Vector3 nearer = next.mix(&Corner::apart);
    if (simplex.count && !(nearer.squaredNorm() < apart.squaredNorm())) break;
    simplex = next;
    apart = nearer;
    if (simplex.count == 4 || !(apart.norm() > kTouching)) return false;
  }
  for (; known.count < simplex.count; ++known.count) {
    std::copy_n(simplex.corners[known.count].points, 2, known.points[known.count]);
  }
  const Vector3 point = simplex.mix(&Corner::first);
  found = {{point, point - apart}, apart.normalized(), apart.norm()};
  return found.distance > kTouching;
}

}  // namespace

int Hull::support(const Vector3& direction) const {
  const Vector3 local = axes.transpose() * direction;
  const int count = static_cast<int>(points->rows());
  const double *x = points->data(), *y = x + count, *z = y + count;
  const Lane start = all(kLargest * local.lpNorm<1>());  // so that every reach is positive
  const Lane a = all(local[0]), b = all(local[1]), c = all(local[2]);
  double reaches[kMostPoints];
  Lane most = Lane::zero();
  for (int i = 0; i < count; i += kLane) {
    const Lane reach = fused(fused(fused(start, a, load(x + i)), b, load(y + i)), c, load(z + i));
    store(reaches + i, reach);
    most = larger_magnitude(most, reach);
  }
  return static_cast<int>(std::find(reaches, reaches + count - 1, most.max()) - reaches);
}

double gap_along(const Hull& first, const Hull& second, const Vector3& normal) {
  return normal.dot(first.point(first.support(-normal)) - second.point(second.support(normal)));
}

Nearest nearest(const Hull& first, const Hull& second, Witnesses* earlier) {
  Witnesses none;
  Nearest found{{first.origin, second.origin}, Vector3::UnitZ(), 0};
  if (separate(first, second, earlier ? *earlier : none, found)) return found;
  // Shrunk until they part, they show the way out.
  for (double scale : {0.9, 0.7, 0.4, 0.0}) {
    const Hull one{first.points, first.origin, scale * first.axes};
    const Hull other{second.points, second.origin, scale * second.axes};
    if (separate(one, other, none, found)) break;
  }
  found.distance = gap_along(first, second, found.normal);
  return found;
}

}  // namespace surefoot
