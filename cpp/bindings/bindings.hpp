#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

namespace surefoot {

namespace nb = nanobind;

// Contiguous NumPy arrays of any shape, seen without a copy.
using Doubles = nb::ndarray<double, nb::c_contig, nb::device::cpu>;
using ConstDoubles = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;

// The doubles of a contiguous float64 array. This is several times quicker than `nb::ndarray`.
class Buffer {
 public:
  Buffer(nb::handle array, bool writable) {
    const int flags = PyBUF_C_CONTIGUOUS | PyBUF_FORMAT | (writable ? PyBUF_WRITABLE : 0);
    held_ = PyObject_CheckBuffer(array.ptr()) && !PyObject_GetBuffer(array.ptr(), &view_, flags);
    if (!held_) PyErr_Clear();
  }
  ~Buffer() {
    if (held_) PyBuffer_Release(&view_);
  }
  Buffer(const Buffer&) = delete;

  // Of doubles; -1 for anything else.
  int size() const {
    const bool doubles = held_ && view_.format[0] == 'd' && view_.format[1] == 0;
    return doubles ? static_cast<int>(view_.len / sizeof(double)) : -1;
  }
  bool is_vector(int length) const { return size() == length && view_.ndim == 1; }
  double* data() const { return static_cast<double*>(view_.buf); }

 private:
  Py_buffer view_;
  bool held_;
};

// An attribute's name, made once. It is never freed, since it may outlive the interpreter.
inline nb::handle interned(const char* name) { return PyUnicode_InternFromString(name); }

void bind_hierarchy(nb::module_& module);
void bind_parameters(nb::module_& module);
void bind_dynamics(nb::module_& module);
void bind_stack(nb::module_& module);
void bind_estimation(nb::module_& module);
void bind_vectors(nb::module_& module);
void bind_supervision(nb::module_& module);

}  // namespace surefoot
