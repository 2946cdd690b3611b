//===- Size.h - Integers that each run's operands decide --------*- C++ -*-===//
//
// A program with `?` has a symbol for each extent or stride that its operands
// give. Every extent, stride, offset and count is a polynomial in those symbols
// and in a few functions of other sizes. Sizes are kept in a normal form, so
// for a row-major ?x64 tensor the compiler can tell that
//
//   - it has `64*s0` elements, a multiple of any vector's width;
//   - it takes `div(s0 + 15, 16)` blocks of 1024 elements.
//
// Each symbol also has a typical value, for cost models to work with.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_RUNTIME_SIZE_H
#define TENSORC_RUNTIME_SIZE_H

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace tensorc {

/// One that is just a number allocates nothing.
class Size {
public:
  Size(int64_t number = 0) : value(number) {}
  static Size symbol(unsigned position, int64_t typical = 0);

  /// The inverse of `toString`. `typical` has a value for every symbol.
  static std::optional<Size> parse(std::string_view text,
                                   std::span<const int64_t> typical);
  std::string toString() const;

  bool isStatic() const { return !terms; }
  /// The value when each symbol has its typical one; of a static size, the
  /// number itself.
  int64_t typical() const { return value; }
  std::optional<unsigned> asSymbol() const;
  /// A number that divides the size, whatever the symbols are.
  int64_t divisor() const;
  bool isMultipleOf(int64_t number) const { return divisor() % number == 0; }
  /// Nothing unless every term is visibly a multiple of `other`.
  std::optional<Size> exactlyOver(const Size &other) const;
  /// Nothing if a step overflows.
  std::optional<int64_t> evaluate(std::span<const int64_t> symbols) const;

  /// Whether the two are equal whatever the symbols are.
  friend bool operator==(const Size &a, const Size &b) { return a.equals(b); }
  friend Size operator+(const Size &a, const Size &b) { return a.plus(b); }
  friend Size operator-(const Size &a, const Size &b) { return a + -b; }
  friend Size operator*(const Size &a, const Size &b) { return a.times(b); }
  Size operator-() const { return times(-1); }
  Size &operator+=(const Size &other) { return *this = plus(other); }
  Size &operator*=(const Size &other) { return *this = times(other); }

  /// Rounds down. A divisor that is not positive gives 0.
  Size over(const Size &other) const;
  /// How many pieces of `length` cover this size.
  Size piecesOf(int64_t length) const {
    return (*this + (length - 1)).over(length);
  }
  Size atLeast(const Size &other) const;

  /// For any `n` from 0 to 2^63 - 1, `n` over this size is the upper half of
  /// the unsigned product `2 * n * reciprocal()`, shifted right by `log()`.
  Size reciprocal() const;
  Size log() const;

private:
  struct Atom;
  struct Terms;
  class Parser;

  explicit Size(Terms polynomial);
  static Size of(Atom atom);
  Terms polynomial() const;
  bool equals(const Size &other) const;
  Size plus(const Size &other) const;
  Size times(const Size &other) const;

  int64_t value = 0;
  std::shared_ptr<const Terms> terms;
};

} // namespace tensorc

#endif // TENSORC_RUNTIME_SIZE_H
