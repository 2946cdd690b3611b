//===- Library.h - The formulas of the named ops ----------------*- C++ -*-===//
//
// A lambda's signature says which types the op supports, which its operands
// have and which it gives:
//
//   library.define(Op::Angle, [](Complex z) { return atan2(z.im, z.re); });
//
// defines angle for c64, where it gives f32, and for c128, where it gives f64.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_OPS_LIBRARY_H
#define TENSORC_LIB_OPS_LIBRARY_H

#include "lib/Ops/Complex.h"
#include "tensorc/Ops.h"

#include <functional>

namespace tensorc::ops {

/// Which type of Formula.h or Complex.h an operand or a result has.
enum class Sort { Bool, Int, Real, Complex, Double };

template <typename T>
inline constexpr Sort kSortOf = std::is_same_v<T, Bool>      ? Sort::Bool
                                : std::is_same_v<T, Int>     ? Sort::Int
                                : std::is_same_v<T, Real>    ? Sort::Real
                                : std::is_same_v<T, Complex> ? Sort::Complex
                                                             : Sort::Double;

/// One op, for one sort of computation type.
struct Formula {
  llvm::SmallVector<Sort> operands;
  Sort result;
  std::function<mlir::Value(llvm::ArrayRef<Term>)> emit;
};

class Library {
public:
  /// The latest Sort among the operands, parameters aside, says which
  /// computation types `lambda` is for.
  template <typename Lambda>
  void define(Op op, Lambda lambda) {
    add(op, +lambda);
  }

  /// Defines `lambda`, a template of one type, for each of `Types`.
  template <typename... Types, typename Lambda>
  void defineFor(Op op, Lambda lambda) {
    (add(op, asFunction(lambda, &Lambda::template operator()<Types>)), ...);
  }

  /// Lets the formulas for integers serve bool, as an unsigned one-bit integer.
  void extendToBool(std::initializer_list<Op> ops);

  /// Null if the op is undefined there.
  const Formula *find(Op op, Sort compute) const;

private:
  template <typename Lambda, typename Value, typename... Operands>
  static auto asFunction(Lambda lambda, Value (Lambda::*)(Operands...) const) {
    return static_cast<Value (*)(Operands...)>(lambda);
  }

  template <typename Value, typename... Operands>
  void add(Op op, Value (*function)(Operands...)) {
    auto emit = [function](llvm::ArrayRef<Term> terms) {
      // Braces make the operands in order.
      const Term *next = terms.begin();
      return valueOf(
          std::apply(function, std::tuple<Operands...>{Operands(*next++)...}));
    };
    add(op, {{kSortOf<Operands>...}, kSortOf<Value>, emit});
  }

  void add(Op op, Formula formula);

  llvm::DenseMap<std::pair<Op, Sort>, Formula> formulas;
};

/// Those that pow, as in PyTorch, treats apart when they are scalars.
inline constexpr double kSpecialExponents[] = {2, 0.5, -1, 3, -0.5, -2, 1};

/// One family each, in the file of that name.
void defineActivation(Library &library);
void defineArithmetic(Library &library);
void defineBessel(Library &library);
void defineComparison(Library &library);
void defineComplex(Library &library);
void defineExponential(Library &library);
void defineGamma(Library &library);
void defineLogical(Library &library);
void definePolynomials(Library &library);
void defineRounding(Library &library);
void defineSpecial(Library &library);
void defineTrigonometric(Library &library);

} // namespace tensorc::ops

#endif // TENSORC_LIB_OPS_LIBRARY_H
