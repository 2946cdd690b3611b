//===- Outputs.h - Writing and printing results -----------------*- C++ -*-===//

#ifndef TENSORC_TOOLS_TENSORC_OUTPUTS_H
#define TENSORC_TOOLS_TENSORC_OUTPUTS_H

#include "tensorc/Tensor.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <memory>
#include <span>

namespace tensorc::cli {

/// The files named by -o, which are replaced together or not at all.
class OutputFiles {
public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles &) = delete;
  ~OutputFiles();

  /// Makes a temporary file beside `path`, so that a path that cannot be
  /// written is refused before the work.
  Status add(const std::string &path);

  /// Has `write` fill the temporary file of each index, then renames them.
  Status commit(llvm::function_ref<void(llvm::raw_ostream &, size_t)> write);

private:
  struct File {
    std::string path;
    /// Empty for a device or a pipe, which is written directly.
    std::string temporary;
    std::unique_ptr<llvm::raw_fd_ostream> stream;
  };

  std::vector<File> files;
};

std::string formatElement(const TensorView &view, int64_t offset);

/// Prints a row-major view's type, and the ends of its first and last rows.
void printCompactly(llvm::raw_ostream &out, const TensorView &view);

} // namespace tensorc::cli

#endif // TENSORC_TOOLS_TENSORC_OUTPUTS_H
