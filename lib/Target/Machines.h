//===- Machines.h - What LLVM needs for the GPU and the host ----*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_MACHINES_H
#define TENSORC_LIB_TARGET_MACHINES_H

#include "tensorc/Status.h"

#include "llvm/Support/CodeGen.h"

#include <memory>
#include <string_view>
#include <vector>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace tensorc::target {

/// NVPTX for `arch`, at the oldest PTX version that has that architecture.
Result<std::unique_ptr<llvm::TargetMachine>>
createGpuMachine(std::string_view arch);

/// Starts the name of every function of NVIDIA's math library.
inline constexpr std::string_view kLibdevicePrefix = "__nv_";

bool callsLibdevice(const llvm::Module &module);

/// Copies in the libdevice functions that `module` calls, as internal ones.
Status linkLibdevice(llvm::Module &module);

/// Keeps as calls the large libdevice functions that are called in many places.
void limitInlining(llvm::Module &module);

/// The processor that this process runs on.
Result<std::unique_ptr<llvm::TargetMachine>>
createHostMachine(llvm::CodeGenOptLevel level);

/// What host code that is compiled ahead of time may assume.
struct Processor {
  /// LLVM's name for the model to tune for.
  std::string name;
  /// What it adds to the baseline, of the features that the runtime can check.
  std::vector<std::string> features;
};

/// What every processor of the host's architecture can run.
Processor baselineProcessor();

/// The one that this process runs on.
Processor nativeProcessor();

/// `name` is LLVM's, as "x86-64-v3" or "znver4", or else "native".
Result<Processor> describeProcessor(std::string_view name);

Result<std::unique_ptr<llvm::TargetMachine>>
createPortableMachine(const Processor &processor);

/// Selects instructions for `module`, and gives it the machine's triple.
Result<std::string> emitFile(llvm::Module &module, llvm::TargetMachine &machine,
                             llvm::CodeGenFileType type);

/// Gives each kernel a runtime::HostEntry, and hides every other function.
void addHostEntries(llvm::Module &module);

/// Hides from the code generator which bits of a bfloat are used. Where only
/// the sign is, LLVM 22's x86 backend reads it as zero. Run this last.
void concealBf16Bits(llvm::Module &module);

/// Replaces minnum and maxnum by IEEE 754's later forms of them. LLVM 22's loop
/// vectoriser drops the last elements of a short reduction by the former.
void useIeeeMinimumAndMaximum(llvm::Module &module);

} // namespace tensorc::target

#endif // TENSORC_LIB_TARGET_MACHINES_H
