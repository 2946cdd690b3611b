//===- MergeKernels.cpp - One kernel for equal steps ----------------------===//

#include "dialects/Plan/PlanOps.h"
#include "lib/Codegen/NestKernel.h"
#include "lib/Codegen/Passes.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

#include <unordered_map>

namespace tensorc {
#define GEN_PASS_DEF_MERGEKERNELS
#include "lib/Codegen/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;

/// The same for equal kernels, and seldom for others.
static size_t hashBody(FunctionOpInterface kernel) {
  llvm::hash_code hash = hash_value(kernel.getFunctionType());
  kernel.getFunctionBody().walk([&](Operation *op) {
    hash = llvm::hash_combine(hash, op->getName(), op->hashProperties());
  });
  return hash;
}

static bool areEqual(FunctionOpInterface first, FunctionOpInterface second) {
  auto attributesOf = [](Operation *kernel) {
    NamedAttrList attributes(kernel->getAttrDictionary());
    attributes.erase(SymbolTable::getSymbolAttrName());
    return attributes;
  };
  return attributesOf(first) == attributesOf(second) &&
         OperationEquivalence::isRegionEquivalentTo(
             &first.getFunctionBody(), &second.getFunctionBody(),
             OperationEquivalence::IgnoreLocations);
}

namespace {
struct MergeKernels : tensorc::impl::MergeKernelsBase<MergeKernels> {
  void runOnOperation() override {
    Operation *kernels =
        getOperation().lookupSymbol(codegen::kKernelModuleName);
    if (!kernels)
      return;
    // The code of a tile kernel is found by its declaration, and has its lines.
    SmallVector<plan::LaunchOp> launches;
    DenseSet<StringAttr> launched;
    for (auto function : getOperation().getOps<FunctionOpInterface>()) {
      for (auto launch : function.getFunctionBody().getOps<plan::LaunchOp>()) {
        launches.push_back(launch);
        launched.insert(launch.getKernel().getLeafReference());
      }
    }
    auto all = llvm::filter_to_vector(
        kernels->getRegion(0).getOps<FunctionOpInterface>(),
        [&](FunctionOpInterface kernel) {
          return launched.contains(kernel.getNameAttr());
        });
    if (all.size() < 2)
      return;

    std::unordered_map<size_t, SmallVector<FunctionOpInterface>> distinct;
    DenseMap<StringAttr, FlatSymbolRefAttr> twins;
    for (FunctionOpInterface kernel : all) {
      SmallVector<FunctionOpInterface> &alike = distinct[hashBody(kernel)];
      auto *twin = llvm::find_if(alike, std::bind_front(areEqual, kernel));
      if (twin == alike.end()) {
        alike.push_back(kernel);
        continue;
      }
      twins[SymbolTable::getSymbolName(kernel)] = FlatSymbolRefAttr::get(*twin);
      kernel->erase();
    }
    for (plan::LaunchOp launch : launches)
      if (auto twin = twins.lookup(launch.getKernel().getLeafReference()))
        launch.setKernelAttr(
            SymbolRefAttr::get(launch.getKernel().getRootReference(), twin));
  }
};
} // namespace
