#include "control/contact.hpp"

namespace surefoot {

Contact::Contact(const TermSpec& spec, const Sizes& sizes) : p_(bind<Parameters>(spec)) {
  const Constants& constants = spec.constants;
  const int unknowns = constants.index("unknowns", 7);
  frame_ = constants.frame("frame", sizes.bodies);
  radius_ = constants.number("radius");
  basis_ = constants.matrix("basis", unknowns);
  scale_ = constants.matrix("scale", unknowns);
  faces_ = constants.matrix("faces", unknowns);
  corners_ = constants.matrix("corners", 2);
}

// z along the normal, and x as near to the frame's own as that allows.
Matrix3 Contact::axes(const Matrix3& rotation) const {
  if (Vector3(p_.normal).isZero()) return rotation;
  const Vector3 z = Vector3(p_.normal).normalized();
  Vector3 y = z.cross(rotation.col(0));
  if (y.squaredNorm() < 0.01) y = z.cross(rotation.col(2));
  y.normalize();
  Matrix3 result;
  result << y.cross(z), y, z;
  return result;
}

void Contact::write(Assembly& assembly) {
  const Dynamics& dynamics = assembly.dynamics;
  const Pose pose = dynamics.pose(frame_);
  const Matrix3 R = axes(pose.rotation);
  Touch& touch = assembly.touches[index_];
  touch.normal = R.col(2);
  touch.point = pose.position - radius_ * touch.normal;
  for (int i = 0; i < corner_count(); ++i) {
    touch.corners[i] = touch.point + corners_(i, 0) * R.col(0) + corners_(i, 1) * R.col(1);
  }

  Jacobian& J = assembly.J;
  J.setZero();
  dynamics.add_jacobian(frame_.body, touch.point, 1, J);
  // A rolling ball's centre keeps its distance from the ground, so the drift is taken there.
  Vector6 drift = dynamics.drift(frame_.body, pose.position);
  drift.head<3>() -= radius_ * drift.tail<3>().cross(touch.normal);
  const Vector6 slip = dynamics.twist(frame_.body, touch.point) - Vector6(p_.velocity);
  const Vector6 wanted = -drift - std::min(p_.damping, 0.5 / assembly.dt) * slip;

  touch.wrench.resize(6, max_rows());
  for (int j = 0; j < max_rows(); ++j) {
    const Vector6 local = basis_.col(j);
    Vector6 w;
    w << R * local.head<3>(), R * local.tail<3>();
    touch.wrench.col(j) = w;
    const double value = w.dot(wanted);
    assembly.add_motion(J, 0, w, dynamics.dofs_of(frame_.body), value, value);
  }
}

void Contact::write_cone(Assembly& assembly) {
  const Touch& touch = assembly.touches[index_];
  const std::pair<int, int> place{assembly.rows(), touch.first};
  const bool in_place = std::exchange(cone_place_, place) == place;
  if (!touch.enabled()) return;
  const double least = std::min(p_.min_force, p_.max_force);
  if (in_place) {
    for (int i = 0; i < faces_.rows(); ++i) assembly.keep_row(-kInfinity, 0);
    return assembly.keep_row(least, p_.max_force);
  }
  const Span own{touch.first, touch.first + max_rows()};
  for (int i = 0; i < faces_.rows(); ++i) {
    std::copy_n(faces_.row(i).data(), max_rows(), assembly.row(own) + touch.first);
    assembly.add(-kInfinity, 0);
  }
  std::copy_n(basis_.row(2).data(), max_rows(), assembly.row(own) + touch.first);
  assembly.add(least, p_.max_force);
}

}  // namespace surefoot
