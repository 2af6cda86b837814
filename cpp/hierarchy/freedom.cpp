#include "hierarchy/freedom.hpp"

#include <algorithm>

namespace surefoot {
namespace {

// Applies all the reflections to N columns. Each pass also takes the sum that the next one needs,
// and leaves out the row that its reflection gives up.
template <int N>
void reflect_in_turn(double* rows, Eigen::Index stride, const Reflections& turns, int count) {
  Panel<N> next = sum_rows<N>(rows, stride, turns.v.data(), count);
  for (int k = 0; k < turns.count; ++k) {
    const Panel<N> sum = next.times(-turns.tau[k]);
    const double *v = turns.v.row(k).data(), *next_v = turns.v.row(k + 1).data();
    next = Panel<N>::zero();
    for (int i = k + 1; i < count; ++i) {
      const Lane weight = all(v[i]), next_weight = all(next_v[i]);
      SUREFOOT_UNROLLED for (int j = 0; j < N / kLane; ++j) {
        double* const place = rows + i * stride + j * kLane;
        const Lane values = fused(load(place), weight, sum.lanes[j]);
        store(place, values);
        next.lanes[j] = fused(next.lanes[j], next_weight, values);
      }
    }
  }
}

// Sets N columns of each row after the first few to minus the sum of those few, each weighed by its
// reflection's entry for that row. Two rows go together, so that the few are read half as often.
template <int N>
void combine_in_pairs(double* rows, Eigen::Index stride, const Reflections& turns, int count) {
  const double* const v = turns.v.data();
  const Eigen::Index v_stride = turns.v.cols();
  const int few = turns.count;
  for (int i = few; i < count; i += 2) {
    const int next = std::min(i + 1, count - 1);
    Panel<N> one = Panel<N>::zero(), other = one;
    for (int k = 0; k < few; ++k) {
      const Lane weight = all(v[k * v_stride + i]), next_weight = all(v[k * v_stride + next]);
      SUREFOOT_UNROLLED for (int j = 0; j < N / kLane; ++j) {
        const Lane values = load(rows + k * stride + j * kLane);
        one.lanes[j] = fused(one.lanes[j], weight, values);
        other.lanes[j] = fused(other.lanes[j], next_weight, values);
      }
    }
    one.times(-1).write(rows + i * stride);
    other.times(-1).write(rows + next * stride);
  }
}

}  // namespace

Freedom::Freedom(const Capacity& most)
    : store_(most.unknowns, padded(most.unknowns) + padded(most.level_rows)),
      T_(most.unknowns, most.unknowns),
      v_(padded(most.unknowns)) {}

void Freedom::reset(int unknowns) {
  first_ = held_ = level_width_ = 0;
  size_ = unknowns;
  untouched_ = true;
  width_ = padded(unknowns);
  for (int i = 0; i < size_; ++i) {
    double* const vector = at(i);
    for (int j = 0, end = width_; j < end; j += kPadding) Panel<kPadding>::zero().write(vector + j);
    at(i)[i] = 1;
  }
}

void Freedom::reset(const RowMatrix& basis, const std::vector<int>& unknowns, int count) {
  const int rows = static_cast<int>(unknowns.size());
  first_ = held_ = level_width_ = 0;
  size_ = count;
  untouched_ = false;
  width_ = padded(rows);
  const Eigen::Index step = stride();
  for (int i = 0; i < count; ++i) Panel<kPadding>::zero().write(at(i) + width_ - kPadding);
  for (int j = 0; j < rows; ++j) {
    const double* const from = basis.row(j).data();
    double* const to = store_.data() + unknowns[j];
    SUREFOOT_UNROLLED for (int i = 0; i < count; ++i) to[i * step] = from[i];
  }
}

void Freedom::begin_level(const Problem& problem, const Level& level, double scale) {
  held_ = 0;
  level_width_ = padded(level.size());
  for (int i = 0; i < size_ && level_width_ > 0; ++i) {
    Panel<kPadding>::zero().write(at(i) + width_ + level_width_ - kPadding);
  }
  for (int j = 0; j < level.size(); j += kLane) {
    take_products(problem, level.first + j, std::min(kLane, level.size() - j), 1 / scale, j);
  }
}

// The products with a few rows together, so that each vector is read once for all of them.
void Freedom::take_products(const Problem& problem, int row, int count, double gain, int place) {
  const double* a[kLane];
  Span columns{width_, 0};
  bool single_entries = true;
  double gains[kLane];
  for (int k = 0; k < kLane; ++k) {
    const Span span = problem.span[row + std::min(k, count - 1)];
    a[k] = problem.row(row + std::min(k, count - 1));
    columns = {std::min(columns.begin, span.begin), std::max(columns.end, span.end)};
    single_entries = single_entries && span.end - span.begin == 1;
    gains[k] = k < count ? gain : 0;
  }
  const Eigen::Index step = stride();
  const double* vector = at(0);
  double* out = at(0) + width_ + place;
  const double* const end = vector + size_ * step;
  if (untouched_) {
    for (int i = 0; i < size_; ++i, out += step) {
      SUREFOOT_UNROLLED for (int k = 0; k < kLane; ++k) out[k] = gains[k] * a[k][i];
    }
  } else if (single_entries) {
    int column[kLane];
    for (int k = 0; k < kLane; ++k) {
      column[k] = problem.span[row + std::min(k, count - 1)].begin;
      gains[k] *= a[k][column[k]];
    }
    const int first = column[0];
    const bool adjacent =
        column[1] == first + 1 && column[2] == first + 2 && column[3] == first + 3;
    const Lane entries = load(gains);
    for (; adjacent && vector < end; vector += step, out += step) {
      store(out, entries * load(vector + first));
    }
    for (; vector < end; vector += step, out += step) {
      SUREFOOT_UNROLLED for (int k = 0; k < kLane; ++k) out[k] = gains[k] * vector[column[k]];
    }
  } else {
    const Lane kept = load(gains);
    for (; vector + step < end; vector += 2 * step, out += 2 * step) {
      const auto [one, other] = dot_two_by_four(vector, vector + step, a, columns);
      store(out, kept * one);
      store(out + step, kept * other);
    }
    if (vector < end) store(out, kept * dot_four(vector, a, columns));
  }
}

void Freedom::coordinates(const double* x, Span span, double gain, double* result) const {
  for (int i = 0; i < size_; i += kLane) {
    const double* vectors[kLane];
    SUREFOOT_UNROLLED for (int k = 0; k < kLane; ++k) vectors[k] = at(std::min(i + k, size_ - 1));
    store(result + i, gain * dot_four(x, vectors, span));
  }
}

bool Freedom::hold(const Problem& problem, int row, double gain, double tolerance) {
  coordinates(problem.row(row), problem.span[row], gain, v_.data());
  const double length = v_.segment(held_, size_ - held_).norm();
  if (length <= tolerance) return false;
  T_.row(held_).head(held_) = v_.head(held_);
  double* v = v_.data() + held_;
  const Reflection reflection = make_reflection(v, length);
  T_(held_, held_) = reflection.gathered;
  int count = size_ - held_;
  while (v[count - 1] == 0) --count;
  for_each_panel(width_ + level_width_, [&](auto n, int j) {
    reflect_rows<n>(at(held_) + j, stride(), v, reflection.tau, count);
  });
  untouched_ = false;
  ++held_;
  return true;
}

// Without its row T is Hessenberg from `index` on; plane rotations make it triangular again.
void Freedom::release(int index) {
  --held_;
  for (int i = index; i < held_; ++i) T_.row(i).head(i + 2) = T_.row(i + 1).head(i + 2);
  for (int i = index; i < held_; ++i) {
    const double length = std::sqrt(T_(i, i) * T_(i, i) + T_(i, i + 1) * T_(i, i + 1));
    const double c = T_(i, i) / length, s = T_(i, i + 1) / length;
    for (int k = i; k < held_; ++k) {
      const double a = T_(k, i), b = T_(k, i + 1);
      T_(k, i) = c * a + s * b;
      T_(k, i + 1) = c * b - s * a;
    }
    double *const one = at(i), *const other = at(i + 1);
    for (int j = 0, end = width_ + level_width_; j < end; j += kLane) {
      const Lane a = load(one + j), b = load(other + j);
      store(one + j, c * a + s * b);
      store(other + j, c * b - s * a);
    }
  }
}

void Freedom::solve_held(Vector& values) const {
  for (int i = 0; i < held_; ++i) {
    values[i] = (values[i] - T_.row(i).head(i).dot(values.head(i))) / T_(i, i);
  }
}

void Freedom::solve_held_transposed(Vector& values) const {
  for (int i = held_ - 1; i >= 0; --i) {
    values[i] /= T_(i, i);
    values.head(i) -= values[i] * T_.row(i).head(i).transpose();
  }
}

// The identity becomes I - Σ v sᵀ, at half the cost of reflecting it (Bischof and Van Loan 1987).
// Each s is kept in the place of a vector that is about to be given up.
void Freedom::reflect_identity(const Reflections& all) {
  for (int k = 0; k < all.count; ++k) {
    const double* v = all.v.row(k).data();
    for (int i = 0; i < k; ++i) v_[i] = dot(all.v.row(i).data(), v, {k, size_});
    for_each_panel(width_, [&](auto n, int j) {
      sum_rows<n>(at(0) + j, stride(), v_.data(), k)
          .add(-1, v + j)
          .times(-all.tau[k])
          .write(at(k) + j);
    });
  }
  for_each_panel(width_,
                 [&](auto n, int j) { combine_in_pairs<n>(at(0) + j, stride(), all, size_); });
  for (int i = all.count; i < size_; ++i) at(i)[i] += 1;
}

void Freedom::freeze(const Reflections& reflections) {
  if (reflections.count == 0) return;
  if (reflections.count < size_ && untouched_) {
    reflect_identity(reflections);
  } else if (reflections.count < size_) {
    for_each_panel(width_, [&](auto n, int j) {
      reflect_in_turn<n>(at(0) + j, stride(), reflections, size_);
    });
  }
  first_ += reflections.count;
  size_ -= reflections.count;
  untouched_ = false;
}

void Freedom::combine(const double* weights, double* sum) const {
  for_each_panel(width_ + level_width_, [&](auto n, int j) {
    sum_rows<n>(at(0) + j, stride(), weights, size_).write(sum + j);
  });
}

}  // namespace surefoot
