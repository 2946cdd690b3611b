//===- Ptxas.cpp - Assembling PTX ahead of time ---------------------------===//

#include "lib/Target/Ptxas.h"

#include "runtime/Errors.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

using namespace tensorc;
namespace fs = llvm::sys::fs;

static Result<std::string> findPtxas() {
  if (llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName("ptxas"))
    return *path;
  if (std::optional<std::string> home = llvm::sys::Process::GetEnv("CUDA_HOME"))
    if (fs::can_execute(*home + "/bin/ptxas"))
      return *home + "/bin/ptxas";
  if (fs::can_execute(TENSORC_PTXAS))
    return std::string(TENSORC_PTXAS);
  return makeError(ErrorCode::Unavailable,
                   "cannot find ptxas on PATH or under CUDA_HOME");
}

static Result<std::string> readFile(const std::string &path) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return makeError(ErrorCode::Unavailable, "cannot read ", path, ": ",
                     buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

Result<std::string> target::assemblePtx(std::string_view ptx,
                                        std::string_view arch) {
  TC_TRY_LET(ptxas, findPtxas());
  llvm::SmallString<128> folder;
  if (std::error_code error = fs::createUniqueDirectory("tensorc", folder))
    return makeError(ErrorCode::Unavailable,
                     "cannot make a temporary folder: ", error.message());
  llvm::scope_exit cleanUp(
      [&] { std::ignore = fs::remove_directories(folder); });
  std::string input = (folder + "/kernels.ptx").str();
  std::string output = (folder + "/kernels.cubin").str();
  std::string logPath = (folder + "/log").str();

  if (llvm::Error error =
          llvm::writeToOutput(input, [&](llvm::raw_ostream &out) {
            out << ptx;
            return llvm::Error::success();
          }))
    return makeError(ErrorCode::Unavailable, toString(std::move(error)));

  std::string failure;
  int status = llvm::sys::ExecuteAndWait(
      ptxas, {ptxas, "--gpu-name", arch, input, "-o", output}, std::nullopt,
      {llvm::StringRef(), logPath, logPath}, 0, 0, &failure);
  if (status < 0)
    return makeError(ErrorCode::Unavailable, ptxas, " failed: ", failure);
  if (status > 0) {
    TC_TRY_LET(log, readFile(logPath));
    return makeError(ErrorCode::Internal, ptxas, " failed with status ", status,
                     ":\n", llvm::StringRef(log).rtrim().str());
  }
  return readFile(output);
}
