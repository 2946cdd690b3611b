//===- Reports.h - What kernels print and assert ----------------*- C++ -*-===//
//
// A kernel with a tile.print or a tile.assert takes a buffer of 64-bit words,
// which the host reads when the launch has ended:
//
//   | failure | count | record | record | ...
//
// A *stamp* names a program, one of the kernel's sites and an element. The
// failure is the complement of the least stamp of a failed assertion, so it
// does not depend on timing, and is zero if there is none. A record is a stamp
// and then the bits of each element of one printed value. A program reserves
// its record by adding to the count of words, and writes as much as fits.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_RUNTIME_REPORTS_H
#define TENSORC_RUNTIME_REPORTS_H

#include "tensorc/Tensor.h"

#include <span>

namespace tensorc::runtime {

/// A tile.assert, or one value of a tile.print.
struct ReportSite {
  /// A Text is a print that has no values.
  enum Kind : uint8_t { Assertion, Text, Decimal, Hexadecimal };
  Kind kind = Assertion;
  /// The message, or what precedes each element.
  std::string text;
  /// "file:line:column", or empty.
  std::string location;
  DType dtype = DType::Bool;
  std::vector<int64_t> shape;
};

struct Reports {
  static constexpr int64_t kFailureWord = 0;
  static constexpr int64_t kCountWord = 1;
  static constexpr int64_t kHeaderWords = 2;
  /// Room for the largest tile.
  static constexpr int64_t kRecordWords = 1 << 21;

  /// The low bits of a stamp, and those above them. The rest are the program's.
  static constexpr int kElementBits = 20;
  static constexpr int kSiteBits = 13;

  /// The size of the buffer. Only its header needs to start as zeros.
  size_t bytes() const;
  /// How many of the buffer's words are in use, given its header.
  size_t usedWords(std::span<const uint64_t> header) const;
  /// Writes the prints among those `words` to the standard output, in the order
  /// of their programs, and returns the failure. `arguments` are the launch's.
  Status deliver(std::span<const uint64_t> words, void **arguments) const;

  /// That of the kernel, as the user knows it.
  std::string name;
  /// The position of the buffer among the kernel's parameters. Only the three
  /// extents of the grid follow it.
  int64_t parameter = 0;
  std::vector<ReportSite> sites;
};

/// That `reports` make sense for a kernel that takes so many `parameters`.
Status verifyReports(const Reports &reports, size_t parameters);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_REPORTS_H
