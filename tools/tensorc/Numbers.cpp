//===- Numbers.cpp - Scalars on the command line --------------------------===//

#include "tools/tensorc/Numbers.h"

#include <charconv>

using namespace tensorc;

/// Removes a number from the front of `text`, if one is there.
template <typename T>
static std::optional<T> consume(std::string_view &text) {
  T value = 0;
  auto [rest, error] =
      std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc())
    return std::nullopt;
  text.remove_prefix(rest - text.data());
  return value;
}

template <typename T>
static std::optional<T> parseAll(std::string_view text) {
  std::optional<T> value = consume<T>(text);
  return text.empty() ? value : std::nullopt;
}

/// `text` has lost its final j.
static std::optional<Scalar> parseComplex(std::string_view text) {
  std::optional<double> first = consume<double>(text);
  if (!first)
    return std::nullopt;
  if (text.empty())
    return std::complex(0.0, *first);
  if (text.starts_with('+'))
    text.remove_prefix(1);
  else if (!text.starts_with('-'))
    return std::nullopt;
  if (std::optional<double> second = parseAll<double>(text))
    return std::complex(*first, *second);
  return std::nullopt;
}

std::optional<Scalar> cli::parseNumber(std::string_view text) {
  if (text == "true" || text == "false")
    return text == "true";
  if (text.ends_with('j'))
    return parseComplex(text.substr(0, text.size() - 1));
  if (std::optional<uint64_t> value = parseAll<uint64_t>(text))
    return *value;
  // Only a float has a negative zero.
  if (std::optional<int64_t> value = parseAll<int64_t>(text); value && *value)
    return *value;
  if (std::optional<double> value = parseAll<double>(text))
    return *value;
  return std::nullopt;
}
