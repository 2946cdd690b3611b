//===- Fingerprint.h - What else decides a program's code -------*- C++ -*-===//

#ifndef TENSORC_LIB_JIT_FINGERPRINT_H
#define TENSORC_LIB_JIT_FINGERPRINT_H

#include "tensorc/Plan.h"

namespace tensorc::jit {

/// The linker's hash of the loaded file that holds `code`; empty if it has
/// none.
std::string_view buildIdOf(const void *code);

/// Identifies this build of the compiler and, for host code, this processor.
/// Nothing if the library was linked without a build id.
std::optional<std::string> fingerprint(Target target);

} // namespace tensorc::jit

#endif // TENSORC_LIB_JIT_FINGERPRINT_H
