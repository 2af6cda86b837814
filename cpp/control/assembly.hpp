// One tick's problem while its rows are being written.
//
// The unknowns are the accelerations, then one force for each constraint row: contact wrenches in
// their own axes, and the forces within loops and couplings. Terms write rows in SI units. The
// solver sees each unknown divided by its `scale`, which sets what "small" means for damping.
#pragma once

#include <vector>

#include "control/dynamics.hpp"
#include "control/joints.hpp"
#include "hierarchy/problem.hpp"

namespace surefoot {

// A contact as it stands on this tick.
struct Touch {
  int first = -1;  // its first unknown; -1 while it is disabled
  Vector3 point, normal;
  Eigen::Matrix<double, 6, Eigen::Dynamic, Eigen::ColMajor, 6, 6>
      wrench;  // world wrench by unknown
  std::vector<Vector3> corners;

  bool enabled() const { return first >= 0; }
  bool faces_up() const { return enabled() && normal.z() > 0.7; }  // within about 45 degrees
  // Adds `gains` · (its world wrench about `point`) to a row.
  void add_to(double* row, const Vector6& gains) const {
    for (int j = 0; enabled() && j < wrench.cols(); ++j) row[first + j] += gains.dot(wrench.col(j));
  }
  // Adds its moment about an axis through `origin` to a row.
  void add_moment_to(double* row, const Vector3& axis, const Vector3& origin) const {
    add_to(row, (Vector6() << axis.cross(point - origin), axis).finished());
  }
};

// Where a row came from, and what it was multiplied by.
struct Source {
  int term;  // -1: the unactuated rows of the dynamics
  double weight;
};

class Assembly {
 public:
  Assembly(const Dynamics& dynamics, const Joints& joints, double dt)
      : dynamics(dynamics),
        joints(joints),
        dt(dt),
        nv(dynamics.mj.nv),
        J(Jacobian::Zero(6, padded(nv))),
        force_span(nv),
        bias(nv) {}

  // Sends the rows that follow to `problem`, noting their sources.
  void direct(Problem& problem, std::vector<Source>& sources) {
    problem_ = &problem;
    sources_ = &sources;
  }
  void begin_term(int term, double weight) { source_ = {term, weight}; }

  // The next row, zeroed. Fill it, in the given columns if there are any, then call `add`.
  double* row(Span columns) {
    columns_ = columns;
    return row_ = problem_->blank_row();
  }
  double* row() { return row({0, problem_->unknowns}); }
  // `weight` makes rows of different units comparable; the term's own weight comes on top.
  void add(double lower, double upper, double weight = 1) {
    const double* const filled = row_;
    add_lanes(columns_, lower, upper, weight, [filled](int j) { return load(filled + j); });
  }
  void add_equality(double value, double weight = 1) { add(value, value, weight); }

  // Each of the following adds a whole row at once.

  // On one acceleration alone.
  EIGEN_ALWAYS_INLINE void add_unit_row(int dof, double lower, double upper, double weight = 1) {
    weight = note(weight);
    problem_->add_entry(weight * lower, weight * upper, dof, weight * scale[dof]);
  }
  // A padded row, which is zero outside `columns`.
  void add_copy(const double* given, Span columns, double lower, double upper, double weight = 1) {
    add_lanes(columns, lower, upper, weight, [given](int j) { return load(given + j); });
  }
  // On the accelerations alone: `gains` times N rows of a Jacobian, from its row `first` on.
  template <int N>
  void add_motion(const Jacobian& rows, int first, const Eigen::Matrix<double, N, 1>& gains,
                  int dofs, double lower, double upper, double weight = 1) {
    const double* const top = rows.row(first).data();
    const Eigen::Index stride = rows.cols();
    Lane factors[N];
    for (int k = 0; k < N; ++k) factors[k] = all(gains[k]);
    add_lanes({0, dofs}, lower, upper, weight, [&](int j) {
      Lane sum = factors[0] * load(top + j);
      SUREFOOT_UNROLLED for (int k = 1; k < N; ++k) sum =
          fused(sum, factors[k], load(top + k * stride + j));
      return sum;
    });
  }
  // On the force of one degree of freedom.
  void add_force_row(int dof, double lower, double upper) {
    add_copy(force.row(dof).data(), force_span[dof], lower - bias[dof], upper - bias[dof]);
  }
  // The row that stood in this place on the last tick.
  EIGEN_ALWAYS_INLINE void keep_row(double lower, double upper) {
    const double weight = note(1);
    problem_->keep_row(weight * lower, weight * upper);
  }
  int rows() const { return problem_->rows; }

  // Adds `gain` times the force on a degree of freedom, less its bias, to a row.
  void add_force(double* row, int dof, double gain) const {
    add_scaled(row, gain, force.row(dof).data(), force_span[dof].end);
  }

  const Dynamics& dynamics;
  const Joints& joints;
  const double dt;
  const int nv;
  Jacobian J;  // scratch
  // The generalized force that the actuators must give is `force` · unknowns + `bias`.
  RowMatrix force;
  std::vector<Span> force_span;
  Vector bias, scale;
  std::vector<Touch> touches;
  const double *least_torque = nullptr, *most_torque = nullptr;  // by joint, on this tick

 private:
  // Notes the next row's source, and returns its whole weight.
  EIGEN_ALWAYS_INLINE double note(double weight) {
    weight *= source_.weight;
    (*sources_)[problem_->rows] = {source_.term, weight};
    return weight;
  }
  template <class Lanes>
  EIGEN_ALWAYS_INLINE void add_lanes(Span columns, double lower, double upper, double weight,
                                     Lanes lane) {
    weight = note(weight);
    const double* const scales = scale.data();
    problem_->add_row(weight * lower, weight * upper, columns,
                      [&](int j) { return lane(j) * (weight * load(scales + j)); });
  }

  Problem* problem_ = nullptr;
  std::vector<Source>* sources_ = nullptr;
  Source source_{-1, 1};
  double* row_ = nullptr;
  Span columns_;
};

}  // namespace surefoot
