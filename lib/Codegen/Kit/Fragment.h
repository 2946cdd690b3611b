//===- Fragment.h - Register fragments of shared tiles ----------*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_KIT_FRAGMENT_H
#define TENSORC_LIB_CODEGEN_KIT_FRAGMENT_H

#include "lib/Codegen/Kit/ThreadOffsets.h"
#include "lib/Schedule/Fragments.h"

namespace tensorc::codegen {

/// An element's number, among those that a thread holds, along each axis.
using Slot = std::array<int64_t, 3>;

/// All of a thread's slots, the last axis fastest.
std::vector<Slot> slotsOf(const schedule::FragmentLayout &layout);

/// Two 16-bit values as one i32.
mlir::Value packHalves(KernelBuilder &builder, mlir::Value low,
                       mlir::Value high);

/// This thread's elements of one factor of a product, wherever they are.
class Factor {
public:
  explicit Factor(const schedule::FragmentAxes &axes) : axes(axes) {}
  virtual ~Factor() = default;

  int64_t size(unsigned axis) const { return axes[axis].elements(); }
  virtual mlir::Value element(Slot slot) = 0;
  /// The 16-bit elements at `slot` and next along the last axis, as one i32.
  virtual mlir::Value pair(Slot slot) = 0;

private:
  const schedule::FragmentAxes &axes;
};

/// Moves this thread's elements of one shared tile in or out of registers. A
/// load is emitted when an element is first asked for, and serves all that its
/// instruction brings along.
class Fragment : public Factor {
public:
  /// ldmatrix fills consecutive registers along `innerAxis` first: the order
  /// in which mma.sync wants them saves moves.
  Fragment(const ThreadBlock &block, const schedule::FragmentLayout &layout,
           const schedule::SharedTile &shared, Pointer tile,
           unsigned innerAxis = 1);

  /// After a matrix access, which brings pairs, use `pair` alone.
  mlir::Value element(Slot slot) override;
  mlir::Value pair(Slot slot) override;

  /// Writes every element to the tile.
  void store(llvm::function_ref<mlir::Value(Slot)> valueAt);

private:
  /// What one instruction moves: elements or, for a matrix access, pairs.
  struct Access {
    Pointer address;
    llvm::SmallVector<Slot, 8> slots;
  };

  /// `parts` are the offsets along the three axes.
  Pointer addressOf(llvm::ArrayRef<Index> parts) const;
  /// Holds if `slot` is in no overhang.
  mlir::Value exists(Slot slot) const;
  Access accessHolding(Slot slot);
  Access vectorHolding(Slot slot);
  Access matricesHolding(Slot slot);
  template <typename Start>
  Index offsetAlong(unsigned axis, Slot shape, Start start, int64_t element);

  const ThreadBlock &block;
  const schedule::FragmentLayout &layout;
  const schedule::SharedTile &shared;
  Pointer tile;
  unsigned innerAxis;
  /// By axis, and by the shape of the access, which changes the lanes' roles.
  std::map<std::pair<unsigned, Slot>, ThreadOffsets> offsets;
  std::map<Slot, mlir::Value> registers;
};

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_KIT_FRAGMENT_H
