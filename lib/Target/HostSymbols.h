//===- HostSymbols.h - Functions that host code may call --------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_HOSTSYMBOLS_H
#define TENSORC_LIB_TARGET_HOSTSYMBOLS_H

#include <string_view>

namespace tensorc::target {

/// The address of one of the C library's functions, or null.
void *findHostFunction(std::string_view name);

} // namespace tensorc::target

#endif // TENSORC_LIB_TARGET_HOSTSYMBOLS_H
