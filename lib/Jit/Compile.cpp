//===- Compile.cpp - Compiling programs from MLIR text --------------------===//

#include "tensorc/Compile.h"

#include "lib/Jit/Caches.h"
#include "lib/Jit/Targets.h"
#include "lib/Target/Diagnostics.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"

using namespace tensorc;
using mlir::func::FuncOp;

static Result<jit::Program> parse(mlir::MLIRContext &context,
                                  std::string_view text,
                                  std::string_view sourceName) {
  target::DiagnosticCollector diagnostics(&context);
  // The lexer needs a null at the end, which a view may lack.
  auto module = mlir::parseSourceString<mlir::ModuleOp>(std::string(text),
                                                        &context, sourceName);
  if (!module)
    return diagnostics.status();
  return module;
}

static Result<FuncOp> findEntry(mlir::ModuleOp module, std::string_view name,
                                std::string_view sourceName) {
  llvm::SmallVector<FuncOp> functions;
  llvm::SmallVector<llvm::StringRef> names;
  for (FuncOp function : module.getOps<FuncOp>()) {
    if (!function.isPublic())
      continue;
    if (function.getName() == llvm::StringRef(name))
      return function;
    functions.push_back(function);
    names.push_back(function.getName());
  }
  if (functions.empty())
    return invalidArgument(sourceName, " has no public function");
  if (!name.empty())
    return invalidArgument(sourceName, " has no public function '", name,
                           "'; it has ", llvm::join(names, ", "));
  if (functions.size() > 1)
    return invalidArgument(sourceName,
                           " has several public functions, so one must be "
                           "named: ",
                           llvm::join(names, ", "));
  return functions.front();
}

/// Only the entry is compiled, so other functions cost no time and no errors.
static void dropOtherEntries(mlir::ModuleOp module, FuncOp entry) {
  for (FuncOp function : llvm::make_early_inc_range(module.getOps<FuncOp>())) {
    if (function == entry)
      continue;
    if (function.symbolKnownUseEmpty(module))
      function.erase();
    else
      function.setPrivate();
  }
}

Result<Plan> tensorc::compile(std::string_view mlir, std::string_view entry,
                              const CompileOptions &options,
                              std::string_view sourceName) {
  auto build = [&](mlir::MLIRContext &context) -> Result<jit::Program> {
    TC_TRY_LET(module, parse(context, mlir, sourceName));
    TC_TRY_LET(function, findEntry(*module, entry, sourceName));
    dropOtherEntries(*module, function);
    return std::move(module);
  };
  TC_TRY_LET(resolved, jit::resolveTarget(options, std::nullopt));
  return jit::findOrCompile({mlir, entry, resolved}, resolved, build);
}
