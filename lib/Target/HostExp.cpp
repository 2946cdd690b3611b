//===- HostExp.cpp - An exponential that LLVM can vectorise ---------------===//

#include "lib/Target/HostExp.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <numbers>

using namespace mlir;
using std::numbers::ln2;

namespace {
/// Computes 2^n e^r, where n is an integer and |r| <= log(2) / 2.
class Exponential {
public:
  explicit Exponential(Operation *op) : b(op->getLoc(), op) {}

  Value natural(Value x) {
    // log 2 in two parts, the first so short that its multiples are exact.
    constexpr double kHead = 355.0 / 512;
    x = limit(x, kMostDoublings * ln2);
    Value biased = multiplyAdd(x, real(1 / ln2), real(kRounder));
    Value n = subtract(biased, real(kRounder));
    Value r =
        multiplyAdd(n, real(kHead - ln2), multiplyAdd(n, real(-kHead), x));
    return scale(nearZero(r), biased);
  }

  Value binary(Value x) {
    x = limit(x, kMostDoublings);
    Value biased = arith::AddFOp::create(b, x, real(kRounder));
    Value fraction = subtract(x, subtract(biased, real(kRounder)));
    return scale(nearZero(multiply(fraction, real(ln2))), biased);
  }

private:
  /// Past this every result is zero or infinite.
  static constexpr double kMostDoublings = 160;
  /// Adding it rounds to an integer, which the sum's low bits then hold.
  static constexpr double kRounder = 0x1.8p23;

  Value real(double number) {
    return arith::ConstantOp::create(b, b.getFloatAttr(b.getF32Type(), number));
  }
  Value integer(int32_t number) {
    return arith::ConstantOp::create(b, b.getI32IntegerAttr(number));
  }
  Value subtract(Value x, Value y) { return arith::SubFOp::create(b, x, y); }
  Value multiply(Value x, Value y) { return arith::MulFOp::create(b, x, y); }
  /// Fused only where the processor has that instruction.
  Value multiplyAdd(Value x, Value y, Value z) {
    auto contract = arith::FastMathFlags::contract;
    return arith::AddFOp::create(b, arith::MulFOp::create(b, x, y, contract), z,
                                 contract);
  }

  /// Keeps NaN.
  Value limit(Value x, double bound) {
    auto replaceIf = [&](arith::CmpFPredicate predicate, Value end) {
      x = arith::SelectOp::create(
          b, arith::CmpFOp::create(b, predicate, x, end), end, x);
    };
    replaceIf(arith::CmpFPredicate::OGT, real(bound));
    replaceIf(arith::CmpFPredicate::OLT, real(-bound));
    return x;
  }

  /// e^r by Taylor's series.
  Value nearZero(Value r) {
    Value sum = real(1.0 / 5040);
    for (double factorial : {720, 120, 24, 6, 2, 1, 1})
      sum = multiplyAdd(sum, r, real(1 / factorial));
    return sum;
  }

  /// Multiplies by 2^n in two halves, since 2^n itself may be out of range.
  Value scale(Value x, Value biased) {
    Value n = arith::SubIOp::create(
        b, arith::BitcastOp::create(b, b.getI32Type(), biased),
        arith::BitcastOp::create(b, b.getI32Type(), real(kRounder)));
    Value half = arith::ShRSIOp::create(b, n, integer(1));
    return multiply(multiply(x, powerOfTwo(half)),
                    powerOfTwo(arith::SubIOp::create(b, n, half)));
  }

  Value powerOfTwo(Value n) {
    Value field = arith::AddIOp::create(b, n, integer(127));
    return arith::BitcastOp::create(
        b, b.getF32Type(), arith::ShLIOp::create(b, field, integer(23)));
  }

  ImplicitLocOpBuilder b;
};
} // namespace

void tensorc::target::inlineExponentials(Operation *kernels) {
  kernels->walk([](Operation *op) {
    if (!isa<math::ExpOp, math::Exp2Op>(op) ||
        !op->getResult(0).getType().isF32())
      return;
    Exponential exponential(op);
    Value x = op->getOperand(0);
    op->getResult(0).replaceAllUsesWith(
        isa<math::ExpOp>(op) ? exponential.natural(x) : exponential.binary(x));
    op->erase();
  });
}
