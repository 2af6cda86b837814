// Plain operations on vectors. At a robot's sizes, each call of NumPy costs more than its work.
#include "bindings/numbers.hpp"

namespace surefoot {
namespace {

// total += factor * vector
void accumulate(nb::handle total, double factor, nb::handle vector) {
  const Numbers out(total, -1, Numbers::kWrite), given(vector, out.size());
  for (Py_ssize_t i = 0; i < out.size(); ++i) out[i] += factor * given[i];
}

// array[row] = factor * vector; a vector counts as one row.
void put_row(nb::handle array, Py_ssize_t row, double factor, nb::handle vector) {
  const Numbers out(array, -1, Numbers::kWrite), given(vector);
  if (row < 0 || row >= out.size() || (row + 1) * given.size() > out.size())
    throw nb::index_error("the array has no such row");
  for (Py_ssize_t i = 0; i < given.size(); ++i) out[row * given.size() + i] = factor * given[i];
}

// Whether all parts are of the type `kind`, and are vectors of doubles with these sizes.
bool are_vectors(const nb::tuple& parts, nb::handle kind, const nb::tuple& sizes) {
  if (parts.size() != sizes.size()) return false;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Py_buffer view;
    if (!parts[i].type().is(kind)) return false;
    if (PyObject_GetBuffer(parts[i].ptr(), &view, Numbers::kRead)) return PyErr_Clear(), false;
    const bool doubles = view.ndim == 1 && view.format[0] == 'd' && view.format[1] == 0;
    const Py_ssize_t size = doubles ? view.shape[0] : -1;
    PyBuffer_Release(&view);
    if (size != nb::cast<Py_ssize_t>(sizes[i])) return false;
  }
  return true;
}

// The index of the first number, counting through all parts, that is out of bounds or NaN; or -1.
Py_ssize_t first_outside(const nb::tuple& parts, nb::handle lowest, nb::handle highest) {
  const Numbers lower(lowest), upper(highest, lower.size());
  Py_ssize_t at = 0;
  for (nb::handle part : parts) {
    const Numbers values(part);
    if (at + values.size() > lower.size()) throw nb::value_error("there are too few bounds");
    for (Py_ssize_t i = 0; i < values.size(); ++i, ++at) {
      if (!(values[i] >= lower[at] && values[i] <= upper[at])) return at;
    }
  }
  return -1;
}

// Writes all parts, end to end, into a row of a contiguous float32 array.
void narrow(const nb::tuple& parts, nb::handle array, Py_ssize_t row) {
  const auto out = nb::cast<nb::ndarray<float, nb::ndim<2>, nb::c_contig>>(array, false);
  if (row < 0 || static_cast<std::size_t>(row) >= out.shape(0))
    throw nb::index_error("the array has no such row");
  float *next = out.data() + row * out.shape(1), *const end = next + out.shape(1);
  for (nb::handle part : parts) {
    const Numbers values(part);
    if (values.size() > end - next) throw nb::value_error("the parts do not fit a row");
    for (Py_ssize_t i = 0; i < values.size(); ++i) *next++ = static_cast<float>(values[i]);
  }
}

}  // namespace

void bind_vectors(nb::module_& module) {
  module.def("accumulate", &accumulate);
  module.def("put_row", &put_row);
  module.def("are_vectors", &are_vectors);
  module.def("first_outside", &first_outside);
  module.def("narrow", &narrow);
}

}  // namespace surefoot
