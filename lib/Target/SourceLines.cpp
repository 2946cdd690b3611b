//===- SourceLines.cpp - The user's lines in the simulator's faults -------===//

#include "lib/Target/SourceLines.h"

#include "lib/Target/Passes.h"
#include "lib/Target/Simulator/Hooks.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tensorc::target;

SourceLines::SourceLines(ModuleOp program) {
  Operation *kernels = findKernels(program);
  for (Operation &declaration : program)
    if (auto name = declaration.getAttrOfType<StringAttr>("tile.emitted");
        name && kernels)
      if (Operation *function = SymbolTable::lookupSymbolIn(kernels, name))
        number(function);
}

/// Only a function that has one keeps its locations in LLVM.
static LLVM::DISubprogramAttr makeScope(StringAttr name) {
  MLIRContext *context = name.getContext();
  auto makeId = [&] { return DistinctAttr::create(UnitAttr::get(context)); };
  auto file = LLVM::DIFileAttr::get(context, name, "");
  auto unit = LLVM::DICompileUnitAttr::get(
      makeId(), llvm::dwarf::DW_LANG_C, file, name, /*isOptimized=*/true,
      LLVM::DIEmissionKind::LineTablesOnly);
  return LLVM::DISubprogramAttr::get(
      context, makeId(), unit, file, name, name, file, /*line=*/0,
      /*scopeLine=*/0, LLVM::DISubprogramFlags::Definition,
      LLVM::DISubroutineTypeAttr::get(context, {}), {}, {});
}

void SourceLines::number(Operation *function) {
  StringAttr name = SymbolTable::getSymbolName(function);
  function->walk([&](Operation *op) {
    auto place = op->getLoc()->findInstanceOf<FileLineColLoc>();
    if (place && (places.empty() || places.back() != place))
      places.push_back(place);
    op->setLoc(FileLineColLoc::get(name, place ? places.size() : 0, 0));
  });
  function->setLoc(
      FusedLoc::get({function->getLoc()}, makeScope(name), name.getContext()));
}

void SourceLines::announce(llvm::Module &module) const {
  if (places.empty())
    return;
  llvm::IRBuilder<> builder(module.getContext());
  llvm::FunctionCallee locate = module.getOrInsertFunction(
      (Twine(sim::kHookPrefix) + sim::kLocateHook).str(), builder.getVoidTy(),
      builder.getPtrTy());
  DenseMap<Attribute, llvm::Value *> texts;
  for (llvm::Function &hook : module) {
    if (!hook.getName().starts_with(sim::kHookPrefix) ||
        !hook.getName().contains(".global"))
      continue;
    for (llvm::User *user : hook.users()) {
      auto *call = cast<llvm::Instruction>(user);
      if (!call->getDebugLoc() || call->getDebugLoc().getLine() == 0)
        continue;
      FileLineColLoc place = places[call->getDebugLoc().getLine() - 1];
      builder.SetInsertPoint(call);
      llvm::Value *&text = texts[place];
      if (!text)
        text = builder.CreateGlobalString(
            llvm::formatv("{0}:{1}:{2}", place.getFilename().getValue(),
                          place.getLine(), place.getColumn())
                .str());
      builder.CreateCall(locate, text);
    }
  }
  llvm::StripDebugInfo(module);
}
