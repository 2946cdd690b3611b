//===- Sparse.h - Sparse matrices, for tensorc.sparse -----------*- C++ -*-===//

#ifndef TENSORC_PYTHON_SRC_SPARSE_H
#define TENSORC_PYTHON_SRC_SPARSE_H

#include "python/src/Errors.h"

namespace tensorc::python {

void bindSparse(nb::module_ &module);

} // namespace tensorc::python

#endif // TENSORC_PYTHON_SRC_SPARSE_H
