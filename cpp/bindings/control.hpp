// What the bindings of the controller share.
#pragma once

#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings/bindings.hpp"
#include "control/term.hpp"

namespace surefoot {

// Lets one thread at a time use something, and refuses the others. It is taken and given up under
// the GIL, and its holder may take it again.
class Claim {
 public:
  void take();
  void give_up() { --depth_; }

  class Scope {
   public:
    explicit Scope(Claim& claim) : claim_(claim) { claim.take(); }
    ~Scope() { claim_.give_up(); }

   private:
    Claim& claim_;
  };

 private:
  unsigned long holder_ = 0;
  int depth_ = 0;
};

// Dynamics on Python's MjModel and MjData, which it keeps alive.
struct BoundDynamics : Dynamics {
  BoundDynamics(nb::object model, nb::object data, nb::tuple stages, bool floating);
  bool refresh();

  const nb::object model, data;
  const nb::tuple stages;  // MuJoCo's functions of the two, which compute what `mj` views
  const bool floating;
  double time = 0;
  Claim claim;  // of the robot's state, and of all the stacks that are built on it
};

Constants to_constants(const nb::dict& constants);
nb::dict to_slices(const Places& places);
// A NumPy copy of a matrix whose rows are `stride` apart.
nb::object to_numpy(const double* data, std::size_t rows, std::size_t columns, std::int64_t stride);
nb::object to_numpy(const double* data, std::size_t size);

}  // namespace surefoot
