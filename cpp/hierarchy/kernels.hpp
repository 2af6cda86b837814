// Loops over short, zero-padded rows. At these sizes Eigen's dynamic products spend most of their
// time on set-up, so the loops run over fixed-size chunks that stay in registers.
#pragma once

#include <Eigen/Core>
#include <type_traits>
#include <utility>

namespace surefoot {

using Vector = Eigen::VectorXd;
using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// Every row is stored with a width that is a multiple of this.
constexpr int kPadding = 8;
constexpr int padded(int width) { return (width + kPadding - 1) / kPadding * kPadding; }

template <int N>
using Chunk = Eigen::Array<double, N, 1>;

template <int N>
inline Eigen::Map<Chunk<N>> chunk(double* data) {
  return Eigen::Map<Chunk<N>>(data);
}

template <int N>
inline Eigen::Map<const Chunk<N>> chunk(const double* data) {
  return Eigen::Map<const Chunk<N>>(data);
}

// What one vector register holds.
constexpr int kLane = 4;
using Lane = Chunk<kLane>;

template <int N>
using Constant = std::integral_constant<int, N>;

template <class Whole, int J>
inline auto lane(Whole& whole, Constant<J>) {
  return whole.template segment<kLane>(J);
}

template <class Body, int... I>
EIGEN_ALWAYS_INLINE void for_each_lane(Body body, std::integer_sequence<int, I...>) {
  (body(Constant<I * kLane>()), ...);
}

// Calls body(offset) for each lane of N columns, unrolled, so that few registers are needed.
template <int N, class Body>
EIGEN_ALWAYS_INLINE void for_each_lane(Body body) {
  for_each_lane(body, std::make_integer_sequence<int, N / kLane>());
}

// Calls body(N, first column) on panels that cover a padded width, each as wide as registers allow.
template <class Body>
inline void for_each_panel(int width, Body body) {
  int j = 0;
  for (; width - j >= 24 && width - j != 32; j += 24) body(Constant<24>(), j);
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
  Chunk<4> sum = Chunk<4>::Zero();
  for (int j = span.begin & ~3; j < span.end; j += 4) sum += chunk<4>(a + j) * chunk<4>(b + j);
  return sum.sum();
}

inline bool all_finite(const double* values, int count) {
  return (Eigen::Map<const Eigen::ArrayXd>(values, count) * 0).sum() == 0;
}

// The weighted sum of N columns of `count` rows.
template <int N>
EIGEN_ALWAYS_INLINE Chunk<N> sum_rows(const double* rows, Eigen::Index stride,
                                      const double* weights, int count) {
  Chunk<N> sum = Chunk<N>::Zero();
  for (int i = 0; i < count; ++i) sum += weights[i] * chunk<N>(rows + i * stride);
  return sum;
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

// Applies the reflection I - tau v vᵀ to N columns of `count` rows.
template <int N>
inline void reflect_rows(double* rows, Eigen::Index stride, const double* v, double tau,
                         int count) {
  const Chunk<N> sum = tau * sum_rows<N>(rows, stride, v, count);
  for (int i = 0; i < count; ++i) chunk<N>(rows + i * stride) -= v[i] * sum;
}

}  // namespace surefoot
