//===- BoxCopy.cpp - Copying tiles by TMA ---------------------------------===//

#include "lib/Codegen/Kit/BoxCopy.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;

/// Calls `copy` with each box's shared address and coordinates.
void BoxCopy::forEachBox(const TileOrigin &origin, const Pointer &tile,
                         function_ref<void(Value, const Values &)> copy) const {
  Type i32 = builder.getI32Type();
  SmallVector<Index> corner;
  for (const schedule::PerMode &strides : box.dimensions)
    corner.emplace_back(builder, builder.convert<arith::TruncIOp>(
                                     i32, origin.offset(strides).value()));
  auto copyBox = [&](Index number) {
    Values coordinates;
    for (auto [first, strides] : llvm::zip_equal(corner, box.dimensions))
      coordinates.push_back(
          (first + offsetOf(box.copies, number, strides)).value());
    copy((tile.as(builder.getI8Type()) + number * box.bytes).address(),
         coordinates);
  };

  constexpr int64_t kMostUnrolled = 8;
  Index zero(builder, i32, 0);
  if (volume(box.copies) > kMostUnrolled)
    return builder.loop(zero, volume(box.copies), 1, copyBox);
  for (int64_t number = 0; number < volume(box.copies); ++number)
    copyBox(zero + number);
}

void BoxCopy::load(const TileOrigin &origin, const Pointer &to,
                   Value filled) const {
  // The form for a block's own shared memory needs a newer driver.
  auto inCluster = LLVM::LLVMPointerType::get(
      builder.getContext(),
      static_cast<unsigned>(NVVM::NVVMMemorySpace::SharedCluster));
  forEachBox(origin, to, [&](Value address, const Values &coordinates) {
    NVVM::CpAsyncBulkTensorGlobalToSharedClusterOp::create(
        builder, LLVM::AddrSpaceCastOp::create(builder, inCluster, address),
        map, coordinates, filled, /*im2colOffsets=*/{}, /*multicastMask=*/{},
        /*l2CacheHint=*/{}, NVVM::TMALoadMode::TILE, /*isCTAOnly=*/false,
        /*group=*/{}, /*predicate=*/{});
  });
}

void BoxCopy::store(const TileOrigin &origin, const Pointer &from) const {
  forEachBox(origin, from, [&](Value address, const Values &coordinates) {
    NVVM::CpAsyncBulkTensorSharedCTAToGlobalOp::create(
        builder, map, address, coordinates, /*l2CacheHint=*/{},
        NVVM::TMAStoreMode::TILE, /*predicate=*/{});
  });
  NVVM::CpAsyncBulkCommitGroupOp::create(builder);
}

void codegen::publishToCopyEngine(KernelBuilder &builder) {
  NVVM::FenceProxyOp::create(
      builder, NVVM::ProxyKind::async_shared,
      NVVM::SharedSpaceAttr::get(builder.getContext(),
                                 NVVM::SharedSpace::shared_cta));
}

void codegen::publishAllToCopyEngine(KernelBuilder &builder) {
  NVVM::FenceProxyOp::create(builder, NVVM::ProxyKind::async,
                             NVVM::SharedSpaceAttr());
}

void codegen::awaitBoxStores(KernelBuilder &builder, int64_t pendingGroups) {
  NVVM::CpAsyncBulkWaitGroupOp::create(builder, pendingGroups,
                                       /*read=*/builder.getUnitAttr());
}
