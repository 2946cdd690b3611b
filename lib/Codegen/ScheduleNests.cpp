//===- ScheduleNests.cpp - Attach a schedule to each nest -----------------===//

#include "dialects/Plan/ChainOp.h"
#include "lib/Codegen/Passes.h"
#include "lib/Schedule/Choose.h"
#include "lib/Schedule/SideBySide.h"
#include "lib/Transforms/Plan/NestAnalysis.h"
#include "runtime/Errors.h"

namespace tensorc {
#define GEN_PASS_DEF_SCHEDULENESTS
#include "lib/Codegen/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;

namespace {
struct ScheduleNests : tensorc::impl::ScheduleNestsBase<ScheduleNests> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<plan::NestOp> nests;
    getOperation().walk([&](plan::NestOp nest) {
      if (!nest.getSchedule() && plan::getKernelOp(nest) == nest)
        nests.push_back(nest);
    });
    auto problems = llvm::map_to_vector<0>(
        nests, [](plan::NestOp nest) { return plan::describe(nest); });
    std::vector<std::string> chosen(nests.size());
    std::vector<Status> outcomes(nests.size());
    auto choose = [&](size_t number) -> Status {
      TC_TRY_LET(device, schedule::describeArch(arch));
      TC_TRY_LET(best, chooseSchedule(problems[number], device, force));
      chosen[number] = schedule::toString(best);
      return {};
    };
    schedule::forEachKernel(nests.size(), [&](size_t number) {
      outcomes[number] = choose(number);
    });

    for (auto [nest, text, outcome] : llvm::zip(nests, chosen, outcomes)) {
      if (!outcome.ok()) {
        emitError(nest.getLoc(), outcome.message());
        return signalPassFailure();
      }
      nest.setSchedule(text);
    }
  }
};
} // namespace
