//===- OrderContractions.h - Einsums into steps -----------------*- C++ -*-===//

#ifndef TENSORC_LIB_TRANSFORMS_TC_ORDERCONTRACTIONS_H
#define TENSORC_LIB_TRANSFORMS_TC_ORDERCONTRACTIONS_H

#include "dialects/Tc/TcOps.h"

namespace tensorc::tc {

/// What -tc-order-contractions does to one op, which has static extents.
mlir::LogicalResult splitIntoSteps(EinsumOp op);

} // namespace tensorc::tc

#endif // TENSORC_LIB_TRANSFORMS_TC_ORDERCONTRACTIONS_H
