//===- ModuleHeader.h - What precedes a module's body -----------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_MODULEHEADER_H
#define TENSORC_RUNTIME_MODULEHEADER_H

#include "tensorc/Status.h"

#include <cstdint>
#include <string_view>

namespace tensorc::runtime {

/// A whole file, as ModuleFormat.h lays it out.
std::string addModuleHeader(std::string_view body, uint32_t version = 1);

/// The body, if the header is in order and describes it.
Result<std::string_view> stripModuleHeader(std::string_view file);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_MODULEHEADER_H
