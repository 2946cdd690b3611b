//===- Linker.cpp - Linking host code for a module ------------------------===//

#include "lib/Target/Linker.h"

#include "lib/Target/HostConversions.h"
#include "lib/Target/ToolFolder.h"
#include "runtime/Errors.h"

#include "llvm/Support/Program.h"

using namespace tensorc;
using namespace tensorc::target;

static Result<std::string> findCompiler() {
  for (const char *name : {"cc", "clang", "gcc"})
    if (llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name))
      return *path;
  return makeError(ErrorCode::Unavailable,
                   "cannot find cc, clang or gcc on PATH, to link host code");
}

Result<std::string> target::linkSharedObject(std::string_view object) {
  TC_TRY_LET(compiler, findCompiler());
  TC_TRY(hostConversions().status());
  TC_TRY_LET(folder, ToolFolder::create());
  TC_TRY_LET(first, folder->write("kernels.o", object));
  TC_TRY_LET(second, folder->write("conversions.o", *hostConversions()));
  TC_TRY(folder->run(
      {compiler, "-shared", "-nostartfiles", "-s",
       "-Wl,--no-undefined,--as-needed,--gc-sections,-z,noseparate-code", first,
       second, "-lm", "-o", folder->pathOf("kernels.so")}));
  return folder->read("kernels.so");
}
