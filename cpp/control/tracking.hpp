// The parameters of the tasks that follow a moving target, which the bindings write directly.
#pragma once

#include "control/layout.hpp"

namespace surefoot {

// A target of N numbers for something with three degrees of freedom.
template <int N>
struct Tracking {
  Common common;
  Gains gains;
  double hold;     // when set, the next tick takes the current value as target and clears it
  double holding;  // what a reset puts in `hold`
  double target[N], velocity[3], acceleration[3], axes[3];

  void declare(Fields& f) const {
    f.add(common).add(gains).add("hold", hold).add("holding", holding).add("target", target);
    f.add("velocity", velocity).add("acceleration", acceleration).add("axes", axes);
  }
};

struct PostureParameters {
  Common common;
  Gains gains;

  void declare(Fields& f) const { f.add(common).add(gains); }
};

struct JointTarget {
  double target, velocity, acceleration, weights;

  void declare(Fields& f) const {
    f.add("target", target).add("velocity", velocity).add("acceleration", acceleration);
    f.add("weights", weights);
  }
};

}  // namespace surefoot
