//===- ScheduleNests.cpp - Attach a schedule to each nest -----------------===//

#include "dialects/Plan/ChainOp.h"
#include "lib/Codegen/Passes.h"
#include "lib/Schedule/Choose.h"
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

  Status scheduleNest(plan::NestOp nest) {
    TC_TRY_LET(device, schedule::describeArch(arch));
    TC_TRY_LET(chosen, chooseSchedule(plan::describe(nest), device, force));
    nest.setSchedule(schedule::toString(chosen));
    return {};
  }

  void runOnOperation() override {
    getOperation().walk([&](plan::NestOp nest) {
      bool isDone = nest.getSchedule() || plan::getKernelOp(nest) != nest;
      Status status = isDone ? Status() : scheduleNest(nest);
      if (status.ok())
        return WalkResult::advance();
      emitError(nest.getLoc(), status.message());
      signalPassFailure();
      return WalkResult::interrupt();
    });
  }
};
} // namespace
