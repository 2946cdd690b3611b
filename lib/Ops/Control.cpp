//===- Control.cpp - Branches and loops in formulas -----------------------===//

#include "lib/Ops/Control.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tensorc::ops {

Value branch(Bool condition, function_ref<Value()> ifTrue,
             function_ref<Value()> ifFalse) {
  ImplicitLocOpBuilder &b = *condition.builder;
  auto arm = [&](function_ref<Value()> emit) {
    return
        [&b, emit](OpBuilder &, Location) { scf::YieldOp::create(b, emit()); };
  };
  return scf::IfOp::create(b, condition.value, arm(ifTrue), arm(ifFalse))
      .getResult(0);
}

Real branch(Bool condition, function_ref<Real()> ifTrue,
            function_ref<Real()> ifFalse) {
  Real first = 0.0;
  Value chosen = branch(
      condition, [&] { return (first = ifTrue()).value; },
      [&] { return first.like(ifFalse()).value; });
  return Real(Term{condition.builder, chosen});
}

State repeat(const State &state, function_ref<Bool(const State &)> goesOn,
             function_ref<State(const State &)> step) {
  const Real &first = state.front();
  ImplicitLocOpBuilder &b = *first.builder;
  auto valuesOf = [&](const State &terms) {
    return llvm::map_to_vector(terms,
                               [&](Real x) { return first.like(x).value; });
  };
  auto stateOf = [&](ValueRange values) -> State {
    return llvm::map_to_vector(values,
                               [&](Value x) { return Real(Term{&b, x}); });
  };
  SmallVector<Value> start = valuesOf(state);
  auto loop = scf::WhileOp::create(
      b, ValueRange(start).getTypes(), start,
      [&](OpBuilder &, Location, ValueRange values) {
        scf::ConditionOp::create(b, goesOn(stateOf(values)).value, values);
      },
      [&](OpBuilder &, Location, ValueRange values) {
        scf::YieldOp::create(b, valuesOf(step(stateOf(values))));
      });
  return stateOf(loop.getResults());
}

} // namespace tensorc::ops
