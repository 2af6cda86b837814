#include "control/convex.hpp"

#include <array>

namespace surefoot {
namespace {

constexpr int kMostSteps = 32;
constexpr double kTouching = 1e-7;   // m
constexpr double kTolerance = 1e-6;  // of the distance

// A point of the first hull less one of the second, and its share in the nearest such difference.
struct Corner {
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
    Matrix3 edges = Matrix3::Zero();
    for (int i = 1; i < count; ++i) edges.col(i - 1) = corners[i].apart - corners[0].apart;
    Matrix3 gram = edges.transpose() * edges;
    for (int i = count; i < 4; ++i) gram(i - 1, i - 1) = 1;
    if (!(gram.determinant() > 1e-14 * gram.diagonal().prod())) return false;
    const Vector3 shares = gram.inverse() * (edges.transpose() * -corners[0].apart);
    corners[0].share = 1 - shares.sum();
    for (int i = 1; i < count; ++i) corners[i].share = shares[i - 1];
    return corners[0].share >= 0 && shares.minCoeff() >= 0;
  }

  // The face with a new corner that comes nearest to the origin.
  Simplex with(const Corner& added) const {
    Simplex best;
    double least = INFINITY;
    for (int kept = 0; kept < 1 << count; ++kept) {
      Simplex face;
      face.corners[face.count++] = added;
      for (int i = 0; i < count; ++i) {
        if (kept >> i & 1) face.corners[face.count++] = corners[i];
      }
      if (!face.project()) continue;
      const double squared = face.mix(&Corner::apart).squaredNorm();
      if (squared < least) least = squared, best = face;
    }
    return best;
  }
};

// False if they overlap.
bool separate(const Hull& first, const Hull& second, Nearest& found) {
  Simplex simplex;
  Vector3 apart = first.origin - second.origin;
  for (int step = 0; step < kMostSteps; ++step) {
    const Vector3 own = first.support(-apart), difference = own - second.support(apart);
    if (step > 0 && apart.dot(difference) >= (1 - kTolerance) * apart.squaredNorm()) break;
    const Simplex next = simplex.with({own, difference, 1});
    const Vector3 nearer = next.mix(&Corner::apart);
    if (step > 0 && !(nearer.squaredNorm() < apart.squaredNorm())) break;
    simplex = next;
    apart = nearer;
    if (simplex.count == 4 || !(apart.norm() > kTouching)) return false;
  }
  const Vector3 point = simplex.mix(&Corner::first);
  found = {{point, point - apart}, apart.normalized(), apart.norm()};
  return true;
}

}  // namespace

Vector3 Hull::support(const Vector3& direction) const {
  const Vector3 local = axes.transpose() * direction;
  const Eigen::Index count = points->rows();
  const double *x = points->data(), *y = x + count, *z = y + count;
  Eigen::Index best = 0;
  double furthest = -INFINITY;
  for (Eigen::Index i = 0; i < count; ++i) {
    const double reach = x[i] * local[0] + y[i] * local[1] + z[i] * local[2];
    if (reach > furthest) furthest = reach, best = i;
  }
  return origin + axes * Vector3(x[best], y[best], z[best]);
}

double gap_along(const Hull& first, const Hull& second, const Vector3& normal) {
  return normal.dot(first.support(-normal) - second.support(normal));
}

Nearest nearest(const Hull& first, const Hull& second) {
  Nearest found{{first.origin, second.origin}, Vector3::UnitZ(), 0};
  if (separate(first, second, found)) return found;
  // Shrunk until they part, they show the way out.
  for (double scale : {0.9, 0.7, 0.4, 0.0}) {
    const Hull one{first.points, first.origin, scale * first.axes};
    const Hull other{second.points, second.origin, scale * second.axes};
    if (separate(one, other, found)) break;
  }
  found.distance = gap_along(first, second, found.normal);
  return found;
}

}  // namespace surefoot
