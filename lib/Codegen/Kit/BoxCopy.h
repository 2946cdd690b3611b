//===- BoxCopy.h - Copying tiles by TMA -------------------------*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_KIT_BOXCOPY_H
#define TENSORC_LIB_CODEGEN_KIT_BOXCOPY_H

#include "lib/Codegen/Kit/TileCursor.h"
#include "lib/Schedule/TensorBox.h"

namespace tensorc::codegen {

/// Moves tiles of one tensor between global and shared memory. One thread asks
/// for a whole tile. What lies past the extents arrives as zeros, and is not
/// stored.
class BoxCopy {
public:
  /// `map` is the kernel's parameter for the box's tensor map.
  BoxCopy(KernelBuilder &builder, const schedule::TensorBox &box,
          mlir::Value map)
      : builder(builder), box(box), map(map) {}

  /// The bytes count towards the mbarrier `filled`.
  void load(const TileOrigin &origin, const Pointer &to,
            mlir::Value filled) const;
  /// The stores make up one group.
  void store(const TileOrigin &origin, const Pointer &from) const;

private:
  void
  forEachBox(const TileOrigin &origin, const Pointer &tile,
             llvm::function_ref<void(mlir::Value, const Values &)> copy) const;

  KernelBuilder &builder;
  const schedule::TensorBox &box;
  mlir::Value map;
};

/// Lets TMA and wgmma see what this thread has written to shared memory.
void publishToCopyEngine(KernelBuilder &builder);
/// The same for global memory too.
void publishAllToCopyEngine(KernelBuilder &builder);

/// Waits until this thread's groups of stores have read their shared memory,
/// but for the latest `pendingGroups`.
void awaitBoxStores(KernelBuilder &builder, int64_t pendingGroups);

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_KIT_BOXCOPY_H
