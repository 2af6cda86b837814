#include "hierarchy/staircase.hpp"

namespace surefoot {
namespace {

// Without pivoting, the rank is clear only if each row has this share of its length to itself.
constexpr double kClearlyIndependent = 1e-4;
// Beyond this many unknowns the two further matrices would cost more memory than they are worth.
constexpr int kMostUnknowns = 512;

int room_for(const Capacity& most) { return most.unknowns <= kMostUnknowns ? most.unknowns : 0; }

}  // namespace

Staircase::Staircase(const Capacity& most)
    : R_(room_for(most), padded(room_for(most))),
      basis_(R_.rows(), R_.cols()),
      turns_(room_for(most), room_for(most)),
      ends_(R_.rows()),
      taken_(R_.rows()),
      y_(R_.cols()),
      u_(R_.cols()) {
  rows_.reserve(R_.rows());
  columns_.reserve(R_.rows());
}

bool Staircase::factor(const Problem& problem, const Level& sparse, const Level& dense) {
  const int count = sparse.size() + dense.size();
  if (problem.unknowns > R_.rows() || count > problem.unknowns) return false;
  sparse_rows_ = sparse.size();
  rows_.clear();
  for (int row = sparse.first; row < sparse.end; ++row) rows_.push_back(row);
  for (int row = dense.first; row < dense.end; ++row) rows_.push_back(row);
  gather(problem);
  const Eigen::Index stride = R_.cols();
  for (int k = 0; k < count; ++k) {
    const int length = ends_[k] - k;
    if (length < 1) return false;
    double* const whole = turns_.v.row(k).data();
    double* const v = whole + k;
    const double* const column = &R_(k, k);
    store(whole + ((ends_[k] - 1) & ~(kLane - 1)), Lane::zero());
    double squares = 0;
    for (int i = 0; i < length; ++i) {
      const double entry = v[i] = column[i * stride];
      squares += entry * entry;
    }
    const double pivot = std::sqrt(squares);
    if (!(pivot > kClearlyIndependent * problem.norm[rows_[k]])) return false;
    const double tau = turns_.tau[k] = make_reflection(v, pivot).tau;
    const int from = k & ~(kPadding - 1);
    for_each_panel(padded(count) - from, [&](auto n, int j) {
      reflect_rows<n>(&R_(k, from + j), stride, v, tau, length);
    });
  }
  return true;
}

// Orders the columns, and copies the rows into the columns of R_.
void Staircase::gather(const Problem& problem) {
  const int count = static_cast<int>(rows_.size()), unknowns = problem.unknowns;
  std::fill_n(taken_.begin(), unknowns, false);
  columns_.clear();
  for (int k = 0; k < sparse_rows_; ++k) {
    const double* const a = problem.row(rows_[k]);
    const Span span = problem.span[rows_[k]];
    for (int j = span.begin; j < span.end; ++j) {
      if (taken_[j] || a[j] == 0) continue;
      taken_[j] = true;
      columns_.push_back(j);
    }
    ends_[k] = static_cast<int>(columns_.size());
  }
  for (int j = 0; j < unknowns; ++j) {
    if (!taken_[j]) columns_.push_back(j);
  }
  std::fill(ends_.begin() + sparse_rows_, ends_.begin() + count, unknowns);
  const Eigen::Index stride = R_.cols();
  for (int i = 0; i < unknowns; ++i) {
    for (int k = 0; k < count; k += kPadding) Panel<kPadding>::zero().write(&R_(i, k));
  }
  for (int k = 0; k < count; ++k) {
    const double* const a = problem.row(rows_[k]);
    double* const column = &R_(0, k);
    for (int i = 0, end = ends_[k]; i < end; ++i) column[i * stride] = a[columns_[i]];
  }
}

// With the rows A = Rᵀ Qᵀ, the step is Q y where Rᵀ y is what they lack, and R u = y.
double Staircase::project(const Problem& problem, Vector& x) {
  const int count = static_cast<int>(rows_.size());
  y_.setZero();
  for (int k = 0; k < count; ++k) {
    y_[k] = problem.lower[rows_[k]] - problem.times(rows_[k], x.data());
  }
  for (int k = 0; k < count; ++k) {
    const double* const row = R_.row(k).data();
    const double value = y_[k] /= row[k];
    for (int j = k + 1; j < count; ++j) y_[j] -= row[j] * value;
  }
  const double length = solve_multipliers();
  for (int k = count - 1; k >= 0; --k) {
    reflect_vector(y_.data(), turns_.v.row(k).data(), turns_.tau[k], {k, ends_[k]});
  }
  for (int i = 0; i < problem.unknowns; ++i) x[columns_[i]] += y_[i];
  return length;
}

double Staircase::multiplier_length(const Vector& vector) {
  for (std::size_t i = 0; i < columns_.size(); ++i) y_[i] = vector[columns_[i]];
  for (int k = 0; k < static_cast<int>(rows_.size()); ++k) {
    reflect_vector(y_.data(), turns_.v.row(k).data(), turns_.tau[k], {k, ends_[k]});
  }
  return solve_multipliers();
}

double Staircase::solve_multipliers() {
  const int count = static_cast<int>(rows_.size());
  double squares = 0;
  for (int k = count - 1; k >= 0; --k) {
    const double* const row = R_.row(k).data();
    double sum = y_[k];
    for (int j = count - 1; j > k; --j) sum -= row[j] * u_[j];
    u_[k] = sum / row[k];
    if (k < sparse_rows_) squares += u_[k] * u_[k];
  }
  return std::sqrt(squares);
}

// They are the last columns of Q, which the reflections make from the identity's in reverse order.
void Staircase::write_freedom(Freedom& freedom) {
  const int count = static_cast<int>(rows_.size()), unknowns = static_cast<int>(columns_.size());
  const int free = unknowns - count;
  const Eigen::Index stride = basis_.cols();
  for (int i = 0; i < unknowns; ++i) {
    for (int j = 0; j < free; j += kPadding) Panel<kPadding>::zero().write(&basis_(i, j));
    if (i >= count) basis_(i, i - count) = 1;
  }
  for_each_panel(padded(free), [&](auto n, int j) {
    for (int k = count - 1; k >= 0; --k) {
      reflect_rows<n>(&basis_(k, j), stride, &turns_.v(k, k), turns_.tau[k], ends_[k] - k);
    }
  });
  freedom.reset(basis_, columns_, free);
}

}  // namespace surefoot
