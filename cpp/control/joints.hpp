// What the controller knows of each driven joint.
#pragma once

#include <algorithm>
#include <vector>

namespace surefoot {

struct Joint {
  int qpos, dof;
  double lower, upper, torque_limit, velocity_limit;
  double stance;
  double friction;
  double friction_band;  // below this speed, dry friction is taken as viscous
  double starting_band;  // likewise, for the speed that is asked of it

  double friction_at(double velocity) const {
    return friction * std::clamp(velocity / friction_band, -1.0, 1.0);
  }

  // What to add to `friction_at`, for a joint that is asked to reach the speed `wanted`.
  double starting_friction(double velocity, double wanted) const {
    const auto share = [&](double speed) { return std::clamp(speed / starting_band, -1.0, 1.0); };
    const double moving = friction_at(velocity);
    const double total = moving + friction * (share(wanted) - share(velocity));
    return std::clamp(total, -friction, friction) - moving;
  }
};

using Joints = std::vector<Joint>;

}  // namespace surefoot
