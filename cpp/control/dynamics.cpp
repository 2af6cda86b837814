#include "control/dynamics.hpp"

#include <cmath>

namespace surefoot {
namespace {

// No real state has an entry this large; MuJoCo treats such values as divergence too.
constexpr double kLargestState = 1e10;

// A spatial motion, moved by `arm` and reordered to (linear; angular).
EIGEN_ALWAYS_INLINE Vector6 motion_at(const double* spatial, const Vector3& arm) {
  const double *w = spatial, *v = spatial + 3;
  return {v[0] + w[1] * arm[2] - w[2] * arm[1],
          v[1] + w[2] * arm[0] - w[0] * arm[2],
          v[2] + w[0] * arm[1] - w[1] * arm[0],
          w[0],
          w[1],
          w[2]};
}

// One of MuJoCo's ten-number inertias (tensor, mass times offset, mass) times a spatial motion.
EIGEN_ALWAYS_INLINE Spatial inertia_times(const double* I, const double* motion) {
  const Vector3 w(motion), v(motion + 3), moment(I + 6);
  const Vector3 spin(I[0] * w[0] + I[3] * w[1] + I[4] * w[2],
                     I[3] * w[0] + I[1] * w[1] + I[5] * w[2],
                     I[4] * w[0] + I[5] * w[1] + I[2] * w[2]);
  return {spin + moment.cross(v), I[9] * v - moment.cross(w)};
}

}  // namespace

Dynamics::Dynamics(const Arrays& arrays)
    : mj(arrays),
      momentum_jacobian(Jacobian::Zero(6, padded(mj.nv))),
      last_dof_(mj.nbody, -1),
      acceleration_(6, mj.nbody),
      seen_qpos_(Vector::Constant(mj.nq, NAN)),
      seen_qvel_(mj.nv) {
  for (int dof = 0; dof < mj.nv; ++dof) last_dof_[mj.dof_bodyid[dof]] = dof;
  for (int body = 1; body < mj.nbody; ++body) {
    if (last_dof_[body] < 0) last_dof_[body] = last_dof_[mj.body_parentid[body]];
  }
}

Dynamics::Change Dynamics::inspect() {
  const Eigen::Map<const Vector> qpos(mj.qpos, mj.nq), qvel(mj.qvel, mj.nv);
  if (!(qpos.array().abs() < kLargestState).all() || !(qvel.array().abs() < kLargestState).all()) {
    return kInvalid;
  }
  if (qpos == seen_qpos_ && qvel == seen_qvel_) return kSame;
  seen_qpos_ = qpos;
  seen_qvel_ = qvel;
  return kNew;
}

// A spatial force or momentum, as (linear; angular about the centre of mass).
EIGEN_ALWAYS_INLINE Vector6 Dynamics::about_com(int body, const Spatial& spatial) const {
  const Vector3 angular = spatial.angular + (origin(body) - com).cross(spatial.linear);
  const Vector3& linear = spatial.linear;
  return {linear[0], linear[1], linear[2], angular[0], angular[1], angular[2]};
}

void Dynamics::update() {
  com = Vector3(mj.subtree_com);
  mass = 0;
  momentum.setZero();
  momentum_drift.setZero();
  acceleration_.col(0).setZero();
  for (int body = 1, dof = 0; body < mj.nbody; ++body) {
    Vector6 a = acceleration_.col(mj.body_parentid[body]);
    for (; dof < mj.nv && mj.dof_bodyid[dof] == body; ++dof) {
      a += Vector6(mj.cdof_dot + 6 * dof) * mj.qvel[dof];
      momentum_jacobian.col(dof) =
          about_com(body, inertia_times(mj.crb + 10 * body, mj.cdof + 6 * dof));
    }
    acceleration_.col(body) = a;
    const double* inertia = mj.cinert + 10 * body;
    const Vector3 w(mj.cvel + 6 * body), v(mj.cvel + 6 * body + 3);
    const Spatial h = inertia_times(inertia, mj.cvel + 6 * body);
    Spatial rate = inertia_times(inertia, a.data());
    rate.angular += w.cross(h.angular) + v.cross(h.linear);
    rate.linear += w.cross(h.linear);
    mass += inertia[9];
    momentum += about_com(body, h);
    momentum_drift += about_com(body, rate);
  }
}

Pose Dynamics::pose(const Frame& frame) const {
  const Matrix3 R = Matrix3(mj.xmat + 9 * frame.body).transpose();
  return {Vector3(mj.xpos + 3 * frame.body) + R * frame.offset, R * frame.rotation};
}

Vector6 Dynamics::twist(int body, const Vector3& point) const {
  return motion_at(mj.cvel + 6 * body, point - origin(body));
}

Vector6 Dynamics::drift(int body, const Vector3& point) const {
  const Vector6 V = twist(body, point);
  Vector6 a = motion_at(acceleration_.col(body).data(), point - origin(body));
  a.head<3>() += V.tail<3>().cross(V.head<3>());
  return a;
}

void Dynamics::add_jacobian(int body, const Vector3& point, double sign, Jacobian& J) const {
  const Vector3 arm = point - origin(body);
  double* const top = J.data();
  const Eigen::Index stride = J.cols();
  for (int dof = last_dof_[body]; dof >= 0; dof = mj.dof_parentid[dof]) {
    const Vector6 motion = motion_at(mj.cdof + 6 * dof, arm);
    SUREFOOT_UNROLLED for (int i = 0; i < 6; ++i) top[i * stride + dof] += sign * motion[i];
  }
}

void Dynamics::add_force(int body, const Vector3& point, const Vector3& force, double* row) const {
  const Vector3 moment = (point - origin(body)).cross(force);
  for (int dof = last_dof_[body]; dof >= 0; dof = mj.dof_parentid[dof]) {
    row[dof] += moment.dot(Vector3(mj.cdof + 6 * dof)) + force.dot(Vector3(mj.cdof + 6 * dof + 3));
  }
}

}  // namespace surefoot
