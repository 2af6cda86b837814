// Finds the rows of a mechanism's loops that only repeat others.
//
// Two rods on one crank say the same thing twice, but only while both loops are closed exactly. A
// micron of give makes the rows independent, and the mechanism would then seem locked. Its true
// rank is known from the model, so that many rows are kept: by a pivoted Cholesky factorisation of
// their Gram matrix, always the one that adds most. The choice changes as rods pass dead centre.
#pragma once

#include "hierarchy/problem.hpp"

namespace surefoot {

class RepeatedRows {
 public:
  explicit RepeatedRows(int most) : factor_(most, most), left_(most) {}

  // Of the problem's rows from `first` on, makes all but `rank` say 0 = 0.
  void blank(Problem& problem, int first, int rank) {
    const int count = problem.rows - first;
    if (rank >= count) return;
    auto left = left_.head(count);  // each row's square, beyond what the kept ones span
    left = problem.norm.segment(first, count).array().square();
    for (int k = 0; k < rank; ++k) {
      int pivot = 0;
      const double square = left.maxCoeff(&pivot);
      if (!(square > 0)) break;
      left[pivot] = kKept;
      for (int i = 0; i < count; ++i) {
        if (left[i] == kKept) continue;
        const double product = problem.times(first + i, problem.row(first + pivot));
        const double known = factor_.row(i).head(k).dot(factor_.row(pivot).head(k));
        factor_(i, k) = (product - known) / std::sqrt(square);
        left[i] -= factor_(i, k) * factor_(i, k);
      }
    }
    for (int i = 0; i < count; ++i) {
      if (left[i] == kKept) continue;
      const int row = first + i;
      problem.A.row(row).setZero();
      problem.span[row] = {};
      problem.lower[row] = problem.upper[row] = problem.norm[row] = 0;
    }
  }

 private:
  static constexpr double kKept = -kInfinity;
  RowMatrix factor_;
  Vector left_;
};

}  // namespace surefoot
