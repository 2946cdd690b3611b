//===- Accumulator.cpp - A warp's running matrix product ------------------===//

#include "lib/Codegen/Kit/Accumulator.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace tensorc::codegen;

Value &Accumulator::at(Slot slot) {
  int64_t row = slot[0] * layout.axes[1].elements() + slot[1];
  return sums[row * layout.axes[2].elements() + slot[2]];
}

void Accumulator::forEachPiece(int64_t rows, int64_t columns,
                               function_ref<void(Slot)> visit) {
  for (int64_t batch = 0; batch < layout.axes[0].elements(); ++batch)
    for (int64_t m = 0; m < layout.axes[1].elements(); m += rows)
      for (int64_t n = 0; n < layout.axes[2].elements(); n += columns)
        visit({batch, m, n});
}

/// Calls the intrinsic by name: in MLIR 22 nvvm.mma.sync rejects f64 m16n8k4,
/// the shape that runs at full rate.
void Accumulator::mma(const Twine &intrinsic, Values operands, Slot first,
                      int64_t rows) {
  SmallVector<Value *> updated;
  for (int64_t m = 0; m < rows; ++m)
    for (int64_t n = 0; n < 2; ++n)
      updated.push_back(&at({first[0], first[1] + m, first[2] + n}));
  llvm::append_range(operands, llvm::make_pointee_range(updated));

  auto type = LLVM::LLVMStructType::getLiteral(
      builder.getContext(),
      SmallVector<Type>(updated.size(), sums[0].getType()));
  Value result =
      LLVM::CallIntrinsicOp::create(
          builder, type, builder.getStringAttr("llvm.nvvm.mma." + intrinsic),
          operands)
          .getResults();
  for (auto [position, sum] : llvm::enumerate(updated))
    *sum = LLVM::ExtractValueOp::create(builder, result, position);
}

void Accumulator::addHalfProduct(Fragment &a, Fragment &b, Type half) {
  Type operandType =
      half.isF16() ? Type(VectorType::get(2, half)) : builder.getI32Type();
  // A thread's pair along K stands for eight of the warp's.
  for (int64_t k = 0; k < a.size(2); k += 4) {
    int64_t end = std::min(k + 4, a.size(2));
    forEachPiece(2, 2, [&](Slot slot) {
      auto [batch, m, n] = slot;
      Values operands;
      for (int64_t each = k; each < end; each += 2)
        operands.append(
            {a.pair({batch, m, each}), a.pair({batch, m + 1, each})});
      for (int64_t each = k; each < end; each += 2)
        operands.push_back(b.pair({batch, n / 2, each}));
      for (Value &operand : operands)
        operand = builder.convert<LLVM::BitcastOp>(operandType, operand);
      mma("m16n8k" + Twine(4 * (end - k)) + ".row.col." +
              (half.isF16() ? "f32.f32" : "bf16"),
          operands, slot, 2);
    });
  }
}

void Accumulator::addDoubleProduct(Fragment &a, Fragment &b, int64_t rows) {
  auto widened = [&](Fragment &fragment, Slot slot) {
    return builder.convert<arith::ExtFOp>(builder.getF64Type(),
                                          fragment.element(slot));
  };
  int64_t ownRows = rows / schedule::kRows.lanes;
  for (int64_t k = 0; k < a.size(2); ++k) {
    forEachPiece(ownRows, 2, [&](Slot slot) {
      auto [batch, m, n] = slot;
      Values operands;
      for (int64_t row = 0; row < ownRows; ++row)
        operands.push_back(widened(a, {batch, m + row, k}));
      operands.push_back(widened(b, {batch, n / 2, k}));
      mma("m" + Twine(rows) + "n8k4.row.col.f64", operands, slot, ownRows);
    });
  }
}

void Accumulator::addScalarProduct(
    Fragment &a, Fragment &b,
    function_ref<Value(Value, Value, Value)> multiplyAdd) {
  for (int64_t k = 0; k < a.size(2); ++k) {
    forEachPiece(1, 1, [&](Slot slot) {
      auto [batch, m, n] = slot;
      Value left = a.element({batch, m, k});
      at(slot) = multiplyAdd(at(slot), left, b.element({batch, n, k}));
    });
  }
}
