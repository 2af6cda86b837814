// The module surefoot._native._processor, which holds the one constant `runs_avx2`.
#include <Python.h>

#include "processor/processor.hpp"

PyMODINIT_FUNC PyInit__processor() {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_processor"};
  PyObject* module = PyModule_Create(&definition);
  if (module && PyModule_AddIntConstant(module, "runs_avx2", surefoot::runs_avx2()) < 0) {
    Py_CLEAR(module);
  }
  return module;
}
