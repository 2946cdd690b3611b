//===- Probe.cpp - A plugin that behaves as it is told --------------------===//

#include "test/Unit/Plugin/Probe.h"

#include "runtime/Errors.h"
#include "tensorc/compiler/Dialects.h"
#include "tensorc/compiler/Lowering.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <gtest/gtest.h>

using namespace mlir;
using namespace tensorc;
using compiler::DerivativeInterface;
using compiler::LoweringInterface;
using Built = FailureOr<SmallVector<Value>>;

static std::atomic<float> probeFactor;

static Value scale(ImplicitLocOpBuilder &b, Value x, float factor) {
  if (x.getType().isF32())
    return arith::MulFOp::create(
        b, x, arith::ConstantOp::create(b, b.getF32FloatAttr(factor)));
  auto body = [&](ImplicitLocOpBuilder &inside, ValueRange elements) {
    return SmallVector<Value>{scale(inside, elements[0], factor)};
  };
  return tc::PointwiseOp::create(b, x, b.getF32Type(), body).getResult(0);
}

static StringRef howOf(Operation *op) {
  auto how = op->getAttrOfType<StringAttr>("how");
  return how ? how.getValue() : "";
}

static Built lowerProbe(ImplicitLocOpBuilder &b, Operation *op) {
  StringRef how = howOf(op);
  Value x = op->getOperand(0), y;
  if (how == "fail")
    return failure();
  if (how == "nothing")
    return SmallVector<Value>();
  if (how == "operand")
    y = x;
  else if (how == "result")
    y = op->getResult(0);
  else if (how == "again")
    y = b.clone(*op)->getResult(0);
  else if (how == "ruled")
    y = b.create(b.getLoc(), b.getStringAttr("probe.ruled"), x, x.getType())
            ->getResult(0);
  else if (how == "type")
    y = tc::ReshapeOp::create(b, x, ArrayRef<int64_t>{2, 2});
  else if (how == "invalid")
    y = tc::ReshapeOp::create(b, x, ArrayRef<int64_t>{5});
  else if (how == "concat")
    y = tensor::ConcatOp::create(b, 0, x);
  else if (how != "null")
    y = scale(b, x, probeFactor);
  return SmallVector<Value>{y};
}

namespace {
template <typename Concrete, template <typename> class... Interfaces>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): MLIR makes ops.
struct ProbeOp : Op<Concrete, OpTrait::OneOperand, OpTrait::OneResult,
                    MemoryEffectOpInterface::Trait, LoweringInterface::Trait,
                    Interfaces...> {
  using ProbeOp::Op::Op;
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}
  Built lower(ImplicitLocOpBuilder &b) { return lowerProbe(b, *this); }
};

struct ScaleOp : ProbeOp<ScaleOp> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ScaleOp)
  using ProbeOp::ProbeOp;
  static StringRef getOperationName() { return "probe.scale"; }
};

struct RuledOp : ProbeOp<RuledOp, DerivativeInterface::Trait> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RuledOp)
  using ProbeOp::ProbeOp;
  static StringRef getOperationName() { return "probe.ruled"; }

  FailureOr<Value> buildVjp(ImplicitLocOpBuilder &b, unsigned,
                            ValueRange cotangents) {
    if (howOf(*this) == "fail")
      return failure();
    return howOf(*this) == "flat" ? Value()
                                  : scale(b, cotangents[0], 10 * probeFactor);
  }
  Built buildJvp(ImplicitLocOpBuilder &b, unsigned operand, Value tangent) {
    FailureOr<Value> change = buildVjp(b, operand, tangent);
    if (failed(change))
      return failure();
    return SmallVector<Value>{*change};
  }
};

struct ProbeDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ProbeDialect)
  explicit ProbeDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<ProbeDialect>()) {
    addOperations<ScaleOp, RuledOp>();
  }
  static StringRef getDialectNamespace() { return "probe"; }
};
} // namespace

void registerProbe(DialectRegistry *registry, float factor) {
  probeFactor = factor;
  registry->insert<ProbeDialect>();
}

void test::addProbe() {
  Status status = compiler::addPlugin(
      {MLIR_PLUGIN_API_VERSION, "probe", "1",
       [](DialectRegistry *registry) { registerProbe(registry, 2); }});
  ASSERT_TRUE(status.ok()) << status.message();
}

std::string test::program(std::string_view body) {
  return "!v = tensor<4xf32> func.func @f(%x: !v) -> !v {\n" +
         std::string(body) + "\nreturn %y : !v }";
}

Result<test::Floats> test::evaluate(const std::string &text, Floats input,
                                    const std::vector<int64_t> &shape,
                                    Target target) {
  TC_TRY_LET(plan, compile(text, "", {.target = target}));
  Floats output(input.size());
  TC_TRY(plan.run(std::array{TensorView{input.data(), DType::F32, shape}},
                  std::array{TensorView{output.data(), DType::F32, shape}}));
  return output;
}
