//===- KernelRecord.h - What a tile kernel's launches must know -*- C++ -*-===//
//
// The passes of this folder leave it in attributes, which outlast the kernel's
// body.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_TRANSFORMS_LAUNCH_KERNELRECORD_H
#define TENSORC_LIB_TRANSFORMS_LAUNCH_KERNELRECORD_H

#include "dialects/Tile/TileOps.h"
#include "runtime/KernelCall.h"
#include "runtime/Reports.h"

namespace tensorc::tile {

/// On a version of a kernel: the name of the kernel that the user wrote.
inline constexpr llvm::StringLiteral kOriginAttr = "plan.origin";
/// The positions of the parameters that are never written through.
inline constexpr llvm::StringLiteral kReadOnlyAttr = "plan.read_only";
/// The report sites. With it, the kernel's last parameter is their buffer.
inline constexpr llvm::StringLiteral kReportsAttr = "plan.reports";

/// Of a number or a tile's element. A pointer is a u64.
DType toDType(mlir::Type type, bool isUnsigned);

/// The parameters that the kernel's callers pass.
runtime::KernelSignature getSignature(KernelOp kernel);

mlir::Attribute toAttribute(mlir::Builder &builder,
                            const runtime::ReportSite &site);
/// Null if the kernel has none.
Result<std::shared_ptr<const runtime::Reports>> getReports(KernelOp kernel);

} // namespace tensorc::tile

#endif // TENSORC_LIB_TRANSFORMS_LAUNCH_KERNELRECORD_H
