// The directions in which x may still move, as an orthonormal basis that is turned in place.
//
// Each basis vector is stored beside its products with the rows of the level being solved, so one
// rotation updates both. The first `held()` vectors span the normals of the working set: the
// higher inequalities that currently rest on a bound. The others are free.
#pragma once

#include <vector>

#include "hierarchy/problem.hpp"

namespace surefoot {

// A row is dependent once less than this share of its length is left. Rounding in the basis grows
// with the conditioning of the rows already frozen, so the share is far above machine precision.
constexpr double kRankTolerance = 1e-9;

// Reflections I - tau v vᵀ, of which the k-th acts on the vectors from the k-th on. Each v is
// zero elsewhere.
struct Reflections {
  Reflections(int most, int size) : v(RowMatrix::Zero(most + 1, padded(size))), tau(most) {}

  RowMatrix v;
  Vector tau;
  int count = 0;
};

class Freedom {
 public:
  explicit Freedom(const Capacity& most);

  // Starts from all directions, or from the first `count` columns of a matrix whose rows stand for
  // these unknowns.
  void reset(int unknowns);
  void reset(const RowMatrix& basis, const std::vector<int>& unknowns, int count);
  int size() const { return size_; }
  int held() const { return held_; }

  // Starts a level: empties the working set and takes the products with its rows, over `scale`.
  void begin_level(const Problem& problem, const Level& level, double scale);
  double product(int vector, int level_row) const { return at(vector)[width_ + level_row]; }
  // `gain` times the products of x with the vectors. It writes whole lanes.
  void coordinates(const double* x, Span span, double gain, double* result) const;

  // Adds `gain` times a row to the working set, unless less than `tolerance` of it is free.
  bool hold(const Problem& problem, int row, double gain, double tolerance);
  void release(int index);
  void release_all() { held_ = 0; }
  // The coordinates of the row last passed to `hold`, if it was refused.
  const Vector& refused() const { return v_; }

  // Solve with the working set's triangular factor T, or its transpose, in place.
  void solve_held(Vector& values) const;
  void solve_held_transposed(Vector& values) const;

  // Turns the vectors by these reflections, and gives up as many of the first ones for good.
  void freeze(const Reflections& reflections);

  // The sum of the vectors with these weights, followed by its products.
  void combine(const double* weights, double* sum) const;
  int width() const { return width_; }
  int level_width() const { return level_width_; }
  const double* products(int vector) const { return at(vector) + width_; }
  Eigen::Index stride() const { return store_.cols(); }

 private:
  double* at(int vector) { return store_.data() + (first_ + vector) * store_.cols(); }
  const double* at(int vector) const { return store_.data() + (first_ + vector) * store_.cols(); }
  void reflect_identity(const Reflections& all);
  void take_products(const Problem& problem, int row, int count, double gain, int place);

  RowMatrix store_, T_;
  Vector v_;
  bool untouched_ = true;  // the basis is still the identity
  int first_ = 0, size_ = 0, held_ = 0;
  int width_ = 0, level_width_ = 0;
};

}  // namespace surefoot
