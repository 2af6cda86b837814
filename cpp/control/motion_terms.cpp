// Tasks on the motion of frames, of the whole body and of the joints.
#include "control/assembly.hpp"
#include "control/laws.hpp"
#include "control/term.hpp"
#include "control/tracking.hpp"

namespace surefoot {
namespace {

using Map3 = Eigen::Map<Vector3>;

// `gain` times three rows of a Jacobian, which are zero beyond the first `dofs` columns.
struct Rows {
  const Jacobian& J;
  int first, dofs;
  double gain = 1;
};

// Writes the rows J a + drift = PD law. `error`, `velocity` and `drift` are in world axes; the
// task's rates are in the axes `reference`, and its rows along the axes `along`.
template <int N>
void track(Assembly& assembly, const Tracking<N>& p, const Rows& rows, const Vector3& error,
           const Vector3& velocity, const Vector3& drift, const Matrix3& reference,
           const Matrix3& along) {
  const Vector3 selected = (Vector3(p.axes).array() > 0).select(along.transpose() * error, 0);
  const Vector3 rest =
      reference * (Vector3(p.acceleration) + p.gains.damping * Vector3(p.velocity)) -
      p.gains.damping * velocity - drift;
  const Vector3 wanted = p.gains.on_error(selected.norm()) * selected + along.transpose() * rest;
  for (int i = 0; i < 3; ++i) {
    if (!(p.axes[i] > 0)) continue;
    const Vector3 gains = rows.gain * along.col(i);
    assembly.add_motion(rows.J, rows.first, gains, rows.dofs, wanted[i], wanted[i], p.axes[i]);
  }
}

// The motion of a frame as seen from a reference frame, in world axes. Its Jacobian is left in J.
struct Relative {
  Relative(Assembly& assembly, const Frame& frame, const Frame& reference)
      : pose(assembly.dynamics.pose(frame)), base(assembly.dynamics.pose(reference)) {
    const Dynamics& dynamics = assembly.dynamics;
    assembly.J.setZero();
    dynamics.add_jacobian(frame.body, pose.position, 1, assembly.J);
    twist = dynamics.twist(frame.body, pose.position);
    drift = dynamics.drift(frame.body, pose.position);
    if (reference.body == 0) return;
    dynamics.add_jacobian(reference.body, pose.position, -1, assembly.J);
    const Vector6 carried = dynamics.twist(reference.body, pose.position);
    twist -= carried;
    drift -= dynamics.drift(reference.body, pose.position);
    drift.head<3>() -= 2 * carried.tail<3>().cross(twist.head<3>());
    drift.tail<3>() -= carried.tail<3>().cross(twist.tail<3>());
  }

  Pose pose, base;
  Vector6 twist, drift;
};

template <int N>
class FrameTerm : public Term {
 public:
  using Parameters = Tracking<N>;

  // `unread` bytes follow the parameters.
  FrameTerm(const TermSpec& spec, const Sizes& sizes, std::size_t unread = 0)
      : p_(bind<Parameters>(spec, 1, unread)),
        frame_(spec.constants.frame("frame", sizes.bodies)),
        reference_(spec.constants.frame("reference", sizes.bodies)),
        local_(spec.constants.integer("local")) {}
  int max_rows() const override { return 3; }

 protected:
  // `first` is 0 for the linear rows and 3 for the angular.
  void write_rows(Assembly& assembly, const Relative& motion, const Vector3& error, int first) {
    const Dynamics& dynamics = assembly.dynamics;
    const int dofs = std::max(dynamics.dofs_of(frame_.body), dynamics.dofs_of(reference_.body));
    track(assembly, p_, {assembly.J, first, dofs}, error, motion.twist.segment<3>(first),
          motion.drift.segment<3>(first), motion.base.rotation,
          local_ ? motion.pose.rotation : motion.base.rotation);
  }

  Tracking<N>& p_;
  Frame frame_, reference_;
  bool local_;
};

class Position : public FrameTerm<3> {
 public:
  using FrameTerm::FrameTerm;

  void write(Assembly& assembly) override {
    const Relative motion(assembly, frame_, reference_);
    const Vector3 offset = motion.pose.position - motion.base.position;
    if (p_.hold) Map3(p_.target) = motion.base.rotation.transpose() * offset;
    p_.hold = 0;
    write_rows(assembly, motion, motion.base.rotation * Vector3(p_.target) - offset, 0);
  }
};

// A position that also carries the goal to which its target leads, into the tick's record.
class Reach : public Position {
 public:
  struct Parameters {
    Tracking<3> tracking;
    double goal[3];

    void declare(Fields& f) const {
      tracking.declare(f);
      f.add("goal", goal);
    }
  };

  Reach(const TermSpec& spec, const Sizes& sizes)
      : Position(spec, sizes, sizeof(Parameters::goal)) {}
};

class Orientation : public FrameTerm<4> {
 public:
  using FrameTerm::FrameTerm;

  void write(Assembly& assembly) override {
    const Relative motion(assembly, frame_, reference_);
    const Eigen::Quaterniond now(motion.base.rotation.transpose() * motion.pose.rotation);
    if (p_.hold) Eigen::Map<Eigen::Vector4d>(p_.target) << now.w(), now.vec();
    p_.hold = 0;
    Eigen::Quaterniond target(p_.target[0], p_.target[1], p_.target[2], p_.target[3]);
    target.coeffs() /= target.norm();
    const Eigen::AngleAxisd turn(target * now.conjugate());
    write_rows(assembly, motion, motion.base.rotation * (turn.angle() * turn.axis()), 3);
  }
};

// Turns a frame's z axis onto the line of sight to a point. That line turns as either end moves.
class Gaze : public Term {
 public:
  using Parameters = Tracking<3>;

  Gaze(const TermSpec& spec, const Sizes& sizes)
      : p_(bind<Parameters>(spec)), frame_(spec.constants.frame("frame", sizes.bodies)) {}
  int max_rows() const override { return 3; }

  void write(Assembly& assembly) override {
    const Relative eye(assembly, frame_, Frame{});
    const Vector3 axis = eye.pose.rotation.col(2), spin = eye.twist.tail<3>();
    if (p_.hold) Map3(p_.target) = eye.pose.position + axis;
    p_.hold = 0;
    const Vector3 offset = Vector3(p_.target) - eye.pose.position;
    const Vector3 sight = offset.isZero() ? axis : offset.normalized();
    const Vector3 lever = sight / std::max(offset.norm(), kNearest);
    const Vector3 velocity = Vector3(p_.velocity) - eye.twist.head<3>();
    const Vector3 turning = lever.cross(velocity);
    const Vector3 turning_drift = lever.cross(Vector3(p_.acceleration) - eye.drift.head<3>()) -
                                  2 * lever.dot(velocity) * turning;
    auto J = assembly.J.bottomRows<3>();
    for (int i = 0; i < assembly.nv; ++i) J.col(i) += lever.cross(assembly.J.col(i).head<3>());

    const Vector3 normal = axis.cross(sight);
    const double angle = std::atan2(normal.norm(), axis.dot(sight));
    // For a point straight behind, any way round will do.
    const Vector3 hinge = normal.isZero() ? Vector3(eye.pose.rotation.col(0)) : normal.normalized();
    const Vector3 rolling = spin.dot(axis) * spin.cross(axis);
    Tracking<3> steady = p_;
    Map3(steady.velocity).setZero();
    Map3(steady.acceleration).setZero();
    track(assembly, steady, {assembly.J, 3, assembly.nv}, angle * hinge, spin - turning,
          eye.drift.tail<3>() - rolling - turning_drift, Matrix3::Identity(), eye.pose.rotation);
  }

 private:
  static constexpr double kNearest = 0.02;  // m: a nearer point would swing the line without bound
  Tracking<3>& p_;
  const Frame frame_;
};

class CenterOfMass : public Term {
 public:
  using Parameters = Tracking<3>;

  CenterOfMass(const TermSpec& spec, const Sizes&) : p_(bind<Parameters>(spec)) {}
  int max_rows() const override { return 3; }

  void write(Assembly& assembly) override {
    const Dynamics& dynamics = assembly.dynamics;
    if (p_.hold) Map3(p_.target) = dynamics.com;
    p_.hold = 0;
    const double per_mass = 1 / dynamics.mass;
    track(assembly, p_, {dynamics.momentum_jacobian, 0, assembly.nv, per_mass},
          Vector3(p_.target) - dynamics.com, per_mass * dynamics.momentum.head<3>(),
          per_mass * dynamics.momentum_drift.head<3>(), Matrix3::Identity(), Matrix3::Identity());
  }

 private:
  Tracking<3>& p_;
};

class AngularMomentum : public Term {
 public:
  struct Parameters {
    Common common;
    double gain, target[3], rate[3], axes[3];

    void declare(Fields& f) const {
      f.add(common).add("gain", gain).add("target", target).add("rate", rate).add("axes", axes);
    }
  };

  AngularMomentum(const TermSpec& spec, const Sizes&)
      : p_(bind<Parameters>(spec)), inertia_(spec.constants.number("inertia")) {}
  int max_rows() const override { return 3; }

  void write(Assembly& assembly) override {
    const Dynamics& dynamics = assembly.dynamics;
    const Vector3 wanted = Vector3(p_.rate) - dynamics.momentum_drift.tail<3>() +
                           p_.gain * (Vector3(p_.target) - dynamics.momentum.tail<3>());
    for (int i = 0; i < 3; ++i) {
      if (!(p_.axes[i] > 0)) continue;
      assembly.add_copy(dynamics.momentum_jacobian.row(3 + i).data(), {0, assembly.nv}, wanted[i],
                        wanted[i], p_.axes[i] / inertia_);
    }
  }

 private:
  const Parameters& p_;
  const double inertia_;  // typical of the robot: it makes these rows comparable with rad/s²
};

class Posture : public Term {
 public:
  using Parameters = PostureParameters;
  using Item = JointTarget;

  Posture(const TermSpec& spec, const Sizes& sizes)
      : p_(bind<Parameters>(spec, sizes.joints, sizeof(Item))), count_(sizes.joints) {}
  int max_rows() const override { return count_; }

  // Each joint's speed is capped by itself, so one that a higher task holds away from its target
  // does not slow the others.
  void write(Assembly& assembly) override {
    const Arrays& mj = assembly.dynamics.mj;
    for (int i = 0; i < count_; ++i) {
      const Item& item = items<Item>(p_)[i];
      if (!(item.weights > 0)) continue;
      const Joint& joint = assembly.joints[i];
      const double error = item.target - mj.qpos[joint.qpos];
      const double wanted = item.acceleration + p_.gains.on_error(std::abs(error)) * error +
                            p_.gains.damping * (item.velocity - mj.qvel[joint.dof]);
      assembly.add_unit_row(joint.dof, wanted, wanted, item.weights);
    }
  }

 private:
  const Parameters& p_;
  const int count_;
};

// One joint follows a quartic of another, as in MuJoCo's joint equality.
class Coupling : public Term {
 public:
  struct Parameters {
    Common common;
    Gains gains;

    void declare(Fields& f) const { f.add(common).add(gains); }
  };

  Coupling(const TermSpec& spec, const Sizes& sizes) : p_(bind<Parameters>(spec)) {
    const Constants& constants = spec.constants;
    for (int k = 0; k < 2; ++k) {
      qpos_[k] = constants.index("qpos", sizes.nq, k);
      dof_[k] = constants.index("dof", sizes.nv, k);
      zero_[k] = constants.numbers("zero").at(k);
    }
    for (int k = 0; k < 5; ++k) c_[k] = constants.numbers("polynomial").at(k);
  }
  int max_rows() const override { return 1; }

  void write(Assembly& assembly) override {
    const Arrays& mj = assembly.dynamics.mj;
    const double x = mj.qpos[qpos_[1]] - zero_[1], v = mj.qvel[dof_[1]];
    const double value = c_[0] + x * (c_[1] + x * (c_[2] + x * (c_[3] + x * c_[4])));
    const double slope = c_[1] + x * (2 * c_[2] + x * (3 * c_[3] + x * 4 * c_[4]));
    const double curvature = 2 * c_[2] + x * (6 * c_[3] + x * 12 * c_[4]);
    const double error = value - (mj.qpos[qpos_[0]] - zero_[0]);
    double* row = assembly.row({std::min(dof_[0], dof_[1]), std::max(dof_[0], dof_[1]) + 1});
    row[dof_[0]] += 1;
    row[dof_[1]] -= slope;
    assembly.add_equality(curvature * v * v + p_.gains.on_error(std::abs(error)) * error +
                          p_.gains.damping * (slope * v - mj.qvel[dof_[0]]));
  }

 private:
  const Parameters& p_;
  int qpos_[2], dof_[2];  // the follower, then the leader
  double zero_[2], c_[5];
};

}  // namespace

std::vector<Kind> motion_kinds() {
  return {Kind::of<Position>("position"),
          Kind::of<Reach>("reach"),
          Kind::of<Orientation>("orientation"),
          Kind::of<Gaze>("gaze"),
          Kind::of<CenterOfMass>("center_of_mass"),
          Kind::of<AngularMomentum>("angular_momentum"),
          Kind::of<Posture>("posture"),
          Kind::of<Coupling>("coupling")};
}

}  // namespace surefoot
