// A rank-revealing factorisation of some of a level's rows within the free directions.
//
// Reflections turn the free vectors so that only the first few act on those rows. They work on a
// copy of the products: the basis itself is turned just once, when the level is closed.
#pragma once

#include <vector>

#include "hierarchy/freedom.hpp"

namespace surefoot {

class Triangle {
 public:
  explicit Triangle(const Capacity& most);

  // `rows` is reordered with the pivots first, whose products are then triangular.
  void factor(const Freedom& freedom, std::vector<int>& rows, const Vector& negligible);

  int rank() const { return reflections_.count; }
  // The product of a turned vector, one of the first `rank()`, with a level row.
  double product(int vector, int level_row) const { return R_(vector, level_row); }
  // From coordinates along the first `rank()` turned vectors to those along all the free ones.
  // It writes zeros after them, up to their padded number.
  void turn_back(double* coordinates) const;
  const Reflections& reflections() const { return reflections_; }

 private:
  int choose_pivot(std::vector<int>& rows, int& open, const Vector& negligible);
  void eliminate(int row);

  RowMatrix R_;
  Vector squares_;  // by level row: its squared length along the vectors not yet used
  Reflections reflections_;
  int size_ = 0, width_ = 0;
};

}  // namespace surefoot
