//===- Calls.h - A tc.call on buffers ---------------------------*- C++ -*-===//
//
// A call becomes a plan.launch that names the tile.kernel itself. Its threads
// and shared memory are known only once the kernel has been emitted, and are
// filled in when the launch plan is extracted.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_TRANSFORMS_PLAN_CALLS_H
#define TENSORC_LIB_TRANSFORMS_PLAN_CALLS_H

#include "dialects/Tc/CallOp.h"
#include "lib/Transforms/Plan/Nest.h"

namespace tensorc::plan {

/// The schedule of such a launch.
inline constexpr llvm::StringLiteral kTileSchedule = "tile";

/// Whether the address of the buffer that `access` walks is all that a kernel
/// needs to find a tensor of this shape there.
bool isWholeRowMajorBuffer(const Access &access, const SizeList &shape);

void buildLaunch(mlir::OpBuilder &builder, tc::CallOp call,
                 mlir::ValueRange arguments);

} // namespace tensorc::plan

#endif // TENSORC_LIB_TRANSFORMS_PLAN_CALLS_H
