//===- Ptxas.cpp - Assembling PTX ahead of time ---------------------------===//

#include "lib/Target/Ptxas.h"

#include "lib/Target/ToolFolder.h"
#include "runtime/Errors.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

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

Result<std::string> target::assemblePtx(std::string_view ptx,
                                        std::string_view arch) {
  TC_TRY_LET(ptxas, findPtxas());
  TC_TRY_LET(folder, ToolFolder::create());
  TC_TRY_LET(input, folder->write("kernels.ptx", ptx));
  TC_TRY(folder->run({ptxas, "--gpu-name", arch, input, "-o",
                      folder->pathOf("kernels.cubin")}));
  return folder->read("kernels.cubin");
}
