// A controller's contacts and levels: assembles their rows and solves them, in one call a tick.
//
// The first three levels are physics: the unactuated rows of the dynamics, the contact cones, and
// the motion that contacts, loops and couplings allow. The user's levels follow.
#pragma once

#include <array>

#include "control/assembly.hpp"
#include "control/contact.hpp"
#include "control/repeated_rows.hpp"
#include "control/term.hpp"
#include "hierarchy/solver.hpp"

namespace surefoot {

struct StackSettings {
  double dt;
  double length;         // m: the robot's size, the scale of its base's linear acceleration
  double joint_damping;  // 1/s: what is left free, or cannot be moved, is braked at this rate
  double physics_pull;
  int max_iterations;
  bool floating, base_driven;
  std::array<double, 3> extra_gravity;  // beyond the model's
  // The first constraints are the model's own loops and couplings. This many rows are independent.
  int loop_terms, loop_rank;
};

struct LevelSpec {
  std::vector<TermSpec> terms;
  double pull;
};

// Where each part of a tick's record starts. It holds the answer and all that went into it.
struct Record {
  int torque, position, velocity, acceleration, base_wrench, wrenches, x, firmness, qpos, qvel,
      torque_range, parameters;
  Places places;  // the same, by name
};

class Stack {
 public:
  // `torque_range` holds each joint's least, then most, torque.
  Stack(const Dynamics& dynamics, const Joints& joints, const StackSettings& settings,
        SharedArray torque_range, const std::vector<TermSpec>& contacts,
        const std::vector<TermSpec>& constraints, const std::vector<LevelSpec>& levels);

  Stack(const Stack&) = delete;

  void assemble();
  // The three steps of a tick, which fill `record` but for its joint positions and velocities.
  // Only the second reads nothing that Python can write.
  void pose_problem();
  void solve() { outcome_ = solver_.solve(problem_, settings_.max_iterations); }
  Outcome write_answer();
  // Of the centre of mass above the lowest contact, as last assembled; infinite without any.
  double height() const;
  std::vector<Activity>& warm_start() { return solver_.activity; }

  const Problem& problem() const { return problem_; }
  const Vector& lean() const { return lean_; }
  const Assembly& assembly() const { return assembly_; }
  const std::vector<Source>& sources() const { return sources_; }
  int iterations() const { return solver_.iterations(); }

  Record layout;
  Vector record;

 private:
  struct Range {
    int first, end;  // of terms
    double pull;
  };

  struct InertiaEntry {
    int source, place, mirror;
  };

  Capacity create_terms(const std::vector<TermSpec>& contacts,
                        const std::vector<TermSpec>& constraints,
                        const std::vector<LevelSpec>& levels);
  void place_inertia();
  void compute_bias();
  void write_constraints();
  void compute_forces();
  void choose_center();
  void write_physics();
  void write_level(const Range& level);
  Contact& contact(int index) const { return static_cast<Contact&>(*terms_[index]); }

  const Dynamics& dynamics_;
  const Joints joints_;
  const StackSettings settings_;
  const SharedArray torque_range_;
  const int contact_count_, constraint_end_;
  std::vector<std::unique_ptr<Term>> terms_;  // contacts, other constraints, then the levels' terms
  std::vector<Range> levels_;
  std::vector<int> unactuated_;
  std::vector<InertiaEntry> inertia_entries_;
  std::vector<Span> inertia_spans_;
  const Capacity capacity_;

  Problem constraints_, problem_;
  std::vector<Source> constraint_sources_, sources_;
  RepeatedRows repeats_;
  Assembly assembly_;
  Solver solver_;
  Outcome outcome_ = Outcome::kNotFinite;
  Vector unknowns_, lean_;
};

}  // namespace surefoot
