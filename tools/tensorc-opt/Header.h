//===- Header.h - The C header for an object file ---------------*- C++ -*-===//

#ifndef TENSORC_TOOLS_TENSORC_OPT_HEADER_H
#define TENSORC_TOOLS_TENSORC_OPT_HEADER_H

#include "runtime/LaunchPlan.h"

namespace tensorc::aot {

/// Declares a function for each entry of `images`, which all have one target.
/// Refuses entries whose names C and C++ cannot take.
Result<std::string>
generateHeader(std::span<const runtime::CompiledModule> images);

} // namespace tensorc::aot

#endif // TENSORC_TOOLS_TENSORC_OPT_HEADER_H
