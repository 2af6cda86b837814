// Four doubles at a time, and panels of several such lanes that stay in registers.
//
// With AVX2 a lane is one register. Elsewhere it is a plain array, which compilers vectorise.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace surefoot {

constexpr int kLane = 4;

#ifdef __AVX2__

struct Lane {
  static EIGEN_ALWAYS_INLINE Lane zero() { return {_mm256_setzero_pd()}; }
  EIGEN_ALWAYS_INLINE double sum() const {
    const __m128d pair = _mm_add_pd(_mm256_castpd256_pd128(v), _mm256_extractf128_pd(v, 1));
    return _mm_cvtsd_f64(_mm_add_sd(pair, _mm_unpackhi_pd(pair, pair)));
  }
  EIGEN_ALWAYS_INLINE double max() const {
    const __m128d pair = _mm_max_pd(_mm256_castpd256_pd128(v), _mm256_extractf128_pd(v, 1));
    return _mm_cvtsd_f64(_mm_max_sd(pair, _mm_unpackhi_pd(pair, pair)));
  }

  __m256d v;
};

EIGEN_ALWAYS_INLINE Lane all(double value) { return {_mm256_set1_pd(value)}; }
EIGEN_ALWAYS_INLINE Lane load(const double* from) { return {_mm256_loadu_pd(from)}; }
EIGEN_ALWAYS_INLINE void store(double* to, Lane a) { _mm256_storeu_pd(to, a.v); }
EIGEN_ALWAYS_INLINE Lane operator+(Lane a, Lane b) { return {_mm256_add_pd(a.v, b.v)}; }
EIGEN_ALWAYS_INLINE Lane operator-(Lane a, Lane b) { return {_mm256_sub_pd(a.v, b.v)}; }
EIGEN_ALWAYS_INLINE Lane operator*(Lane a, Lane b) { return {_mm256_mul_pd(a.v, b.v)}; }
// a + b c
EIGEN_ALWAYS_INLINE Lane fused(Lane a, Lane b, Lane c) { return {_mm256_fmadd_pd(b.v, c.v, a.v)}; }
// The larger of a and |b|.
EIGEN_ALWAYS_INLINE Lane larger_magnitude(Lane a, Lane b) {
  return {_mm256_max_pd(a.v, _mm256_andnot_pd(_mm256_set1_pd(-0.0), b.v))};
}
// The sums of four lanes, side by side.
EIGEN_ALWAYS_INLINE Lane sum_each(Lane a, Lane b, Lane c, Lane d) {
  const __m256d ab = _mm256_add_pd(_mm256_unpacklo_pd(a.v, b.v), _mm256_unpackhi_pd(a.v, b.v));
  const __m256d cd = _mm256_add_pd(_mm256_unpacklo_pd(c.v, d.v), _mm256_unpackhi_pd(c.v, d.v));
  return {_mm256_add_pd(_mm256_blend_pd(ab, cd, 0xc), _mm256_permute2f128_pd(ab, cd, 0x21))};
}

#else

struct Lane {
  static Lane zero() { return {}; }
  double sum() const { return (v[0] + v[2]) + (v[1] + v[3]); }
  double max() const { return std::max(std::max(v[0], v[2]), std::max(v[1], v[3])); }

  double v[kLane];
};

template <class Each>
EIGEN_ALWAYS_INLINE Lane lane_of(Each each) {
  return {{each(0), each(1), each(2), each(3)}};
}

EIGEN_ALWAYS_INLINE Lane all(double value) { return {{value, value, value, value}}; }
EIGEN_ALWAYS_INLINE Lane load(const double* from) { return {{from[0], from[1], from[2], from[3]}}; }
EIGEN_ALWAYS_INLINE void store(double* to, Lane a) {
  to[0] = a.v[0], to[1] = a.v[1], to[2] = a.v[2], to[3] = a.v[3];
}
EIGEN_ALWAYS_INLINE Lane operator+(Lane a, Lane b) {
  return lane_of([&](int i) { return a.v[i] + b.v[i]; });
}
EIGEN_ALWAYS_INLINE Lane operator-(Lane a, Lane b) {
  return lane_of([&](int i) { return a.v[i] - b.v[i]; });
}
EIGEN_ALWAYS_INLINE Lane operator*(Lane a, Lane b) {
  return lane_of([&](int i) { return a.v[i] * b.v[i]; });
}
EIGEN_ALWAYS_INLINE Lane fused(Lane a, Lane b, Lane c) { return a + b * c; }
EIGEN_ALWAYS_INLINE Lane larger_magnitude(Lane a, Lane b) {
  return lane_of([&](int i) { return std::max(a.v[i], std::abs(b.v[i])); });
}
EIGEN_ALWAYS_INLINE Lane sum_each(Lane a, Lane b, Lane c, Lane d) {
  return {{a.sum(), b.sum(), c.sum(), d.sum()}};
}

#endif

EIGEN_ALWAYS_INLINE Lane operator*(double a, Lane b) { return all(a) * b; }
EIGEN_ALWAYS_INLINE void operator+=(Lane& a, Lane b) { a = a + b; }

template <int N>
using Constant = std::integral_constant<int, N>;

// Unrolls the loop that follows, so that what it indexes can stay in registers.
#ifdef __GNUC__
#define SUREFOOT_UNROLLED _Pragma("GCC unroll 8")
#else
#define SUREFOOT_UNROLLED
#endif

// N adjacent columns of a row.
template <int N>
struct Panel {
  static constexpr int kLanes = N / kLane;

  static EIGEN_ALWAYS_INLINE Panel zero() {
    Panel result;
    SUREFOOT_UNROLLED for (int j = 0; j < kLanes; ++j) result.lanes[j] = Lane::zero();
    return result;
  }
  static EIGEN_ALWAYS_INLINE Panel at(const double* row) {
    Panel result;
    SUREFOOT_UNROLLED for (int j = 0; j < kLanes; ++j) result.lanes[j] = load(row + j * kLane);
    return result;
  }
  EIGEN_ALWAYS_INLINE Panel times(double gain) const {
    Panel result;
    SUREFOOT_UNROLLED for (int j = 0; j < kLanes; ++j) result.lanes[j] = gain * lanes[j];
    return result;
  }
  EIGEN_ALWAYS_INLINE Panel& add(double gain, const double* row) {
    const Lane gains = all(gain);
    SUREFOOT_UNROLLED for (int j = 0; j < kLanes; ++j) {
      lanes[j] = fused(lanes[j], gains, load(row + j * kLane));
    }
    return *this;
  }
  EIGEN_ALWAYS_INLINE void add(const Panel& other) {
    SUREFOOT_UNROLLED for (int j = 0; j < kLanes; ++j) lanes[j] += other.lanes[j];
  }
  EIGEN_ALWAYS_INLINE void add_to(double* row, double gain) const {
    const Lane gains = all(gain);
    SUREFOOT_UNROLLED for (int j = 0; j < kLanes; ++j) {
      store(row + j * kLane, fused(load(row + j * kLane), gains, lanes[j]));
    }
  }
  EIGEN_ALWAYS_INLINE void write(double* row) const {
    SUREFOOT_UNROLLED for (int j = 0; j < kLanes; ++j) store(row + j * kLane, lanes[j]);
  }

  Lane lanes[kLanes];
};

}  // namespace surefoot
