//===- SizeParser.cpp - Sizes from their text -----------------------------===//
//
//   sum     := ['-'] product {('+' | '-') product}
//   product := factor {'*' factor}
//   factor  := number | 's' number | name '(' sum [',' sum] ')'
//
//===----------------------------------------------------------------------===//

#include "runtime/Size.h"

#include "runtime/InputLimits.h"

#include <charconv>

using namespace tensorc;

/// Bounds the recursion, here and in evaluating.
static constexpr int kMaxDepth = runtime::kMaxNesting;

/// Only a single term is a divisor to `exactlyOver`.
static bool isSum(const Size &size) {
  return !size.isStatic() && !size.exactlyOver(size);
}

/// After a failure it consumes nothing more, and its sizes mean nothing.
class Size::Parser {
public:
  Parser(std::string_view text, std::span<const int64_t> typical)
      : rest(text), typical(typical) {}

  std::optional<Size> parseAll() {
    Size size = parseSum(0);
    return hasFailed || !rest.empty() ? std::nullopt : std::optional(size);
  }

private:
  bool consume(std::string_view token) {
    if (hasFailed || !rest.starts_with(token))
      return false;
    rest.remove_prefix(token.size());
    return true;
  }

  uint64_t parseNumber() {
    uint64_t number = 0;
    auto [end, error] =
        std::from_chars(rest.data(), rest.data() + rest.size(), number);
    hasFailed |= error != std::errc();
    rest.remove_prefix(end - rest.data());
    return number;
  }

  Size parseArgument(int depth, std::string_view terminator) {
    hasFailed |= depth == kMaxDepth;
    Size argument = parseSum(depth + 1);
    hasFailed |= !consume(terminator);
    return argument;
  }

  Size parseFactor(int depth) {
    if (consume("s")) {
      uint64_t position = parseNumber();
      hasFailed |= position >= typical.size();
      return hasFailed ? 0 : symbol(position, typical[position]);
    }
    if (consume("log("))
      return parseArgument(depth, ")").log();
    if (consume("reciprocal("))
      return parseArgument(depth, ")").reciprocal();
    bool divides = consume("div(");
    if (!divides && !consume("max("))
      return static_cast<int64_t>(parseNumber());
    Size first = parseArgument(depth, ", ");
    Size second = parseArgument(depth, ")");
    return divides ? first.over(second) : first.atLeast(second);
  }

  Size parseProduct(int depth) {
    Size product = parseFactor(depth);
    while (consume("*")) {
      Size factor = parseFactor(depth);
      // No normal form has a product of sums, which could grow without bound.
      hasFailed |= isSum(product) && isSum(factor);
      product *= hasFailed ? 0 : factor;
    }
    return product;
  }

  Size parseSum(int depth) {
    Size sum = consume("-") ? -parseProduct(depth) : parseProduct(depth);
    while (true) {
      bool adds = consume(" + ");
      if (!adds && !consume(" - "))
        return sum;
      sum += adds ? parseProduct(depth) : -parseProduct(depth);
    }
  }

  std::string_view rest;
  std::span<const int64_t> typical;
  bool hasFailed = false;
};

std::optional<Size> Size::parse(std::string_view text,
                                std::span<const int64_t> typical) {
  return Parser(text, typical).parseAll();
}
