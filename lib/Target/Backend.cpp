//===- Backend.cpp - From the llvm dialect to machine code ----------------===//

#include "lib/Target/Backend.h"

#include "lib/Schedule/SideBySide.h"
#include "lib/Target/Diagnostics.h"
#include "lib/Target/Machines.h"
#include "lib/Target/Passes.h"
#include "lib/Target/Simulator/Instrument.h"
#include "lib/Target/SourceLines.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace tensorc;
using namespace tensorc::target;

/// The emitters have unrolled and vectorised already, and write addresses as
/// `base + constant` for the instruction to fold, so nothing here reassociates.
static constexpr llvm::StringLiteral kGpuPasses =
    "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(licm))";
/// Most of a libdevice function is variants for other settings, which are
/// dropped before it is measured and copied.
static constexpr llvm::StringLiteral kLibdevicePasses =
    "nvvm-reflect,function(simplifycfg,instsimplify)";
/// The loops are arranged already, so of -O2 only the vectorisers are needed.
static constexpr llvm::StringLiteral kCpuPasses =
    "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(loop-rotate,licm),loop(indvars,loop-idiom,loop-deletion),"
    "simplifycfg,loop-vectorize,instcombine<no-verify-fixpoint>,simplifycfg,"
    "slp-vectorizer,early-cse,instcombine<no-verify-fixpoint>,loop-mssa(licm))";

namespace {
/// The kernels of one program on their way through LLVM.
class Backend {
public:
  /// Host code is for `processor`, or else for this one.
  explicit Backend(const Processor *processor = nullptr);

  Status lower(mlir::ModuleOp program, const CompileOptions &options);
  Result<std::string> emit(llvm::CodeGenFileType type);
  Result<std::string> emitPtx(std::string_view arch);
  std::string print() const;

private:
  Status lowerForCuda(mlir::Operation *kernels, std::string_view arch);
  Status lowerForSim(mlir::ModuleOp program, std::string_view arch);
  Status lowerForCpu(mlir::Operation *kernels);

  Status select(Result<std::unique_ptr<llvm::TargetMachine>> created);
  Status translate(mlir::Operation *kernels);
  Status optimize(llvm::StringRef pipeline);
  Result<std::string> emitKernel(llvm::StringRef bitcode, llvm::StringRef name,
                                 std::string_view arch);

  const Processor *processor;
  std::string errors;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::TargetMachine> machine;
  std::unique_ptr<llvm::Module> module;
};
} // namespace

Backend::Backend(const Processor *processor) : processor(processor) {
  // Without a handler LLVM prints an error and exits.
  auto collect = [](const llvm::DiagnosticInfo *diagnostic, void *errors) {
    if (diagnostic->getSeverity() != llvm::DS_Error)
      return;
    llvm::raw_string_ostream out(*static_cast<std::string *>(errors));
    llvm::DiagnosticPrinterRawOStream printer(out);
    diagnostic->print(printer);
  };
  context.setDiagnosticHandlerCallBack(collect, &errors);
}

Status Backend::lower(mlir::ModuleOp program, const CompileOptions &options) {
  mlir::Operation *kernels = findKernels(program);
  bool forCpu = options.target == Target::Cpu;
  if (kernels && llvm::isa<mlir::gpu::GPUModuleOp>(kernels) == forCpu)
    return invalidArgument("the program's kernels were emitted for ",
                           forCpu ? "a GPU" : "the CPU", ", but the target is ",
                           forCpu ? "the CPU" : "a GPU");
  if (forCpu)
    return lowerForCpu(kernels);
  if (options.target == Target::Sim)
    return lowerForSim(program, options.arch);
  return lowerForCuda(kernels, options.arch);
}

Status Backend::lowerForCuda(mlir::Operation *kernels, std::string_view arch) {
  TC_TRY(select(createGpuMachine(arch)));
  TC_TRY(translate(kernels));
  if (callsLibdevice(*module)) {
    TC_TRY(linkLibdevice(*module));
    TC_TRY(optimize(kLibdevicePasses));
    limitInlining(*module);
    TC_TRY(optimize("always-inline,globaldce"));
  }
  return optimize(kGpuPasses);
}

Status Backend::lowerForSim(mlir::ModuleOp program, std::string_view arch) {
  SourceLines lines(program);
  TC_TRY(select(createGpuMachine(arch)));
  TC_TRY(translate(findKernels(program)));
  TC_TRY(optimize(kGpuPasses));

  // The checks cost more than the code between them, so compile it cheaply.
  TC_TRY(select(createHostMachine(llvm::CodeGenOptLevel::None)));
  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());
  TC_TRY(sim::instrument(*module));
  lines.announce(*module);
  addHostEntries(*module);
  concealBf16Bits(*module);
  return {};
}

/// LLVM 22's loop vectoriser recurses along each chain of instructions, in time
/// that grows with its square. It passes over a function with this attribute.
static void keepLongBlocksScalar(llvm::Module &module) {
  constexpr size_t kMaxVectorizedBlock = 8192;
  for (llvm::Function &function : module)
    for (llvm::BasicBlock &block : function)
      if (block.size() > kMaxVectorizedBlock)
        function.addFnAttr(llvm::Attribute::NoImplicitFloat);
}

Status Backend::lowerForCpu(mlir::Operation *kernels) {
  TC_TRY(select(processor ? createPortableMachine(*processor)
                          : createHostMachine(llvm::CodeGenOptLevel::Default)));
  TC_TRY(translate(kernels));
  addHostEntries(*module);
  if (processor)
    for (llvm::Function &function : *module)
      if (!function.isDeclaration())
        function.addFnAttr("tune-cpu", processor->name);
  keepLongBlocksScalar(*module);
  useIeeeMinimumAndMaximum(*module);
  TC_TRY(optimize(kCpuPasses));
  concealBf16Bits(*module);
  return {};
}

Status Backend::select(Result<std::unique_ptr<llvm::TargetMachine>> created) {
  if (created.ok())
    machine = std::move(*created);
  return created.status();
}

Status Backend::translate(mlir::Operation *kernels) {
  llvm::DataLayout layout = machine->createDataLayout();
  if (kernels) {
    // Accesses that state no alignment take it from the layout.
    kernels->setAttr(mlir::LLVM::LLVMDialect::getDataLayoutAttrName(),
                     mlir::StringAttr::get(kernels->getContext(),
                                           layout.getStringRepresentation()));
    DiagnosticCollector diagnostics(kernels->getContext());
    module = mlir::translateModuleToLLVMIR(kernels, context, "kernels",
                                           /*disableVerification=*/true);
    if (!module)
      return diagnostics.status();
  } else {
    module = std::make_unique<llvm::Module>("kernels", context);
    module->setDataLayout(layout);
  }
  module->setTargetTriple(machine->getTargetTriple());
  // LLVM 22 does not know that mma.sync takes a whole warp, and would move it
  // into branches that only some lanes take.
  for (llvm::Function &function : *module)
    if (function.getName().starts_with("llvm.nvvm.mma."))
      function.setConvergent();
  return {};
}

Status Backend::optimize(llvm::StringRef pipeline) {
  llvm::PipelineTuningOptions tuning;
  tuning.SLPVectorization = true;
  llvm::PassBuilder builder(machine.get(), tuning);
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(components);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, components, modules);

  llvm::ModulePassManager passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, pipeline))
    return makeError(ErrorCode::Internal, toString(std::move(error)));
  passes.run(*module, modules);
  return {};
}

Result<std::string> target::emitFile(llvm::Module &module,
                                     llvm::TargetMachine &machine,
                                     llvm::CodeGenFileType type) {
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  llvm::SmallString<0> code;
  llvm::raw_svector_ostream out(code);
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, out, nullptr, type))
    return makeError(ErrorCode::Internal, "LLVM cannot generate code for ",
                     machine.getTargetTriple().str());
  passes.run(module);
  return std::string(code);
}

Result<std::string> Backend::emit(llvm::CodeGenFileType type) {
  Result<std::string> code = emitFile(*module, *machine, type);
  if (!errors.empty())
    return makeError(ErrorCode::Internal, "code generation failed: ", errors);
  return code;
}

Result<std::string> Backend::emitKernel(llvm::StringRef bitcode,
                                        llvm::StringRef name,
                                        std::string_view arch) {
  TC_TRY(select(createGpuMachine(arch)));
  auto lazy = llvm::getLazyBitcodeModule({bitcode, name}, context);
  if (!lazy)
    return makeError(ErrorCode::Internal, toString(lazy.takeError()));
  module = std::move(*lazy);
  for (llvm::Function &function : *module)
    if (function.getName() != name)
      function.deleteBody();
  if (llvm::Error error = module->materializeAll())
    return makeError(ErrorCode::Internal, toString(std::move(error)));
  return emit(llvm::CodeGenFileType::AssemblyFile);
}

/// Each file has a header, and may declare the one array of shared memory.
static std::string joinPtx(llvm::ArrayRef<std::string> files) {
  std::string joined;
  llvm::StringSet<> declared;
  for (llvm::StringRef file : files) {
    for (llvm::StringRef line : llvm::split(file, '\n')) {
      bool isShared = line.starts_with(".version") ||
                      line.starts_with(".target") ||
                      line.starts_with(".address_size") ||
                      line.starts_with(".extern .shared");
      if (!isShared || declared.insert(line).second)
        (joined += line) += '\n';
    }
  }
  return joined;
}

/// Many kernels that share no code or data are compiled one by one, in
/// parallel.
Result<std::string> Backend::emitPtx(std::string_view arch) {
  llvm::SmallVector<llvm::StringRef> kernels;
  bool areApart = true;
  for (llvm::GlobalValue &value : module->global_values()) {
    if (value.isDeclaration())
      continue;
    areApart &= llvm::isa<llvm::Function>(value) && value.use_empty();
    kernels.push_back(value.getName());
  }
  if (!areApart || kernels.size() < schedule::kManyKernels)
    return emit(llvm::CodeGenFileType::AssemblyFile);

  std::string bitcode;
  llvm::raw_string_ostream out(bitcode);
  llvm::WriteBitcodeToFile(*module, out);
  std::vector<std::string> files(kernels.size());
  std::vector<Status> outcomes(kernels.size());
  schedule::forEachKernel(kernels.size(), [&](size_t number) {
    Result<std::string> file =
        Backend().emitKernel(bitcode, kernels[number], arch);
    outcomes[number] = file.status();
    if (file.ok())
      files[number] = *std::move(file);
  });
  for (const Status &outcome : outcomes)
    TC_TRY(outcome);
  return joinPtx(files);
}

std::string Backend::print() const {
  std::string text;
  llvm::raw_string_ostream(text) << *module;
  return text;
}

Result<std::string> target::generateCode(mlir::ModuleOp program,
                                         const CompileOptions &options) {
  Backend backend;
  TC_TRY(backend.lower(program, options));
  return options.target == Target::Cuda
             ? backend.emitPtx(options.arch)
             : backend.emit(llvm::CodeGenFileType::ObjectFile);
}

Result<std::string> target::generateHostCode(mlir::ModuleOp program,
                                             const Processor &processor) {
  Backend backend(&processor);
  TC_TRY(backend.lower(program, {Target::Cpu}));
  return backend.emit(llvm::CodeGenFileType::ObjectFile);
}

Result<std::string> target::generateLlvmIr(mlir::ModuleOp program,
                                           const CompileOptions &options) {
  Backend backend;
  TC_TRY(backend.lower(program, options));
  return backend.print();
}
