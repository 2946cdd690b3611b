//===- Size.cpp - Integers that each run's operands decide ----------------===//

#include "runtime/Size.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <vector>

using namespace tensorc;

/// A symbol, or a function of sizes. Its text is its identity.
struct Size::Atom {
  enum Kind { Symbol, Quotient, Maximum, Reciprocal, Log };

  int64_t apply(int64_t a, int64_t b) const;
  std::optional<int64_t> evaluate(std::span<const int64_t> symbols) const;
  bool operator==(const Atom &other) const { return text == other.text; }
  auto operator<=>(const Atom &other) const { return text <=> other.text; }

  Kind kind = Symbol;
  /// A symbol has its position and its typical value here.
  Size first, second;
  std::string text;
};

/// The coefficient of each product of atoms, which are sorted.
struct Size::Terms : std::map<std::vector<Atom>, int64_t> {};

/// Only the coefficients of sizes that no operand can have ever wrap.
static int64_t add(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + b);
}

static int64_t multiply(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) * b);
}

int64_t Size::Atom::apply(int64_t a, int64_t b) const {
  if (kind == Quotient)
    return b <= 0 ? 0 : a / b - (a % b < 0);
  if (kind == Maximum)
    return std::max(a, b);
  uint64_t divisor = std::max<int64_t>(a, 1);
  int log = std::bit_width(divisor - 1);
  if (kind == Log)
    return log;
  // Granlund and Montgomery's multiplier for dividends of 63 bits.
  return static_cast<int64_t>((__uint128_t(1) << (63 + log)) / divisor + 1);
}

std::optional<int64_t>
Size::Atom::evaluate(std::span<const int64_t> symbols) const {
  if (kind == Symbol)
    return symbols[first.value];
  std::optional<int64_t> a = first.evaluate(symbols);
  std::optional<int64_t> b = second.evaluate(symbols);
  return a && b ? std::optional(apply(*a, *b)) : std::nullopt;
}

Size::Size(Terms polynomial) {
  std::erase_if(polynomial, [](const auto &term) { return term.second == 0; });
  bool hasAtoms = false;
  for (const auto &[atoms, coefficient] : polynomial) {
    int64_t term = coefficient;
    for (const Atom &atom : atoms)
      term =
          multiply(term, atom.kind == Atom::Symbol
                             ? atom.second.value
                             : atom.apply(atom.first.value, atom.second.value));
    value = add(value, term);
    hasAtoms |= !atoms.empty();
  }
  if (hasAtoms)
    terms = std::make_shared<const Terms>(std::move(polynomial));
}

Size Size::of(Atom atom) {
  if (atom.kind != Atom::Symbol && atom.first.isStatic() &&
      atom.second.isStatic())
    return atom.apply(atom.first.value, atom.second.value);
  constexpr const char *kNames[] = {"s", "div(", "max(", "reciprocal(", "log("};
  atom.text = kNames[atom.kind] + atom.first.toString();
  if (atom.kind == Atom::Quotient || atom.kind == Atom::Maximum)
    atom.text += ", " + atom.second.toString();
  if (atom.kind != Atom::Symbol)
    atom.text += ")";
  Terms single;
  single[{std::move(atom)}] = 1;
  return Size(std::move(single));
}

Size Size::symbol(unsigned position, int64_t typical) {
  return of({Atom::Symbol, position, typical});
}

Size::Terms Size::polynomial() const {
  if (terms)
    return *terms;
  Terms constant;
  constant[{}] = value;
  return constant;
}

std::optional<unsigned> Size::asSymbol() const {
  if (!terms || terms->size() != 1)
    return std::nullopt;
  const auto &[atoms, coefficient] = *terms->begin();
  if (coefficient != 1 || atoms.size() != 1 || atoms[0].kind != Atom::Symbol)
    return std::nullopt;
  return atoms[0].first.value;
}

int64_t Size::divisor() const {
  if (!terms)
    return value;
  int64_t common = 0;
  for (const auto &[atoms, coefficient] : *terms)
    common = std::gcd(common, coefficient);
  return common;
}

std::optional<Size> Size::exactlyOver(const Size &other) const {
  if (other == 0 || (other.terms && other.terms->size() != 1))
    return std::nullopt;
  if (!terms && !other.terms)
    return value % other.value ? std::nullopt
                               : std::optional<Size>(value / other.value);
  Terms divisor = other.polynomial(), quotient;
  const auto &[factors, number] = *divisor.begin();
  for (const auto &[atoms, coefficient] : polynomial()) {
    if (coefficient % number != 0 ||
        !std::includes(atoms.begin(), atoms.end(), factors.begin(),
                       factors.end()))
      return std::nullopt;
    std::vector<Atom> rest;
    std::set_difference(atoms.begin(), atoms.end(), factors.begin(),
                        factors.end(), std::back_inserter(rest));
    quotient[rest] = coefficient / number;
  }
  return Size(std::move(quotient));
}

std::optional<int64_t> Size::evaluate(std::span<const int64_t> symbols) const {
  if (!terms)
    return value;
  int64_t sum = 0;
  for (const auto &[atoms, coefficient] : *terms) {
    int64_t term = coefficient;
    for (const Atom &atom : atoms)
      if (std::optional<int64_t> factor = atom.evaluate(symbols);
          !factor || __builtin_mul_overflow(term, *factor, &term))
        return std::nullopt;
    if (__builtin_add_overflow(sum, term, &sum))
      return std::nullopt;
  }
  return sum;
}

bool Size::equals(const Size &other) const {
  if (terms && other.terms)
    return *terms == *other.terms;
  return !terms && !other.terms && value == other.value;
}

Size Size::plus(const Size &other) const {
  if (!terms && !other.terms)
    return add(value, other.value);
  Terms sum = polynomial();
  for (const auto &[atoms, coefficient] : other.polynomial())
    sum[atoms] = add(sum[atoms], coefficient);
  return Size(std::move(sum));
}

Size Size::times(const Size &other) const {
  if (!terms && !other.terms)
    return multiply(value, other.value);
  Terms product, right = other.polynomial();
  for (const auto &[ours, a] : polynomial()) {
    for (const auto &[theirs, b] : right) {
      std::vector<Atom> atoms;
      std::merge(ours.begin(), ours.end(), theirs.begin(), theirs.end(),
                 std::back_inserter(atoms));
      product[atoms] = add(product[atoms], multiply(a, b));
    }
  }
  return Size(std::move(product));
}

Size Size::over(const Size &other) const {
  if (!terms || other.terms || other.value <= 0)
    return of({Atom::Quotient, *this, other});
  // Whole multiples come out, and the rest is put in its lowest terms.
  Terms whole, rest;
  int64_t common = other.value;
  for (const auto &[atoms, coefficient] : *terms) {
    if (coefficient % other.value == 0) {
      whole[atoms] = coefficient / other.value;
      continue;
    }
    rest[atoms] = coefficient;
    common = atoms.empty() ? common : std::gcd(common, coefficient % common);
  }
  for (auto &[atoms, coefficient] : rest)
    coefficient = Size(coefficient).over(common).value;
  return Size(std::move(whole)) +
         of({Atom::Quotient, Size(std::move(rest)), other.value / common});
}

Size Size::atLeast(const Size &other) const {
  if (Size excess = *this - other; excess.isStatic() && !isStatic())
    return excess.value < 0 ? other : *this;
  return of({Atom::Maximum, *this, other});
}

Size Size::reciprocal() const { return of({Atom::Reciprocal, *this}); }

Size Size::log() const { return of({Atom::Log, *this}); }

std::string Size::toString() const {
  if (!terms)
    return std::to_string(value);
  // The constant sorts first, and reads best last.
  std::string text, constant;
  for (const auto &[atoms, coefficient] : *terms) {
    std::string term = std::to_string(coefficient).substr(coefficient < 0);
    if (term == "1" && !atoms.empty())
      term.clear();
    for (const Atom &atom : atoms)
      term += (term.empty() ? "" : "*") + atom.text;
    (atoms.empty() ? constant : text) +=
        (coefficient < 0 ? " - " : " + ") + term;
  }
  return (text[1] == '-' ? "-" : "") + text.substr(3) + constant;
}
