//===- SetPrecision.cpp - How far products may be rounded -----------------===//

#include "lib/Transforms/Plan/NestAnalysis.h"
#include "lib/Transforms/Plan/Passes.h"
#include "runtime/OptionText.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace tensorc;

namespace tensorc {
#define GEN_PASS_DEF_SETPRECISION
#include "lib/Transforms/Plan/Passes.h.inc"
} // namespace tensorc

namespace {
struct SetPrecision : tensorc::impl::SetPrecisionBase<SetPrecision> {
  using Base::Base;

  void runOnOperation() override {
    Result<Precision> parsed = runtime::parsePrecision(precision, "precision");
    if (!parsed.ok()) {
      emitError(getOperation().getLoc(), parsed.status().message());
      return signalPassFailure();
    }
    for (auto function : getOperation().getOps<func::FuncOp>())
      function->setAttr(plan::kPrecisionAttr,
                        StringAttr::get(&getContext(), precision));
  }
};
} // namespace
