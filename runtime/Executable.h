//===- Executable.h - An entry point that can be run ------------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_EXECUTABLE_H
#define TENSORC_RUNTIME_EXECUTABLE_H

#include "runtime/HostCode.h"
#include "runtime/Signature.h"

#include <functional>

namespace tensorc::runtime {

/// How the code of a Cpu or Sim module gets into the process. The caller
/// supplies this, since linking an object file takes LLVM.
using HostLoader =
    std::function<Result<std::unique_ptr<HostCode>>(const CompiledModule &)>;

/// What a Plan refers to. Creating one loads nothing and never touches CUDA.
/// Safe to share among threads.
class Executable {
public:
  static Result<Plan> create(CompiledModule module, size_t entry,
                             HostLoader hostLoader);
  virtual ~Executable() = default;

  virtual Status load(Device device) = 0;
  Status run(const Operands &operands, const RunOptions &options);

  const CompiledModule module;
  const LaunchPlan &plan;

protected:
  Executable(CompiledModule compiled, size_t entry, Signature signature)
      : module(std::move(compiled)), plan(module.entries[entry]),
        signature(std::move(signature)) {}

  /// The operands match the signature, and are all on `device`.
  virtual Status replay(const Operands &operands, Device device,
                        const RunOptions &options) = 0;

  const Signature signature;
};

std::shared_ptr<Executable>
makeCudaExecutable(CompiledModule module, size_t entry, Signature signature);
std::shared_ptr<Executable> makeHostExecutable(CompiledModule module,
                                               size_t entry,
                                               Signature signature,
                                               HostLoader loader);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_EXECUTABLE_H
