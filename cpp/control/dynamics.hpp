// The robot in its current state, read from MuJoCo's arrays without linking MuJoCo.
//
// MuJoCo's spatial vectors are (angular; linear), about the centre of mass of their tree. All that
// leaves this class is (linear; angular), in world axes, about the point asked for.
#pragma once

#include <Eigen/Geometry>
#include <vector>

#include "hierarchy/kernels.hpp"

namespace surefoot {

using Vector3 = Eigen::Vector3d;
using Vector6 = Eigen::Matrix<double, 6, 1>;
using Matrix3 = Eigen::Matrix3d;
// Its columns are padded with zeros.
using Jacobian = Eigen::Matrix<double, 6, Eigen::Dynamic, Eigen::RowMajor>;

// A frame fixed to a body. Body 0 is the world.
struct Frame {
  int body = 0;
  Vector3 offset = Vector3::Zero();
  Matrix3 rotation = Matrix3::Identity();
};

struct Pose {
  Vector3 position;
  Matrix3 rotation;
};

// A force or a momentum.
struct Spatial {
  Vector3 angular, linear;
};

// Views of MjModel and MjData, under their own names.
struct Arrays {
  int nq, nv, nbody;
  const int *body_parentid, *body_rootid, *dof_bodyid, *dof_parentid;
  const int *M_rownnz, *M_rowadr, *M_colind;
  const double *qpos, *qvel, *xpos, *xmat, *subtree_com, *cdof, *cdof_dot, *cvel, *cinert, *crb, *M;
  const double *qfrc_bias, *qfrc_passive;
  int ntendon;
  const int *ten_J_rownnz, *ten_J_rowadr, *ten_J_colind;
  const double *ten_length, *ten_J;
};

class Dynamics {
 public:
  enum Change { kInvalid, kNew, kSame };

  explicit Dynamics(const Arrays& arrays);

  // Looks at the state just written to qpos and qvel, before MuJoCo has worked on it.
  Change inspect();
  // Derives the rest, after MuJoCo has.
  void update();
  // The last state that was valid, which all results are of.
  const Vector& seen_qpos() const { return seen_qpos_; }
  const Vector& seen_qvel() const { return seen_qvel_; }
  void forget() { seen_qpos_[0] = NAN; }

  Pose pose(const Frame& frame) const;
  // The twist of a body, and its acceleration when no joint accelerates, at a world point.
  Vector6 twist(int body, const Vector3& point) const;
  Vector6 drift(int body, const Vector3& point) const;
  void add_jacobian(int body, const Vector3& point, double sign, Jacobian& J) const;
  // One past the last degree of freedom that moves a body.
  int dofs_of(int body) const { return last_dof_[body] + 1; }
  // Adds the generalized force of a force at a world point to a row.
  void add_force(int body, const Vector3& point, const Vector3& force, double* row) const;

  const Arrays mj;
  double mass = 0;
  Vector3 com;
  // Linear momentum and angular momentum about the centre of mass: their value, their Jacobian, and
  // their rate when no joint accelerates.
  Vector6 momentum, momentum_drift;
  Jacobian momentum_jacobian;

 private:
  Vector3 origin(int body) const { return Vector3(mj.subtree_com + 3 * mj.body_rootid[body]); }
  Vector6 about_com(int body, const Spatial& spatial) const;

  std::vector<int> last_dof_;  // by body: the nearest degree of freedom that moves it, or -1
  Eigen::Matrix<double, 6, Eigen::Dynamic> acceleration_;  // by body, spatial
  Vector seen_qpos_, seen_qvel_;
};

}  // namespace surefoot
