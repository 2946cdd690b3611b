//===- OptionText.h - Compile options as users spell them -------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_OPTIONTEXT_H
#define TENSORC_RUNTIME_OPTIONTEXT_H

#include "tensorc/Compile.h"

// Messages call the option `name`.

namespace tensorc::runtime {

/// "ieee", "tf32" or "tf32x3".
Result<Precision> parsePrecision(std::string_view text, std::string_view name);

/// A number and a unit in either case, such as "64MiB", "1.5 GB" or "4096". KiB
/// to TiB and K to T count in powers of 1024, and kB to TB in powers of 1000.
Result<size_t> parseBytes(std::string_view text, std::string_view name);

Status checkMemoryLimit(int64_t workspaceBytes, const CompileOptions &options);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_OPTIONTEXT_H
