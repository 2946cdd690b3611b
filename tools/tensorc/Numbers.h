//===- Numbers.h - Scalars on the command line ------------------*- C++ -*-===//

#ifndef TENSORC_TOOLS_TENSORC_NUMBERS_H
#define TENSORC_TOOLS_TENSORC_NUMBERS_H

#include "tensorc/Scalar.h"

#include <optional>
#include <string_view>

namespace tensorc::cli {

/// Reads true, false, -3, 1e-3, inf, 2j or 1.5-2j. Integers keep all their
/// bits.
std::optional<Scalar> parseNumber(std::string_view text);

} // namespace tensorc::cli

#endif // TENSORC_TOOLS_TENSORC_NUMBERS_H
