//===- Expr.cpp - Compiling expressions -----------------------------------===//

#include "tensorc/Expr.h"

#include "lib/Frontend/GraphProgram.h"
#include "lib/Jit/Caches.h"
#include "lib/Jit/Targets.h"
#include "runtime/Errors.h"

using namespace tensorc;
using namespace tensorc::jit;

Result<Plan> expr::prepare(const std::vector<Expr> &inputs,
                           const std::vector<Output> &outputs,
                           const CompileOptions &options) {
  TC_TRY_LET(graph, Graph::of(inputs, outputs));
  TC_TRY_LET(resolved, resolveTarget(options, std::nullopt));
  return findOrCompile(ProgramKey(graph, resolved), resolved,
                       [&](mlir::MLIRContext &context) -> Result<Program> {
                         return frontend::buildGraph(context, graph);
                       });
}
