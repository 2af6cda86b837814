// Loops over short, zero-padded rows. At these sizes Eigen's dynamic products spend most of their
// time on set-up, so the loops run over fixed-size chunks that stay in registers.
#pragma once

#include <Eigen/Core>

#include "hierarchy/lanes.hpp"

namespace surefoot {

using Vector = Eigen::VectorXd;
using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// Every row is stored with a width that is a multiple of this.
constexpr int kPadding = 8;
constexpr int padded(int width) { return (width + kPadding - 1) / kPadding * kPadding; }

constexpr int kWidestPanel = 24;

// Calls body(N, first column) on panels that cover a padded width, each as wide as registers allow.
template <class Body>
EIGEN_ALWAYS_INLINE void for_each_panel(int width, Body body) {
  int j = 0;
  for (; width - j >= kWidestPanel && width - j != 32; j += kWidestPanel)
    body(Constant<kWidestPanel>(), j);
  for (; width - j >= 16; j += 16) body(Constant<16>(), j);
  if (j < width) body(Constant<8>(), j);
}

// The columns of a row that hold its non-zero entries.
struct Span {
  int begin = 0, end = 0;
};

// a · b, where a is zero outside `span`.
EIGEN_ALWAYS_INLINE double dot(const double* a, const double* b, Span span) {
  if (span.end - span.begin == 1) return a[span.begin] * b[span.begin];
  Lane sum = Lane::zero();
  for (int j = span.begin & ~(kLane - 1); j < span.end; j += kLane)
    sum += load(a + j) * load(b + j);
  return sum.sum();
}

inline bool all_finite(const double* values, int count) {
  Lane sum = Lane::zero();
  int j = 0;
  for (; j + kLane <= count; j += kLane) sum += 0.0 * load(values + j);
  double rest = sum.sum();
  for (; j < count; ++j) rest += 0.0 * values[j];
  return rest == 0;
}

// Over a padded width: y += gain x.
EIGEN_ALWAYS_INLINE void add_scaled(double* y, double gain, const double* x, int width) {
  for (int j = 0; j < width; j += kLane) store(y + j, load(y + j) + gain * load(x + j));
}

// The largest magnitude within a padded width.
EIGEN_ALWAYS_INLINE double largest(const double* x, int width) {
  Lane most = Lane::zero();
  for (int j = 0; j < width; j += kLane) most = larger_magnitude(most, load(x + j));
  return most.max();
}

// The weighted sum of N columns of `count` rows.
template <int N>
EIGEN_ALWAYS_INLINE Panel<N> sum_rows(const double* rows, Eigen::Index stride,
                                      const double* weights, int count) {
  Panel<N> sum = Panel<N>::zero();
  int i = 0;
  if constexpr (N < kWidestPanel) {  // one short sum would wait for its own additions
    Panel<N> odd = sum;
    for (; i + 1 < count; i += 2) {
      sum.add(weights[i], rows + i * stride);
      odd.add(weights[i + 1], rows + (i + 1) * stride);
    }
    sum.add(odd);
  }
  for (; i < count; ++i) sum.add(weights[i], rows + i * stride);
  return sum;
}

// The products of a row with four others, within `span`.
EIGEN_ALWAYS_INLINE Lane dot_four(const double* a, const double* const* b, Span span) {
  Lane s0 = Lane::zero(), s1 = s0, s2 = s0, s3 = s0;
  for (int j = span.begin & ~(kLane - 1); j < span.end; j += kLane) {
    const Lane z = load(a + j);
    s0 = fused(s0, z, load(b[0] + j));
    s1 = fused(s1, z, load(b[1] + j));
    s2 = fused(s2, z, load(b[2] + j));
    s3 = fused(s3, z, load(b[3] + j));
  }
  return sum_each(s0, s1, s2, s3);
}

// The same for two rows, each of the four being read once.
EIGEN_ALWAYS_INLINE std::pair<Lane, Lane> dot_two_by_four(const double* a, const double* other,
                                                          const double* const* b, Span span) {
  Panel<4 * kLane> s = Panel<4 * kLane>::zero(), t = s;
  for (int j = span.begin & ~(kLane - 1); j < span.end; j += kLane) {
    const Lane y = load(a + j), z = load(other + j);
    SUREFOOT_UNROLLED for (int k = 0; k < 4; ++k) {
      const Lane entries = load(b[k] + j);
      s.lanes[k] = fused(s.lanes[k], y, entries);
      t.lanes[k] = fused(t.lanes[k], z, entries);
    }
  }
  return {sum_each(s.lanes[0], s.lanes[1], s.lanes[2], s.lanes[3]),
          sum_each(t.lanes[0], t.lanes[1], t.lanes[2], t.lanes[3])};
}

struct Reflection {
  double tau, gathered;
};

// Makes `v`, of this length, into the vector of the reflection that gathers it on its first entry.
inline Reflection make_reflection(double* v, double length) {
  const double gathered = v[0] > 0 ? -length : length;
  v[0] -= gathered;
  return {-1 / (gathered * v[0]), gathered};
}

// Applies the reflection I - tau v vᵀ to a padded vector. v is zero outside `span`.
EIGEN_ALWAYS_INLINE void reflect_vector(double* y, const double* v, double tau, Span span) {
  const int from = span.begin & ~(kLane - 1);
  const double along = tau * dot(v, y, span);
  add_scaled(y + from, -along, v + from, span.end - from);
}

// Applies the reflection I - tau v vᵀ to N columns of `count` rows.
template <int N>
inline void reflect_rows(double* rows, Eigen::Index stride, const double* v, double tau,
                         int count) {
  const Panel<N> sum = sum_rows<N>(rows, stride, v, count).times(-tau);
  for (int i = 0; i < count; ++i) sum.add_to(rows + i * stride, v[i]);
}

}  // namespace surefoot
