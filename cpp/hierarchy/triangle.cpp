#include "hierarchy/triangle.hpp"

#include <algorithm>

namespace surefoot {
namespace {

template <int N>
void copy_and_measure(const double* from, Eigen::Index from_stride, double* rows,
                      Eigen::Index stride, int count, double* squares) {
  Panel<N> sum = Panel<N>::zero();
  for (int i = 0; i < count; ++i) {
    SUREFOOT_UNROLLED for (int j = 0; j < N / kLane; ++j) {
      const Lane values = load(from + i * from_stride + j * kLane);
      store(rows + i * stride + j * kLane, values);
      sum.lanes[j] = fused(sum.lanes[j], values, values);
    }
  }
  sum.write(squares);
}

template <int N>
EIGEN_ALWAYS_INLINE void reflect_row(double* row, double gain, const Panel<N>& sum,
                                     Panel<N>& squares) {
  const Lane gains = all(gain);
  SUREFOOT_UNROLLED for (int j = 0; j < N / kLane; ++j) {
    const Lane values = fused(load(row + j * kLane), gains, sum.lanes[j]);
    store(row + j * kLane, values);
    squares.lanes[j] = fused(squares.lanes[j], values, values);
  }
}

// Reflects N columns, and sums their squares from the second row on.
template <int N>
void reflect_and_measure(double* rows, Eigen::Index stride, const double* v, double tau, int count,
                         double* squares) {
  const Panel<N> sum = sum_rows<N>(rows, stride, v, count).times(-tau);
  sum.add_to(rows, v[0]);
  Panel<N> rest = Panel<N>::zero();
  int i = 1;
  if constexpr (N < kWidestPanel) {
    Panel<N> odd = rest;
    for (; i + 1 < count; i += 2) {
      reflect_row<N>(rows + i * stride, v[i], sum, rest);
      reflect_row<N>(rows + (i + 1) * stride, v[i + 1], sum, odd);
    }
    rest.add(odd);
  }
  for (; i < count; ++i) reflect_row<N>(rows + i * stride, v[i], sum, rest);
  rest.write(squares);
}

}  // namespace

Triangle::Triangle(const Capacity& most)
    : R_(most.unknowns, padded(most.level_rows)),
      squares_(padded(most.level_rows)),
      reflections_(std::min(most.unknowns, most.level_rows), most.unknowns) {}

void Triangle::factor(const Freedom& freedom, std::vector<int>& rows, const Vector& negligible) {
  size_ = freedom.size() - freedom.held();
  width_ = freedom.level_width();
  reflections_.count = 0;
  if (rows.empty() || size_ == 0) return;
  for_each_panel(width_, [&](auto n, int j) {
    copy_and_measure<n>(freedom.products(freedom.held()) + j, freedom.stride(), R_.data() + j,
                        R_.cols(), size_, squares_.data() + j);
  });
  int open = static_cast<int>(rows.size());  // rows from here on are known to be dependent
  while (rank() < size_) {
    const int longest = choose_pivot(rows, open, negligible);
    if (rank() == open) break;
    std::swap(rows[rank()], rows[longest]);
    eliminate(rows[rank()]);
  }
}

// The place of the longest row left. Those that have become dependent go beyond `open`.
int Triangle::choose_pivot(std::vector<int>& rows, int& open, const Vector& negligible) {
  int longest = rank();
  double most = 0;
  for (int k = longest; k < open;) {
    const int row = rows[k];
    if (squares_[row] <= negligible[row] * negligible[row]) {
      // What is left is rounding, which a later, smaller pivot would magnify.
      R_.col(row).segment(rank(), size_ - rank()).setZero();
      std::swap(rows[k], rows[--open]);
      continue;
    }
    const double square = squares_[row];
    longest = square > most ? k : longest;
    most = std::max(most, square);
    ++k;
  }
  return longest;
}

void Triangle::eliminate(int row) {
  const int from = reflections_.count++, count = size_ - from;
  double* v = &reflections_.v(from, from);
  const double* column = &R_(from, row);
  const Eigen::Index stride = R_.cols();
  Panel<kPadding>::zero().write(v - from + padded(size_) - kPadding);
  for (int i = 0; i < count; ++i) v[i] = column[i * stride];
  const double tau = reflections_.tau[from] = make_reflection(v, std::sqrt(squares_[row])).tau;
  for_each_panel(width_, [&](auto n, int j) {
    reflect_and_measure<n>(&R_(from, j), R_.cols(), v, tau, count, squares_.data() + j);
  });
}

void Triangle::turn_back(double* coordinates) const {
  std::fill(coordinates + rank(), coordinates + padded(size_), 0.0);
  for (int k = rank() - 1; k >= 0; --k) {
    reflect_vector(coordinates, reflections_.v.row(k).data(), reflections_.tau[k], {k, size_});
  }
}

}  // namespace surefoot
