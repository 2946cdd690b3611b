//===- Errors.h - A Status as a Python exception ----------------*- C++ -*-===//

#ifndef TENSORC_PYTHON_ERRORS_H
#define TENSORC_PYTHON_ERRORS_H

#include "tensorc/Status.h"

#include <nanobind/nanobind.h>

namespace tensorc::python {

namespace nb = nanobind;

inline PyObject *exceptionFor(ErrorCode code) {
  switch (code) {
  case ErrorCode::InvalidArgument:
    return PyExc_ValueError;
  case ErrorCode::InvalidType:
    return PyExc_TypeError;
  case ErrorCode::OutOfMemory:
    return PyExc_MemoryError;
  default:
    return PyExc_RuntimeError;
  }
}

/// Raises unless `status` is success. The caller holds the GIL.
inline void check(const Status &status) {
  if (status.ok())
    return;
  // A signal's handler has raised already, as a rule KeyboardInterrupt.
  if (status.code() != ErrorCode::Cancelled || !PyErr_Occurred())
    PyErr_Format(exceptionFor(status.code()), "%s", status.message().c_str());
  throw nb::python_error();
}

/// Runs the handlers of pending signals, and tells whether one has raised.
inline bool isInterrupted() {
  nb::gil_scoped_acquire gil;
  return PyErr_CheckSignals() != 0;
}

template <typename T>
T unwrap(Result<T> result) {
  check(result.status());
  return *std::move(result);
}

template <typename Function>
auto withoutGil(const Function &function) {
  nb::gil_scoped_release release;
  return function();
}

} // namespace tensorc::python

#endif // TENSORC_PYTHON_ERRORS_H
