//===- Regions.h - What the regions of the plan ops share -------*- C++ -*-===//

#ifndef TENSORC_DIALECTS_PLAN_REGIONS_H
#define TENSORC_DIALECTS_PLAN_REGIONS_H

#include "mlir/IR/OpImplementation.h"

namespace tensorc::plan {

/// Parses `name (arguments) { ... }`, or leaves the region empty.
mlir::ParseResult parseNamedRegion(mlir::OpAsmParser &parser,
                                   llvm::StringRef name, mlir::Region &region);
void printNamedRegion(mlir::OpAsmPrinter &printer, llvm::StringRef name,
                      mlir::Region &region);

mlir::LogicalResult verifySignature(mlir::Operation *op, llvm::StringRef name,
                                    mlir::Region &region,
                                    mlir::TypeRange arguments,
                                    mlir::TypeRange results);

/// Checks that `sums` are storable, and that `combine` takes them twice and
/// yields them once.
mlir::LogicalResult verifyCombine(mlir::Operation *op, mlir::Region &combine,
                                  mlir::TypeRange sums);

} // namespace tensorc::plan

#endif // TENSORC_DIALECTS_PLAN_REGIONS_H
