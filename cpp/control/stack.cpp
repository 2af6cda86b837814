#include "control/stack.hpp"

#include <algorithm>

namespace surefoot {
namespace {

// The scale of a force within a loop or coupling, in m/s² of the robot's mass. It is large because
// such forces cost nothing.
constexpr double kInternalForceScale = 10;

// Damping alone lets a task that is out of reach creep into its singularity, where the freedom that
// it leaves is undefined and the lower levels chatter. So damped levels lean towards the stance,
// which stops them just short of it. A level that is met is not affected.
constexpr double kLeanStiffness = 60;  // 1/s²
constexpr double kMostLean = 50;       // rad/s²
constexpr double kSoftening = 20;

}  // namespace

Stack::Stack(const Dynamics& dynamics, const Joints& joints, const StackSettings& settings,
             SharedArray torque_range, const std::vector<TermSpec>& contacts,
             const std::vector<TermSpec>& constraints, const std::vector<LevelSpec>& levels)
    : dynamics_(dynamics),
      joints_(joints),
      settings_(settings),
      torque_range_(std::move(torque_range)),
      contact_count_(static_cast<int>(contacts.size())),
      constraint_end_(static_cast<int>(contacts.size() + constraints.size())),
      capacity_(create_terms(contacts, constraints, levels)),
      constraints_({dynamics.mj.nv, capacity_.unknowns - dynamics.mj.nv, 1}),
      problem_(capacity_),
      constraint_sources_(capacity_.unknowns),
      sources_(capacity_.rows),
      repeats_(capacity_.unknowns - dynamics.mj.nv),
      assembly_(dynamics, joints_, settings.dt),
      solver_(capacity_),
      unknowns_(Vector::Zero(padded(capacity_.unknowns))),
      lean_(unknowns_) {
  const int nv = dynamics.mj.nv, count = static_cast<int>(joints.size());
  if (torque_range_.size != 2 * count) throw std::invalid_argument("wrong size of torque range");
  assembly_.force.setZero(nv, padded(capacity_.unknowns));
  assembly_.scale.resize(padded(capacity_.unknowns));
  assembly_.least_torque = torque_range_.data.get();
  assembly_.most_torque = assembly_.least_torque + count;
  place_inertia();
  assembly_.touches.resize(contact_count_);
  for (int i = 0; i < contact_count_; ++i) {
    assembly_.touches[i].corners.resize(contact(i).corner_count());
  }

  int parameters = 0, next = 0;
  for (const auto& term : terms_) parameters += term->parameter_count();
  const auto take = [&](const char* name, int size) {
    layout.places[name] = {next, next + size};
    return (next += size) - size;
  };
  layout.torque = take("torque", count);
  layout.position = take("position", count);
  layout.velocity = take("velocity", count);
  layout.acceleration = take("acceleration", nv);
  layout.base_wrench = take("base_wrench", 6);
  layout.wrenches = take("wrenches", 6 * contact_count_);
  layout.x = take("x", capacity_.unknowns);
  layout.firmness = take("firmness", capacity_.levels);
  layout.qpos = take("qpos", dynamics.mj.nq);
  layout.qvel = take("qvel", nv);
  layout.torque_range = take("torque_range", 2 * count);
  layout.parameters = take("parameters", parameters);
  record = Vector::Zero(next);
}

Capacity Stack::create_terms(const std::vector<TermSpec>& contacts,
                             const std::vector<TermSpec>& constraints,
                             const std::vector<LevelSpec>& levels) {
  const Arrays& mj = dynamics_.mj;
  const Sizes sizes{mj.nq,          mj.nv,     mj.nbody, static_cast<int>(joints_.size()),
                    contact_count_, mj.ntendon};
  for (int dof = settings_.base_driven ? 6 : 0; dof < mj.nv; ++dof) {
    const auto drives = [dof](const Joint& joint) { return joint.dof == dof; };
    if (std::none_of(joints_.begin(), joints_.end(), drives)) unactuated_.push_back(dof);
  }
  int cone_rows = 0, constraint_rows = 0;
  for (int i = 0; i < contact_count_; ++i) {
    terms_.push_back(std::make_unique<Contact>(contacts[i], sizes));
    contact(i).set_index(i);
    cone_rows += contact(i).max_cone_rows();
  }
  for (const TermSpec& spec : constraints) terms_.push_back(make_term(spec, sizes));
  for (const auto& term : terms_) constraint_rows += term->max_rows();

  Capacity capacity{mj.nv + constraint_rows};
  capacity.add_level(static_cast<int>(unactuated_.size()), false);
  capacity.add_level(cone_rows, false);
  capacity.add_level(constraint_rows, true);
  for (const LevelSpec& level : levels) {
    const int first = static_cast<int>(terms_.size());
    int rows = 0;
    for (const TermSpec& spec : level.terms) {
      terms_.push_back(make_term(spec, sizes));
      rows += terms_.back()->max_rows();
    }
    levels_.push_back({first, static_cast<int>(terms_.size()), level.pull});
    capacity.add_level(rows, level.pull < kInfinity);
  }
  return capacity;
}

// Where MuJoCo's sparse inertia matrix goes in the force's rows.
void Stack::place_inertia() {
  const Arrays& mj = dynamics_.mj;
  const int stride = static_cast<int>(assembly_.force.cols());
  inertia_spans_.resize(mj.nv);
  for (int i = 0; i < mj.nv; ++i) {
    for (int k = mj.M_rowadr[i]; k < mj.M_rowadr[i] + mj.M_rownnz[i]; ++k) {
      const int j = mj.M_colind[k];
      inertia_entries_.push_back({k, i * stride + j, j * stride + i});
      inertia_spans_[j].end = i + 1;
    }
  }
}

void Stack::assemble() {
  compute_bias();
  write_constraints();
  problem_.clear(assembly_.nv + constraints_.rows);
  compute_forces();
  choose_center();
  assembly_.direct(problem_, sources_);
  write_physics();
  for (const Range& level : levels_) write_level(level);
  problem_.valid =
      problem_.valid && constraints_.valid && all_finite(assembly_.bias.data(), assembly_.nv);
}

void Stack::compute_bias() {
  const Arrays& mj = dynamics_.mj;
  for (int dof = 0; dof < mj.nv; ++dof) {
    const double extra_gravity =
        Vector3(settings_.extra_gravity.data()).dot(dynamics_.momentum_jacobian.col(dof).head<3>());
    assembly_.bias[dof] = mj.qfrc_bias[dof] - mj.qfrc_passive[dof] - extra_gravity;
  }
  for (const Joint& joint : joints_)
    assembly_.bias[joint.dof] += joint.friction_at(mj.qvel[joint.dof]);
}

// Each constraint row brings an unknown, so these are written first, unscaled, on their own.
void Stack::write_constraints() {
  constraints_.clear(assembly_.nv);
  constraints_.begin_level();
  assembly_.scale.setOnes();
  assembly_.direct(constraints_, constraint_sources_);
  int first_loop_row = 0;
  for (int i = 0; i < constraint_end_; ++i) {
    if (i == contact_count_) first_loop_row = constraints_.rows;
    const bool enabled = terms_[i]->common().enabled;
    if (i < contact_count_)
      assembly_.touches[i].first = enabled ? assembly_.nv + constraints_.rows : -1;
    assembly_.begin_term(i, 1);
    if (enabled) terms_[i]->write(assembly_);
    if (settings_.loop_terms > 0 && i + 1 == contact_count_ + settings_.loop_terms) {
      repeats_.blank(constraints_, first_loop_row, settings_.loop_rank);
    }
  }
}

// force = [M, -Gᵀ], for constraint rows G.
void Stack::compute_forces() {
  const Arrays& mj = dynamics_.mj;
  RowMatrix& force = assembly_.force;
  std::vector<Span>& spans = assembly_.force_span;
  for (int i = 0; i < mj.nv; ++i) {
    double* const row = force.row(i).data();
    for (int j = mj.nv & ~(kPadding - 1), end = spans[i].end; j < end; j += kPadding)
      Panel<kPadding>::zero().write(row + j);
  }
  double* const entries = force.data();
  const Eigen::Index stride = force.cols();
  const int nv = mj.nv;
  for (const InertiaEntry& entry : inertia_entries_) {
    entries[entry.place] = entries[entry.mirror] = mj.M[entry.source];
  }
  std::copy(inertia_spans_.begin(), inertia_spans_.end(), spans.begin());
  for (int row = 0; row < constraints_.rows; ++row) {
    const Span span = constraints_.span[row];
    const double* const given = constraints_.row(row);
    for (int i = span.begin; i < span.end; ++i) {
      if (given[i] == 0) continue;
      entries[i * stride + nv + row] = -given[i];
      spans[i].end = nv + row + 1;
    }
  }
}

// The answer of last resort, and the scale of departures from it: joints braking, and the ground
// contacts sharing the weight.
void Stack::choose_center() {
  const int nv = assembly_.nv;
  Vector& scale = assembly_.scale;
  Vector& center = problem_.center;
  if (settings_.floating) scale.head<3>().setConstant(settings_.length);
  scale.segment(nv, constraints_.rows).setConstant(kInternalForceScale * dynamics_.mass);
  for (int dof = settings_.floating && !settings_.base_driven ? 6 : 0; dof < nv; ++dof) {
    center[dof] = -settings_.joint_damping * dynamics_.mj.qvel[dof];
  }
  for (const Joint& joint : joints_) {
    const double away = dynamics_.mj.qpos[joint.qpos] - joint.stance;
    lean_[joint.dof] = -std::clamp(kLeanStiffness * away, -kMostLean, kMostLean);
  }
  const auto& touches = assembly_.touches;
  const auto supports = std::count_if(touches.begin(), touches.end(),
                                      [](const Touch& touch) { return touch.faces_up(); });
  for (int i = 0; i < contact_count_; ++i) {
    const Touch& touch = touches[i];
    for (int j = 0; touch.enabled() && j < touch.wrench.cols(); ++j) {
      scale[touch.first + j] = contact(i).scale()(0, j);
      if (!settings_.floating || !touch.faces_up()) continue;
      center[touch.first + j] = touch.wrench(2, j) * assembly_.bias[2] / supports;
    }
  }
  center.array() /= scale.array();
}

void Stack::write_physics() {
  const double per_mass = 1 / dynamics_.mass;
  problem_.begin_level();
  assembly_.begin_term(-1, per_mass);
  for (int dof : unactuated_) assembly_.add_force_row(dof, 0, 0);
  problem_.begin_level();
  for (int i = 0; i < contact_count_; ++i) {
    assembly_.begin_term(i, per_mass);
    contact(i).write_cone(assembly_);
  }
  problem_.begin_level(settings_.physics_pull);
  for (int row = 0; row < constraints_.rows; ++row) {
    assembly_.begin_term(constraint_sources_[row].term, 1);
    assembly_.add_copy(constraints_.row(row), constraints_.span[row], constraints_.lower[row],
                       constraints_.upper[row]);
  }
}

// Weights multiply squared residuals. Only their ratios count: the level's damping follows them.
void Stack::write_level(const Range& level) {
  double lightest = kInfinity, heaviest = 0;
  problem_.begin_level(kInfinity, lean_.data(), kSoftening);
  for (int i = level.first; i < level.end; ++i) {
    const Common& common = terms_[i]->common();
    if (!common.enabled || common.weight == 0) continue;
    const double weight = std::sqrt(common.weight);
    lightest = std::min(lightest, weight);
    heaviest = std::max(heaviest, weight);
    assembly_.begin_term(i, weight);
    terms_[i]->write(assembly_);
  }
  if (heaviest > 0) problem_.levels.back().pull = level.pull / std::sqrt(lightest * heaviest);
}

void Stack::pose_problem() {
  assemble();
  const Arrays& mj = dynamics_.mj;
  std::copy_n(mj.qpos, mj.nq, record.data() + layout.qpos);
  std::copy_n(mj.qvel, mj.nv, record.data() + layout.qvel);
  std::copy_n(torque_range_.data.get(), torque_range_.size, record.data() + layout.torque_range);
  double* next = record.data() + layout.parameters;
  for (const auto& term : terms_)
    next = std::copy_n(term->parameters(), term->parameter_count(), next);
}

double Stack::height() const {
  double ground = kInfinity;
  for (const Touch& touch : assembly_.touches) {
    if (touch.enabled()) ground = std::min(ground, touch.point.z());
  }
  return ground < kInfinity ? dynamics_.com.z() - ground : kInfinity;
}

Outcome Stack::write_answer() {
  const Arrays& mj = dynamics_.mj;
  const int count = static_cast<int>(joints_.size());
  unknowns_ = solver_.x().cwiseProduct(assembly_.scale);
  const auto force_on = [&](int dof) {
    const double* row = assembly_.force.row(dof).data();
    return dot(row, unknowns_.data(), assembly_.force_span[dof]) + assembly_.bias[dof];
  };
  record.head(layout.x).setZero();
  for (int i = 0; i < count; ++i) record[layout.torque + i] = force_on(joints_[i].dof);
  record.segment(layout.acceleration, mj.nv) = unknowns_.head(mj.nv);
  if (settings_.base_driven) {
    // A free joint's moment is in its body's axes.
    const Matrix3 R = dynamics_.pose({mj.dof_bodyid[0]}).rotation;
    record.segment<6>(layout.base_wrench) << force_on(0), force_on(1), force_on(2),
        R * Vector3(force_on(3), force_on(4), force_on(5));
  }
  for (int i = 0; i < contact_count_; ++i) {
    const Touch& touch = assembly_.touches[i];
    for (int j = 0; touch.enabled() && j < touch.wrench.cols(); ++j) {
      record.segment<6>(layout.wrenches + 6 * i) +=
          touch.wrench.col(j) * unknowns_[touch.first + j];
    }
  }
  std::copy_n(solver_.x().data(), capacity_.unknowns, record.data() + layout.x);
  std::copy_n(solver_.firmness().data(), capacity_.levels, record.data() + layout.firmness);
  return all_finite(record.data(), layout.x) ? outcome_ : Outcome::kNotFinite;
}

}  // namespace surefoot
