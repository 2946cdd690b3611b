//===- Accumulator.h - A warp's running matrix product ----------*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_KIT_ACCUMULATOR_H
#define TENSORC_LIB_CODEGEN_KIT_ACCUMULATOR_H

#include "lib/Codegen/Kit/Fragment.h"

namespace tensorc::codegen {

/// This thread's part of C[batch, m, n], in the layout that mma.sync gives.
/// Each method adds the product of fragments A[batch, m, k] and B[batch, n, k].
class Accumulator {
public:
  Accumulator(KernelBuilder &builder, const schedule::FragmentLayout &layout,
              Values sums)
      : builder(builder), layout(layout), sums(std::move(sums)) {}

  mlir::Value &at(Slot slot);
  const Values &values() const { return sums; }

  /// `half` is f16 or bf16; the sums are f32.
  void addHalfProduct(Factor &a, Factor &b, mlir::Type half);
  /// The fragments are i8, in packs of four along K, and the sums are i32.
  void addByteProduct(Factor &a, Factor &b);
  /// The sums are f64, and so are the fragments once widened. One instruction
  /// takes `rows` rows: 8 or 16.
  void addDoubleProduct(Factor &a, Factor &b, int64_t rows);
  /// The fragments and the sums are f32.
  void addTf32Product(Factor &a, Factor &b);
  /// The same with nearly the precision of f32, from three products. The two
  /// small ones go to `corrections`, which `correct` adds at the end.
  void addSplitTf32Product(Factor &a, Factor &b, Accumulator &corrections);
  void correct(const Accumulator &corrections);
  /// Without tensor cores: `multiplyAdd` gets a sum and an element of each.
  void addScalarProduct(
      Factor &a, Factor &b,
      llvm::function_ref<mlir::Value(mlir::Value, mlir::Value, mlir::Value)>
          multiplyAdd);

private:
  /// Visits the first slot of each piece of `rows` by `columns` of our slots.
  void forEachPiece(int64_t rows, int64_t columns,
                    llvm::function_ref<void(Slot)> visit);
  void mma(const llvm::Twine &intrinsic, Values operands, Slot first,
           int64_t rows);

  /// One instruction on the piece at `first`. Each function gives the word for
  /// a fragment's slot.
  using Bits = llvm::function_ref<mlir::Value(Slot)>;
  void wordMma(llvm::StringRef shape, Bits a, Bits b, Slot first, int64_t k);

  KernelBuilder &builder;
  const schedule::FragmentLayout &layout;
  Values sums;
};

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_KIT_ACCUMULATOR_H
