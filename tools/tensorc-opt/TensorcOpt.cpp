//===- TensorcOpt.cpp - Runs passes, and compiles ahead of time -----------===//

#include "lib/Pipeline/Admission.h"
#include "lib/Pipeline/Entries.h"
#include "lib/Pipeline/Pipeline.h"
#include "lib/Target/Backend.h"
#include "lib/Target/Linker.h"
#include "lib/Target/Ptxas.h"
#include "lib/Transforms/Plan/ExtractPlan.h"
#include "runtime/Errors.h"
#include "runtime/Files.h"
#include "runtime/InputLimits.h"
#include "runtime/ModuleFormat.h"
#include "runtime/Nesting.h"
#include "runtime/OptionText.h"
#include "tools/tensorc-opt/Flags.h"
#include "tools/tensorc-opt/Header.h"
#include "tools/tensorc-opt/Object.h"

#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Support/FileOutputBuffer.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::aot;
using runtime::CompiledModule;

namespace {
/// What to make, and what has been made.
struct Job {
  const Flags &flags;
  std::vector<Variant> variants;

  /// For a module or an object, one for each variant.
  std::vector<CompiledModule> images;
  /// For the other formats.
  std::string output;
};

struct File {
  std::string path;
  std::string bytes;
};
} // namespace

/// Prints an error, and says whether there was one.
static bool report(const Status &status) {
  if (!status.ok())
    llvm::errs() << "tensorc-opt: error: " << status.message() << '\n';
  return !status.ok();
}

static Result<std::string> generate(ModuleOp module, Format format,
                                    const CompileOptions &options) {
  if (format == Format::Llvm)
    return target::generateLlvmIr(module, options);
  TC_TRY_LET(ptx, target::generateCode(module, options));
  if (format == Format::Cubin)
    return target::assemblePtx(ptx, options.arch);
  return ptx;
}

/// An image with its code, and no entries yet.
static Result<CompiledModule> generateImage(ModuleOp module,
                                            const Variant &variant) {
  if (variant.options.target == Target::Cpu) {
    TC_TRY_LET(object, target::generateHostCode(module, variant.processor));
    TC_TRY_LET(linked, target::linkSharedObject(object));
    return CompiledModule{.target = Target::Cpu,
                          .arch = variant.processor.name,
                          .code = linked,
                          .cpuFeatures = variant.processor.features};
  }
  const std::string &arch = variant.options.arch;
  TC_TRY_LET(ptx, target::generateCode(module, variant.options));
  TC_TRY_LET(cubin, target::assemblePtx(ptx, arch));
  return CompiledModule{
      .target = Target::Cuda, .arch = arch, .code = ptx, .cubin = cubin};
}

static OpPassManager pipelineFrom(Stage stage, const Variant &variant) {
  OpPassManager passes(ModuleOp::getOperationName());
  buildPipeline(passes, variant.options, stage, &variant.processor);
  return passes;
}

namespace {
/// Follows the named passes: runs what is left of the pipeline, which is known
/// only then, and generates code.
class Compile : public PassWrapper<Compile, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Compile)

  explicit Compile(Job &job) : job(job) {}

  StringRef getName() const override { return "Compile"; }
  void getDependentDialects(DialectRegistry &registry) const override {
    for (const Variant &variant : job.variants)
      pipelineFrom(Stage::Tensors, variant).getDependentDialects(registry);
  }
  void runOnOperation() override;

private:
  LogicalResult compile(ModuleOp module, const Variant &variant);
  LogicalResult addImage(ModuleOp module, const Variant &variant);

  Job &job;
};
} // namespace

void Compile::runOnOperation() {
  ModuleOp program = getOperation();
  if (failed(admitProgram(program, findStage(program))))
    return signalPassFailure();
  for (const Variant &variant : llvm::drop_end(job.variants)) {
    // A pass may run a pipeline only on what its own operation contains.
    OwningOpRef<ModuleOp> copy = program.clone();
    program.push_back(*copy);
    if (failed(compile(*copy, variant)))
      return signalPassFailure();
  }
  if (failed(compile(program, job.variants.back())))
    signalPassFailure();
}

static LogicalResult fitsMemoryLimit(ModuleOp module,
                                     const CompileOptions &options) {
  for (auto function : module.getOps<func::FuncOp>()) {
    if (!options.memoryLimit || !function.isPublic())
      continue;
    FailureOr<runtime::LaunchPlan> entry = plan::extractLaunchPlan(function);
    if (failed(entry) ||
        report(runtime::checkMemoryLimit(
            entry->formulas ? kDynamic : entry->workspaceBytes, options)))
      return failure();
  }
  return success();
}

LogicalResult Compile::compile(ModuleOp module, const Variant &variant) {
  OpPassManager rest = pipelineFrom(findStage(module), variant);
  if (failed(runPipeline(rest, module)) ||
      failed(fitsMemoryLimit(module, variant.options)))
    return failure();
  if (job.flags.makesModule())
    return addImage(module, variant);
  Result<std::string> code =
      generate(module, job.flags.format, variant.options);
  if (report(code.status()))
    return failure();
  job.output += *code;
  return success();
}

LogicalResult Compile::addImage(ModuleOp module, const Variant &variant) {
  FailureOr<std::vector<runtime::LaunchPlan>> entries = extractEntries(module);
  if (failed(entries))
    return failure();
  // An object offers its functions alone.
  if (job.flags.format != Format::Module)
    std::erase_if(*entries, [](const runtime::LaunchPlan &entry) {
      return entry.kernel != nullptr;
    });
  if (entries->empty())
    return module.emitError("the program has no public function");

  Result<CompiledModule> image = generateImage(module, variant);
  if (report(image.status()))
    return failure();
  image->entries = *std::move(entries);
  job.images.push_back(std::move(*image));
  return success();
}

/// Runs the named passes, and for any format but MLIR then the pipeline.
static LogicalResult process(std::unique_ptr<llvm::MemoryBuffer> input,
                             DialectRegistry &registry, Job &job) {
  const MlirOptMainConfig named = MlirOptMainConfig::createFromCLOptions();
  if (job.flags.format == Format::Mlir) {
    llvm::raw_string_ostream out(job.output);
    return MlirOptMain(out, std::move(input), registry, named);
  }

  MlirOptMainConfig whole = named;
  whole.setPassPipelineSetupFn([&](PassManager &passes) {
    if (failed(named.setupPassPipeline(passes)))
      return failure();
    passes.addPass(std::make_unique<Compile>(job));
    return success();
  });
  return MlirOptMain(llvm::nulls(), std::move(input), registry, whole);
}

static Result<std::unique_ptr<llvm::MemoryBuffer>>
readInput(const std::string &path) {
  const MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return llvm::MemoryBuffer::getMemBuffer("");
  TC_TRY_LET(text, runtime::readText(path, runtime::kMaxTextBytes));
  std::string name = path == "-" ? "<stdin>" : path;
  TC_TRY(runtime::checkNesting(text, name));
  return llvm::MemoryBuffer::getMemBufferCopy(text, name);
}

/// The files that a job which has run should leave.
static Result<std::vector<File>> filesOf(const Job &job,
                                         const std::string &path) {
  if (!job.flags.makesModule())
    return std::vector<File>{{path, job.output}};
  if (job.images.size() != job.variants.size())
    return invalidArgument("a module holds one program, but the input has ",
                           job.images.size() / job.variants.size());
  if (job.flags.format == Format::Module)
    return std::vector<File>{{path, runtime::writeModules(job.images)}};
  TC_TRY_LET(headerPath, job.flags.headerPath(path));
  TC_TRY_LET(header, generateHeader(job.images));
  TC_TRY_LET(object, generateObject(job.images));
  return std::vector<File>{{headerPath, header}, {path, object}};
}

static Status cannotWrite(StringRef path, llvm::Error error) {
  return invalidArgument("cannot write '", path.str(),
                         "': ", errorToErrorCode(std::move(error)).message());
}

/// No file is replaced until all have been written beside their places.
static Status writeFiles(ArrayRef<File> files) {
  std::vector<std::unique_ptr<llvm::FileOutputBuffer>> buffers;
  for (const File &file : files) {
    auto buffer = llvm::FileOutputBuffer::create(file.path, file.bytes.size());
    if (!buffer)
      return cannotWrite(file.path, buffer.takeError());
    llvm::copy(file.bytes, (*buffer)->getBufferStart());
    buffers.push_back(std::move(*buffer));
  }
  for (const auto &buffer : buffers)
    if (llvm::Error error = buffer->commit())
      return cannotWrite(buffer->getPath(), std::move(error));
  return {};
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  // Hand-written kernels can use an instruction that the architecture lacks,
  // which LLVM treats as a crash.
  llvm::install_fatal_error_handler([](void *, const char *reason, bool) {
    report(invalidArgument(reason));
    std::_Exit(EXIT_FAILURE);
  });

  DialectRegistry registry;
  registerDialects(registry);
  registry.addExtension(+[](MLIRContext *context, BuiltinDialect *) {
    context->printOpOnDiagnostic(false);
  });
  registerPasses();
  registerTransformsPasses();

  Flags flags;
  auto [inputPath, outputPath] = registerAndParseCLIOptions(
      argc, argv, "The tensorc optimiser and ahead-of-time compiler\n",
      registry);
  Result<std::vector<Variant>> variants = flags.variants();
  if (report(variants.status()))
    return EXIT_FAILURE;
  auto input = readInput(inputPath);
  if (report(input.status()))
    return EXIT_FAILURE;

  Job job{flags, std::move(*variants)};
  if (failed(process(std::move(*input), registry, job))) {
    // With --split-input-file, other parts may have succeeded.
    if (outputPath == "-")
      llvm::outs() << job.output;
    return EXIT_FAILURE;
  }
  Result<std::vector<File>> files = filesOf(job, outputPath);
  if (report(files.status()) || report(writeFiles(*files)))
    return EXIT_FAILURE;
  return EXIT_SUCCESS;
}
