//===- HostMachine.cpp - The host's code generator and entry points -------===//

#include "lib/Target/Machines.h"
#include "runtime/Errors.h"
#include "runtime/HostCode.h"

#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <mutex>

using namespace tensorc;
using namespace tensorc::target;

Result<std::unique_ptr<llvm::TargetMachine>>
target::createHostMachine(llvm::CodeGenOptLevel level) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
  });

  auto host = llvm::orc::JITTargetMachineBuilder::detectHost();
  if (!host)
    return makeError(ErrorCode::Unavailable, toString(host.takeError()));
  host->setCodeGenOptLevel(level);
  host->setRelocationModel(llvm::Reloc::PIC_);
  host->setCodeModel(llvm::CodeModel::Small);
  // These extensions flush subnormal numbers when they round to bf16.
  if (host->getTargetTriple().isX86())
    host->addFeatures({"-avx512bf16", "-avxneconvert"});

  auto machine = host->createTargetMachine();
  if (!machine)
    return makeError(ErrorCode::Unavailable, toString(machine.takeError()));
  return std::move(*machine);
}

static bool isGpuKernel(const llvm::Function &function) {
  return function.getCallingConv() == llvm::CallingConv::PTX_Kernel;
}

static bool isCpuKernel(const llvm::Function &function) {
  return !function.arg_empty() &&
         function.getArg(0)->getType()->isIntegerTy(64);
}

static void addEntry(llvm::Function &kernel) {
  llvm::IRBuilder<> builder(kernel.getContext());
  llvm::Type *pointer = builder.getPtrTy();
  auto *entry = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(),
                              {pointer, builder.getInt64Ty()}, false),
      llvm::Function::ExternalLinkage,
      llvm::Twine(runtime::kHostEntryPrefix) + kernel.getName(),
      kernel.getParent());
  entry->setDoesNotThrow();
  builder.SetInsertPoint(
      llvm::BasicBlock::Create(kernel.getContext(), "", entry));

  llvm::SmallVector<llvm::Value *> values;
  if (!isGpuKernel(kernel))
    values.push_back(entry->getArg(1));
  for (auto [index, type] : llvm::enumerate(
           kernel.getFunctionType()->params().drop_front(values.size()))) {
    llvm::Value *slot =
        builder.CreateConstGEP1_64(pointer, entry->getArg(0), index);
    values.push_back(
        builder.CreateLoad(type, builder.CreateLoad(pointer, slot)));
  }
  kernel.setCallingConv(llvm::CallingConv::C);
  builder.CreateCall(&kernel, values);
  builder.CreateRetVoid();
}

void target::addHostEntries(llvm::Module &module) {
  for (llvm::Function *function :
       llvm::to_vector(llvm::make_pointer_range(module))) {
    if (function->isDeclaration())
      continue;
    function->setLinkage(llvm::Function::InternalLinkage);
    function->setDoesNotThrow();
    if (isGpuKernel(*function) || isCpuKernel(*function))
      addEntry(*function);
  }
}
