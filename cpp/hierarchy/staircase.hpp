// A quick factorisation of independent equalities, the first of which have few columns.
//
// The columns are taken in the order in which the rows first use them, so the rows form a
// staircase, and each Householder reflection spans only the steps so far. A robot's contact rows
// touch its legs alone, so taking them before its dynamics saves over half of the work.
#pragma once

#include <vector>

#include "hierarchy/freedom.hpp"

namespace surefoot {

class Staircase {
 public:
  explicit Staircase(const Capacity& most);

  // Of the rows of `sparse`, then those of `dense`. Fails unless they are clearly independent.
  bool factor(const Problem& problem, const Level& sparse, const Level& dense);
  // Moves x the shortest way onto the rows. Returns the length of the multipliers of `sparse`.
  double project(const Problem& problem, Vector& x);
  // That length for the combination of the rows that is nearest to this vector.
  double multiplier_length(const Vector& vector);
  // Makes `freedom` the directions that the rows leave.
  void write_freedom(Freedom& freedom);

 private:
  void gather(const Problem& problem);
  double solve_multipliers();

  RowMatrix R_;        // by place in `columns_`, then by place in `rows_`
  RowMatrix basis_;    // by place in `columns_`, then by free direction
  Reflections turns_;  // each spans the places from its own up to its end
  std::vector<int> rows_, columns_, ends_, taken_;
  Vector y_, u_;
  int sparse_rows_ = 0;
};

}  // namespace surefoot
