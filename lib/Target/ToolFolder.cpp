//===- ToolFolder.cpp - Running another program on files ------------------===//

#include "lib/Target/ToolFolder.h"

#include "runtime/Errors.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

using namespace tensorc;
using namespace tensorc::target;
namespace fs = llvm::sys::fs;

Result<std::unique_ptr<ToolFolder>> ToolFolder::create() {
  llvm::SmallString<128> path;
  if (std::error_code error = fs::createUniqueDirectory("tensorc", path))
    return makeError(ErrorCode::Unavailable,
                     "cannot make a temporary folder: ", error.message());
  return std::unique_ptr<ToolFolder>(new ToolFolder(path));
}

ToolFolder::~ToolFolder() { std::ignore = fs::remove_directories(path); }

std::string ToolFolder::pathOf(llvm::StringRef name) const {
  return path + "/" + name.str();
}

Result<std::string> ToolFolder::write(llvm::StringRef name,
                                      llvm::StringRef bytes) const {
  if (llvm::Error error =
          llvm::writeToOutput(pathOf(name), [&](llvm::raw_ostream &out) {
            out << bytes;
            return llvm::Error::success();
          }))
    return makeError(ErrorCode::Unavailable, toString(std::move(error)));
  return pathOf(name);
}

Result<std::string> ToolFolder::read(llvm::StringRef name) const {
  auto buffer = llvm::MemoryBuffer::getFile(pathOf(name));
  if (!buffer)
    return makeError(ErrorCode::Unavailable, "cannot read ", pathOf(name), ": ",
                     buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

Status ToolFolder::run(llvm::ArrayRef<llvm::StringRef> command) const {
  std::string tool = command.front().str();
  std::string logPath = pathOf("log");
  std::string failure;
  int status = llvm::sys::ExecuteAndWait(tool, command, std::nullopt,
                                         {llvm::StringRef(), logPath, logPath},
                                         0, 0, &failure);
  if (status < 0)
    return makeError(ErrorCode::Unavailable, tool, " failed: ", failure);
  if (status == 0)
    return {};
  TC_TRY_LET(log, read("log"));
  return makeError(ErrorCode::Internal, tool, " failed with status ", status,
                   ":\n", llvm::StringRef(log).rtrim().str());
}
