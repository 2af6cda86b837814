// A controller's problem starts with equalities, inequalities and equalities again. If all three
// levels can be met and the last needs no damping, their order makes no difference, and a cheaper
// one will do: the equalities as one, then the inequalities. Whether that was so is checked
// afterwards, and if not they are solved in turn like any others.
#include "hierarchy/solver.hpp"

namespace surefoot {
namespace {

// An inequality with less than this share of its length free is left to the long way.
constexpr double kClearlyFree = 1e-6;

bool has_equalities(const Problem& problem, const Level& level, int count) {
  for (int row = level.first; row < level.end; ++row) {
    count -= problem.lower[row] == problem.upper[row];
  }
  return count == 0;
}

}  // namespace

bool Solver::try_shortcut(int budget) {
  const Problem& problem = *problem_;
  if (problem.levels.size() < kShortcutLevels || budget == 0) return false;
  const Level &first = problem.levels[0], &between = problem.levels[1], &last = problem.levels[2];
  if (first.size() == 0 || last.size() == 0 || first.damped() || between.damped() ||
      !has_equalities(problem, first, first.size()) || !has_equalities(problem, between, 0) ||
      !has_equalities(problem, last, last.size()) || !staircase_.factor(problem, last, first)) {
    return false;
  }
  ++iterations_;
  level_ = last;
  set_firmness(kShortcutLevels - 1, 1);
  x_ = center_;
  if (!(staircase_.project(problem, x_) <= last.pull)) return false;
  magnitude_ = std::max(magnitude_, largest(x_.data(), x_.size()));
  staircase_.write_freedom(freedom_);
  level_ = between;
  factored_ = false;
  if (classify_rows()) {
    const bool found = find_nearest_within(budget - 1) && multipliers_of_last() <= last.pull;
    release_all();
    if (!found || classify_rows()) return false;
  }
  close_level();
  return true;
}

// From the point nearest to the center, moves to the nearest that keeps the level's inequalities.
// This is the dual method of Goldfarb and Idnani (1983), which takes about one step for each row
// that ends on its bound. The working set's multipliers are left in `offset_`.
bool Solver::find_nearest_within(int budget) {
  const Problem& problem = *problem_;
  std::fill(side_.begin() + level_.first, side_.begin() + level_.end, kInside);
  for (Block worst = most_violated(); worst.row >= 0; worst = most_violated()) {
    const int row = worst.row;
    const double gain = worst.side / problem.norm[row];
    const double target = worst.side == kUpper ? upper_[row] : lower_[row];
    for (double multiplier = 0;;) {
      if (budget-- == 0) return false;
      ++iterations_;
      const int held = freedom_.held();
      freedom_.coordinates(problem.row(row), problem.span[row], gain, step_.data());
      work_.head(held) = step_.head(held);
      freedom_.solve_held_transposed(work_);
      step_.head(held).setZero();
      const double free = step_.head(freedom_.size()).squaredNorm();
      const double excess = gain * (problem.times(row, x_.data()) - target);
      double length = free > kClearlyFree * kClearlyFree ? excess / free : kInfinity;
      int leaving = -1;
      for (int i = 0; i < held; ++i) {
        if (work_[i] > 0 && offset_[i] < length * work_[i])
          length = offset_[leaving = i] / work_[i];
      }
      if (!(length < kInfinity)) return false;
      freedom_.combine(step_.data(), direction_.data());
      add_scaled(x_.data(), -length, direction_.data(), freedom_.width());
      magnitude_ = std::max(magnitude_, largest(x_.data(), freedom_.width()));
      offset_.head(held) -= length * work_.head(held);
      multiplier += length;
      if (leaving < 0) {
        if (!hold(row, worst.side, kRankTolerance)) return false;
        offset_[held] = multiplier;
        break;
      }
      release(leaving);
      for (int i = leaving; i + 1 < held; ++i) offset_[i] = offset_[i + 1];
    }
  }
  return true;
}

// Of the level's rows outside the working set, the one furthest beyond its bound.
Solver::Block Solver::most_violated() {
  Block worst;
  double furthest = 0;
  for (int row = level_.first; row < level_.end; ++row) {
    if (side_[row] != kInside) continue;
    const double value = problem_->times(row, x_.data());
    const double excess = std::max(value - upper_[row], lower_[row] - value);
    if (excess <= slack(row) || excess <= furthest * problem_->norm[row]) continue;
    worst = {row, value > upper_[row] ? kUpper : kLower};
    furthest = excess / problem_->norm[row];
  }
  return worst;
}

// Their length, had the last level been solved in its turn: with the inequalities' forces taken
// off, the way from the center is a combination of the equalities' rows.
double Solver::multipliers_of_last() {
  scratch_ = x_ - center_;
  for (int i = 0; i < freedom_.held(); ++i) {
    const int row = working_[i];
    const double force = offset_[i] * side_[row] / problem_->norm[row];
    add_scaled(scratch_.data(), force, problem_->row(row), freedom_.width());
  }
  return staircase_.multiplier_length(scratch_);
}

}  // namespace surefoot
