// The feet's wrenches, inferred from the equation of motion.
#pragma once

#include <array>

#include "control/dynamics.hpp"
#include "control/joints.hpp"

namespace surefoot {

// Solves M a + h - τ = Jᵀ w for w by weighted least squares, and smooths it.
class WrenchObserver {
 public:
  // `weights` are of the equation's rows. `ridge` pulls forces, then moments, towards zero.
  WrenchObserver(const Dynamics& dynamics, const Joints& joints, const std::vector<Frame>& soles,
                 const std::vector<double>& weights, const std::array<double, 2>& ridge,
                 double smoothing);

  // The next update only notes the velocities, and the one after it is not smoothed.
  void restart() { memory.age = 0; }
  // On the state that the dynamics hold, `dt` after the last. Returns whether there is an answer.
  // The answer for a robot at rest is given at once, if `at_rest`.
  bool update(double dt, const double* torque, bool at_rest);
  int joint_count() const { return static_cast<int>(joints_.size()); }

  struct Memory {
    double age = 0;
    std::vector<double> velocity;
    std::vector<double> wrenches;  // 6 for each foot, in its sole's frame
  } memory;

 private:
  void find_unexplained(double dt, const double* torque);

  const Dynamics& dynamics_;
  const Joints joints_;
  const std::vector<Frame> soles_;
  const std::vector<double> weights_;
  const std::array<double, 2> ridge_;
  const double smoothing_;
  std::vector<Jacobian> jacobians_;
  Eigen::VectorXd acceleration_, force_, world_, column_;
  Eigen::MatrixXd gram_;
};

}  // namespace surefoot
