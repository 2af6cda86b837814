#include "hierarchy/least_squares.hpp"

#include <algorithm>

namespace surefoot {
namespace {

// Keeps the Gram matrix of rows of at most unit length positive definite under rounding.
constexpr double kLeastDamping = 1e-13;
constexpr int kMaxNewtonSteps = 30;
constexpr double kNewtonTolerance = 1e-11;

// Uᵀ U = gram + shift I, for the leading `size` rows. U is upper triangular, with its diagonal
// stored inverted; what lies below that is scratch.
void cholesky(const RowMatrix& gram, double shift, int size, RowMatrix& U, double* scratch) {
  const Eigen::Index stride = U.cols();
  for (int i = 0; i < size; ++i) {
    const int from = i & ~(kPadding - 1);
    double* const row = U.data() + i * stride;
    double square = gram(i, i);
    for (int k = 0; k < i; ++k) {
      const double entry = U.data()[k * stride + i];
      scratch[k] = entry;
      square -= entry * entry;
    }
    const double inverse = 1 / std::sqrt(std::max(square + shift, shift));
    for_each_panel(padded(size) - from, [&](auto n, int j) {
      Panel<n> sum = sum_rows<n>(U.data() + from + j, stride, scratch, i);
      sum.add(-1, gram.row(i).data() + from + j).times(-inverse).write(row + from + j);
    });
    row[i] = inverse;
  }
}

// With Uᵀ.
void solve_lower(const RowMatrix& U, int size, double* x) {
  for (int i = 0; i < size; ++i) {
    const double* const row = U.row(i).data();
    const double value = x[i] *= row[i];
    for (int k = i + 1; k < size; ++k) x[k] -= row[k] * value;
  }
}

// With U.
void solve_upper(const RowMatrix& U, int size, double* x) {
  for (int i = size - 1; i >= 0; --i) {
    const double* const row = U.row(i).data();
    double sum = x[i];
    for (int k = size - 1; k > i; --k) sum -= row[k] * x[k];
    x[i] = sum * row[i];
  }
}

// The upper triangle of B Bᵀ, for rows that are zero from `length` to their padded end.
void multiply_rows(const RowMatrix& B, int count, int length, RowMatrix& gram) {
  for (int j = 0; j < count; j += kLane) {
    const double* others[kLane];
    for (int k = 0; k < kLane; ++k) others[k] = B.row(std::min(j + k, count - 1)).data();
    for (int i = 0; i < std::min(j + kLane, count); i += 2) {
      const int next = std::min(i + 1, count - 1);
      const auto [one, other] =
          dot_two_by_four(B.row(i).data(), B.row(next).data(), others, {0, length});
      store(&gram(i, j), one);
      store(&gram(next, j), other);
    }
  }
}

int largest_system(const Capacity& most) {
  return std::max(most.damped_rows, std::min(most.unknowns, most.level_rows));
}

}  // namespace

LeastSquares::LeastSquares(const Capacity& most)
    : gram_(RowMatrix::Zero(largest_system(most), padded(largest_system(most)))),
      factor_(gram_),
      B_(gram_.rows() + 1, padded(std::max(most.unknowns, most.level_rows))),
      r_(most.level_rows),
      u_(most.level_rows),
      w_(most.level_rows),
      sums_(padded(most.level_rows)) {}

// With pivot rows L and dependent rows G L, the step y solves (I + GᵀG) L y = r + Gᵀ r_dependent.
// Pivoting keeps G small, so these normal equations lose no accuracy.
void LeastSquares::exact(const Triangle& triangle, const std::vector<int>& rows, int held,
                         const Vector& shortfall, Vector& step) {
  const int rank = triangle.rank(), extra = static_cast<int>(rows.size()) - rank;
  const auto entry = [&](int row, int column) { return triangle.product(column, rows[row]); };
  for (int i = 0; i < rank; ++i) u_[i] = shortfall[rows[i]];
  if (extra > 0) {
    double* const dependent = sums_.data();
    std::fill(dependent + extra, dependent + padded(extra), 0.0);
    for (int k = 0; k < extra; ++k) dependent[k] = shortfall[rows[rank + k]];
    for (int i = rank - 1; i >= 0; --i) {  // B_ = Gᵀ, by back substitution
      double* g = B_.row(i).data();
      Panel<kPadding>::zero().write(g + padded(extra) - kPadding);
      for (int k = 0; k < extra; ++k) g[k] = entry(rank + k, i);
      for (int j = i + 1; j < rank; ++j) w_[j] = entry(j, i);
      const double inverse = 1 / entry(i, i);
      for_each_panel(padded(extra), [&](auto n, int k) {
        Panel<n> later = sum_rows<n>(g + B_.cols() + k, B_.cols(), w_.data() + i + 1, rank - i - 1);
        later.add(-1, g + k).times(-inverse).write(g + k);
      });
      u_[i] += dot(g, dependent, {0, extra});
    }
    multiply_rows(B_, rank, extra, gram_);
    cholesky(gram_, 1, rank, factor_, w_.data());
    solve_lower(factor_, rank, u_.data());
    solve_upper(factor_, rank, u_.data());
  }
  for (int i = 0; i < rank; ++i) {
    const double value = step[held + i] = u_[i] / entry(i, i);
    for (int j = i + 1; j < rank; ++j) u_[j] -= entry(j, i) * value;
  }
  triangle.turn_back(step.data() + held);
}

// r_ = what the rows lack at the free point nearest to the center.
void LeastSquares::aim_from_center(const Freedom& freedom, const std::vector<int>& rows,
                                   const Vector& shortfall, const Vector& offset) {
  const int held = freedom.held();
  for_each_panel(freedom.level_width(), [&](auto n, int j) {
    sum_rows<n>(freedom.products(held) + j, freedom.stride(), offset.data() + held,
                freedom.size() - held)
        .write(sums_.data() + j);
  });
  for (std::size_t i = 0; i < rows.size(); ++i) r_[i] = shortfall[rows[i]] + sums_[rows[i]];
}

// With independent rows L, the step solves L y = r, and the multipliers Lᵀ u = y.
bool LeastSquares::undamped(const Freedom& freedom, const Triangle& triangle,
                            const std::vector<int>& rows, double pull, const Vector& shortfall,
                            const Vector& offset, Vector& step, Vector& multipliers) {
  const int rank = triangle.rank();
  if (rank < static_cast<int>(rows.size())) return false;
  aim_from_center(freedom, rows, shortfall, offset);
  for (int i = 0; i < rank; ++i) {
    w_[i] = 1 / triangle.product(i, rows[i]);
    step[i] = r_[i] * w_[i];
    for (int j = i + 1; j < rank; ++j) r_[j] -= triangle.product(i, rows[j]) * step[i];
  }
  u_.head(rank) = step.head(rank);
  for (int i = rank - 1; i >= 0; --i) {
    const double value = multipliers[rows[i]] = u_[i] *= w_[i];
    for (int j = 0; j < i; ++j) u_[j] -= triangle.product(j, rows[i]) * value;
  }
  if (!(u_.head(rank).norm() <= pull)) return false;
  triangle.turn_back(step.data());
  step.head(freedom.size()) -= offset.head(freedom.size());
  return true;
}

// The multipliers are u = (B Bᵀ + t I)⁻¹ r, with the least t that keeps |u| <= pull. Newton's
// method on 1 / |u| finds t from below, as for a trust region (Moré and Sorensen 1983).
void LeastSquares::damped(const Freedom& freedom, const std::vector<int>& rows, double pull,
                          const Vector& shortfall, const Vector& offset, Vector& step,
                          Vector& multipliers) {
  const int held = freedom.held(), free = freedom.size() - held;
  const int count = static_cast<int>(rows.size());
  for (int i = 0; i < count; ++i) {
    for (int k = 0; k < padded(free); ++k)
      B_(i, k) = k < free ? freedom.product(held + k, rows[i]) : 0;
  }
  aim_from_center(freedom, rows, shortfall, offset);
  multiply_rows(B_, count, free, gram_);
  double t = kLeastDamping;
  for (int attempt = 0; attempt < kMaxNewtonSteps; ++attempt) {
    cholesky(gram_, t, count, factor_, w_.data());
    u_.head(count) = r_.head(count);
    solve_lower(factor_, count, u_.data());
    solve_upper(factor_, count, u_.data());
    const double length = u_.head(count).norm();
    if (!(length > pull * (1 + kNewtonTolerance))) break;
    w_.head(count) = u_.head(count) / length;
    solve_lower(factor_, count, w_.data());
    t += (length / pull - 1) / w_.head(count).squaredNorm();
  }
  step.segment(held, free) = -offset.segment(held, free);
  for (int i = 0; i < count; ++i) {
    step.segment(held, free) += u_[i] * B_.row(i).head(free).transpose();
    multipliers[rows[i]] = u_[i];
  }
}

}  // namespace surefoot
