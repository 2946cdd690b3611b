//===- Files.h - Reading files that may have no end -------------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_FILES_H
#define TENSORC_RUNTIME_FILES_H

#include "tensorc/Status.h"

#include <string_view>

namespace tensorc::runtime {

/// The bytes of a file, a pipe or a device, unless it has more than `limit`.
/// Gives only the first few of one that does not start with `signature`.
Result<std::string> readFile(const std::string &path, size_t limit,
                             std::string_view signature = {});

/// A UTF-8 file without its byte order mark. "-" is standard input.
Result<std::string> readText(const std::string &path, size_t limit);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_FILES_H
