//===- Calls.cpp - A tc.call on buffers -----------------------------------===//

#include "lib/Transforms/Plan/Calls.h"

#include "runtime/KernelCall.h"

using namespace mlir;
using namespace tensorc;

bool plan::isWholeRowMajorBuffer(const Access &access, const SizeList &shape) {
  if (access.offset != 0 || access.buffer.getDefiningOp<IotaOp>())
    return false;
  for (auto [extent, stride, dense] :
       llvm::zip_equal(shape, access.strides, shape.rowMajorStrides()))
    if (extent != 1 && stride != dense)
      return false;
  return true;
}

void plan::buildLaunch(OpBuilder &builder, tc::CallOp call,
                       ValueRange arguments) {
  Grid grid = call.getFullGrid();
  int64_t blocks = *runtime::countPrograms(grid);
  auto launch = LaunchOp::create(
      builder, call.getLoc(), call.getKernelAttr(), blocks, /*threads=*/0,
      /*sharedBytes=*/0, arguments, ("tile kernel " + call.getKernel()).str(),
      kTileSchedule, /*tensorMaps=*/nullptr);
  // The grid's extents are the kernel's last arguments.
  launch->setAttr(tc::kFormulasAttr,
                  tc::toFormulas(builder.getContext(),
                                 {blocks, 0, grid.x, grid.y, grid.z}));
}
