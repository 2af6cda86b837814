// The state estimator, and the observer of the feet's wrenches.
#include <optional>

#include "bindings/control.hpp"
#include "estimation/navigator.hpp"

namespace surefoot {
namespace {

bool are_finite(const Buffer& values) {
  const double* first = values.data();
  return std::all_of(first, first + values.size(), [](double x) { return std::abs(x) < 1e12; });
}

// Returns whether the sample was usable, or None, with nothing changed, if one of its arrays is not
// plain float64 of the right size.
nb::object navigate(Navigator& self, double time, nb::tuple sensors, nb::handle qpos_array,
                    nb::handle qvel_array, nb::handle wrench_array) {
  constexpr int kCount = 7, kRequired = 4;
  const int nq = self.mj.nq, nv = self.mj.nv, wrenches = 6 * self.feet();
  const int sizes[kCount] = {3, 3, nq - 7, nv - 6, 4, wrenches, self.observer().joint_count()};
  std::optional<Buffer> buffers[kCount];
  const double* at[kCount] = {};
  bool finite = std::isfinite(time);
  if (sensors.size() != kCount) throw nb::value_error("a sample has seven sensors");
  for (int i = 0; i < kCount; ++i) {
    if (i >= kRequired && sensors[i].is_none()) continue;
    const Buffer& given = buffers[i].emplace(sensors[i], false);
    if (i == 5 ? given.size() != sizes[i] : !given.is_vector(sizes[i])) return nb::none();
    finite = finite && are_finite(given);
    at[i] = given.data();
  }
  const Buffer qpos(qpos_array, true), qvel(qvel_array, true), used(wrench_array, true);
  if (!(at[5] || at[6]) || qpos.size() != nq || qvel.size() != nv || used.size() != wrenches) {
    return nb::none();
  }
  if (!finite || (at[4] && Eigen::Vector4d(at[4]).squaredNorm() == 0)) return nb::bool_(false);
  self.update({time, at[0], at[1], at[2], at[3], at[4], at[5], at[6]}, qpos.data(), qvel.data(),
              used.data());
  return nb::bool_(true);
}

// Each foot's normal force, or None on the first call after a restart.
nb::object observe_loads(WrenchObserver& self, double dt, nb::handle torque_array) {
  const Buffer torque(torque_array, false);
  if (!torque.is_vector(self.joint_count())) {
    throw nb::value_error("torques are a contiguous float64 array of (joints,)");
  }
  if (!self.update(dt, torque.data(), false)) return nb::none();
  nb::list loads;
  for (std::size_t at = 2; at < self.memory.wrenches.size(); at += 6) {
    loads.append(self.memory.wrenches[at]);
  }
  return loads;
}

}  // namespace

void bind_estimation(nb::module_& module) {
  using namespace nb::literals;
  using List = std::vector<double>;
  using Frames = std::vector<Frame>;
  nb::class_<WrenchObserver>(module, "WrenchObserver")
      .def(nb::init<const BoundDynamics&, Joints, Frames, List, std::array<double, 2>, double>(),
           nb::keep_alive<1, 2>())
      .def("restart", &WrenchObserver::restart)
      .def("loads", &observe_loads)
      .def("memory",
           [](const WrenchObserver& self) {
             return nb::make_tuple(self.memory.age, self.memory.velocity, self.memory.wrenches);
           })
      .def("recall", [](WrenchObserver& self, double age, const List& velocity, const List& found) {
        self.memory = {age, velocity, found};
      });
  using D = double;
  nb::class_<NavigatorSettings>(module, "NavigatorSettings")
      .def(nb::init<D, D, D, D, D, D, D, D, D, D, D, D, D, D, D>(), "motion"_a, "tilt"_a,
           "heading"_a, "bias"_a, "attitude"_a, "hanging"_a, "alignment"_a, "bearing"_a,
           "settling"_a, "longest_gap"_a, "longest_flight"_a, "level_soles"_a, "at_rest"_a, "lie"_a,
           "patience"_a);
  nb::class_<Navigator>(module, "Navigator")
      .def(
          "__init__",
          [](Navigator* self, BoundDynamics& dynamics, WrenchObserver& observer, const Frame& imu,
             const Frames& soles, const std::vector<Navigator::Bounds>& bounds, bool grips_in_yaw,
             const std::array<double, 7>& start, const NavigatorSettings& settings) {
            const auto refresh = [&dynamics] { dynamics.refresh(); };
            new (self) Navigator(dynamics, refresh, observer, imu, soles, bounds, grips_in_yaw,
                                 start, settings);
          },
          nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
      .def("update", &navigate)
      .def("doubts_sensors", &Navigator::doubts_sensors)
      .def("trim",
           [](Navigator& self, double x, double y, double most) { self.trim({x, y, 0}, most); })
      .def("support", &Navigator::support)
      .def("memory", &Navigator::save)
      .def("recall", &Navigator::recall);
}

}  // namespace surefoot
