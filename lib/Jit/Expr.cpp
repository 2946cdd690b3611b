//===- Expr.cpp - Compiling expressions -----------------------------------===//

#include "tensorc/Expr.h"

#include "lib/Frontend/GraphProgram.h"
#include "lib/Gradients/Passes.h"
#include "lib/Jit/Caches.h"
#include "lib/Jit/Targets.h"
#include "lib/Target/Diagnostics.h"
#include "runtime/Errors.h"

#include "mlir/Pass/PassManager.h"

using namespace tensorc;
using namespace tensorc::jit;

/// The pipeline would differentiate too, but programs share code across sizes
/// before it runs.
static Result<Program> buildProgram(mlir::MLIRContext &context,
                                    const expr::Graph &graph) {
  Program program = frontend::buildGraph(context, graph);
  if (!graph.hasDerivatives())
    return program;
  target::DiagnosticCollector diagnostics(&context);
  mlir::PassManager passes(&context);
  passes.addPass(createDifferentiate());
  if (mlir::failed(passes.run(*program)))
    return diagnostics.status();
  return program;
}

Result<Plan> expr::prepare(const std::vector<Expr> &inputs,
                           const std::vector<Output> &outputs,
                           const CompileOptions &options) {
  TC_TRY_LET(graph, Graph::of(inputs, outputs));
  TC_TRY_LET(resolved, resolveTarget(options, std::nullopt));
  return findOrCompile(
      ProgramKey(graph, resolved), resolved,
      [&](mlir::MLIRContext &context) { return buildProgram(context, graph); });
}
