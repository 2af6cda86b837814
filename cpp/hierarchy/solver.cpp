#include "hierarchy/solver.hpp"

#include <algorithm>

namespace surefoot {
namespace {

// Tolerances are relative to a row's length and to the size of x.
constexpr double kViolation = 1e-8;    // a row is frozen as violated only beyond doubt
constexpr double kNoise = 1e-14;       // a row this much shorter than its level's longest is zero
constexpr double kMultiplier = 1e-11;  // a multiplier less negative than this is zero
// Nearly dependent rows in a damped level magnify the rounding in the freedom that it leaves. An
// exact level of equalities below it would go any distance to gain that much, so it counts less as
// nothing.
constexpr double kRankToleranceBelowDamped = 1e-6;
// A guessed row this close to the others would send the step far away, so it is left out.
constexpr double kGuessIndependence = 1e-4;
// After this many steps without moving, choose by lowest index: Bland's rule, which cannot cycle.
constexpr int kIdleStepsBeforeBland = 40;
// Iterations kept for each lower level, so that running out on one level does not abandon them.
constexpr int kReserve = 4;
// Iterations that a guess is given, beyond one for each of its rows. A cold start takes about as
// many.
constexpr int kPatience = 40;
// Relative to the size of x. Rows that need more are nearly dependent, and would send x far away.
constexpr double kApproachPull = 1e3;
constexpr double kLargestApproach = 1e100;  // beyond this, a damped solve's squares overflow
// More would leave a level no pull at all.
constexpr double kMostSoftening = 400;

}  // namespace

Solver::Solver(const Capacity& most)
    : freedom_(most),
      staircase_(most),
      triangle_(most),
      least_squares_(most),
      firmness_(most.levels + 1),
      x_(padded(most.unknowns)),
      start_(padded(most.unknowns)),
      center_(padded(most.unknowns)),
      aimed_(padded(most.unknowns)),
      scratch_(padded(most.unknowns)),
      direction_(padded(most.unknowns) + padded(most.level_rows)),
      step_(most.unknowns + kPadding),
      offset_(padded(most.unknowns)),
      gap_(most.unknowns),
      work_(most.unknowns),
      shortfall_(most.level_rows),
      forces_(most.level_rows),
      negligible_(most.level_rows),
      value_(most.rows),
      rate_(most.rows),
      lower_(most.rows),
      upper_(most.rows),
      clear_until_(most.rows),
      side_(most.rows),
      is_guard_(most.rows) {
  guards_.reserve(most.rows);
  crossed_.reserve(most.rows);
  working_.reserve(most.unknowns);
  aiming_.reserve(most.level_rows);
  activity.reserve(most.rows + (most.levels + 1) * most.unknowns);
  guesses_.reserve(activity.capacity());
}

Outcome Solver::solve(const Problem& problem, int max_iterations) {
  problem_ = &problem;
  iterations_ = 0;
  firmness_.setOnes();
  softness_ = 1;
  const auto damped = std::find_if(problem.levels.begin(), problem.levels.end(),
                                   [](const Level& each) { return each.damped(); });
  first_damped_end_ = damped == problem.levels.end() ? problem.rows + 1 : damped->end;
  start();
  if (!problem.valid || !all_finite(x_.data(), x_.size())) return Outcome::kNotFinite;
  guesses_.swap(activity);
  activity.clear();
  const int solved = try_shortcut(std::min(max_iterations / 4, kPatience)) ? kShortcutLevels : 0;
  if (solved == 0) {
    start();
    freedom_.reset(problem.unknowns);
  }

  bool optimal = true;
  const int count = static_cast<int>(problem.levels.size());
  for (int index = solved; index <= count && freedom_.size() > 0; ++index) {
    // A last level, damped and without rows, finds the optimum nearest to the center.
    level_ = index < count ? problem.levels[index] : Level{problem.rows, problem.rows, 1};
    if (index < count && level_.size() == 0) continue;
    const int left = max_iterations - iterations_;
    const int after = count - index;
    optimal &= solve_level(index, std::max(left - kReserve * after, (left + after) / (after + 1)));
  }
  if (!all_finite(x_.data(), x_.size())) return Outcome::kNotFinite;
  return optimal ? Outcome::kOptimal : Outcome::kIterationLimit;
}

void Solver::start() {
  aimed_ = x_ = problem_->center;
  travel_ = 0;
  magnitude_ = largest(x_.data(), x_.size());
  for (int row : guards_) is_guard_[row] = false;
  guards_.clear();
}

bool Solver::solve_level(int index, int budget) {
  const int last = iterations_ + budget;
  const bool any_aiming = classify_rows();
  bool optimal = true;
  factored_ = false;
  if (any_aiming || level_.damped()) {
    freedom_.begin_level(*problem_, level_, scale_);
    set_firmness(index, 1 / softness_);
    if (!level_.damped() && approach(index, budget / 2)) {
      optimal = level_is_met() || iterate(last - iterations_);
    } else {
      optimal = iterate_from_guess(index, budget);
    }
    const std::size_t known = activity.size();
    remember(index);
    if (optimal && level_.damped() && drop_conflict()) {
      optimal = iterate_from_guess(index, last - iterations_);
      activity.resize(known);
      remember(index);
    }
  }
  close_level();
  return optimal;
}

// Any point within a level of inequalities is optimal, but a far one leaves the lower levels a long
// way back, and is a poor guess for the next solve. So such a level is first solved as a lightly
// damped one, which finds the point nearest to the center. Returns whether it is such a level.
bool Solver::approach(int index, int budget) {
  // It is guards that make its rows nearly dependent. Without any, exact steps are short.
  if (guards_.empty() || level_.size() > least_squares_.most_damped_rows()) return false;
  double worst = 0;
  for (int row = level_.first; row < level_.end; ++row) {
    if (side_[row] == kEqual) return false;
    worst = std::max({worst, value_[row] - upper_[row], lower_[row] - value_[row]});
  }
  const double size = magnitude_ + worst / scale_;
  if (size < 1 / kLargestApproach || size > kLargestApproach) return false;
  level_.pull = kApproachPull * size / scale_;
  iterate_from_guess(index, budget);
  level_.pull = kInfinity;
  return true;
}

// A stale guess leads far astray, and into degenerate corners. So one that does not soon pay is
// given up, with those for the lower levels, and the level starts again.
bool Solver::iterate_from_guess(int index, int budget) {
  const int guessed = guess_working_set(index), patience = kPatience + guessed;
  if (guessed == 0 || budget < 2 * patience) return iterate(budget);
  start_ = x_;
  const double magnitude = magnitude_;
  if (iterate(patience)) return true;
  guesses_.clear();
  release_all();
  x_ = start_;
  magnitude_ = magnitude;
  for (int row = level_.first; row < level_.end; ++row) {
    value_[row] = problem_->times(row, x_.data());
    side_[row] = side_of(row);
  }
  return iterate(budget - patience);
}

// What a damped level of equalities lacks along directions that are gone would use up its pull, and
// so damp the others. If there is any, this takes it out of the bounds.
bool Solver::drop_conflict() {
  if (static_cast<int>(aiming_.size()) < level_.size() || shortfall_length() == 0) return false;
  for (int j : aiming_) {
    if (side_[level_.first + j] != kEqual) return false;
  }
  release_all();
  if (!factored_) triangle_.factor(freedom_, aiming_, negligible_);
  factored_ = true;
  if (triangle_.rank() == level_.size()) return false;
  least_squares_.exact(triangle_, aiming_, 0, shortfall_, step_);
  freedom_.combine(step_.data(), direction_.data());
  for (int j : aiming_) {
    const int row = level_.first + j;
    lower_[row] = upper_[row] = value_[row] + scale_ * direction_[freedom_.width() + j];
  }
  return true;
}

// Fills in the aiming rows' shortfall, and returns its length, or zero if that is rounding.
double Solver::shortfall_length() {
  double squares = 0;
  for (int j : aiming_) {
    shortfall_[j] = (bound(level_.first + j) - value_[level_.first + j]) / scale_;
    squares += shortfall_[j] * shortfall_[j];
  }
  return std::sqrt(squares) > kViolation * magnitude_ ? std::sqrt(squares) : 0;
}

EIGEN_ALWAYS_INLINE Side Solver::side_of(int row) const {
  if (lower_[row] == upper_[row]) return kEqual;
  if (value_[row] > upper_[row] + slack(row)) return kUpper;
  return value_[row] < lower_[row] - slack(row) ? kLower : kInside;
}

// Returns whether any row of the level is an equality or is violated.
bool Solver::classify_rows() {
  const Problem& problem = *problem_;
  bool any = false, inequalities = false;
  double longest = 0;
  for (int row = level_.first, end = level_.end; row < end; ++row) {
    value_[row] = problem.times(row, x_.data());
    lower_[row] = problem.lower[row];
    upper_[row] = problem.upper[row];
    const Side side = side_[row] = side_of(row);
    any |= side != kInside;
    inequalities |= side != kEqual;
    longest = std::max(longest, problem.norm[row]);
  }
  scale_ = longest > 0 ? longest : 1;
  blunt_ = !inequalities && !level_.damped() && level_.first >= first_damped_end_;
  if (any || level_.damped()) {
    const auto norms = problem.norm.segment(level_.first, level_.size());
    const double tolerance = blunt_ ? kRankToleranceBelowDamped : kRankTolerance;
    negligible_.head(level_.size()) = (tolerance / scale_ * norms).cwiseMax(kNoise);
  }
  return any;
}

// A guessed guard need not be on its bound yet: it is held with a gap, which the steps close.
// Returns how many guesses were taken.
int Solver::guess_working_set(int index) {
  // A violated row that no guess foresaw makes those for the level's own rows doubtful. Aimed at
  // together, they might meet only far away.
  int taken = 0, unforeseen = 0;
  const auto is_violated = [&](int row) { return side_[row] == kLower || side_[row] == kUpper; };
  for (int row = level_.first; row < level_.end; ++row) unforeseen += is_violated(row);
  for (const auto& [level, row, side] : guesses_)
    unforeseen -= level == index && row >= level_.first && row < level_.end && is_violated(row);
  for (const Activity& guess : guesses_) {
    const int row = guess.row;
    if (guess.level != index || row < 0 || row >= level_.end || side_[row] != kInside) continue;
    const Side side = guess.side > 0 ? kUpper : kLower;
    const double target = side == kUpper ? upper_[row] : lower_[row];
    if (!std::isfinite(target)) continue;
    if (row >= level_.first) {
      if (unforeseen > 0) continue;
      side_[row] = side;
      ++taken;
    } else if (is_guard_[row] && hold(row, side, kGuessIndependence)) {
      gap_[freedom_.held() - 1] =
          side * (target - problem_->times(row, x_.data())) / problem_->norm[row];
      ++taken;
    }
  }
  return taken;
}

bool Solver::iterate(int budget) {
  idle_steps_ = 0;
  doubt_ = 0;
  for (; budget > 0; --budget) {
    ++iterations_;
    compute_step();
    const bool arrived = take_step();
    if (!level_.damped() && level_is_met()) return true;
    if (arrived && !release_level_rows() && !release_guard()) return true;
  }
  return false;
}

// The step to the optimum of the aiming rows with the working set on its bounds.
void Solver::compute_step() {
  const int held = freedom_.held();
  step_.head(held) = gap_.head(held);
  const bool closing = (gap_.head(held).array() != 0).any();
  if (closing) freedom_.solve_held(step_);
  aiming_.clear();
  for (int j = 0; j < level_.size(); ++j) {
    const int row = level_.first + j;
    if (side_[row] == kInside) continue;
    aiming_.push_back(j);
    shortfall_[j] = (bound(row) - value_[row]) / scale_;
    for (int i = 0; closing && i < held; ++i) shortfall_[j] -= freedom_.product(i, j) * step_[i];
  }
  // Without a working set, the factorisation serves again when the level is closed.
  factored_ = held == 0;
  if (factored_ || !level_.damped()) triangle_.factor(freedom_, aiming_, negligible_);
  if (level_.damped()) {
    scratch_ = x_ - center_;
    freedom_.coordinates(scratch_.data(), {0, freedom_.width()}, 1, offset_.data());
    const double pull = level_.pull * scale_;
    if (!factored_ || !least_squares_.undamped(freedom_, triangle_, aiming_, pull, shortfall_,
                                               offset_, step_, forces_)) {
      least_squares_.damped(freedom_, aiming_, pull, shortfall_, offset_, step_, forces_);
    }
  } else {
    least_squares_.exact(triangle_, aiming_, held, shortfall_, step_);
  }
  freedom_.combine(step_.data(), direction_.data());
}

// Moves along the step as far as the inequalities allow. Returns whether that was all the way.
bool Solver::take_step() {
  const int width = freedom_.width();
  const double length = largest(direction_.data(), width);
  find_crossed();
  rate_.segment(level_.first, level_.size()) = scale_ * direction_.segment(width, level_.size());
  if (level_.damped()) offset_.head(freedom_.held()) += step_.head(freedom_.held());

  Block block = find_block(length);
  while (block.row >= 0 && block.row < level_.first) {
    if (hold(block.row, block.side, kRankTolerance)) break;
    if (make_room()) continue;
    rate_[block.row] = 0;  // it depends on rows that stand still, so its rate is rounding
    block = find_block(length);
  }
  if (block.row >= level_.first) side_[block.row] = block.side;

  add_scaled(x_.data(), block.fraction, direction_.data(), width);
  for (int row = level_.first; row < level_.end; ++row) value_[row] += block.fraction * rate_[row];
  gap_.head(freedom_.held()) *= 1 - block.fraction;
  magnitude_ = std::max(magnitude_, largest(x_.data(), width));
  idle_steps_ = block.fraction * length > kFeasibility * magnitude_ ? 0 : idle_steps_ + 1;
  return block.row < 0;
}

bool Solver::stalled() const { return idle_steps_ >= kIdleStepsBeforeBland; }

// Lists the guards that the whole step would cross, with their values and rates.
void Solver::find_crossed() {
  const Problem& problem = *problem_;
  Lane squares = Lane::zero();
  for (int j = 0; j < freedom_.width(); j += kLane) {
    const Lane end = load(&x_[j]) + load(&direction_[j]), moved = end - load(&aimed_[j]);
    squares = fused(squares, moved, moved);
    store(&aimed_[j], end);
  }
  // Rounded upwards, or a long path would swallow short steps.
  const double travel = travel_ = (travel_ + std::sqrt(squares.sum())) * (1 + kNoise);
  crossed_.clear();
  for (int row : guards_) {
    if (travel * problem.norm[row] < clear_until_[row]) continue;
    const double after = problem.times(row, aimed_.data());
    note_clearance(row, after);
    if (after <= upper_[row] && after >= lower_[row]) continue;
    value_[row] = problem.times(row, x_.data());
    rate_[row] = problem.times(row, direction_.data());
    crossed_.push_back(row);
  }
}

// For a guard that has this value at the point last aimed at.
EIGEN_ALWAYS_INLINE void Solver::note_clearance(int row, double value) {
  const double room = std::min(upper_[row] - value, value - lower_[row]);
  clear_until_[row] = travel_ * problem_->norm[row] + room;
}

// The first inequality that the step would cross. Of several at once, the one crossed most steeply.
Solver::Block Solver::find_block(double length) const {
  const double tolerance = kFeasibility * std::max(magnitude_, length);
  Block block;
  double steepest = 0;
  const auto consider = [&](int row) {
    const double after = value_[row] + rate_[row];
    if (after <= upper_[row] && after >= lower_[row]) return;
    const double rate = std::abs(rate_[row]), norm = problem_->norm[row];
    double room = rate_[row] > 0 ? upper_[row] - value_[row] : value_[row] - lower_[row];
    if (room <= slack(row)) room = 0;
    if (side_[row] != kInside || !(rate > room + tolerance * norm)) return;
    const double fraction = room / rate;
    const bool tie = fraction == block.fraction && !stalled() && rate / norm > steepest;
    if (fraction < block.fraction || tie) {
      block = {row, rate_[row] > 0 ? kUpper : kLower, fraction};
      steepest = rate / norm;
    }
  };
  for (int row : crossed_) consider(row);
  for (int row = level_.first; row < level_.end; ++row) consider(row);
  return block;
}

bool Solver::hold(int row, Side side, double tolerance) {
  if (!freedom_.hold(*problem_, row, side / problem_->norm[row], tolerance)) return false;
  gap_[freedom_.held() - 1] = 0;
  factored_ = false;
  working_.push_back(row);
  side_[row] = side;
  return true;
}

// A blocking guard depends on the working set. If closing a guess's gap is what drives it onto its
// bound, that guess was wrong: give up the one that drives it hardest.
bool Solver::make_room() {
  const int held = freedom_.held();
  work_.head(held) = freedom_.refused().head(held);
  freedom_.solve_held_transposed(work_);
  int worst = -1;
  double hardest = kFeasibility * magnitude_;
  for (int i = 0; i < held; ++i) {
    if (work_[i] * gap_[i] > hardest) hardest = work_[i] * gap_[worst = i];
  }
  if (worst >= 0) release(worst);
  return worst >= 0;
}

void Solver::release(int index) {
  freedom_.release(index);
  side_[working_[index]] = kInside;
  working_.erase(working_.begin() + index);
  for (int i = index; i < freedom_.held(); ++i) gap_[i] = gap_[i + 1];
}

bool Solver::level_is_met() const {
  for (int row = level_.first; row < level_.end; ++row) {
    const double excess = std::max(value_[row] - upper_[row], lower_[row] - value_[row]);
    if (excess > slack(row)) return false;
  }
  return true;
}

// Lets go of the level's inequalities that are being pulled outwards onto their bound.
bool Solver::release_level_rows() {
  int worst = -1;
  double hardest = 0;
  bool any = false;
  for (int j : aiming_) {
    const int row = level_.first + j;
    if (!level_.damped()) forces_[j] = (bound(row) - value_[row]) / scale_;
    if (side_[row] == kEqual) continue;
    const double outward = side_[row] * forces_[j];
    if (outward <= slack(row) / scale_) continue;
    any = true;
    if (!level_.damped()) {
      side_[row] = side_of(row);  // this lowers the cost at once, so all may go together
    } else if (worst < 0 || (outward > hardest && !stalled())) {
      worst = row;
      hardest = outward;
    }
  }
  if (worst >= 0) side_[worst] = side_of(worst);
  return any;
}

// Lets go of the guard with the most negative multiplier, if there is one.
bool Solver::release_guard() {
  const int held = freedom_.held();
  if (held == 0) return false;
  double force = 0;
  for (int j : aiming_) force = std::max(force, std::abs(forces_[j]));
  for (int i = 0; i < held; ++i) {
    work_[i] = level_.damped() ? -offset_[i] : 0;
    for (int j : aiming_) work_[i] += freedom_.product(i, j) * forces_[j];
  }
  freedom_.solve_held_transposed(work_);
  // Nearly dependent guards have large multipliers, whose rounding reaches all the others.
  const double rounding = kNoise * (magnitude_ + work_.head(held).lpNorm<Eigen::Infinity>());
  const double slope = blunt_ ? kRankToleranceBelowDamped : kMultiplier;
  const double tolerance = std::max(slope * force + rounding, doubt_);
  int worst = -1;
  for (int i = 0; i < held; ++i) {
    if (work_[i] >= -tolerance) continue;
    if (worst < 0 || (stalled() ? working_[i] < working_[worst] : work_[i] < work_[worst]))
      worst = i;
  }
  if (worst < 0) return false;
  if (is_cycling()) doubt_ = -2 * work_[worst];
  release(worst);
  return true;
}

// Bland's rule cannot come back to a working set unless rounding has flipped a multiplier's sign.
// Brent's method finds such a return with one stored set.
bool Solver::is_cycling() {
  if (!stalled()) {
    next_look_ = 0;
    return false;
  }
  std::uint64_t hash = 0;
  for (int row : working_) {
    const std::uint64_t mixed = (2 * row + (side_[row] > 0) + 1) * 0x9e3779b97f4a7c15u;
    hash += (mixed ^ (mixed >> 32)) * mixed;
  }
  if (next_look_ > 0 && hash == seen_) return true;
  if (idle_steps_ >= next_look_) {
    seen_ = hash;
    next_look_ = 2 * idle_steps_ - kIdleStepsBeforeBland + 1;
  }
  return false;
}

void Solver::set_firmness(int index, double firmness) {
  firmness_[index] = firmness;
  level_.pull *= firmness;
  center_ = problem_->center;
  if (level_.lean) {
    center_.head(problem_->unknowns) +=
        std::sqrt(firmness) * Eigen::Map<const Vector>(level_.lean, problem_->unknowns);
  }
}

// A level that rests near a singularity leaves a freedom that turns fast with the pose. Lower ones
// that pulled as hard as usual within it would be too stiff for a sampled loop. What counts is the
// share of the level's cost that is due to the rows about to be frozen.
void Solver::soften_lower_levels() {
  const double cost = level_.pull * scale_ * shortfall_length();
  if (cost == 0) return;
  const double share = cost / (cost + (x_ - center_).squaredNorm() + 1);
  softness_ = std::min(softness_ * (1 + level_.softening * share), kMostSoftening);
}

void Solver::remember(int index) {
  for (int row : working_) activity.push_back({index, row, side_[row]});
  for (int row = level_.first; row < level_.end; ++row) {
    if (side_[row] == kLower || side_[row] == kUpper) activity.push_back({index, row, side_[row]});
  }
}

void Solver::release_all() {
  for (int row : working_) side_[row] = kInside;
  working_.clear();
  freedom_.release_all();
}

void Solver::close_level() {
  release_all();
  const auto is_frozen = [&](int row) {
    const double excess = std::max(value_[row] - upper_[row], lower_[row] - value_[row]);
    const bool violated = !level_.damped() && side_[row] != kInside &&
                          excess > kViolation * magnitude_ * problem_->norm[row];
    return side_[row] == kEqual || violated;
  };
  // The last step's triangular form serves if it was made of exactly the rows to freeze.
  bool reuse = factored_;
  for (int j : aiming_) reuse = reuse && is_frozen(level_.first + j);
  const std::size_t triangularized = aiming_.size();
  travel_ += (x_ - aimed_).norm();  // the new guards' values are those at x
  aimed_ = x_;
  aiming_.clear();
  for (int row = level_.first; row < level_.end; ++row) {
    if (is_frozen(row)) {
      aiming_.push_back(row - level_.first);
    } else if (problem_->norm[row] > kNoise * scale_) {
      lower_[row] = std::min(lower_[row], value_[row]);
      upper_[row] = std::max(upper_[row], value_[row]);
      note_clearance(row, value_[row]);
      guards_.push_back(row);
      is_guard_[row] = true;
    }
    side_[row] = kInside;
  }
  if (!reuse || aiming_.size() != triangularized) triangle_.factor(freedom_, aiming_, negligible_);
  if (level_.damped() && level_.softening > 0 && triangle_.rank() > 0) soften_lower_levels();
  freedom_.freeze(triangle_.reflections());
}

}  // namespace surefoot
