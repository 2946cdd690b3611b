//===- TensorcOpt.cpp - Runs passes, and compiles ahead of time -----------===//

#include "lib/Pipeline/Pipeline.h"
#include "lib/Pipeline/TargetOption.h"
#include "lib/Schedule/DeviceInfo.h"
#include "lib/Target/Backend.h"
#include "lib/Target/Ptxas.h"
#include "runtime/Errors.h"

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
namespace cl = llvm::cl;

namespace {
enum class Format { Mlir, Llvm, Ptx, Cubin };

struct Flags {
  cl::OptionCategory category{"Compiling with --emit"};
  cl::opt<Format> format{
      "emit", cl::desc("What to write"), cl::init(Format::Mlir),
      cl::cat(category),
      cl::values(
          clEnumValN(Format::Mlir, "mlir",
                     "MLIR, after the named passes alone (the default)"),
          clEnumValN(Format::Llvm, "llvm", "The kernels as optimised LLVM IR"),
          clEnumValN(Format::Ptx, "ptx", "The kernels as PTX"),
          clEnumValN(Format::Cubin, "cubin",
                     "The kernels, assembled by ptxas"))};
  cl::opt<Target> target{"target", cl::desc(kTargetHelp),
                         cl::init(Target::Cuda), targetNames(),
                         cl::cat(category)};
  cl::opt<std::string> arch{"arch", cl::desc(kArchHelp), cl::init(kDefaultArch),
                            cl::cat(category)};
  cl::opt<std::string> schedule{"schedule", cl::desc(kScheduleHelp),
                                cl::cat(category)};

  CompileOptions compileOptions() const { return {target, arch, schedule}; }
};
} // namespace

/// Prints an error, and says whether there was one.
static bool report(const Status &status) {
  if (!status.ok())
    llvm::errs() << "tensorc-opt: error: " << status.message() << '\n';
  return !status.ok();
}

static Status checkFlags(const Flags &flags) {
  if (flags.target != Target::Cuda &&
      (flags.format == Format::Ptx || flags.format == Format::Cubin))
    return invalidArgument("PTX and cubins need --target=cuda; for other "
                           "targets use --emit=llvm");
  return schedule::describeArch(flags.arch).status();
}

static Result<std::string> generate(ModuleOp module, const Flags &flags) {
  if (flags.format == Format::Llvm)
    return target::generateLlvmIr(module, flags.compileOptions());
  TC_TRY_LET(ptx, target::generateCode(module, flags.compileOptions()));
  if (flags.format == Format::Cubin)
    return target::assemblePtx(ptx, flags.arch);
  return ptx;
}

namespace {
/// Follows the named passes: runs what is left of the pipeline, which is known
/// only then, and generates code.
struct Compile : PassWrapper<Compile, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Compile)

  Compile(const Flags &flags, std::string &output)
      : flags(flags), output(output) {}

  StringRef getName() const override { return "Compile"; }
  void getDependentDialects(DialectRegistry &registry) const override {
    pipelineFrom(Stage::Tensors).getDependentDialects(registry);
  }
  OpPassManager pipelineFrom(Stage stage) const {
    OpPassManager passes(ModuleOp::getOperationName());
    buildPipeline(passes, flags.compileOptions(), stage);
    return passes;
  }
  void runOnOperation() override {
    OpPassManager rest = pipelineFrom(findStage(getOperation()));
    if (failed(runPipeline(rest, getOperation())))
      return signalPassFailure();
    Result<std::string> code = generate(getOperation(), flags);
    if (report(code.status()))
      return signalPassFailure();
    output += *code;
  }

  const Flags &flags;
  std::string &output;
};
} // namespace

/// Runs the named passes, and for any format but MLIR then the pipeline.
static LogicalResult process(std::unique_ptr<llvm::MemoryBuffer> input,
                             DialectRegistry &registry, const Flags &flags,
                             std::string &output) {
  const MlirOptMainConfig named = MlirOptMainConfig::createFromCLOptions();
  if (flags.format == Format::Mlir) {
    llvm::raw_string_ostream out(output);
    return MlirOptMain(out, std::move(input), registry, named);
  }

  MlirOptMainConfig whole = named;
  whole.setPassPipelineSetupFn([&](PassManager &passes) {
    if (failed(named.setupPassPipeline(passes)))
      return failure();
    passes.addPass(std::make_unique<Compile>(flags, output));
    return success();
  });
  return MlirOptMain(llvm::nulls(), std::move(input), registry, whole);
}

static Result<std::unique_ptr<llvm::MemoryBuffer>>
readInput(const std::string &path) {
  const MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return llvm::MemoryBuffer::getMemBuffer("");
  auto input = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!input)
    return invalidArgument("cannot read '", path,
                           "': ", input.getError().message());
  return std::move(*input);
}

/// Replaces the file in one step, or leaves it as it was.
static Status writeOutput(const std::string &path, StringRef bytes) {
  auto cannotWrite = [&](llvm::Error error) {
    return invalidArgument("cannot write '", path,
                           "': ", errorToErrorCode(std::move(error)).message());
  };
  auto file = llvm::FileOutputBuffer::create(path, bytes.size());
  if (!file)
    return cannotWrite(file.takeError());
  llvm::copy(bytes, (*file)->getBufferStart());
  if (llvm::Error error = (*file)->commit())
    return cannotWrite(std::move(error));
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
  if (report(checkFlags(flags)))
    return EXIT_FAILURE;
  auto input = readInput(inputPath);
  if (report(input.status()))
    return EXIT_FAILURE;

  std::string output;
  if (failed(process(std::move(*input), registry, flags, output))) {
    // With --split-input-file, other parts may have succeeded.
    if (outputPath == "-")
      llvm::outs() << output;
    return EXIT_FAILURE;
  }
  return report(writeOutput(outputPath, output)) ? EXIT_FAILURE : EXIT_SUCCESS;
}
