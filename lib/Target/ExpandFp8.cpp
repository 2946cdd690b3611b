//===- ExpandFp8.cpp - Eight-bit floats as bytes --------------------------===//

#include "lib/Target/ExpandFp8.h"

#include "lib/Target/ExpandMath.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <cmath>

using namespace mlir;
using namespace tensorc;
using arith::CmpIPredicate;

static bool isFp8(Type type) {
  return isa<Float8E4M3FNType, Float8E5M2Type>(type);
}

namespace {
/// The fields of a float type. A magnitude is a number's bits without the sign.
struct Format {
  explicit Format(Type type)
      : semantics(cast<FloatType>(type).getFloatSemantics()) {}

  int64_t magnitudeOf(double number) const {
    APFloat value(number);
    bool inexact = false;
    value.convert(semantics, APFloat::rmNearestTiesToEven, &inexact);
    return value.bitcastToAPInt().getSExtValue();
  }

  const llvm::fltSemantics &semantics;
  int width = APFloat::semanticsSizeInBits(semantics);
  int fraction = APFloat::semanticsPrecision(semantics) - 1;
  int leastExponent = APFloat::semanticsMinExponent(semantics);
  /// The greatest magnitude that is not a NaN's.
  int64_t greatest =
      (APFloat::semanticsHasInf(semantics) ? APFloat::getInf(semantics)
                                           : APFloat::getLargest(semantics))
          .bitcastToAPInt()
          .getSExtValue();
};

/// Builds the replacement of one conversion.
class Converter {
public:
  Converter(Operation *op, bool hasInstructions)
      : b(op->getLoc(), op), hasInstructions(hasInstructions),
        hasHalves(op->getParentOfType<gpu::GPUModuleOp>()) {}

  Value widen(Value x, Type to) {
    Value byte = arith::BitcastOp::create(b, b.getI8Type(), x);
    bool isE5M2 = isa<Float8E5M2Type>(x.getType());
    if (isE5M2 ? !hasHalves : !hasInstructions)
      return convert(decode(byte, Format(x.getType())), to);
    Value bits = arith::ExtUIOp::create(b, b.getI16Type(), byte);
    // An f8E5M2 is the upper half of an f16.
    if (isE5M2)
      return convert(bitcast(apply<arith::ShLIOp>(bits, 8), b.getF16Type()),
                     to);
    Value pair = call("llvm.nvvm.e4m3x2.to.f16x2.rn",
                      VectorType::get(2, b.getF16Type()), bits);
    return convert(vector::ExtractOp::create(b, pair, 0), to);
  }

  Value narrow(Value x, Type to) {
    if (!x.getType().isF64())
      x = convert(x, b.getF32Type());
    Value bits =
        hasInstructions && isa<Float8E4M3FNType>(to) && x.getType().isF32()
            ? call("llvm.nvvm.ff.to.e4m3x2.rn", b.getI16Type(), {x, x})
            : encode(x, Format(to));
    return bitcast(arith::TruncIOp::create(b, b.getI8Type(), bits), to);
  }

private:
  static constexpr int64_t kSign = 0x80, kNan = 0x7f;

  Value integer(Value like, int64_t number) {
    return arith::ConstantOp::create(b,
                                     b.getIntegerAttr(like.getType(), number));
  }
  Value powerOfTwo(Type type, int exponent) {
    return arith::ConstantOp::create(
        b, b.getFloatAttr(type, std::ldexp(1.0, exponent)));
  }
  template <typename Op>
  Value apply(Value x, int64_t number) {
    return Op::create(b, x, integer(x, number));
  }
  Value bitcast(Value x, Type to) { return arith::BitcastOp::create(b, to, x); }
  /// `chosen` where `x` compares so with `bound`.
  Value selectIf(Value x, CmpIPredicate predicate, int64_t bound, Value chosen,
                 Value otherwise) {
    Value holds = arith::CmpIOp::create(b, predicate, x, integer(x, bound));
    return arith::SelectOp::create(b, holds, chosen, otherwise);
  }
  Value call(StringRef intrinsic, Type result, ValueRange operands) {
    return LLVM::CallIntrinsicOp::create(b, result, b.getStringAttr(intrinsic),
                                         operands)
        .getResult(0);
  }

  /// Between two wider types, both of which hold `x`.
  Value convert(Value x, Type to) {
    if (x.getType() == to)
      return x;
    if (!x.getType().isF32())
      return convert(arith::ExtFOp::create(b, b.getF32Type(), x), to);
    if (to.isF64())
      return arith::ExtFOp::create(b, to, x);
    return arith::TruncFOp::create(b, to, x);
  }

  /// What a normal number's magnitude gains in `wide`, once its fields are in
  /// place.
  static int64_t rebias(const Format &narrow, const Format &wide) {
    return int64_t{narrow.leastExponent - wide.leastExponent} << wide.fraction;
  }

  /// The f32 that `byte` stands for.
  Value decode(Value byte, const Format &narrow) {
    Type real = b.getF32Type(), word = b.getI32Type();
    Format wide(real);
    Value bits = arith::ExtUIOp::create(b, word, byte);
    Value magnitude = apply<arith::AndIOp>(bits, kSign - 1);
    Value normal = apply<arith::AddIOp>(
        apply<arith::ShLIOp>(magnitude, wide.fraction - narrow.fraction),
        rebias(narrow, wide));
    Value subnormal = arith::MulFOp::create(
        b, arith::SIToFPOp::create(b, real, magnitude),
        powerOfTwo(real, narrow.leastExponent - narrow.fraction));

    Value result = selectIf(magnitude, CmpIPredicate::slt, 1 << narrow.fraction,
                            bitcast(subnormal, word), normal);
    if (APFloat::semanticsHasInf(narrow.semantics))
      result = selectIf(magnitude, CmpIPredicate::eq, narrow.greatest,
                        integer(result, wide.greatest), result);
    result = selectIf(magnitude, CmpIPredicate::sgt, narrow.greatest,
                      integer(result, wide.magnitudeOf(NAN)), result);
    Value sign =
        apply<arith::ShLIOp>(apply<arith::AndIOp>(bits, kSign), wide.width - 8);
    return bitcast(arith::OrIOp::create(b, result, sign), real);
  }

  /// The byte for an f32 or f64, in an integer as wide as that.
  Value encode(Value x, const Format &narrow) {
    Format wide(x.getType());
    Type word = b.getIntegerType(wide.width);
    Value size = math::AbsFOp::create(b, x);
    Value magnitude = bitcast(size, word);

    // A carry out of the fraction rightly raises the exponent.
    int dropped = wide.fraction - narrow.fraction;
    Value odd =
        apply<arith::AndIOp>(apply<arith::ShRUIOp>(magnitude, dropped), 1);
    Value raised = apply<arith::AddIOp>(
        magnitude, (int64_t{1} << (dropped - 1)) - 1 - rebias(narrow, wide));
    Value normal = apply<arith::MinUIOp>(
        apply<arith::ShRUIOp>(arith::AddIOp::create(b, raised, odd), dropped),
        narrow.greatest);

    // Adding a number whose last place is the least subnormal rounds to those.
    Value rounder = powerOfTwo(x.getType(), narrow.leastExponent + dropped);
    Value subnormal = arith::SubIOp::create(
        b, bitcast(arith::AddFOp::create(b, size, rounder), word),
        bitcast(rounder, word));

    Value result =
        selectIf(magnitude, CmpIPredicate::slt,
                 wide.magnitudeOf(std::ldexp(1.0, narrow.leastExponent)),
                 subnormal, normal);
    result = selectIf(magnitude, CmpIPredicate::sgt, wide.greatest,
                      integer(result, kNan), result);
    Value top = apply<arith::ShRUIOp>(bitcast(x, word), wide.width - 8);
    return arith::OrIOp::create(b, result, apply<arith::AndIOp>(top, kSign));
  }

  ImplicitLocOpBuilder b;
  bool hasInstructions;
  bool hasHalves;
};
} // namespace

static bool computes(Operation *op) {
  return isa_and_present<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) &&
         !isa<arith::BitcastOp, arith::ConstantOp, arith::SelectOp,
              arith::ExtFOp, arith::TruncFOp>(op);
}

/// The 8-bit float that `value` is, or that it was extended from; or null.
static Value findFp8Source(Value value) {
  while (auto extension = value.getDefiningOp<arith::ExtFOp>())
    value = extension.getIn();
  return isFp8(value.getType()) ? value : nullptr;
}

void target::expandFp8(Operation *kernels, bool hasInstructions) {
  // Widening adds conversions, which are expanded with those already there.
  SmallVector<Operation *> ops;
  kernels->walk([&](Operation *op) {
    if (llvm::any_of(op->getOperandTypes(), isFp8) ||
        llvm::any_of(op->getResultTypes(), isFp8))
      ops.push_back(op);
  });
  if (ops.empty())
    return;
  for (Operation *op : llvm::make_filter_range(ops, computes)) {
    Type operand = op->getOperand(0).getType();
    computeInF32(op, isFp8(operand) ? operand : op->getResult(0).getType());
  }

  // From the last, so that a chain of extensions is still there to be skipped.
  ops.clear();
  kernels->walk([&](Operation *op) {
    if (isa<arith::ExtFOp, arith::TruncFOp>(op))
      ops.push_back(op);
  });
  for (Operation *op : llvm::reverse(ops)) {
    Value x = op->getOperand(0), result = op->getResult(0);
    Converter converter(op, hasInstructions);
    if (isFp8(result.getType()))
      result.replaceAllUsesWith(converter.narrow(x, result.getType()));
    else if (Value source = findFp8Source(x); source && !result.use_empty())
      result.replaceAllUsesWith(converter.widen(source, result.getType()));
    if (result.use_empty())
      op->erase();
  }
}
