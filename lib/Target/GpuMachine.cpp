//===- GpuMachine.cpp - NVPTX and libdevice -------------------------------===//

#include "lib/Target/Machines.h"
#include "runtime/Errors.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace tensorc;

// The library carries libdevice, so that it needs no CUDA toolkit to run.
asm(".pushsection .rodata\n"
    ".balign 16\n"
    "tensorcLibdeviceBegin: .incbin \"" TENSORC_LIBDEVICE "\"\n"
    "tensorcLibdeviceEnd:\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden")))
const char tensorcLibdeviceBegin[],
    tensorcLibdeviceEnd[];

static const llvm::Target *initializeNvptx(const llvm::Triple &triple) {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  // Shared addresses take 32 bits. LLVM 22 offers this only as an option.
  llvm::cl::getRegisteredOptions()["nvptx-short-ptr"]->addOccurrence(0, "",
                                                                     "true");
  std::string error;
  return llvm::TargetRegistry::lookupTarget(triple, error);
}

Result<std::unique_ptr<llvm::TargetMachine>>
target::createGpuMachine(std::string_view arch) {
  llvm::Triple triple("nvptx64-nvidia-cuda");
  static const llvm::Target *nvptx = initializeNvptx(triple);

  std::unique_ptr<llvm::MCSubtargetInfo> processors(
      nvptx->createMCSubtargetInfo(triple, "", ""));
  if (!processors->isCPUStringValid(arch))
    return invalidArgument("unknown GPU architecture '", arch,
                           "'; expected a name such as sm_80 or sm_90a");

  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Fast;
  // A TMA load names a block's own shared memory only from PTX 8.6 on, and
  // eviction priorities came with 7.4.
  const char *features = arch.starts_with("sm_90")            ? "+ptx86"
                         : arch == "sm_80" || arch == "sm_86" ? "+ptx74"
                                                              : "";
  return std::unique_ptr<llvm::TargetMachine>(nvptx->createTargetMachine(
      triple, arch, features, options, std::nullopt));
}

bool target::callsLibdevice(const llvm::Module &module) {
  return llvm::any_of(module, [](const llvm::Function &function) {
    return function.getName().starts_with(kLibdevicePrefix);
  });
}

Status target::linkLibdevice(llvm::Module &module) {
  llvm::StringRef bitcode(tensorcLibdeviceBegin,
                          tensorcLibdeviceEnd - tensorcLibdeviceBegin);
  llvm::Expected<std::unique_ptr<llvm::Module>> libdevice =
      llvm::getLazyBitcodeModule({bitcode, "libdevice"}, module.getContext());
  if (!libdevice)
    return makeError(ErrorCode::Internal, "cannot read libdevice: ",
                     toString(libdevice.takeError()));
  (*libdevice)->setTargetTriple(module.getTargetTriple());
  (*libdevice)->setDataLayout(module.getDataLayout());

  auto hide = [](llvm::Module &linked, const llvm::StringSet<> &copied) {
    llvm::internalizeModule(linked, [&](const llvm::GlobalValue &value) {
      return !copied.contains(value.getName());
    });
  };
  if (llvm::Linker::linkModules(module, std::move(*libdevice),
                                llvm::Linker::LinkOnlyNeeded, hide))
    return makeError(ErrorCode::Internal, "cannot link libdevice");
  return {};
}

void target::limitInlining(llvm::Module &module) {
  // Beside a body larger than this, a call costs little.
  constexpr unsigned kSmallBody = 64;
  constexpr unsigned kMostCopiedInstructions = 512;
  for (llvm::Function &function : module) {
    unsigned size = function.getInstructionCount();
    if (!function.getName().starts_with(kLibdevicePrefix) ||
        size <= kSmallBody ||
        size * function.getNumUses() <= kMostCopiedInstructions)
      continue;
    function.removeFnAttr(llvm::Attribute::AlwaysInline);
    function.addFnAttr(llvm::Attribute::NoInline);
  }
}
