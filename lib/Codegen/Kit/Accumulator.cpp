//===- Accumulator.cpp - A warp's running matrix product ------------------===//

#include "lib/Codegen/Kit/Accumulator.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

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

void Accumulator::addHalfProduct(Factor &a, Factor &b, Type half) {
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

void Accumulator::addDoubleProduct(Factor &a, Factor &b, int64_t rows) {
  auto widened = [&](Factor &fragment, Slot slot) {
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

void Accumulator::wordMma(StringRef shape, Bits a, Bits b, Slot first,
                          int64_t k) {
  auto [batch, m, n] = first;
  mma(shape,
      {a({batch, m, k}), a({batch, m + 1, k}), a({batch, m, k + 1}),
       a({batch, m + 1, k + 1}), b({batch, n / 2, k}),
       b({batch, n / 2, k + 1})},
      first, 2);
}

void Accumulator::addByteProduct(Factor &a, Factor &b) {
  constexpr int64_t kPack = 4;
  auto words = [&](Factor &factor) {
    return [&](Slot slot) {
      Values bytes;
      for (int64_t k = slot[2] * kPack; bytes.size() < kPack; ++k)
        bytes.push_back(factor.element({slot[0], slot[1], k}));
      return builder.reuse<vector::FromElementsOp>({}, bytes[0], {}, [&] {
        Value packed = vector::FromElementsOp::create(
            builder, VectorType::get(kPack, builder.getI8Type()), bytes);
        return LLVM::BitcastOp::create(builder, builder.getI32Type(), packed);
      });
    };
  };
  for (int64_t k = 0; k < a.size(2) / kPack; k += 2)
    forEachPiece(2, 2, [&](Slot slot) {
      wordMma("m16n8k32.row.col.s8", words(a), words(b), slot, k);
    });
}

static constexpr StringLiteral kTf32Shape = "m16n8k8.row.col.tf32";

void Accumulator::addTf32Product(Factor &a, Factor &b) {
  // The instruction would truncate, and so bias the sums.
  auto rounded = [&](Factor &fragment) {
    return [&](Slot slot) {
      Value value = fragment.element(slot);
      return builder.reuse<LLVM::CallIntrinsicOp>({}, value, {}, [&] {
        return LLVM::CallIntrinsicOp::create(
                   builder, builder.getI32Type(),
                   builder.getStringAttr("llvm.nvvm.f2tf32.rna"), value)
            .getResults();
      });
    };
  };
  for (int64_t k = 0; k < a.size(2); k += 2)
    forEachPiece(2, 2, [&](Slot slot) {
      wordMma(kTf32Shape, rounded(a), rounded(b), slot, k);
    });
}

/// With x = high + low, where the tf32 instruction reads just the high part,
///
///   x y = high(x) high(y) + low(x) y + x low(y)
///
/// but for a part in 2^20. The last two terms are so small that bf16 serves for
/// them, and one instruction takes both, as pairs along K.
///
/// Tensor cores round sums towards zero, so the large products start from zero
/// every few instructions, and ordinary additions gather them.
void Accumulator::addSplitTf32Product(Factor &a, Factor &b,
                                      Accumulator &corrections) {
  Type f32 = builder.getF32Type(), i32 = builder.getI32Type();
  auto bits = [&](Factor &fragment) {
    return [&](Slot slot) {
      return builder.convert<arith::BitcastOp>(i32, fragment.element(slot));
    };
  };
  auto pairs = [&](Factor &fragment) {
    return [&](Slot slot) {
      Value high = builder.binary<arith::AndIOp>(bits(fragment)(slot),
                                                 builder.i32(-(1 << 13)));
      Value whole = fragment.element(slot);
      Value low = builder.binary<arith::SubFOp>(
          whole, builder.convert<arith::BitcastOp>(f32, high));
      auto rounded = [&](Value value) {
        return builder.convert<arith::TruncFOp>(builder.getBF16Type(), value);
      };
      if (&fragment == &b)
        std::swap(low, whole);
      return packHalves(builder, rounded(low), rounded(whole));
    };
  };

  constexpr int64_t kGathered = 4;
  for (int64_t first = 0; first < a.size(2); first += kGathered) {
    Accumulator part(builder, layout, Values(sums.size(), builder.zero(f32)));
    for (int64_t k = first; k < std::min(first + kGathered, a.size(2)); k += 2)
      forEachPiece(2, 2, [&](Slot slot) {
        part.wordMma(kTf32Shape, bits(a), bits(b), slot, k);
        corrections.wordMma("m16n8k16.row.col.bf16", pairs(a), pairs(b), slot,
                            k);
      });
    for (auto [sum, term] : llvm::zip_equal(sums, part.sums))
      sum = builder.binary<arith::AddFOp>(sum, term);
  }
}

/// An infinite factor has no low part, so only the sums may show it.
void Accumulator::correct(const Accumulator &corrections) {
  for (auto [sum, term] : llvm::zip_equal(sums, corrections.sums)) {
    Value zeroOrNaN = builder.binary<arith::SubFOp>(term, term);
    Value isFinite = arith::CmpFOp::create(builder, arith::CmpFPredicate::ORD,
                                           zeroOrNaN, zeroOrNaN);
    sum =
        builder.select(isFinite, builder.binary<arith::AddFOp>(sum, term), sum);
  }
}

void Accumulator::addScalarProduct(
    Factor &a, Factor &b,
    function_ref<Value(Value, Value, Value)> multiplyAdd) {
  for (int64_t k = 0; k < a.size(2); ++k) {
    forEachPiece(1, 1, [&](Slot slot) {
      auto [batch, m, n] = slot;
      Value left = a.element({batch, m, k});
      at(slot) = multiplyAdd(at(slot), left, b.element({batch, n, k}));
    });
  }
}
