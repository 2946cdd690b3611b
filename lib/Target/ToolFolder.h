//===- ToolFolder.h - Running another program on files ----------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_TOOLFOLDER_H
#define TENSORC_LIB_TARGET_TOOLFOLDER_H

#include "tensorc/Status.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <memory>

namespace tensorc::target {

/// A temporary folder for a tool's inputs and outputs, removed with them.
class ToolFolder {
public:
  static Result<std::unique_ptr<ToolFolder>> create();
  ToolFolder(const ToolFolder &) = delete;
  ~ToolFolder();

  std::string pathOf(llvm::StringRef name) const;
  /// Gives the path of the new file.
  Result<std::string> write(llvm::StringRef name, llvm::StringRef bytes) const;
  Result<std::string> read(llvm::StringRef name) const;

  /// `command` starts with the tool's path. A failure carries its log.
  Status run(llvm::ArrayRef<llvm::StringRef> command) const;

private:
  explicit ToolFolder(llvm::StringRef path) : path(path) {}

  std::string path;
};

} // namespace tensorc::target

#endif // TENSORC_LIB_TARGET_TOOLFOLDER_H
