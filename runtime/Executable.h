//===- Executable.h - An entry point that can be run ------------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_EXECUTABLE_H
#define TENSORC_RUNTIME_EXECUTABLE_H

#include "runtime/HostCode.h"
#include "runtime/Signature.h"

#include <functional>
#include <mutex>

namespace tensorc::runtime {

/// How the code of a Cpu or Sim module gets into the process. The caller
/// supplies this, since linking an object file takes LLVM.
using HostLoader =
    std::function<Result<std::unique_ptr<HostCode>>(const CompiledModule &)>;

struct KernelCall;

/// What a Plan or a Kernel refers to. Creating one loads nothing and never
/// touches CUDA. Safe to share among threads.
class Executable : public std::enable_shared_from_this<Executable> {
public:
  static Result<Plan> create(CompiledModule module, size_t entry,
                             HostLoader hostLoader);
  static Executable &of(const Plan &plan) { return *plan.executable; }

  virtual ~Executable() = default;

  virtual Status load(Device device) = 0;
  Status run(const Operands &operands, const RunOptions &options);

  virtual bool isDynamic() const { return plan.formulas != nullptr; }
  Result<Plan> specialize(std::span<const TensorType> inputs,
                          std::span<const TensorType> outputs);

  /// `sized` is this executable's plan, or one bound from it. The operands
  /// match its signature, and are all on `device`.
  virtual Status replay(const LaunchPlan &sized, const Signature &checked,
                        const Operands &operands, Device device,
                        const RunOptions &options) = 0;

  /// In place of `run`, for an entry that is a tile kernel.
  virtual Status launch(const KernelCall &call, const RunOptions &options);

  const CompiledModule module;
  const LaunchPlan &plan;

protected:
  Executable(CompiledModule compiled, size_t entry, Signature signature)
      : module(std::move(compiled)), plan(module.entries[entry]),
        signature(std::move(signature)) {}

  /// The static plan that a dynamic one gives for these operands.
  virtual Result<LaunchPlan> bind(std::span<const TensorType> inputs,
                                  std::span<const TensorType> outputs) const;

private:
  struct Sized;

  Status runDynamic(const Operands &operands, Device device,
                    const RunOptions &options);

  const Signature signature;
  std::mutex remembering;
  /// For the sizes of a dynamic plan's last run, which the next often has too.
  std::shared_ptr<const Sized> latest;
};

std::shared_ptr<Executable>
makeCudaExecutable(CompiledModule module, size_t entry, Signature signature);
std::shared_ptr<Executable> makeHostExecutable(CompiledModule module,
                                               size_t entry,
                                               Signature signature,
                                               HostLoader loader);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_EXECUTABLE_H
