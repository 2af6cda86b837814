// Terms' parameters, as Python finds them and writes them.
#include "bindings/control.hpp"
#include "control/tracking.hpp"

namespace surefoot {
namespace {

// The array `_parameters` of a term, which must hold `least` numbers.
class ParametersOf : public Buffer {
 public:
  ParametersOf(nb::handle term, int least) : Buffer(nb::getattr(term, name()), true) {
    if (size() < least) throw nb::type_error("this term does not have these parameters");
  }

 private:
  static nb::handle name() {
    static const nb::handle made = interned("_parameters");
    return made;
  }
};

constexpr int kMostNumbers = 16;  // that are written at once

// Reads `count` numbers, if they are a tuple or list of floats and ints, or a float64 vector.
bool read_numbers(nb::handle value, int count, double* numbers) {
  PyObject* const given = value.ptr();
  if (!PyTuple_Check(given) && !PyList_Check(given)) {
    const Buffer array(value, false);
    if (array.is_vector(count)) std::copy_n(array.data(), count, numbers);
    return array.is_vector(count);
  }
  if (PySequence_Fast_GET_SIZE(given) != count) return false;
  for (int i = 0; i < count; ++i) {
    PyObject* const item = PySequence_Fast_GET_ITEM(given, i);
    if (PyFloat_Check(item)) {
      numbers[i] = PyFloat_AS_DOUBLE(item);
      continue;
    }
    int overflow = 1;
    if (PyLong_Check(item))
      numbers[i] = static_cast<double>(PyLong_AsLongAndOverflow(item, &overflow));
    if (overflow) return false;
  }
  return true;
}

// A descriptor that does the usual reads and writes of one parameter. It leaves all others, and so
// every conversion and error, to the Python descriptor that it stands for.
struct Shortcut {
  enum Form { kFlag, kNumber, kVector };

  nb::object get(nb::handle term, nb::handle owner) const {
    if (!term || term.is_none()) return plain;
    if (form == kVector) return plain.attr("__get__")(term, owner ? owner : nb::none());
    const double value = ParametersOf(term, end).data()[start];
    return form == kFlag ? nb::object(nb::bool_(value != 0)) : nb::object(nb::float_(value));
  }

  void set(nb::handle term, nb::handle value) const {
    if (!value) throw nb::attribute_error("a parameter cannot be deleted");
    double numbers[kMostNumbers];
    if (!accepts(value, numbers)) {
      plain.attr("__set__")(term, value);
      return;
    }
    const ParametersOf parameters(term, end);
    std::copy(numbers, numbers + (end - start), parameters.data() + start);
    for (int index : cleared) parameters.data()[index] = 0;
  }

  bool accepts(nb::handle value, double* numbers) const {
    if (form == kVector) return read_numbers(value, end - start, numbers);
    if (form == kFlag) {
      numbers[0] = value.ptr() == Py_True;
      return PyBool_Check(value.ptr());
    }
    if (!PyFloat_Check(value.ptr())) return false;
    numbers[0] = PyFloat_AS_DOUBLE(value.ptr());
    return least <= numbers[0] && numbers[0] <= most;
  }

  nb::object plain;
  Form form;
  int start, end;
  double least, most;        // of a number
  std::vector<int> cleared;  // the flags, before `start`, that a write clears
};

// Runs a type's slot, which must not throw.
template <class Result, class Body>
Result guarded(Result failure, Body body) {
  try {
    return body();
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_AttributeError, error.what());
  }
  return failure;
}

PyObject* get_parameter(PyObject* self, PyObject* term, PyObject* owner) {
  return guarded<PyObject*>(
      nullptr, [&] { return nb::inst_ptr<Shortcut>(self)->get(term, owner).release().ptr(); });
}

int set_parameter(PyObject* self, PyObject* term, PyObject* value) {
  return guarded(-1, [&] { return nb::inst_ptr<Shortcut>(self)->set(term, value), 0; });
}

PyType_Slot shortcut_slots[] = {{Py_tp_descr_get, reinterpret_cast<void*>(get_parameter)},
                                {Py_tp_descr_set, reinterpret_cast<void*>(set_parameter)},
                                {0, nullptr}};

// Writes a task's target, velocity and acceleration, which lie side by side.
template <int N>
void aim_at(nb::handle task, nb::handle motion) {
  using Parameters = Tracking<N>;
  double numbers[N + 6];
  if (!read_numbers(motion, N + 6, numbers)) {
    for (int i = 0; i < N + 6; ++i) numbers[i] = nb::cast<double>(motion[i]);
  }
  const ParametersOf array(task, sizeof(Tracking<3>) / sizeof(double));
  if ((N == 4) != (array.size() * sizeof(double) == sizeof(Tracking<4>))) {
    throw nb::value_error(N == 4 ? "this task takes 9 numbers" : "this task takes 10 numbers");
  }
  Parameters& p = *reinterpret_cast<Parameters*>(array.data());
  std::copy_n(numbers, N, p.target);
  std::copy_n(numbers + N, 3, p.velocity);
  std::copy_n(numbers + N + 3, 3, p.acceleration);
  p.hold = p.holding = 0;
}

void aim(nb::handle task, nb::handle motion) {
  const std::size_t count = nb::len(motion);
  if (count != 9 && count != 10) throw nb::value_error("a motion is 9 or 10 numbers");
  count == 9 ? aim_at<3>(task, motion) : aim_at<4>(task, motion);
}

void aim_posture(nb::handle task, nb::handle motion) {
  const Buffer given(motion, false);
  const ParametersOf array(task, 0);
  const int count = given.size() / 3;
  if (given.size() != 3 * count ||
      array.size() * sizeof(double) != sizeof(PostureParameters) + count * sizeof(JointTarget)) {
    throw nb::value_error("a posture's motion is a contiguous float64 array of (3, joints)");
  }
  auto* joints =
      reinterpret_cast<JointTarget*>(reinterpret_cast<PostureParameters*>(array.data()) + 1);
  for (int i = 0; i < count; ++i) {
    joints[i].target = given.data()[i];
    joints[i].velocity = given.data()[count + i];
    joints[i].acceleration = given.data()[2 * count + i];
  }
}

}  // namespace

Constants to_constants(const nb::dict& constants) {
  Constants result;
  for (const auto [name, values] : constants) {
    result.set(nb::cast<std::string>(name), nb::cast<std::vector<double>>(values));
  }
  return result;
}

nb::dict to_slices(const Places& places) {
  nb::dict result;
  for (const auto& [name, ends] : places) result[name.c_str()] = nb::slice(ends.first, ends.second);
  return result;
}

void bind_parameters(nb::module_& module) {
  using namespace nb::literals;
  module.def("layout", [](const std::string& kind) {
    const Layout layout = layout_of(kind);
    return nb::make_tuple(to_slices(layout.parameters.places), to_slices(layout.item.places));
  });
  nb::class_<Shortcut>(module, "Shortcut", nb::type_slots(shortcut_slots))
      .def(
          "__init__",
          [](Shortcut* self, nb::object plain, const std::string& form, int start, int end,
             double least, double most, const std::vector<int>& cleared) {
            const auto outside = [start](int index) { return index < 0 || index >= start; };
            if (start < 0 || end <= start || end - start > kMostNumbers ||
                std::any_of(cleared.begin(), cleared.end(), outside)) {
              throw nb::value_error("no shortcut can write these parameters");
            }
            const Shortcut::Form chosen = form == "flag"     ? Shortcut::kFlag
                                          : form == "number" ? Shortcut::kNumber
                                                             : Shortcut::kVector;
            new (self) Shortcut{plain, chosen, start, end, least, most, cleared};
          },
          "plain"_a, "form"_a, "start"_a, "end"_a, "least"_a = 0.0, "most"_a = 0.0,
          "cleared"_a = std::vector<int>());
  module.def("aim", &aim);
  module.def("aim_posture", &aim_posture);
  nb::class_<Gains>(module, "Gains")
      .def(nb::init<double, double, double>())
      .def("on_error", &Gains::on_error);
  nb::class_<Barrier>(module, "Barrier")
      .def(nb::init<double, double, double>())
      .def("keep_between", &Barrier::keep_between);
}

}  // namespace surefoot
