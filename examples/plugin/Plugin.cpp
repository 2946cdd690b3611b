//===- Plugin.cpp - What the plugin registers -----------------------------===//

#include "Demo.h"

#include <mlir/Pass/Pass.h>
#include <mlir/Tools/Plugins/DialectPlugin.h>

#include "DemoDialect.cpp.inc"
#define GET_OP_CLASSES
#include "Demo.cpp.inc"

using namespace mlir;
using namespace demo;

void DemoDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "Demo.cpp.inc"
      >();
}

/// tensorc-opt looks for this, and a host passes its result to addPlugin.
extern "C" LLVM_ATTRIBUTE_WEAK DialectPluginLibraryInfo
mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "demo", "1.0",
          [](DialectRegistry *registry) {
            registry->insert<DemoDialect>();
            tensorc::compiler::addSchedule(*registry, createRowSchedule());
          }};
}

namespace {
struct CancelRotations : PassWrapper<CancelRotations, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CancelRotations)

  StringRef getArgument() const override { return "demo-cancel-rotations"; }

  void runOnOperation() override {
    getOperation()->walk([](RotaryOp second) {
      auto first = second.getInput().getDefiningOp<RotaryOp>();
      if (!first || first.getInverse() == second.getInverse())
        return;
      second.replaceAllUsesWith(first.getInput());
      second.erase();
      if (first.use_empty())
        first.erase();
    });
  }
};
} // namespace

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "demo", "1.0",
          [] { PassRegistration<CancelRotations>(); }};
}
