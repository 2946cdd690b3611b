//===- Compile.cpp - Compiling MLIR text, for C ---------------------------===//

#include "lib/CApi/Compile.h"

#include "runtime/CApi/Convert.h"
#include "runtime/CApi/Kernel.h"

using namespace tensorc;
using namespace tensorc::capi;

static_assert(TENSORC_PRECISION_TF32X3 == int(Precision::Tf32x3));

Status capi::readCompileOptions(const tensorc_compile_options *options,
                                CompileOptions &result) {
  TC_TRY_LET(given, readOptions(options, "tensorc_compile_options"));
  TC_TRY_LET(target, readTarget(given.target));
  result.target = target;
  result.arch = textOrEmpty(given.arch);
  result.schedule = textOrEmpty(given.schedule);
  result.precision = static_cast<Precision>(given.precision);
  result.tune = given.tune != 0;
  result.memoryLimit =
      given.memory_limit ? std::optional(*given.memory_limit) : std::nullopt;
  return {};
}

/// `compiler` is compile or compileKernel.
template <typename Compiled, typename... Rest>
static Result<Compiled> compileText(Result<Compiled> (*compiler)(Rest...),
                                    const char *mlir, const char *entry,
                                    const char *sourceName,
                                    const tensorc_compile_options *options) {
  TC_TRY(require(mlir, "the program"));
  CompileOptions chosen;
  TC_TRY(readCompileOptions(options, chosen));
  return compiler(mlir, textOrEmpty(entry), chosen, sourceName);
}

tensorc_status tensorc_compile(const char *mlir, const char *entry,
                               const char *source_name,
                               const tensorc_compile_options *options,
                               tensorc_plan **plan) {
  return guard([&]() -> Status {
    TC_TRY(clearResult(plan, "the place for the plan"));
    const char *name = source_name ? source_name : "<program>";
    return givePlan(compileText(compile, mlir, entry, name, options), plan);
  });
}

tensorc_status tensorc_compile_kernel(const char *mlir, const char *entry,
                                      const char *source_name,
                                      const tensorc_compile_options *options,
                                      tensorc_kernel **kernel) {
  return guard([&]() -> Status {
    TC_TRY(clearResult(kernel, "the place for the kernel"));
    const char *name = source_name ? source_name : "<kernel>";
    return giveKernel(compileText(compileKernel, mlir, entry, name, options),
                      kernel);
  });
}
