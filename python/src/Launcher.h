//===- Launcher.h - kernel[grid](arguments) ---------------------*- C++ -*-===//
//
// A launch that has been seen before runs here, from the arguments to the
// driver. For a new one, the Python subclass compiles the kernel; see
// tensorc/_kernel/launch.py.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_PYTHON_SRC_LAUNCHER_H
#define TENSORC_PYTHON_SRC_LAUNCHER_H

#include "python/src/Errors.h"

namespace tensorc::python {

void bindLauncher(nb::module_ &module);

} // namespace tensorc::python

#endif // TENSORC_PYTHON_SRC_LAUNCHER_H
