//===- InputLimits.h - How large an input may be ----------------*- C++ -*-===//
//
// Each is far above real use, and low enough that no stack overflows.
// docs/limits.md lists them for users.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_RUNTIME_INPUTLIMITS_H
#define TENSORC_RUNTIME_INPUTLIMITS_H

#include "tensorc/Status.h"

#include <cstdint>
#include <string_view>

namespace tensorc::runtime {

/// Of any tensor that a user names.
inline constexpr size_t kMaxRank = 1024;
/// Of one einsum. Its parentheses may nest as deep, as in ((a,b),c),d.
inline constexpr size_t kMaxOperands = 100'000;
/// In one program, with those in regions; so also the depth of its graph.
inline constexpr size_t kMaxOperations = 1'000'000;
/// Of MLIR, JSON and formulas, whose parsers recurse.
inline constexpr size_t kMaxNesting = 512;

inline constexpr size_t kMaxSubscriptBytes = size_t{16} << 20;
/// Of the formula for a dynamic extent. A level of nesting takes 8 or more.
inline constexpr size_t kMaxExtentBytes = 3072;
/// Of an MLIR program or a file of cases.
inline constexpr size_t kMaxTextBytes = size_t{256} << 20;
/// FlatBuffers' offsets have 31 bits.
inline constexpr size_t kMaxModuleBytes = size_t{2} << 30;
/// Of a .npy or .mtx file.
inline constexpr size_t kMaxOperandFileBytes = size_t{1} << 40;
inline constexpr size_t kMaxNpyHeaderBytes = size_t{64} << 10;

/// Refuses with "`owner` has 9 `things`, but the limit is 8".
Status checkLimit(std::string_view owner, size_t count, std::string_view things,
                  size_t limit);

inline Status checkRank(std::string_view tensor, size_t rank) {
  return checkLimit(tensor, rank, "axes", kMaxRank);
}

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_INPUTLIMITS_H
