// NumPy's float64 vectors, as the loops that stand in for several of its calls take them.
#pragma once

#include "bindings/bindings.hpp"

namespace surefoot {

// A vector of any stride, or a contiguous array of any shape, seen without a copy.
class Numbers {
 public:
  enum Access { kRead = PyBUF_RECORDS_RO, kWrite = PyBUF_RECORDS };

  // It must hold `size` numbers, unless that is negative.
  explicit Numbers(nb::handle array, Py_ssize_t size = -1, Access access = kRead) {
    if (PyObject_GetBuffer(array.ptr(), &view_, access)) throw nb::python_error();
    const bool doubles = view_.format[0] == 'd' && view_.format[1] == 0;
    const bool flat = view_.ndim == 1 || PyBuffer_IsContiguous(&view_, 'C');
    if (!doubles || !flat || (size >= 0 && size != this->size())) {
      PyBuffer_Release(&view_);
      throw nb::value_error("an array is not float64, or has the wrong shape");
    }
    stride_ = view_.ndim == 1 ? view_.strides[0] : sizeof(double);
  }
  ~Numbers() { PyBuffer_Release(&view_); }
  Numbers(const Numbers&) = delete;

  Py_ssize_t size() const { return view_.len / sizeof(double); }
  double& operator[](Py_ssize_t index) const {
    return *reinterpret_cast<double*>(static_cast<char*>(view_.buf) + index * stride_);
  }

 private:
  Py_buffer view_;
  Py_ssize_t stride_;
};

}  // namespace surefoot
