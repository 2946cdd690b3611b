//===- Linker.h - Linking host code for a module ----------------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_LINKER_H
#define TENSORC_LIB_TARGET_LINKER_H

#include "tensorc/Status.h"

#include <string_view>

namespace tensorc::target {

/// A shared object of the kernels in `object`, which needs nothing but the C
/// library. The linker is run through a C compiler, since that knows where the
/// library is: cc, clang or gcc on PATH.
Result<std::string> linkSharedObject(std::string_view object);

} // namespace tensorc::target

#endif // TENSORC_LIB_TARGET_LINKER_H
