//===- Specialize.cpp - Running dynamic code at one size ------------------===//

#include "runtime/Binding.h"
#include "runtime/Errors.h"
#include "runtime/Executable.h"

#include <algorithm>

using namespace tensorc;
using namespace tensorc::runtime;

namespace {

/// A static plan that borrows the code of a dynamic one.
class Specialized final : public Executable {
public:
  Specialized(std::shared_ptr<Executable> code, LaunchPlan bound,
              Signature signature)
      : Executable({.target = code->module.target,
                    .arch = code->module.arch,
                    .entries = {std::move(bound)}},
                   0, std::move(signature)),
        code(std::move(code)) {}

  Status load(Device device) override { return code->load(device); }
  bool isDynamic() const override { return true; }
  Status replay(const LaunchPlan &sized, const Signature &checked,
                const Operands &operands, Device device,
                const RunOptions &options) override {
    return code->replay(sized, checked, operands, device, options);
  }

private:
  std::shared_ptr<Executable> code;
};

} // namespace

/// Static types admit only themselves, by the same rules.
static LaunchPlan withoutSymbols(LaunchPlan plan) {
  plan.formulas = std::make_shared<Formulas>();
  return plan;
}

Result<LaunchPlan> Executable::bind(std::span<const TensorType> inputs,
                                    std::span<const TensorType> outputs) const {
  return bindOperands(plan, inputs, outputs);
}

Result<Plan> Executable::specialize(std::span<const TensorType> inputs,
                                    std::span<const TensorType> outputs) {
  if (!plan.formulas) {
    TC_TRY(bindOperands(withoutSymbols(plan), inputs, outputs).status());
    return Plan(shared_from_this());
  }
  TC_TRY_LET(bound, bind(inputs, outputs));
  TC_TRY_LET(checked, Signature::of(bound));
  return Plan(std::make_shared<Specialized>(
      shared_from_this(), std::move(bound), std::move(checked)));
}

struct Executable::Sized {
  LaunchPlan plan;
  Signature signature;
};

static std::vector<TensorType> typesOf(std::span<const TensorView> views) {
  std::vector<TensorType> types(views.size());
  std::ranges::transform(views, types.begin(), &TensorView::type);
  return types;
}

static bool haveShapes(std::span<const TensorView> views,
                       const std::vector<TensorType> &types) {
  return std::ranges::equal(views, types, {}, &TensorView::shape,
                            &TensorType::shape);
}

Status Executable::runDynamic(const Operands &operands, Device device,
                              const RunOptions &options) {
  std::unique_lock lock(remembering);
  std::shared_ptr<const Sized> sized = latest;
  lock.unlock();
  if (!sized || !haveShapes(operands.inputs, sized->plan.inputs) ||
      !haveShapes(operands.outputs, sized->plan.outputs) ||
      !sized->signature.check(operands, options).ok()) {
    TC_TRY(checkCount("outputs", operands.outputs.size(), plan.outputs.size()));
    TC_TRY_LET(bound,
               bind(typesOf(operands.inputs), typesOf(operands.outputs)));
    TC_TRY_LET(checked, Signature::of(bound));
    TC_TRY(checked.check(operands, options));
    sized =
        std::make_shared<Sized>(Sized{std::move(bound), std::move(checked)});
    std::lock_guard replacing(remembering);
    latest = sized;
  }
  return replay(sized->plan, sized->signature, operands, device, options);
}
