//===- HostSymbols.h - Functions that host code may call --------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_HOSTSYMBOLS_H
#define TENSORC_LIB_TARGET_HOSTSYMBOLS_H

#include <string_view>

namespace tensorc::target {

/// The address of a function that generated code leaves undefined: a conversion
/// of f16 or bf16, or one of the C library's. Null if there is none.
void *findHostFunction(std::string_view name);

} // namespace tensorc::target

#endif // TENSORC_LIB_TARGET_HOSTSYMBOLS_H
