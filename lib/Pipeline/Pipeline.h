//===- Pipeline.h - From the tc dialect to machine code ---------*- C++ -*-===//

#ifndef TENSORC_LIB_PIPELINE_PIPELINE_H
#define TENSORC_LIB_PIPELINE_PIPELINE_H

#include "runtime/LaunchPlan.h"
#include "tensorc/Compile.h"

namespace mlir {
class DialectRegistry;
class ModuleOp;
class OpPassManager;
} // namespace mlir

namespace tensorc {
namespace target {
struct Processor;
} // namespace target

/// Adds the dialects that programs and passes use, and their translations to
/// LLVM IR.
void registerDialects(mlir::DialectRegistry &registry);

/// Makes every pass, and the whole as -tc-pipeline, available by name. Only
/// tools that parse pass names need this.
void registerPasses();

/// How far a module has been lowered.
enum class Stage { Tensors, Nests, PlannedNests, Kernels };

Stage findStage(mlir::ModuleOp module);

/// Tuning tries the variants below this number.
inline constexpr unsigned kPipelineVariants = 8;

/// Appends the passes that take a module from `stage` to planned nests. Where
/// they decide by a model, variant 0 is its first choice, and the others are
/// alternatives to time. Several variants may give the same nests.
void buildPlanningPipeline(mlir::OpPassManager &passes,
                           const CompileOptions &options, Stage stage,
                           unsigned variant);

/// Appends the passes that take a module from `stage` down to the llvm and nvvm
/// dialects. `options` names a target, and for a GPU an architecture. Host code
/// is for `processor`, or else for this one.
void buildPipeline(mlir::OpPassManager &passes, const CompileOptions &options,
                   Stage stage = Stage::Tensors,
                   const target::Processor *processor = nullptr);

/// Lowers `module`, which must have been verified, in place, and generates
/// code for it. Each public function becomes an entry. Diagnostics become the
/// error's message.
Result<runtime::CompiledModule> compileModule(mlir::ModuleOp module,
                                              const CompileOptions &options,
                                              Stage stage = Stage::Tensors);

} // namespace tensorc

#endif // TENSORC_LIB_PIPELINE_PIPELINE_H
