#include "estimation/wrench_observer.hpp"

#include <cmath>
#include <stdexcept>

namespace surefoot {
namespace {

// Solves A x = b in place, from the lower triangle of a positive definite A.
void solve_in_place(Eigen::MatrixXd& A, Eigen::VectorXd& b) {
  const int n = static_cast<int>(b.size());
  for (int j = 0; j < n; ++j) {
    const double pivot = A(j, j) = std::sqrt(A(j, j));
    b[j] /= pivot;
    for (int i = j + 1; i < n; ++i) b[i] -= (A(i, j) /= pivot) * b[j];
    for (int k = j + 1; k < n; ++k) {
      for (int i = k; i < n; ++i) A(i, k) -= A(i, j) * A(k, j);
    }
  }
  for (int j = n - 1; j >= 0; --j) {
    for (int i = j + 1; i < n; ++i) b[j] -= A(i, j) * b[i];
    b[j] /= A(j, j);
  }
}

}  // namespace

WrenchObserver::WrenchObserver(const Dynamics& dynamics, const Joints& joints,
                               const std::vector<Frame>& soles, const std::vector<double>& weights,
                               const std::array<double, 2>& ridge, double smoothing)
    : dynamics_(dynamics),
      joints_(joints),
      soles_(soles),
      weights_(weights),
      ridge_(ridge),
      smoothing_(smoothing),
      jacobians_(soles.size(), Jacobian::Zero(6, dynamics.mj.nv)),
      acceleration_(dynamics.mj.nv),
      force_(dynamics.mj.nv),
      world_(6 * soles.size()),
      column_(6 * soles.size()),
      gram_(6 * soles.size(), 6 * soles.size()) {
  if (static_cast<int>(weights.size()) != dynamics.mj.nv) {
    throw std::invalid_argument("there must be a weight for each degree of freedom");
  }
  memory.velocity.resize(dynamics.mj.nv);
  memory.wrenches.resize(6 * soles.size());
}

void WrenchObserver::find_unexplained(double dt, const double* torque) {
  const Arrays& mj = dynamics_.mj;
  for (int i = 0; i < mj.nv; ++i) {
    acceleration_[i] = memory.age ? (mj.qvel[i] - memory.velocity[i]) / dt : 0;
    memory.velocity[i] = mj.qvel[i];
    force_[i] = mj.qfrc_bias[i] - mj.qfrc_passive[i];
  }
  for (int i = 0; i < mj.nv; ++i) {
    for (int k = mj.M_rowadr[i]; k < mj.M_rowadr[i] + mj.M_rownnz[i]; ++k) {
      const int j = mj.M_colind[k];
      force_[i] += mj.M[k] * acceleration_[j];
      if (j != i) force_[j] += mj.M[k] * acceleration_[i];
    }
  }
  for (const Joint& joint : joints_) {
    force_[joint.dof] += joint.friction_at(mj.qvel[joint.dof]) - *torque++;
  }
}

bool WrenchObserver::update(double dt, const double* torque, bool at_rest) {
  if (memory.age && dt <= 0) return memory.age > 1 || at_rest;
  find_unexplained(dt, torque);
  const int feet = static_cast<int>(soles_.size()), size = 6 * feet;
  const double share = memory.age < 2 ? 1 : -std::expm1(-dt / smoothing_);
  memory.age = at_rest ? 2 : std::min(memory.age + 1, 2.0);
  if (memory.age < 2) return false;

  for (int foot = 0; foot < feet; ++foot) {
    jacobians_[foot].setZero();
    const Frame& sole = soles_[foot];
    dynamics_.add_jacobian(sole.body, dynamics_.pose(sole).position, 1, jacobians_[foot]);
  }
  gram_.setZero();
  world_.setZero();
  for (int i = 0; i < size; ++i) gram_(i, i) = ridge_[i % 6 / 3] * ridge_[i % 6 / 3];
  for (int dof = 0; dof < dynamics_.mj.nv; ++dof) {
    if (!weights_[dof]) continue;
    for (int i = 0; i < size; ++i) column_[i] = weights_[dof] * jacobians_[i / 6](i % 6, dof);
    for (int j = 0; j < size; ++j) {
      if (!column_[j]) continue;
      world_[j] += column_[j] * weights_[dof] * force_[dof];
      for (int i = j; i < size; ++i) gram_(i, j) += column_[i] * column_[j];
    }
  }
  solve_in_place(gram_, world_);
  for (int at = 0; at < size; at += 3) {
    const Vector3 local =
        dynamics_.pose(soles_[at / 6]).rotation.transpose() * world_.segment<3>(at);
    Eigen::Map<Vector3> kept(memory.wrenches.data() + at);
    kept = share == 1 ? local : Vector3(kept + share * (local - kept));
  }
  return true;
}

}  // namespace surefoot
