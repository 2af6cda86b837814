// The robot's state, as Python writes it and reads it.
#include "bindings/control.hpp"
#include "bindings/numbers.hpp"

namespace surefoot {
namespace {

template <class T>
const T* view(nb::handle owner, const char* name) {
  using Array = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;
  return nb::cast<Array>(owner.attr(name), /*convert=*/false).data();
}

Arrays view_arrays(nb::handle model, nb::handle data) {
  const auto size = [&](const char* name) { return nb::cast<int>(model.attr(name)); };
  const auto ints = [&](const char* name) { return view<int>(model, name); };
  const auto doubles = [&](const char* name) { return view<double>(data, name); };
  return {
      size("nq"),           size("nv"),           size("nbody"),           ints("body_parentid"),
      ints("body_rootid"),  ints("dof_bodyid"),   ints("dof_parentid"),    ints("M_rownnz"),
      ints("M_rowadr"),     ints("M_colind"),     doubles("qpos"),         doubles("qvel"),
      doubles("xpos"),      doubles("xmat"),      doubles("subtree_com"),  doubles("cdof"),
      doubles("cdof_dot"),  doubles("cvel"),      doubles("cinert"),       doubles("crb"),
      doubles("M"),         doubles("qfrc_bias"), doubles("qfrc_passive"), size("ntendon"),
      ints("ten_J_rownnz"), ints("ten_J_rowadr"), ints("ten_J_colind"),    doubles("ten_length"),
      doubles("ten_J")};
}

// Moves to a state. Returns whether it is usable, or None, with nothing changed, if its arrays are
// not plain float64 vectors of the robot's sizes.
nb::object observe(BoundDynamics& self, nb::handle state) {
  static const nb::handle names[] = {interned("qpos"), interned("qvel"), interned("time")};
  const Buffer qpos(nb::getattr(state, names[0], nb::none()), false);
  const Buffer qvel(nb::getattr(state, names[1], nb::none()), false);
  if (!qpos.is_vector(self.mj.nq) || !qvel.is_vector(self.mj.nv)) return nb::none();
  const double time = PyFloat_AsDouble(nb::getattr(state, names[2]).ptr());
  if (PyErr_Occurred()) throw nb::python_error();
  const Claim::Scope claimed(self.claim);
  std::memmove(const_cast<double*>(self.mj.qpos), qpos.data(), self.mj.nq * sizeof(double));
  std::memmove(const_cast<double*>(self.mj.qvel), qvel.data(), self.mj.nv * sizeof(double));
  self.time = time;
  return nb::bool_(self.refresh());
}

constexpr int kFrameValues = 18, kCentroidValues = 9;

// Position, twist, then the rotation by rows.
std::array<double, kFrameValues> frame_state(const BoundDynamics& dynamics, const Frame& frame) {
  const Pose pose = dynamics.pose(frame);
  const Vector6 twist = dynamics.twist(frame.body, pose.position);
  std::array<double, kFrameValues> state;
  for (int i = 0; i < 3; ++i) state[i] = pose.position[i];
  for (int i = 0; i < 6; ++i) state[3 + i] = twist[i];
  for (int i = 0; i < 9; ++i) state[9 + i] = pose.rotation(i / 3, i % 3);
  return state;
}

// The centre of mass, its velocity, and the angular momentum about it.
std::array<double, kCentroidValues> centroid(const BoundDynamics& dynamics) {
  std::array<double, kCentroidValues> state;
  for (int i = 0; i < 3; ++i) {
    state[i] = dynamics.com[i];
    state[3 + i] = dynamics.momentum[i] / dynamics.mass;
    state[6 + i] = dynamics.momentum[3 + i];
  }
  return state;
}

// The momentum's rate under these accelerations, with or without what the velocities add.
std::array<double, 6> momentum_rate(const BoundDynamics& dynamics, nb::handle given, bool drift) {
  const Numbers acceleration(given, dynamics.mj.nv);
  std::array<double, 6> rate;
  for (int i = 0; i < 6; ++i) {
    rate[i] = drift ? dynamics.momentum_drift[i] : 0;
    for (int dof = 0; dof < dynamics.mj.nv; ++dof)
      rate[i] += dynamics.momentum_jacobian(i, dof) * acceleration[dof];
  }
  return rate;
}

struct FrameReader {
  // The centroid, each frame's state, then each joint's position and velocity.
  nb::object read() const {
    const std::size_t count = kCentroidValues + kFrameValues * frames.size() + 2 * joints.size();
    const nb::object list = nb::steal(PyList_New(count));
    if (!list) throw nb::python_error();
    Py_ssize_t next = 0;
    const auto put = [&](double value) {
      PyObject* number = PyFloat_FromDouble(value);
      if (!number) throw nb::python_error();
      PyList_SET_ITEM(list.ptr(), next++, number);
    };
    for (double value : centroid(dynamics)) put(value);
    for (const Frame& frame : frames) {
      for (double value : frame_state(dynamics, frame)) put(value);
    }
    for (const auto& [qpos, dof] : joints) {
      put(dynamics.mj.qpos[qpos]);
      put(dynamics.mj.qvel[dof]);
    }
    return list;
  }

  const BoundDynamics& dynamics;
  std::vector<Frame> frames;
  std::vector<std::pair<int, int>> joints;
};

}  // namespace

void Claim::take() {
  const unsigned long thread = PyThread_get_thread_ident();
  if (depth_ > 0 && holder_ != thread) {
    const nb::object error = nb::module_::import_("surefoot.errors").attr("InputError");
    PyErr_SetString(error.ptr(),
                    "another thread is using this controller or its Kinematics. Take turns with a "
                    "lock, or give each thread its own copy.deepcopy of it");
    throw nb::python_error();
  }
  holder_ = thread;
  ++depth_;
}

BoundDynamics::BoundDynamics(nb::object model, nb::object data, nb::tuple stages, bool floating)
    : Dynamics(view_arrays(model, data)),
      model(model),
      data(data),
      stages(stages),
      floating(floating) {}

// MuJoCo is called through its Python functions, which turn its errors into exceptions. Called
// directly, it would end the process on one.
bool BoundDynamics::refresh() {
  const Change change = inspect();
  if (change == kNew) {
    PyObject* const arguments[] = {model.ptr(), data.ptr()};
    for (nb::handle stage : stages) {
      if (nb::steal(PyObject_Vectorcall(stage.ptr(), arguments, 2, nullptr))) continue;
      forget();
      throw nb::python_error();
    }
    update();
  }
  const bool oriented = !floating || mj.qpos[3] || mj.qpos[4] || mj.qpos[5] || mj.qpos[6];
  return change != kInvalid && oriented && std::isfinite(time);
}

nb::object to_numpy(const double* data, std::size_t rows, std::size_t columns,
                    std::int64_t stride) {
  using Array = nb::ndarray<nb::numpy, double>;
  return Array(const_cast<double*>(data), {rows, columns}, {}, {stride, 1})
      .cast(nb::rv_policy::copy);
}

nb::object to_numpy(const double* data, std::size_t size) {
  using Array = nb::ndarray<nb::numpy, double>;
  return Array(const_cast<double*>(data), {size}).cast(nb::rv_policy::copy);
}

void bind_dynamics(nb::module_& module) {
  using Self = BoundDynamics;
  nb::class_<Frame>(module, "Frame")
      .def("__init__", [](Frame* self, const Self& dynamics, const nb::dict& constants) {
        new (self) Frame(to_constants(constants).frame("frame", dynamics.mj.nbody));
      });
  nb::class_<Self>(module, "Dynamics")
      .def(nb::init<nb::object, nb::object, nb::tuple, bool>())
      .def("observe", &observe, nb::arg().none())
      .def("claim", [](Self& self) { self.claim.take(); })
      .def("release", [](Self& self) { self.claim.give_up(); })
      .def_rw("time", &Self::time)
      .def("last_valid",
           [](const Self& self) {
             return nb::make_tuple(to_numpy(self.seen_qpos().data(), self.mj.nq),
                                   to_numpy(self.seen_qvel().data(), self.mj.nv));
           })
      .def("frame_state", &frame_state)
      .def("centroid", &centroid)
      .def("momentum_rate", &momentum_rate)
      .def("jacobian",
           [](const Self& self, const Frame& frame) {
             Jacobian J = Jacobian::Zero(6, self.mj.nv);
             self.add_jacobian(frame.body, self.pose(frame).position, 1, J);
             return to_numpy(J.data(), 6, self.mj.nv, J.cols());
           })
      .def("drift",
           [](const Self& self, const Frame& frame) {
             return to_numpy(self.drift(frame.body, self.pose(frame).position).data(), 6, 1, 1);
           })
      .def("momentum_jacobian",
           [](const Self& self) {
             const Jacobian& J = self.momentum_jacobian;
             return to_numpy(J.data(), 6, self.mj.nv, J.cols());
           })
      .def("momentum_drift",
           [](const Self& self) { return to_numpy(self.momentum_drift.data(), 6); });
  nb::class_<FrameReader>(module, "FrameReader")
      .def(nb::init<const Self&, std::vector<Frame>, std::vector<std::pair<int, int>>>(),
           nb::keep_alive<1, 2>())
      .def("read", &FrameReader::read);
}

}  // namespace surefoot
