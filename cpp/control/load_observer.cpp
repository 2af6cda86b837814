// Estimates the loads that the controller was not told about, and makes up for them in the bias.
//
// What the joint torques leave unexplained of M a + bias is the world's doing (De Luca and Mattone
// 2005). An arm's share of it gives the wrench on its hand, a leg's that on its foot, and what is
// then left of the base's acts on the body. All that it remembers is among its parameters.
#include <Eigen/Cholesky>
#include <algorithm>
#include <utility>

#include "control/assembly.hpp"
#include "control/term.hpp"

namespace surefoot {
namespace {

using Matrix6 = Eigen::Matrix<double, 6, 6>;
using Map3 = Eigen::Map<Vector3>;
using Map6 = Eigen::Map<Vector6>;

Vector3 shortened(const Vector3& vector, double most) {
  return vector.norm() > most ? Vector3(vector * (most / vector.norm())) : vector;
}

// A wrench about a point from which `arm` leads to its own.
Vector6 moved(Vector6 wrench, const Vector3& arm) {
  wrench.tail<3>() += arm.cross(wrench.head<3>());
  return wrench;
}

// The twist that a degree of freedom gives to a world point.
Vector6 axis_at(const Arrays& mj, int dof, const Vector3& point) {
  const Vector3 spin(mj.cdof + 6 * dof), slide(mj.cdof + 6 * dof + 3);
  const Vector3 origin(mj.subtree_com + 3 * mj.body_rootid[mj.dof_bodyid[dof]]);
  return (Vector6() << slide + spin.cross(point - origin), spin).finished();
}

void subtract(const Dynamics& dynamics, int body, const Vector3& point, const Vector6& wrench,
              Vector& forces) {
  for (int dof = dynamics.dofs_of(body) - 1; dof >= 0; dof = dynamics.mj.dof_parentid[dof]) {
    forces[dof] -= axis_at(dynamics.mj, dof, point).dot(wrench);
  }
}

class LoadObserver : public Term {
  static constexpr int kWaist = 4, kChannels = 6 + kWaist, kBins = 7;
  using Channels = Eigen::Matrix<double, kChannels, 1>;

 public:
  struct Parameters {
    Common common;
    double elapsed;  // since the torques were given. A tick clears it.
    double heeds;    // whether to make up for the loads on the hands and the body
    // For each hand: whether to make up for its load; a direction along which it presses, or zero;
    // and the force that it is to meet along that.
    double busy[2], normals[6], presses[2];
    double shed[2];    // above zero its estimate stands still, and this share of it is left out
    double palms[6];   // unless zero: the point in its frame at which a force alone is taken to act
    double hands[12];  // the wrench on each
    double body[kChannels];  // the lasting wrench on the pelvis, then the torques on the waist
    double trust;            // the share of those that is made up for
    double total[6];         // all that is made up for, about the CoM and smoothed
    double age, bin_age, bin_time, bin[kChannels], bins[kBins * kChannels], median[kChannels];

    void declare(Fields& f) const {
      f.add(common).add("elapsed", elapsed).add("heeds", heeds);
      f.add("busy", busy).add("normals", normals);
      f.add("shed", shed).add("palms", palms);
      f.add("presses", presses).add("hands", hands).add("body", body).add("trust", trust);
      f.add("total", total).add("age", age).add("bin_age", bin_age).add("bin_time", bin_time);
      f.add("bin", bin).add("bins", bins).add("median", median);
    }
  };

  struct Item {
    double torque, driven, load;  // by joint: last given; whether to make up for its load; that
    double velocity, impulse;     // by degree of freedom

    void declare(Fields& f) const {
      f.add("torque", torque).add("driven", driven).add("load", load);
      f.add("velocity", velocity).add("impulse", impulse);
    }
  };

  LoadObserver(const TermSpec& spec, const Sizes& sizes)
      : p_(bind<Parameters>(spec, sizes.nv, sizeof(Item))),
        item_(const_cast<Item*>(items<Item>(p_))),
        pelvis_(spec.constants.frame("pelvis", sizes.bodies)),
        weight_(spec.constants.number("weight")),
        height_(spec.constants.number("height")),
        frequency_(spec.constants.number("frequency")),
        noticed_(std::max(kNoticed * weight_, spec.constants.number("stiction") / height_)),
        change_(sizes.nv),
        left_(sizes.nv) {
    const Constants& given = spec.constants;
    const auto joints = [&](const std::string& name) {
      std::vector<int> found(given.numbers(name.c_str()).size());
      for (int i = 0; i < static_cast<int>(found.size()); ++i)
        found[i] = given.index(name.c_str(), sizes.joints, i);
      return found;
    };
    for (auto [limbs, kind] : {std::pair{&arms_, "arm"}, std::pair{&legs_, "leg"}}) {
      for (int i = 0; i < given.index((kind + std::string("s")).c_str(), 3); ++i) {
        const std::string name = kind + std::to_string(i);
        limbs->push_back({given.frame(name, sizes.bodies), joints(name)});
      }
    }
    waist_ = joints("waist");
    if (waist_.size() > kWaist) waist_.resize(kWaist);
  }
  int max_rows() const override { return 0; }

  void write(Assembly& assembly) override {
    const double elapsed = std::exchange(p_.elapsed, 0.0);
    accumulate(assembly, elapsed);
    if (p_.age > kPeriod - assembly.dt / 2) estimate(assembly);
    const Vector6 total = make_up(assembly);
    Map6(p_.total) += std::min(kLeaning * frequency_ * elapsed, 1.0) * (total - Vector6(p_.total));
  }

 private:
  // Times are in s, rates in sqrt(g/z), forces in weights and lengths in z, the CoM's height.
  static constexpr double kPeriod = 0.01;  // between estimates
  static constexpr double kBin = 0.05;     // the median of the bins ignores what lasts under three
  static constexpr double kForceRate = 4, kMomentRate = 2, kJointRate = 6, kBodyRate = 2;
  static constexpr double kLeaning = 3;
  static constexpr double kMostPush = 0.25, kMostWeight = 1;
  static constexpr double kNoticed = 0.02;    // a tipping moment below this is left to balance
  static constexpr double kVertical = 0.25;   // what a vertical force counts for, beside that
  static constexpr double kBorne = 0.3;       // feet that bear less are in the air
  static constexpr double kForgetting = 0.8;  // what a bin with no estimate keeps of the last
  static constexpr double kAtStop = 0.005;    // rad: an end stop may then bear some of the torque
  // The spreads by which the least squares weigh a joint's torque against the wrenches.
  static constexpr double kTorque = 0.002, kHandLever = 0.05, kSoleLever = 0.03, kUnknown = 0.15;

  struct Limb {
    Frame end;
    std::vector<int> joints;
  };

  void accumulate(const Assembly& assembly, double elapsed) {
    const Arrays& mj = assembly.dynamics.mj;
    for (int i = 0; i < mj.nv; ++i) {
      change_[i] = mj.qvel[i] - std::exchange(item_[i].velocity, mj.qvel[i]);
    }
    if (!(elapsed > 0) || change_.isZero(0)) return;  // a state that comes again tells nothing
    left_ = elapsed * assembly.bias;
    for (int i = 0; i < mj.nv; ++i) {
      const int first = mj.M_rowadr[i], diagonal = first + mj.M_rownnz[i] - 1;
      double sum = mj.M[diagonal] * change_[i];
      for (int k = first; k < diagonal; ++k) {
        sum += mj.M[k] * change_[mj.M_colind[k]];
        left_[mj.M_colind[k]] += mj.M[k] * change_[i];
      }
      left_[i] += sum;
    }
    const Item* item = item_;
    for (const Joint& joint : assembly.joints) left_[joint.dof] -= elapsed * item++->torque;
    if (!std::isfinite(left_.sum())) return;
    for (int i = 0; i < mj.nv; ++i) item_[i].impulse += left_[i];
    p_.age += elapsed;
  }

  void estimate(const Assembly& assembly) {
    const double period = std::exchange(p_.age, 0.0);
    const auto step = [&](double rate) { return -std::expm1(-rate * frequency_ * period); };
    for (int i = 0; i < assembly.nv; ++i) left_[i] = std::exchange(item_[i].impulse, 0.0) / period;
    for (std::size_t i = 0; i < arms_.size(); ++i) {
      estimate_hand(assembly, i, step(kForceRate), step(kMomentRate));
    }
    const double joint_step = step(kJointRate);
    Item* item = item_;
    for (const Joint& joint : assembly.joints) {
      const double felt = std::clamp(left_[joint.dof], -joint.torque_limit, joint.torque_limit);
      item->load = item->driven ? item->load + joint_step * (felt - item->load) : 0;
      ++item;
    }
    Channels sample;
    if (p_.heeds && legs_.size() == 2 && sample_body(assembly, sample)) {
      Eigen::Map<Channels>(p_.bin) += period * sample;
      p_.bin_time += period;
    }
    if ((p_.bin_age += period) > kBin - kPeriod / 2) close_bin();
    Eigen::Map<Channels>(p_.body) += step(kBodyRate) * (Channels(p_.median) - Channels(p_.body));
    const Vector6 tipping = moved(Vector6(p_.body), height_ * Vector3::UnitZ());
    const double size =
        std::max(tipping.segment<2>(3).norm() / height_, kVertical * std::abs(tipping[2]));
    const double share = std::clamp(size / noticed_ - 1, 0.0, 1.0);
    p_.trust = share * share * (3 - 2 * share);
  }

  Frame palm(std::size_t side) const {
    Frame frame = arms_[side].end;
    frame.offset += frame.rotation * Vector3(p_.palms + 3 * side);
    return frame;
  }

  bool at_stop(const Assembly& assembly, int index) const {
    const Joint& joint = assembly.joints[index];
    const double q = assembly.dynamics.mj.qpos[joint.qpos];
    return q < joint.lower + kAtStop || q > joint.upper - kAtStop;
  }

  // What the arm cannot feel, as a force along it when it is straight, stays as it was.
  void estimate_hand(const Assembly& assembly, std::size_t side, double force, double moment) {
    const Dynamics& dynamics = assembly.dynamics;
    const Limb& arm = arms_[side];
    const Vector3 point = dynamics.pose(palm(side)).position;
    Map6 wrench(p_.hands + 6 * side);
    Matrix6 normal = Matrix6::Zero();
    Vector6 pull = Vector6::Zero();
    normal.diagonal().head<3>().setConstant(std::pow(kTorque * height_ / kUnknown, 2));
    normal.diagonal().tail<3>().setConstant(std::pow(kTorque / kUnknown / kHandLever, 2));
    // An arm of few joints cannot tell a moment from a force, and takes it for a force.
    const int felt = arm.joints.size() < 6 || !Vector3(p_.palms + 3 * side).isZero(0) ? 3 : 6;
    wrench.tail(6 - felt).setZero();
    for (int index : arm.joints) {
      if (at_stop(assembly, index)) continue;
      const int dof = assembly.joints[index].dof;
      Vector6 axis = axis_at(dynamics.mj, dof, point);
      axis.tail(6 - felt).setZero();
      normal += axis * axis.transpose();
      pull += axis * (left_[dof] - axis.dot(wrench));
    }
    if (p_.shed[side] > 0) pull.setZero();
    const Vector6 change = normal.llt().solve(pull);
    const double most = kMostPush * weight_;
    wrench.head<3>() = shortened(wrench.head<3>() + force * change.head<3>(), most);
    wrench.tail<3>() =
        shortened(wrench.tail<3>() + moment * change.tail<3>(), most * kUnknown * height_);
    if (p_.heeds && p_.busy[side]) subtract(dynamics, arm.end.body, point, wrench, left_);
  }

  // False while the legs' torques do not tell what the feet bear.
  bool sample_body(const Assembly& assembly, Channels& sample) {
    const Dynamics& dynamics = assembly.dynamics;
    const Arrays& mj = dynamics.mj;
    const Vector3 centre = dynamics.pose(pelvis_).position;
    const Pose base = dynamics.pose({mj.dof_bodyid[0]});
    Vector6 total;  // a free joint's moment is in its body's axes
    total << left_.head<3>(), base.rotation * left_.segment<3>(3);
    total = moved(total, base.position - centre);

    Eigen::Matrix<double, 12, 12> normal = Eigen::Matrix<double, 12, 12>::Zero();
    Eigen::Matrix<double, 12, 1> pull = Eigen::Matrix<double, 12, 1>::Zero();
    Eigen::Matrix<double, 6, 12> carried;  // from the feet's wrenches to their sum on the pelvis
    Vector3 soles[2];
    for (int side = 0; side < 2; ++side) {
      soles[side] = dynamics.pose(legs_[side].end).position;
      for (int i = 0; i < 6; ++i)
        carried.col(6 * side + i) = moved(Vector6::Unit(i), soles[side] - centre);
      auto own = normal.block<6, 6>(6 * side, 6 * side);
      if (legs_[side].joints.size() < 6) {  // a foot that cannot roll rests on a line
        const Vector3 along = dynamics.pose(legs_[side].end).rotation.col(0);
        own.bottomRightCorner<3, 3>() =
            std::pow(kTorque / kSoleLever, 2) * along * along.transpose();
      }
      for (int index : legs_[side].joints) {
        if (at_stop(assembly, index)) return false;
        const int dof = assembly.joints[index].dof;
        const Vector6 axis = axis_at(mj, dof, soles[side]);
        own += axis * axis.transpose();
        pull.segment<6>(6 * side) += axis * left_[dof];
      }
    }
    // What a straight knee leaves open is settled by taking the body's load to be as it was.
    Vector6 weights = Vector6::Constant(std::pow(kTorque / kUnknown, 2));
    weights.head<3>() *= height_ * height_;
    const Eigen::Matrix<double, 12, 6> weighted = carried.transpose() * weights.asDiagonal();
    normal += weighted.lazyProduct(carried);
    pull += weighted * (total - Vector6(p_.body));
    const Eigen::Matrix<double, 12, 1> feet = normal.llt().solve(pull);
    if (!(feet[2] + feet[8] > kBorne * weight_)) return false;

    sample << total - carried * feet, Eigen::Matrix<double, kWaist, 1>::Zero();
    subtract(dynamics, pelvis_.body, centre, sample.head<6>(), left_);
    for (int side = 0; side < 2; ++side)
      subtract(dynamics, legs_[side].end.body, soles[side], feet.segment<6>(6 * side), left_);
    for (std::size_t i = 0; i < waist_.size(); ++i) {
      if (!at_stop(assembly, waist_[i])) sample[6 + i] = left_[assembly.joints[waist_[i]].dof];
    }
    return true;
  }

  void close_bin() {
    Channels mean = kForgetting * Channels(p_.median);
    if (p_.bin_time > 0) mean = Channels(p_.bin) / p_.bin_time;
    for (int i = 0; i < kChannels; ++i) {
      double* const past = p_.bins + kBins * i;
      std::rotate(past, past + 1, past + kBins);
      past[kBins - 1] = mean[i];
      double sorted[kBins];
      std::partial_sort_copy(past, past + kBins, sorted, sorted + kBins);
      p_.median[i] = sorted[kBins / 2];
      p_.bin[i] = 0;
    }
    const double most = kMostPush * weight_;
    const double lift = std::clamp(p_.median[2], -kMostWeight * weight_, most);
    Map3(p_.median) = shortened({p_.median[0], p_.median[1], 0}, most) + lift * Vector3::UnitZ();
    Map3(p_.median + 3) = shortened(Vector3(p_.median + 3), most * height_);
    p_.bin_age = p_.bin_time = 0;
  }

  // Returns the sum of the wrenches, about the centre of mass.
  Vector6 make_up(Assembly& assembly) const {
    const Dynamics& dynamics = assembly.dynamics;
    Vector6 total = Vector6::Zero();
    const auto apply = [&](const Frame& frame, const Vector6& wrench) {
      const Vector3 point = dynamics.pose(frame).position;
      subtract(dynamics, frame.body, point, wrench, assembly.bias);
      total += moved(wrench, point - dynamics.com);
    };
    for (std::size_t side = 0; side < arms_.size(); ++side) {
      if (!p_.heeds || !p_.busy[side]) continue;
      Vector6 wrench = (1 - p_.shed[side]) * Vector6(p_.hands + 6 * side);
      const Vector3 normal(p_.normals + 3 * side);
      wrench.head<3>() += normal * (p_.presses[side] - normal.dot(wrench.head<3>()));
      apply(palm(side), wrench);
    }
    if (p_.trust > 0) apply(pelvis_, p_.trust * Vector6(p_.body));
    for (std::size_t i = 0; i < waist_.size(); ++i) {
      if (item_[waist_[i]].driven) continue;
      assembly.bias[assembly.joints[waist_[i]].dof] -= p_.trust * p_.body[6 + i];
    }
    const Item* item = item_;
    for (const Joint& joint : assembly.joints) assembly.bias[joint.dof] -= item++->load;
    return total;
  }

  Parameters& p_;
  Item* const item_;
  const Frame pelvis_;
  const double weight_, height_, frequency_;
  const double noticed_;  // the least load on the body that cannot be the legs' own dry friction
  std::vector<Limb> arms_, legs_;
  std::vector<int> waist_;
  Vector change_,
      left_;  // by degree of freedom: of the velocity, and the force yet to be explained
};

}  // namespace

std::vector<Kind> observer_kinds() { return {Kind::of<LoadObserver>("load_observer")}; }

}  // namespace surefoot
