// Lexicographic least squares by a primal active-set method, one level after another.
//
// x always keeps what the higher levels achieved, so no problem is infeasible and stopping early
// harms only the lower ones. A solved level's equalities and violated rows are frozen, which
// shrinks the freedom left. Its other inequalities become guards, which later steps may not cross.
// After Escande, Mansard and Wieber (2014) and Dimitrov, Sherikov and Wieber (2015).
#pragma once

#include <cstdint>
#include <vector>

#include "hierarchy/freedom.hpp"
#include "hierarchy/least_squares.hpp"
#include "hierarchy/staircase.hpp"

namespace surefoot {

// Relative to a row's length and to the size of x: a bound crossed by less is not crossed.
constexpr double kFeasibility = 1e-12;

enum class Outcome { kOptimal, kIterationLimit, kNotFinite };

// The bound that a row rests on or aims at. Its value is the outward direction.
enum Side { kLower = -1, kInside = 0, kUpper = 1, kEqual = 2 };

// An inequality that was on a bound when a level was solved: the next solve's first guess.
struct Activity {
  int level, row, side;
};

class Solver {
 public:
  explicit Solver(const Capacity& most);

  Outcome solve(const Problem& problem, int max_iterations);

  const Vector& x() const { return x_; }
  int iterations() const { return iterations_; }
  // By level: the factor on its pull, whose root is the factor on its lean.
  const Vector& firmness() const { return firmness_; }
  std::vector<Activity> activity;  // read by `solve` as its warm start, then replaced

 private:
  struct Block {
    int row = -1;
    Side side = kInside;
    double fraction = 1;
  };

  void start();
  bool solve_level(int index, int budget);
  bool classify_rows();
  int guess_working_set(int index);
  bool approach(int index, int budget);
  bool iterate_from_guess(int index, int budget);
  bool iterate(int budget);
  void compute_step();
  bool take_step();
  void find_crossed();
  Block find_block(double length) const;
  void note_clearance(int row, double value);
  bool hold(int row, Side side, double tolerance);
  bool make_room();
  void release(int index);
  void release_all();
  bool release_level_rows();
  bool release_guard();
  bool is_cycling();
  bool level_is_met() const;
  void remember(int index);
  bool drop_conflict();
  double shortfall_length();
  void close_level();
  void set_firmness(int index, double firmness);
  void soften_lower_levels();

  // In shortcut.cpp
  static constexpr int kShortcutLevels = 3;
  bool try_shortcut(int budget);
  bool find_nearest_within(int budget);
  Block most_violated();
  double multipliers_of_last();

  Side side_of(int row) const;
  double bound(int row) const { return side_[row] == kUpper ? upper_[row] : lower_[row]; }
  double slack(int row) const { return kFeasibility * magnitude_ * problem_->norm[row]; }
  bool stalled() const;

  const Problem* problem_ = nullptr;
  Level level_;
  double scale_ = 1;          // the length of the level's longest row
  double magnitude_ = 0;      // the largest entry that x has had; rounding errors scale with it
  double softness_ = 1;       // what the pulls of the levels still to come are divided by
  int first_damped_end_ = 0;  // the row after the first damped level
  bool blunt_ = false;        // whether this level keeps to kRankToleranceBelowDamped
  int iterations_ = 0, idle_steps_ = 0;
  // While stalled: a working set that was seen, by its hash, and the step on which to take another.
  std::uint64_t seen_ = 0;
  int next_look_ = 0;
  double doubt_ = 0;  // multipliers of this size have proved to be rounding
  // The points that the steps have aimed at, joined up, make a path of this length. A guard cannot
  // be crossed until that has grown by its distance from its bound, so it is not looked at before.
  // `clear_until_` is that length times the row's.
  double travel_ = 0;
  bool factored_ = false;  // `triangle_` is that of `aiming_` over the whole freedom, as it stands

  Freedom freedom_;
  Staircase staircase_;
  Triangle triangle_;
  LeastSquares least_squares_;
  Vector firmness_;                                    // by level
  Vector x_, start_, center_, aimed_, scratch_;        // by unknown
  Vector direction_;                                   // by unknown, then by level row
  Vector step_, offset_, gap_, work_;                  // by basis vector
  Vector shortfall_, forces_, negligible_;             // by level row
  Vector value_, rate_, lower_, upper_, clear_until_;  // by row
  std::vector<Side> side_;                             // by row
  std::vector<int> guards_, working_;  // rows of higher levels; those of them on a bound
  std::vector<int> crossed_;           // guards that the whole step would cross
  std::vector<int> is_guard_;
  std::vector<int> aiming_;  // level rows that aim at a bound
  std::vector<Activity> guesses_;
};

}  // namespace surefoot
