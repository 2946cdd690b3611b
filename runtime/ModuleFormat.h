//===- ModuleFormat.h - The .tcm file format --------------------*- C++ -*-===//
//
// A file is a 24-byte header and a body. Numbers are little-endian.
//
//    0  magic      89 'T' 'C' 'M' 0d 0a 1a 0a
//    8  version    u32, the version that a reader must know
//   12  checksum   u32, CRC-32C of the body
//   16  length     u64, the size of the body
//   24  body       a FlatBuffer; see Module.fbs
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_RUNTIME_MODULEFORMAT_H
#define TENSORC_RUNTIME_MODULEFORMAT_H

#include "runtime/LaunchPlan.h"

namespace tensorc::runtime {

inline constexpr std::string_view kModuleMagic = "\x89TCM\r\n\x1a\n";

/// The newest format that this release reads.
inline constexpr uint32_t kModuleFormatVersion = 3;

/// The bytes of a file that holds `modules`: one program, compiled for one or
/// more targets and architectures.
std::string writeModules(std::span<const CompiledModule> modules);

/// The inverse of writeModules(). Refuses bytes that are truncated, damaged,
/// foreign, newer or inconsistent. They need no particular alignment.
Result<std::vector<CompiledModule>> readModules(std::string_view bytes);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_MODULEFORMAT_H
