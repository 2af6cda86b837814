// A stack of levels, each made of rows lower <= A x <= upper.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "hierarchy/kernels.hpp"

namespace surefoot {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Level {
  int first = 0, end = 0;
  // A finite pull damps the level: it then minimises pull |violation| + |x - center|² / 2. That
  // meets the level exactly unless doing so takes multipliers longer than `pull`.
  double pull = kInfinity;
  const double* lean = nullptr;  // if given, it is added to the center for this level alone
  // While this damped level is short, those below have their pull divided by up to 1 + `softening`,
  // and their lean by the root of that.
  double softening = 0;

  bool damped() const { return pull < kInfinity; }
  int size() const { return end - first; }
};

// The most that a problem may hold.
struct Capacity {
  int unknowns = 0, rows = 0, levels = 0, level_rows = 0, damped_rows = 0;

  void add_level(int count, bool damped) {
    ++levels;
    rows += count;
    level_rows = std::max(level_rows, count);
    if (damped) damped_rows = std::max(damped_rows, count);
  }
};

// Storage is fixed at construction, so filling a problem again allocates nothing.
struct Problem {
  explicit Problem(const Capacity& most)
      : A(RowMatrix::Zero(most.rows, padded(most.unknowns))),
        lower(most.rows),
        upper(most.rows),
        norm(most.rows),
        center(Vector::Zero(padded(most.unknowns))),
        span(most.rows) {
    levels.reserve(most.levels);
  }

  void clear(int unknown_count) {
    unknowns = unknown_count;
    rows = 0;
    valid = true;
    levels.clear();
    center.setZero();
  }

  void begin_level(double pull = kInfinity, const double* lean = nullptr, double softening = 0) {
    levels.push_back({rows, rows, pull, lean, softening});
  }

  // The next row, zeroed. Fill it, then call `commit`.
  double* blank_row() {
    double* a = A.row(rows).data();
    for (int j = span[rows].begin & ~(kLane - 1); j < span[rows].end; j += kLane) {
      store(a + j, Lane::zero());
    }
    span[rows] = {};
    return a;
  }

  // `s` holds all the columns that were filled.
  void commit(double low, double high, Span s) {
    const double* a = row(rows);
    measure(s, dot(a, a, s));
    keep_row(low, high);
  }

  // Adds a row in one pass. `lane(j)` gives its entries from column j on, which are zero outside s.
  template <class Lanes>
  EIGEN_ALWAYS_INLINE void add_row(double low, double high, Span s, Lanes lane) {
    const Span old = span[rows];
    double* const a = old.begin < s.begin || old.end > s.end ? blank_row() : A.row(rows).data();
    Lane squares = Lane::zero();
    for (int j = s.begin & ~(kLane - 1); j < s.end; j += kLane) {
      const Lane entries = lane(j);
      store(a + j, entries);
      squares = fused(squares, entries, entries);
    }
    measure(s, squares.sum());
    keep_row(low, high);
  }

  // Adds a row with a single entry.
  EIGEN_ALWAYS_INLINE void add_entry(double low, double high, int column, double value) {
    const Span old = span[rows];
    (old.begin != column || old.end != column + 1 ? blank_row() : A.row(rows).data())[column] =
        value;
    span[rows] = {column, column + 1};
    norm[rows] = std::abs(value);
    keep_row(low, high);
  }

  // Adds the row that stood in this place before the problem was last cleared.
  EIGEN_ALWAYS_INLINE void keep_row(double low, double high) {
    lower[rows] = low;
    upper[rows] = high;
    valid &= (norm[rows] < kInfinity) & (low <= high) & (low < kInfinity) & (high > -kInfinity);
    levels.back().end = ++rows;
  }

  const double* row(int i) const { return A.data() + i * A.cols(); }
  double times(int i, const double* x) const { return dot(row(i), x, span[i]); }

  RowMatrix A;
  Vector lower, upper, norm;
  Vector center;  // of all optima, the solver returns the one nearest to this
  std::vector<Span> span;
  std::vector<Level> levels;
  int unknowns = 0, rows = 0;
  bool valid = true;  // false once a row held NaN or impossible bounds

 private:
  EIGEN_ALWAYS_INLINE void measure(Span s, double squares) {
    const double* a = row(rows);
    while (s.end > s.begin && a[s.end - 1] == 0) --s.end;
    while (s.begin < s.end && a[s.begin] == 0) ++s.begin;
    span[rows] = s;
    norm[rows] = std::sqrt(squares);
  }
};

}  // namespace surefoot
