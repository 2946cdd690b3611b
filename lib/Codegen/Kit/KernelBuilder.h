//===- KernelBuilder.h - Integers and control flow of kernels ---*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_KIT_KERNELBUILDER_H
#define TENSORC_LIB_CODEGEN_KIT_KERNELBUILDER_H

#include "runtime/Size.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/DenseMap.h"

#include <tuple>

namespace tensorc::codegen {

class KernelBuilder;
using Values = llvm::SmallVector<mlir::Value>;

/// An integer of the kernel: a run-time value plus a constant. Arithmetic keeps
/// the two apart, so the constant ends up in an instruction's offset field.
/// Division, remainder and `min` are for values that are not negative.
class Index {
public:
  Index(KernelBuilder &builder, mlir::Value value);
  Index(KernelBuilder &builder, mlir::Type type, int64_t constant);

  Index operator+(const Index &other) const;
  Index operator+(int64_t other) const;
  Index operator*(int64_t factor) const;
  Index operator/(int64_t divisor) const;
  Index operator%(int64_t divisor) const;
  Index operator^(const Index &other) const;
  Index min(int64_t limit) const;
  Index widenedTo(mlir::Type wider) const;

  /// A condition; null stands for one that always holds.
  mlir::Value operator<(int64_t limit) const;

  /// The same with sizes, which reach the kernel as parameters unless they are
  /// static.
  Index operator+(const Size &other) const;
  Index operator*(const Size &factor) const;
  Index operator/(const Size &divisor) const;
  Index operator%(const Size &divisor) const;
  /// A dynamic `limit` may be negative.
  Index min(const Size &limit) const;
  mlir::Value operator<(const Size &limit) const;

  mlir::Value value() const;
  /// Null if the index is a constant.
  mlir::Value varyingPart() const { return varying; }
  int64_t constantPart() const { return constant; }

private:
  template <typename Op>
  Index apply(int64_t operand) const;

  KernelBuilder *builder;
  mlir::Type type;
  mlir::Value varying;
  int64_t constant = 0;
};

/// Appends to the body of one kernel.
class KernelBuilder : public mlir::ImplicitLocOpBuilder {
public:
  /// Parameters for sizes go before the kernel's `trailing` last ones.
  KernelBuilder(mlir::Location location, mlir::Block *body,
                unsigned trailing = 0);

  /// An i64, which is a parameter of the kernel unless it is static.
  mlir::Value size(const Size &size);
  /// What each launch must pass for those parameters.
  llvm::ArrayRef<Size> sizeParameters() const { return sizes; }

  mlir::Value constant(mlir::Type type, int64_t value);
  mlir::Value i32(int64_t value) { return constant(getI32Type(), value); }
  mlir::Value zero(mlir::Type type);

  /// The result of a pure op, which `create` builds unless the current block
  /// has it already. Unrolled kernels would otherwise be mostly repeats.
  template <typename Op>
  mlir::Value reuse(mlir::Type type, mlir::Value a, mlir::Value b,
                    llvm::function_ref<mlir::Value()> create) {
    mlir::Value &result =
        reused[{getInsertionBlock(), mlir::TypeID::get<Op>(), type, a, b}];
    if (!result)
      result = create();
    return result;
  }
  template <typename Op>
  mlir::Value binary(mlir::Value a, mlir::Value b) {
    return reuse<Op>({}, a, b, [&] { return Op::create(*this, a, b); });
  }
  template <typename Op>
  mlir::Value convert(mlir::Type type, mlir::Value value) {
    if (value.getType() == type)
      return value;
    return reuse<Op>(type, value, {},
                     [&] { return Op::create(*this, type, value); });
  }

  /// In all of these, a null condition always holds.
  mlir::Value both(mlir::Value a, mlir::Value b);
  mlir::Value select(mlir::Value condition, mlir::Value ifTrue,
                     mlir::Value ifFalse);
  Values select(mlir::Value condition, const Values &ifTrue,
                const Values &ifFalse);
  void ifThen(mlir::Value condition, llvm::function_ref<void()> body);
  void ifElse(mlir::Value condition, llvm::function_ref<void()> body,
              llvm::function_ref<void()> otherwise);
  mlir::Value orZero(mlir::Value condition, mlir::Type type,
                     llvm::function_ref<mlir::Value()> compute);

  /// Runs `body` for begin, begin + step, ... below `end`, threading `carried`
  /// through it. A loop known to run once or never leaves no loop behind.
  Values loop(Index begin, const Size &end, int64_t step,
              mlir::ValueRange carried,
              llvm::function_ref<Values(Index, Values)> body);
  void loop(Index begin, const Size &end, int64_t step,
            llvm::function_ref<void(Index)> body);
  /// The same, carrying several lists of values.
  using Tuples = llvm::SmallVector<Values>;
  Tuples loopOverTuples(Index begin, const Size &end, int64_t step,
                        const Tuples &carried,
                        llvm::function_ref<Tuples(Index, Tuples)> body);
  /// Keeps later compilers from unrolling loops that are already long.
  void disableUnrolling() { mayUnroll = false; }

  /// Builds with `create` in `block`, which holds the insertion point, ahead of
  /// any loop or branch that is still open there.
  Index hoistTo(mlir::Block *block, llvm::function_ref<Index()> create);

private:
  mlir::Block *entry;
  unsigned trailing;
  llvm::SmallVector<Size> sizes;
  bool mayUnroll = true;
  llvm::DenseMap<mlir::Attribute, mlir::Value> constants;
  llvm::DenseMap<std::tuple<mlir::Block *, mlir::TypeID, mlir::Type,
                            mlir::Value, mlir::Value>,
                 mlir::Value>
      reused;
};

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_KIT_KERNELBUILDER_H
