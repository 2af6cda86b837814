// Terms on contact wrenches, and rows that Python computed.
#include "control/assembly.hpp"
#include "control/term.hpp"

namespace surefoot {
namespace {

// A target for the world wrench of one contact.
class ContactForce : public Term {
 public:
  struct Parameters {
    Common common;
    double force[3], moment[3], axes[3], moment_axes[3];

    void declare(Fields& f) const {
      f.add(common)
          .add("force", force)
          .add("moment", moment)
          .add("axes", axes)
          .add("moment_axes", moment_axes);
    }
  };

  ContactForce(const TermSpec& spec, const Sizes& sizes)
      : p_(bind<Parameters>(spec)), contact_(spec.constants.index("contact", sizes.contacts)) {}
  int max_rows() const override { return 6; }

  void write(Assembly& assembly) override {
    const Touch& touch = assembly.touches[contact_];
    for (int i = 0; i < 6 && touch.enabled(); ++i) {
      const double weight = i < 3 ? p_.axes[i] : p_.moment_axes[i - 3];
      if (!(weight > 0)) continue;
      touch.add_to(assembly.row(), Vector6::Unit(i));
      const double wanted = i < 3 ? p_.force[i] : p_.moment[i - 3];
      assembly.add_equality(wanted, weight / assembly.dynamics.mass);
    }
  }

 private:
  const Parameters& p_;
  const int contact_;
};

// The ground contacts' wrenches have no horizontal moment about a target point.
class Zmp : public Term {
 public:
  struct Parameters {
    Common common;
    double target[3];

    void declare(Fields& f) const { f.add(common).add("target", target); }
  };

  Zmp(const TermSpec& spec, const Sizes&)
      : p_(bind<Parameters>(spec)), length_(spec.constants.number("length")) {}
  int max_rows() const override { return 2; }

  void write(Assembly& assembly) override {
    for (int i = 0; i < 2; ++i) {
      double* row = assembly.row();
      for (const Touch& touch : assembly.touches) {
        if (touch.faces_up()) touch.add_moment_to(row, Vector3::Unit(i), Vector3(p_.target));
      }
      assembly.add_equality(0, 1 / (assembly.dynamics.mass * length_));
    }
  }

 private:
  const Parameters& p_;
  const double length_;  // of the robot: it makes these rows comparable with m/s²
};

// Each item is followed by its row's coefficients on the accelerations, on the joint torques if the
// term has them, and on the world wrenches of the contacts that it lists.
class GivenRows : public Term {
 public:
  struct Parameters {
    Common common;
    // Only Python's laws read the rest. They are here so that a tick's record holds them.
    Gains gains;
    Barrier barrier;
    double gain, margin, error;

    void declare(Fields& f) const {
      f.add(common).add(gains).add(barrier).add("gain", gain).add("margin", margin);
      f.add("error", error);
    }
  };
  struct Item {
    double lower, upper;

    void declare(Fields& f) const { f.add("lower", lower).add("upper", upper); }
  };

  GivenRows(const TermSpec& spec, const Sizes& sizes)
      : count_(spec.constants.integer("rows")),
        torques_(spec.constants.integer("has_torques") ? sizes.joints : 0) {
    const int contacts = static_cast<int>(spec.constants.numbers("contacts").size());
    for (int i = 0; i < contacts; ++i) {
      contacts_.push_back(spec.constants.index("contacts", sizes.contacts, i));
    }
    width_ = kBounds + sizes.nv + torques_ + 6 * contacts;
    rows_ = items<double>(bind<Parameters>(spec, count_, width_ * sizeof(double)));
  }
  int max_rows() const override { return count_; }

  void write(Assembly& assembly) override {
    for (int i = 0; i < count_; ++i) {
      const Item& bounds = *reinterpret_cast<const Item*>(rows_ + i * width_);
      const double* given = rows_ + i * width_ + kBounds;
      const double* next = given + assembly.nv;
      double* row = assembly.row();
      std::copy_n(given, assembly.nv, row);
      double bias = 0;
      for (int j = 0; j < torques_; ++j, ++next) {
        if (*next == 0) continue;
        assembly.add_force(row, assembly.joints[j].dof, *next);
        bias += *next * assembly.bias[assembly.joints[j].dof];
      }
      for (int contact : contacts_) {
        assembly.touches[contact].add_to(row, Vector6(next));
        next += 6;
      }
      assembly.add(bounds.lower - bias, bounds.upper - bias);
    }
  }

 private:
  static constexpr int kBounds = sizeof(Item) / sizeof(double);
  const double* rows_;
  int count_, torques_, width_;
  std::vector<int> contacts_;
};

// A known world wrench on a frame. It writes no rows: it changes the bias.
class Load : public Term {
 public:
  struct Parameters {
    Common common;
    double wrench[6];

    void declare(Fields& f) const { f.add(common).add("wrench", wrench); }
  };

  Load(const TermSpec& spec, const Sizes& sizes)
      : p_(bind<Parameters>(spec)), frame_(spec.constants.frame("frame", sizes.bodies)) {}
  int max_rows() const override { return 0; }

  void write(Assembly& assembly) override {
    const Dynamics& dynamics = assembly.dynamics;
    assembly.J.setZero();
    dynamics.add_jacobian(frame_.body, dynamics.pose(frame_).position, 1, assembly.J);
    for (int i = 0; i < 6; ++i)
      assembly.bias -= p_.wrench[i] * assembly.J.row(i).head(assembly.nv).transpose();
  }

 private:
  const Parameters& p_;
  const Frame frame_;
};

}  // namespace

std::vector<Kind> general_kinds() {
  return {Kind::of<ContactForce>("contact_force"), Kind::of<Zmp>("zmp"),
          Kind::of<GivenRows>("rows"), Kind::of<Load>("load")};
}

}  // namespace surefoot
