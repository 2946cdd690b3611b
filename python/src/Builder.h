//===- Builder.h - The expression builder, for Python -----------*- C++ -*-===//

#ifndef TENSORC_PYTHON_BUILDER_H
#define TENSORC_PYTHON_BUILDER_H

#include "python/src/Errors.h"

namespace tensorc::python {

/// Binds tensorc/Expr.h. A function that fails raises at once, so that the
/// traceback leads to the line of the traced function.
void bindBuilder(nb::module_ &module);

} // namespace tensorc::python

#endif // TENSORC_PYTHON_BUILDER_H
