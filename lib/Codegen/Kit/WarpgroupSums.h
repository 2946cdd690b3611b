//===- WarpgroupSums.h - A warpgroup's running matrix product ---*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_KIT_WARPGROUPSUMS_H
#define TENSORC_LIB_CODEGEN_KIT_WARPGROUPSUMS_H

#include "lib/Codegen/Kit/Fragment.h"
#include "lib/Schedule/Warpgroup.h"

namespace tensorc::codegen {

/// This thread's part of one slab of C. wgmma updates the registers in the
/// background, so they may be read only after `await`.
class WarpgroupSums {
public:
  /// Zeros of type f32 or i32.
  WarpgroupSums(KernelBuilder &builder, const schedule::SlabProduct &layout,
                mlir::Type sumType);
  /// `registers` are those of another, carried through a loop.
  WarpgroupSums(KernelBuilder &builder, const schedule::SlabProduct &layout,
                Values registers)
      : builder(builder), layout(layout), sums(std::move(registers)) {}

  const Values &registers() const { return sums; }
  /// The slots of a piece's fragment count from `firstColumn`.
  mlir::Value at(Slot slot, int64_t firstColumn) const;

  /// Starts the product of one step, whose factors' tiles lie at `a` and `b`.
  /// It is added to the sums, unless it `replaces` them.
  void startProduct(const Pointer &a, const Pointer &b, bool replaces = false);
  /// The same for a left factor of halves in registers, as four words for each
  /// slice, in the order of mma.sync.
  void startProduct(llvm::ArrayRef<mlir::Value> a, const Pointer &b,
                    bool replaces);
  /// Waits for all products that were started.
  void await();

private:
  mlir::Value describe(const schedule::PanelledFactor &factor,
                       const Pointer &tile) const;

  KernelBuilder &builder;
  const schedule::SlabProduct &layout;
  Values sums;
};

/// Passes registers that a wgmma is about to use through an empty instruction.
Values pinRegisters(KernelBuilder &builder, const Values &registers);
/// Runs `start`, whose products make up one group.
void startProducts(KernelBuilder &builder, llvm::function_ref<void()> start);

/// Waits for all groups, and gives what `sums` hold then.
Values awaitProducts(KernelBuilder &builder, const Values &sums);
/// Waits for all groups but the latest, which frees the stages that they read.
void awaitEarlierProducts(KernelBuilder &builder);

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_KIT_WARPGROUPSUMS_H
