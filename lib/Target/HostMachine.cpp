//===- HostMachine.cpp - The host's code generator and entry points -------===//

#include "lib/Target/Machines.h"
#include "runtime/Errors.h"
#include "runtime/HostCode.h"
#include "runtime/Processor.h"

#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

#include <mutex>

using namespace tensorc;
using namespace tensorc::target;
using llvm::orc::JITTargetMachineBuilder;

static Result<std::unique_ptr<llvm::TargetMachine>>
createMachine(JITTargetMachineBuilder builder) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
  });

  builder.setRelocationModel(llvm::Reloc::PIC_);
  builder.setCodeModel(llvm::CodeModel::Small);
  auto machine = builder.createTargetMachine();
  if (!machine)
    return makeError(ErrorCode::Unavailable, toString(machine.takeError()));
  return std::move(*machine);
}

Result<std::unique_ptr<llvm::TargetMachine>>
target::createHostMachine(llvm::CodeGenOptLevel level) {
  auto host = JITTargetMachineBuilder::detectHost();
  if (!host)
    return makeError(ErrorCode::Unavailable, toString(host.takeError()));
  host->setCodeGenOptLevel(level);
  // These extensions flush subnormal numbers when they round to bf16.
  if (host->getTargetTriple().isX86())
    host->addFeatures({"-avx512bf16", "-avxneconvert"});
  return createMachine(std::move(*host));
}

static llvm::Triple hostTriple() {
  return llvm::Triple(llvm::sys::getProcessTriple());
}

Processor target::baselineProcessor() {
  return {hostTriple().isX86() ? "x86-64" : "generic"};
}

Result<std::unique_ptr<llvm::TargetMachine>>
target::createPortableMachine(const Processor &processor) {
  // Naming the model itself would turn on features that are not recorded.
  JITTargetMachineBuilder builder(hostTriple());
  builder.setCPU(baselineProcessor().name);
  builder.addFeatures(processor.features);
  return createMachine(std::move(builder));
}

Processor target::nativeProcessor() {
  Processor native{llvm::sys::getHostCPUName().str()};
  for (const runtime::CpuFeature &feature : runtime::cpuFeatures())
    if (feature.usable)
      native.features.emplace_back(feature.name);
  return native;
}

Result<Processor> target::describeProcessor(std::string_view name) {
  if (name == "native")
    return nativeProcessor();

  TC_TRY_LET(machine, createPortableMachine(baselineProcessor()));
  if (!machine->getMCSubtargetInfo()->isCPUStringValid(name))
    return invalidArgument("unknown processor '", name,
                           "': expected native, or a name such as ",
                           baselineProcessor().name);
  std::unique_ptr<llvm::MCSubtargetInfo> model(
      machine->getTarget().createMCSubtargetInfo(hostTriple(), name, ""));
  Processor processor{std::string(name)};
  for (const runtime::CpuFeature &feature : runtime::cpuFeatures())
    if (model->checkFeatures("+" + std::string(feature.name)))
      processor.features.emplace_back(feature.name);
  return processor;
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
                              {pointer, builder.getInt64Ty(), pointer}, false),
      llvm::Function::ExternalLinkage,
      llvm::Twine(runtime::kHostEntryPrefix) + kernel.getName(),
      kernel.getParent());
  entry->setDoesNotThrow();
  builder.SetInsertPoint(
      llvm::BasicBlock::Create(kernel.getContext(), "", entry));

  // A Cpu kernel's last parameter is its scratch memory if it states a size.
  bool takesScratch =
      !isGpuKernel(kernel) &&
      kernel.getParamDereferenceableBytes(kernel.arg_size() - 1);
  llvm::SmallVector<llvm::Value *> values;
  if (!isGpuKernel(kernel))
    values.push_back(entry->getArg(1));
  for (auto [index, type] : llvm::enumerate(kernel.getFunctionType()
                                                ->params()
                                                .drop_front(values.size())
                                                .drop_back(takesScratch))) {
    llvm::Value *slot =
        builder.CreateConstGEP1_64(pointer, entry->getArg(0), index);
    llvm::Value *address = builder.CreateLoad(pointer, slot);
    // A tensor map is never written, so all threads can share the launch's.
    bool byValue = kernel.getArg(values.size())->hasByValAttr();
    kernel.removeParamAttr(values.size(), llvm::Attribute::ByVal);
    values.push_back(byValue ? address : builder.CreateLoad(type, address));
  }
  if (takesScratch)
    values.push_back(entry->getArg(2));
  kernel.setCallingConv(llvm::CallingConv::C);
  builder.CreateCall(&kernel, values);
  builder.CreateRetVoid();
}

/// Passes the result through an empty piece of assembly.
static void conceal(llvm::Instruction &bits) {
  llvm::Type *type = bits.getType();
  auto *identity = llvm::InlineAsm::get(
      llvm::FunctionType::get(type, {type}, false), "", "=r,0",
      /*hasSideEffects=*/false);
  llvm::CallInst *call =
      llvm::IRBuilder<>(bits.getNextNode()).CreateCall(identity, {&bits});
  bits.replaceUsesWithIf(call,
                         [&](llvm::Use &use) { return use.getUser() != call; });
}

void target::concealBf16Bits(llvm::Module &module) {
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (llvm::isa<llvm::BitCastInst>(instruction) &&
          instruction.getOperand(0)->getType()->isBFloatTy() &&
          instruction.getType()->isIntegerTy())
        conceal(instruction);
}

void target::useIeeeMinimumAndMaximum(llvm::Module &module) {
  using namespace llvm::Intrinsic;
  for (llvm::Function &function : llvm::make_early_inc_range(module)) {
    ID old = function.getIntrinsicID();
    if (old != minnum && old != maxnum)
      continue;
    function.replaceAllUsesWith(
        getOrInsertDeclaration(&module, old == minnum ? minimumnum : maximumnum,
                               function.getReturnType()));
    function.eraseFromParent();
  }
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
