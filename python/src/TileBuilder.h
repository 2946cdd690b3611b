//===- TileBuilder.h - The tile builder, for Python -------------*- C++ -*-===//

#ifndef TENSORC_PYTHON_SRC_TILEBUILDER_H
#define TENSORC_PYTHON_SRC_TILEBUILDER_H

#include "python/src/Errors.h"

namespace tensorc::python {

/// Makes the submodule `tile`, which mirrors tensorc/Tile.h. Its functions do
/// not raise: the caller asks the builder for the error. Enumerators go by
/// their numbers.
void bindTileBuilder(nb::module_ &module);

} // namespace tensorc::python

#endif // TENSORC_PYTHON_SRC_TILEBUILDER_H
