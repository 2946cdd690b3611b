//===- HostConversions.h - Conversions of f16 and bf16 on the h -*- C++ -*-===//
//
// LLVM calls compiler-rt for the conversions that a processor lacks. Few
// systems have them all, so generated code is linked with ours.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_TARGET_HOSTCONVERSIONS_H
#define TENSORC_LIB_TARGET_HOSTCONVERSIONS_H

#include "tensorc/Status.h"

#include <string_view>

namespace tensorc::target {

bool isHostConversion(std::string_view symbol);

/// An object file that defines them, for any processor of the host's kind.
const Result<std::string> &hostConversions();

} // namespace tensorc::target

#endif // TENSORC_LIB_TARGET_HOSTCONVERSIONS_H
