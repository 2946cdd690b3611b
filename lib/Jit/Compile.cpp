//===- Compile.cpp - Compiling programs from MLIR text --------------------===//

#include "tensorc/Compile.h"

#include "dialects/Tile/TileOps.h"
#include "lib/Jit/Caches.h"
#include "lib/Jit/Targets.h"
#include "lib/Pipeline/Admission.h"
#include "lib/Target/Diagnostics.h"
#include "runtime/InputLimits.h"
#include "runtime/KernelCall.h"
#include "runtime/Nesting.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"

using namespace tensorc;
using llvm::isa;
using mlir::FunctionOpInterface;
using mlir::func::FuncOp;

static Result<jit::Program> parse(mlir::MLIRContext &context,
                                  std::string_view text,
                                  std::string_view sourceName) {
  TC_TRY(runtime::checkNesting(text, sourceName));
  target::DiagnosticCollector diagnostics(&context);
  // The lexer needs a null at the end, which a view may lack.
  auto module = mlir::parseSourceString<mlir::ModuleOp>(std::string(text),
                                                        &context, sourceName);
  if (!module)
    return diagnostics.status();
  return module;
}

static Result<FunctionOpInterface> findEntry(mlir::ModuleOp module,
                                             std::string_view name,
                                             bool isKernel,
                                             std::string_view sourceName) {
  llvm::SmallVector<FunctionOpInterface> entries;
  llvm::SmallVector<llvm::StringRef> names;
  for (auto entry : module.getOps<FunctionOpInterface>()) {
    if (!entry.isPublic() ||
        !(isKernel ? isa<tile::KernelOp>(entry) : isa<FuncOp>(entry)))
      continue;
    if (entry.getName() == llvm::StringRef(name))
      return entry;
    entries.push_back(entry);
    names.push_back(entry.getName());
  }
  const char *kind = isKernel ? "kernel" : "function";
  if (entries.empty())
    return invalidArgument(sourceName, " has no public ", kind);
  if (!name.empty())
    return invalidArgument(sourceName, " has no public ", kind, " '", name,
                           "'; it has ", llvm::join(names, ", "));
  if (entries.size() > 1)
    return invalidArgument(
        sourceName, " has several public ", kind,
        "s, so one must be named: ", llvm::join(names, ", "));
  return entries.front();
}

/// Only the entry is compiled, so the others cost no time and no errors.
static void dropOtherEntries(mlir::ModuleOp module, FunctionOpInterface entry) {
  llvm::DenseSet<mlir::StringAttr> used;
  if (auto uses = mlir::SymbolTable::getSymbolUses(entry))
    for (const mlir::SymbolTable::SymbolUse &use : *uses)
      used.insert(use.getSymbolRef().getRootReference());
  for (auto other :
       llvm::make_early_inc_range(module.getOps<FunctionOpInterface>())) {
    if (other == entry)
      continue;
    if (!used.contains(other.getNameAttr()))
      other.erase();
    else
      other.setPrivate();
  }
}

static Result<Plan> compileEntry(std::string_view mlir, std::string_view entry,
                                 bool isKernel, const CompileOptions &options,
                                 std::string_view sourceName) {
  auto build = [&](mlir::MLIRContext &context) -> Result<jit::Program> {
    TC_TRY_LET(module, parse(context, mlir, sourceName));
    TC_TRY_LET(found, findEntry(*module, entry, isKernel, sourceName));
    dropOtherEntries(*module, found);
    target::DiagnosticCollector diagnostics(&context);
    if (failed(admitProgram(*module, Stage::Tensors)))
      return diagnostics.status();
    return std::move(module);
  };
  TC_TRY(runtime::checkLimit(sourceName, mlir.size(), "bytes",
                             runtime::kMaxTextBytes));
  TC_TRY_LET(resolved, jit::resolveTarget(options, std::nullopt));
  // The code of a tile kernel holds its source locations.
  bool holdsLocations =
      mlir.find(tile::KernelOp::getOperationName()) != mlir.npos;
  return jit::findOrCompile(
      {mlir, entry, resolved, isKernel, holdsLocations ? sourceName : ""},
      resolved, build);
}

Result<Plan> tensorc::compile(std::string_view mlir, std::string_view entry,
                              const CompileOptions &options,
                              std::string_view sourceName) {
  return compileEntry(mlir, entry, /*isKernel=*/false, options, sourceName);
}

Result<Kernel> tensorc::compileKernel(std::string_view mlir,
                                      std::string_view entry,
                                      const CompileOptions &options,
                                      std::string_view sourceName) {
  TC_TRY_LET(plan, compileEntry(mlir, entry, /*isKernel=*/true,
                                {options.target, options.arch}, sourceName));
  return runtime::toKernel(plan);
}
