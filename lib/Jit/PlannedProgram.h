//===- PlannedProgram.h - A program whose schedules are still o -*- C++ -*-===//

#ifndef TENSORC_LIB_JIT_PLANNEDPROGRAM_H
#define TENSORC_LIB_JIT_PLANNEDPROGRAM_H

#include "lib/Schedule/Chain.h"
#include "lib/Schedule/Schedule.h"
#include "runtime/LaunchPlan.h"
#include "tensorc/Compile.h"

namespace mlir {
class ModuleOp;
} // namespace mlir

namespace tensorc::jit {

/// One variant of a program's nests. An MLIR context serves one thread, so they
/// are kept as text, from which any number of threads may compile at once.
struct PlannedProgram {
  /// The work of one kernel: a nest, or a chain of them.
  struct Nest {
    std::variant<schedule::Problem, schedule::Chain> problem;
    std::string summary;
    /// The model's choice first. Until there are any, the pipeline chooses.
    std::vector<schedule::Candidate> candidates;
  };
  /// A position among the candidates of each nest.
  using Choice = std::vector<size_t>;

  /// Leaves `program` as it is.
  static Result<PlannedProgram>
  of(mlir::ModuleOp program, const CompileOptions &options, unsigned variant);

  /// Gives a nest up to `count` candidates.
  void rank(Nest &nest, size_t count) const;

  Result<runtime::CompiledModule> compile(const Choice &choice) const;

  /// The position of each nest's kernel among the launches of a plan that was
  /// compiled from this.
  std::vector<size_t> findLaunches(const runtime::LaunchPlan &plan) const;

  CompileOptions options;
  std::string text;
  std::vector<Nest> nests;
};

} // namespace tensorc::jit

#endif // TENSORC_LIB_JIT_PLANNEDPROGRAM_H
