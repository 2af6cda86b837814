// The loops over joints in a supervisor's tick. Python keeps all their state, and their reasons.
#include <algorithm>
#include <cmath>

#include "bindings/numbers.hpp"

namespace surefoot {
namespace {

// Moves `smoothed` and `trembling`, the mean square of the rest, on by a tick. Returns the first
// joint that is too fast or -1, the one that trembles most, and by how much.
nb::tuple watch_speeds(nb::handle given, nb::handle limits, nb::handle smoothed,
                       nb::handle trembling, double kept, double most, double share) {
  const Numbers speeds(given), fastest(limits, speeds.size());
  const Numbers smooth(smoothed, speeds.size(), Numbers::kWrite);
  const Numbers tremble(trembling, speeds.size(), Numbers::kWrite);
  Py_ssize_t fast = -1, worst = 0;
  double largest = 0;
  for (Py_ssize_t i = 0; i < speeds.size(); ++i) {
    if (fast < 0 && std::abs(speeds[i]) > fastest[i]) fast = i;
    const double rough = kept * (speeds[i] - smooth[i]);
    smooth[i] = speeds[i] - rough;
    tremble[i] += share * (std::min(rough * rough, most) - tremble[i]);
    if (tremble[i] > largest) largest = tremble[worst = i];
  }
  return nb::make_tuple(fast, worst, largest);
}

// `history` has the expected accelerations, the newest first. Corrects `believed` and its
// `surprise` by the measured velocities, and writes the velocities and the travel `delay` ticks on.
void predict(nb::handle history, nb::handle measured, nb::handle believed, nb::handle surprised,
             nb::handle later, nb::handle travelled, double dt, int ticks, int delay, double kept,
             double gain) {
  const Numbers expected(history), seen(measured);
  const Py_ssize_t nv = seen.size();
  const Numbers velocity(believed, nv, Numbers::kWrite), surprise(surprised, nv, Numbers::kWrite);
  const Numbers ahead(later, nv, Numbers::kWrite), travel(travelled, nv, Numbers::kWrite);
  const Py_ssize_t rows = nv ? expected.size() / nv : 0;
  if (delay < 0 || ticks < 1 || delay >= rows) throw nb::index_error("the history is too short");
  const Py_ssize_t last = std::min<Py_ssize_t>(Py_ssize_t{delay} + ticks, rows);
  for (Py_ssize_t i = 0; i < nv; ++i) {
    for (Py_ssize_t age = delay; age < last; ++age) velocity[i] += dt * expected[age * nv + i];
    const double missed = seen[i] - velocity[i];
    surprise[i] = missed + kept * (surprise[i] - missed);
    ahead[i] = velocity[i] += gain * surprise[i];
    travel[i] = delay * dt * velocity[i];
    for (int age = 0; age < delay; ++age) {
      ahead[i] += dt * expected[age * nv + i];
      travel[i] += dt * dt * (age + 0.5) * expected[age * nv + i];
    }
  }
}

// `table` has a row for each joint: its index in qpos and in qvel, its top speed and its inertia.
// Cuts `accelerations` where they would pass that speed within `lookahead`, and writes (3, joints)
// the torques to match, and the positions and velocities `lead` s on.
void govern(nb::handle table, nb::handle positions, nb::handle velocities, nb::handle torques,
            nb::handle accelerations, nb::handle motion, double lookahead, double lead) {
  const Numbers torque(torques), qpos(positions), qvel(velocities);
  const Py_ssize_t count = torque.size();
  const Numbers joints(table, 4 * count), out(motion, 3 * count, Numbers::kWrite);
  const Numbers acceleration(accelerations, qvel.size(), Numbers::kWrite);
  for (Py_ssize_t i = 0; i < count; ++i) {
    const double place = joints[4 * i], index = joints[4 * i + 1], fastest = joints[4 * i + 2];
    if (!(place >= 0 && place < qpos.size() && index >= 0 && index < qvel.size()))
      throw nb::index_error("the state has no such joint");
    const auto dof = static_cast<Py_ssize_t>(index);
    const double ahead = qvel[dof] + lookahead * acceleration[dof];
    const double change = (std::clamp(ahead, -fastest, fastest) - ahead) / lookahead;
    acceleration[dof] += change;
    out[i] = torque[i] + joints[4 * i + 3] * change;
    const double velocity = out[2 * count + i] = qvel[dof] + lead * acceleration[dof];
    out[count + i] = qpos[static_cast<Py_ssize_t>(place)] + lead * velocity;
  }
}

// Writes (3, joints) a servo's torque at q = dq = 0, its stiffness and its damping.
void write_law(nb::handle torques, nb::handle positions, nb::handle velocities,
               nb::handle stiffnesses, nb::handle dampings, nb::handle law) {
  const Numbers torque(torques);
  const Py_ssize_t count = torque.size();
  const Numbers position(positions, count), velocity(velocities, count);
  const Numbers stiffness(stiffnesses, count), damping(dampings, count);
  const Numbers out(law, 3 * count, Numbers::kWrite);
  for (Py_ssize_t i = 0; i < count; ++i) {
    out[i] = torque[i] + stiffness[i] * position[i] + damping[i] * velocity[i];
    out[count + i] = stiffness[i];
    out[2 * count + i] = damping[i];
  }
}

// `history` has such laws, and `table` each joint's torque limit and weight. Adds to what is `kept`
// of each law's misfit how badly it explains the measured torques. Returns the best one.
Py_ssize_t fit_laws(nb::handle history, nb::handle positions, nb::handle velocities,
                    nb::handle torques, nb::handle table, nb::handle misfits, double kept) {
  const Numbers torque(torques), misfit(misfits, -1, Numbers::kWrite);
  const Py_ssize_t count = torque.size();
  const Numbers position(positions, count), velocity(velocities, count);
  const Numbers laws(history, misfit.size() * 3 * count), joints(table, 2 * count);
  Py_ssize_t best = 0;
  for (Py_ssize_t age = 0; age < misfit.size(); ++age) {
    double sum = 0;
    for (Py_ssize_t i = 0, at = age * 3 * count; i < count; ++i, ++at) {
      const double given =
          laws[at] - laws[at + count] * position[i] - laws[at + 2 * count] * velocity[i];
      const double error = std::clamp(given, -joints[2 * i], joints[2 * i]) - torque[i];
      sum += joints[2 * i + 1] * error * error;
    }
    misfit[age] = kept * misfit[age] + sum;
    if (misfit[age] < misfit[best]) best = age;
  }
  return best;
}

}  // namespace

void bind_supervision(nb::module_& module) {
  module.def("watch_speeds", &watch_speeds);
  module.def("predict", &predict);
  module.def("govern", &govern);
  module.def("write_law", &write_law);
  module.def("fit_laws", &fit_laws);
}

}  // namespace surefoot
