// A controller's stack and drive.
#include "control/stack.hpp"

#include "bindings/control.hpp"
#include "control/drive.hpp"

namespace surefoot {
namespace {

using namespace nb::literals;

SharedArray share(const Doubles& array) {
  return {{array.data(), [owner = array](double*) {}}, static_cast<int>(array.size())};
}

struct BoundStack : Stack {
  template <class... Rest>
  BoundStack(BoundDynamics& dynamics, const Rest&... rest)
      : Stack(dynamics, rest...), claim(dynamics.claim) {}

  // Parameters are read under the GIL, so other threads may set them at any time.
  int tick() {
    const Claim::Scope claimed(claim);
    pose_problem();
    {
      nb::gil_scoped_release unlocked;
      solve();
    }
    return static_cast<int>(write_answer());
  }

  Claim& claim;
};

// The problem in the present state, as the solver would see it.
nb::dict describe(BoundStack& stack) {
  const Claim::Scope claimed(stack.claim);
  stack.assemble();
  const Problem& problem = stack.problem();
  const Assembly& assembly = stack.assembly();
  const int rows = problem.rows, unknowns = problem.unknowns;
  nb::list levels, terms, weights;
  for (const Level& level : problem.levels)
    levels.append(nb::make_tuple(level.first, level.end, level.pull));
  for (int row = 0; row < rows; ++row) {
    terms.append(stack.sources()[row].term);
    weights.append(stack.sources()[row].weight);
  }
  nb::dict result;
  result["A"] = to_numpy(problem.A.data(), rows, unknowns, problem.A.cols());
  result["lower"] = to_numpy(problem.lower.data(), rows);
  result["upper"] = to_numpy(problem.upper.data(), rows);
  result["center"] = to_numpy(problem.center.data(), unknowns);
  result["lean"] = to_numpy(stack.lean().data(), unknowns);
  result["scale"] = to_numpy(assembly.scale.data(), unknowns);
  result["force"] = to_numpy(assembly.force.data(), assembly.nv, unknowns, assembly.force.cols());
  result["bias"] = to_numpy(assembly.bias.data(), assembly.nv);
  result["levels"] = levels;
  result["terms"] = terms;
  result["weights"] = weights;
  return result;
}

using WarmStart = std::vector<std::array<int, 3>>;

WarmStart get_warm_start(BoundStack& stack) {
  const Claim::Scope claimed(stack.claim);
  WarmStart guesses;
  for (const Activity& each : stack.warm_start())
    guesses.push_back({each.level, each.row, each.side});
  return guesses;
}

void set_warm_start(BoundStack& stack, const WarmStart& guesses) {
  const Claim::Scope claimed(stack.claim);
  stack.warm_start().clear();
  for (const auto& [level, row, side] : guesses) stack.warm_start().push_back({level, row, side});
}

void bind_specs(nb::module_& module) {
  nb::class_<Joint>(module, "Joint")
      .def(nb::init<int, int, double, double, double, double, double, double, double, double>(),
           "qpos"_a, "dof"_a, "lower"_a, "upper"_a, "torque_limit"_a, "velocity_limit"_a,
           "stance"_a, "friction"_a, "friction_band"_a, "starting_band"_a);
  nb::class_<TermSpec>(module, "TermSpec")
      .def(
          "__init__",
          [](TermSpec* self, const std::string& kind, const nb::dict& constants, Doubles values) {
            new (self) TermSpec{kind, to_constants(constants), share(values)};
          },
          "kind"_a, "constants"_a, "parameters"_a.noconvert());
  nb::class_<LevelSpec>(module, "LevelSpec").def(nb::init<std::vector<TermSpec>, double>());
  nb::class_<StackSettings>(module, "StackSettings")
      .def(nb::init<double, double, double, double, int, bool, bool, std::array<double, 3>, int,
                    int>(),
           "dt"_a, "length"_a, "joint_damping"_a, "physics_pull"_a, "max_iterations"_a,
           "floating"_a, "base_driven"_a, "extra_gravity"_a, "loop_terms"_a, "loop_rank"_a);
}

void bind_drive(nb::module_& module) {
  nb::class_<Drive>(module, "Drive")
      .def(
          "__init__",
          [](Drive* self, const BoundDynamics& dynamics, const Joints& joints,
             const std::vector<double>& steps, double dt,
             Doubles window) { new (self) Drive(dynamics, joints, steps, dt, share(window)); },
          nb::keep_alive<1, 2>())
      .def("reset", &Drive::reset)
      .def("interrupt", &Drive::interrupt)
      .def("bridge", &Drive::bridge)
      .def("limit",
           [](Drive& self, nb::handle array) {
             const Buffer torque(array, true);
             if (!torque.is_vector(self.size())) {
               throw nb::value_error("torques are a contiguous float64 array of (joints,)");
             }
             self.limit(torque.data());
           })
      .def("memory",
           [](const Drive& self) {
             const Drive::Memory& m = self.memory;
             return nb::make_tuple(m.lead, m.lead_rate, m.last, m.gap, m.bridge, m.bridged,
                                   m.tracking, m.driving);
           })
      .def("recall",
           [](Drive& self, const std::vector<double>& lead, const std::vector<double>& lead_rate,
              const std::vector<double>& last, const std::vector<double>& gap, double bridge,
              double bridged, bool tracking, bool driving) {
             self.memory = {lead, lead_rate, last, gap, bridge, bridged, tracking, driving};
           });
}

}  // namespace

void bind_stack(nb::module_& module) {
  using Self = BoundStack;
  bind_specs(module);
  bind_drive(module);
  module.attr("OPTIMAL") = static_cast<int>(Outcome::kOptimal);
  module.attr("ITERATION_LIMIT") = static_cast<int>(Outcome::kIterationLimit);
  module.attr("NOT_FINITE") = static_cast<int>(Outcome::kNotFinite);
  nb::class_<Self>(module, "Stack")
      .def(
          "__init__",
          [](Self* self, BoundDynamics& dynamics, const Joints& joints,
             const StackSettings& settings, Doubles torque_range,
             const std::vector<TermSpec>& contacts, const std::vector<TermSpec>& constraints,
             const std::vector<LevelSpec>& levels) {
            new (self) Self(dynamics, joints, settings, share(torque_range), contacts, constraints,
                            levels);
          },
          nb::keep_alive<1, 2>())
      .def("solve", &Self::tick)
      .def("finish",
           [](Self& self, Drive& drive) {
             double* record = self.record.data();
             drive.finish(record + self.layout.acceleration, record + self.layout.torque,
                          record + self.layout.position, record + self.layout.velocity);
           })
      .def("describe", &describe)
      .def("height", [](const Self& self) { return self.height(); })
      .def("forget", [](Self& self) { set_warm_start(self, {}); })
      .def_prop_rw("warm_start", &get_warm_start, &set_warm_start)
      .def("iterations", [](const Self& self) { return self.iterations(); })
      .def("fields", [](const Self& self) { return to_slices(self.layout.places); })
      .def(
          "record",
          [](Self& self) {
            const std::size_t size = self.record.size();
            return nb::ndarray<nb::numpy, double>(self.record.data(), {size});
          },
          nb::rv_policy::reference_internal);
}

}  // namespace surefoot
