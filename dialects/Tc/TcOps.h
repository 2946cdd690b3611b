//===- TcOps.h - The tc dialect ---------------------------------*- C++ -*-===//

#ifndef TENSORC_DIALECTS_TC_TCOPS_H
#define TENSORC_DIALECTS_TC_TCOPS_H

#include "lib/Einsum/Order.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace tensorc::tc {

/// Fills a region: gives the values to yield, from the region's arguments.
using RegionBuilder = llvm::function_ref<llvm::SmallVector<mlir::Value>(
    mlir::ImplicitLocOpBuilder &, mlir::ValueRange)>;

/// The shape of a tensor; a scalar has no axes.
llvm::ArrayRef<int64_t> shapeOf(mlir::Value value);

/// Those of a `tc.strides` in either spelling; nothing for another attribute.
std::optional<llvm::ArrayRef<int64_t>>
getDeclaredStrides(mlir::Attribute strides);

} // namespace tensorc::tc

#include "dialects/Tc/TcDialect.h.inc"
#include "dialects/Tc/TcEnums.h.inc"

#define GET_OP_CLASSES
#include "dialects/Tc/TcOps.h.inc"

#endif // TENSORC_DIALECTS_TC_TCOPS_H
