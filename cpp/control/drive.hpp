// The last stage of a tick: from the solver's answer to what the joints are sent.
#pragma once

#include "control/dynamics.hpp"
#include "control/joints.hpp"
#include "control/term.hpp"
#include "hierarchy/problem.hpp"

namespace surefoot {

class Drive {
 public:
  // What the drive carries from one tick to the next, beside its window.
  struct Memory {
    std::vector<double> lead, lead_rate;  // where the last command expects each joint now
    std::vector<double> last, gap;        // the last torques, and what a bridge adds at its start
    double bridge = 0, bridged = 0;       // s: a bridge's length, and how much of it has passed
    bool tracking = false, driving = false;
  };

  // `window` holds each joint's least, then most, torque. The drive keeps it for the next tick.
  Drive(const Dynamics& dynamics, const Joints& joints, const std::vector<double>& torque_steps,
        double dt, SharedArray window)
      : mj_(dynamics.mj),
        joints_(joints),
        steps_(torque_steps),
        dt_(dt),
        shared_(std::move(window)),
        window_(shared_.data.get()) {
    if (steps_.size() != joints.size() || shared_.size != 2 * size()) {
      throw std::invalid_argument("the sizes of the drive's arrays do not agree");
    }
    memory.lead = memory.lead_rate = memory.last = memory.gap = std::vector<double>(size());
  }

  int size() const { return static_cast<int>(joints_.size()); }

  void reset() {
    for (int i = 0; i < size(); ++i) set_window(i, 0, kInfinity);
    interrupt();
  }

  // The last torques were not the controller's own, so nothing is carried on from them.
  void interrupt() {
    memory.tracking = memory.driving = false;
    memory.bridge = 0;
  }

  // Starts the next torques from the last, and fades the gap between them out.
  void bridge(double seconds) {
    if (!memory.driving) return;
    memory.bridge = seconds;
    memory.bridged = 0;
  }

  // Adds what is left of a bridge, then clips the torques to their limits and rate limits.
  void limit(double* torque) {
    if (memory.bridge > 0) cross(torque);
    for (int i = 0; i < size(); ++i) {
      memory.last[i] = torque[i] = std::clamp(torque[i], window_[i], window_[size() + i]);
      set_window(i, torque[i], steps_[i]);
    }
    memory.driving = true;
  }

  // Completes a command: friction, limits, and targets for joint servos.
  void finish(const double* acceleration, double* torque, double* position, double* velocity) {
    const double kept = memory.tracking ? std::max(1 - dt_ / kServoMemory, 0.0) : 0;
    for (std::size_t i = 0; i < joints_.size(); ++i) {
      const Joint& joint = joints_[i];
      const double q = mj_.qpos[joint.qpos], v = mj_.qvel[joint.dof], a = acceleration[joint.dof];
      // A joint at rest has no direction of friction, but the motion asked of it has.
      torque[i] += joint.starting_friction(v, v + kFrictionLookahead * a);
      // Servo targets integrate the accelerations, and leak towards the measured state.
      velocity[i] = v + kept * (memory.lead_rate[i] - v);
      position[i] = q + kept * (memory.lead[i] - q);
      memory.lead_rate[i] = velocity[i] + dt_ * a;
      memory.lead[i] = position[i] + dt_ * (velocity[i] + memory.lead_rate[i]) / 2;
    }
    memory.tracking = true;
    limit(torque);
  }

  Memory memory;

 private:
  static constexpr double kFrictionLookahead = 0.02;  // s
  static constexpr double kServoMemory = 0.04;        // s

  void cross(double* torque) {
    const bool first = memory.bridged == 0;
    memory.bridged += dt_;
    const double share = std::min(memory.bridged / memory.bridge, 1.0);
    const double left = 1 - share * share * (3 - 2 * share);
    for (int i = 0; i < size(); ++i) {
      torque[i] = std::clamp(torque[i], -joints_[i].torque_limit, joints_[i].torque_limit);
      if (first) memory.gap[i] = memory.last[i] - torque[i];
      torque[i] += left * memory.gap[i];
    }
    if (share == 1) memory.bridge = 0;
  }

  void set_window(std::size_t i, double middle, double step) {
    window_[i] = std::max(middle - step, -joints_[i].torque_limit);
    window_[joints_.size() + i] = std::min(middle + step, joints_[i].torque_limit);
  }

  const Arrays mj_;
  const Joints joints_;
  const std::vector<double> steps_;  // the most that each torque may change in a tick
  const double dt_;
  const SharedArray shared_;
  double* const window_;
};

}  // namespace surefoot
