//===- PlanAnalysisTest.cpp - Plain data from plan ops --------------------===//

#include "lib/Transforms/Plan/ExtractPlan.h"
#include "lib/Transforms/Plan/NestAnalysis.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FormatVariadic.h"

#include <gmock/gmock.h>

using namespace tensorc;
using runtime::KernelArgument;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

namespace {
/// A matrix-vector product, whose `term` computes %p from %x and %y.
struct Reduction {
  std::string first = "f32", second = "f32", sum = "f32";
  std::string term = "%p = arith.mulf %x, %y : f32";
  std::string combiner = "addf", identity = "0.0";
};

class PlanAnalysis : public testing::Test {
protected:
  PlanAnalysis() {
    context.loadDialect<mlir::arith::ArithDialect, mlir::func::FuncDialect,
                        mlir::memref::MemRefDialect, plan::PlanDialect>();
  }

  void parse(const std::string &text) {
    module = mlir::parseSourceString<mlir::ModuleOp>(text, &context);
    ASSERT_TRUE(module) << errors;
    function = *module->getOps<mlir::func::FuncOp>().begin();
  }

  schedule::Problem describe(const Reduction &reduction) {
    constexpr const char *kProgram = R"(
      func.func @f(%a: memref<4x8x{0}>, %b: memref<8x{1}>, %c: memref<4x{2}>,
                   %scalar: {2}) {{
        %start = arith.constant {5} : {2}
        plan.nest parallel [4] reduced [8]
            factor %a <{0}, [8, 1] align 8> : memref<4x8x{0}>
            factor %b <{1}, [0, 1]> : memref<8x{1}>
            output %c <{2}, [1, 0]> : memref<4x{2}>
            identity %start : {2}
          term (%x: {0}, %y: {1}) {{
            {3}
            plan.yield %p : {2}
          } combine (%x: {2}, %y: {2}) {{
            %sum = arith.{4} %x, %y : {2}
            plan.yield %sum : {2}
          } finish (%sum: {2}) {{
            plan.yield %sum : {2}
          }
        return
      })";
    const auto &[first, second, sum, term, combiner, identity] = reduction;
    parse(
        llvm::formatv(kProgram, first, second, sum, term, combiner, identity));
    nest = *function.getOps<plan::NestOp>().begin();
    return plan::describe(nest);
  }

  void expectProduct(const Reduction &reduction, DType type, bool convertsFirst,
                     bool convertsSecond) {
    std::optional<schedule::Product> product = describe(reduction).product;
    ASSERT_TRUE(product) << reduction.term;
    EXPECT_EQ(product->operandType, type) << reduction.term;
    EXPECT_THAT(product->converts, ElementsAre(convertsFirst, convertsSecond));
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  std::string errors;
  mlir::ScopedDiagnosticHandler handler{
      &context, [this](mlir::Diagnostic &error) { errors += error.str(); }};
  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir::func::FuncOp function;
  plan::NestOp nest;
};
} // namespace

TEST_F(PlanAnalysis, DescribesModesAndOperands) {
  schedule::Problem problem = describe({});
  EXPECT_THAT(problem.extents, ElementsAre(4, 8));
  EXPECT_EQ(problem.parallelModes, 1U);
  EXPECT_THAT(problem.factors,
              ElementsAre(FieldsAre(4, ElementsAre(8, 1), 8, false),
                          FieldsAre(4, ElementsAre(0, 1), 16, false)));
  EXPECT_THAT(problem.outputs,
              ElementsAre(FieldsAre(4, ElementsAre(1, 0), 16, false)));
  EXPECT_EQ(problem.accumulatorBytes, 4);
}

TEST_F(PlanAnalysis, OrdersMultiplicandsByFactor) {
  expectProduct(
      {.term = "%n = arith.negf %y : f32 %p = arith.mulf %n, %x : f32"},
      DType::F32, false, true);
  EXPECT_EQ((*plan::matchProduct(nest))[0], nest.getTerm().getArgument(0));
}

TEST_F(PlanAnalysis, LooksThroughSharedWidening) {
  expectProduct({"bf16", "bf16", "f32", R"(
      %u = arith.extf %x : bf16 to f32
      %v = arith.extf %y : bf16 to f32
      %p = arith.mulf %u, %v : f32)"},
                DType::BF16, false, false);
  expectProduct({"i8", "i8", "i32", R"(
      %u = arith.extsi %x : i8 to i32
      %v = arith.extui %y : i8 to i32
      %p = arith.muli %u, %v : i32)",
                 "addi", "0"},
                DType::I8, false, false);
}

TEST_F(PlanAnalysis, KeepsOtherWidening) {
  expectProduct({"f16", "bf16", "f32", R"(
      %u = arith.extf %x : f16 to f32
      %v = arith.extf %y : bf16 to f32
      %p = arith.mulf %u, %v : f32)"},
                DType::F32, true, true);
  expectProduct({"f16", "f16", "f64", R"(
      %u = arith.extf %x : f16 to f64
      %v = arith.extf %y : f16 to f64
      %p = arith.mulf %u, %v : f64)"},
                DType::F64, true, true);
}

TEST_F(PlanAnalysis, KnowsWhatIsMultipliedAsItIsStored) {
  auto product = [&](const Reduction &reduction) {
    return *describe(reduction).product;
  };
  schedule::Product fp8 = product({"f8E4M3FN", "f8E5M2", "f32", R"(
      %h = arith.extf %x : f8E4M3FN to f16
      %i = arith.extf %y : f8E5M2 to f16
      %u = arith.extf %h : f16 to f32
      %v = arith.extf %i : f16 to f32
      %p = arith.mulf %v, %u : f32)"});
  EXPECT_EQ(fp8.operandType, DType::F16);
  EXPECT_THAT(fp8.converts, ElementsAre(true, true));
  EXPECT_THAT(fp8.storedTypes, ElementsAre(DType::F8E4M3, DType::F8E5M2));
  schedule::Product bytes = product({"i8", "i8", "i32", R"(
      %u = arith.extsi %x : i8 to i32
      %v = arith.extui %y : i8 to i32
      %p = arith.muli %u, %v : i32)",
                                     "addi", "0"});
  EXPECT_THAT(bytes.storedTypes, ElementsAre(DType::I8, DType::U8));
  schedule::Product rounded = product({.term = R"(
      %h = arith.truncf %x : f32 to f16
      %u = arith.extf %h : f16 to f32
      %p = arith.mulf %u, %y : f32)"});
  EXPECT_THAT(rounded.storedTypes, ElementsAre(std::nullopt, DType::F32));
}

TEST_F(PlanAnalysis, AndWithOrIsAProductOfBoolsAlone) {
  expectProduct({"i1", "i1", "i1", "%p = arith.andi %x, %y : i1", "ori", "0"},
                DType::Bool, false, false);
  EXPECT_FALSE(
      describe({"i8", "i8", "i8", "%p = arith.andi %x, %y : i8", "ori", "0"})
          .product);
}

TEST_F(PlanAnalysis, OtherReductionsAreNoProducts) {
  for (const char *term :
       {"%p = arith.subf %x, %y : f32", "%p = arith.mulf %x, %x : f32",
        "%u = arith.addf %x, %y : f32 %p = arith.mulf %u, %y : f32",
        "%u = arith.addf %x, %scalar : f32 %p = arith.mulf %u, %y : f32"})
    EXPECT_FALSE(describe({.term = term}).product) << term;
  EXPECT_FALSE(describe({.combiner = "maximumf"}).product);
  EXPECT_FALSE(describe({.identity = "1.0"}).product);
}

TEST_F(PlanAnalysis, ExtractsLaunchPlan) {
  parse(R"(
    func.func @f(
        %a: memref<2x3xi8, strided<[0, -1]>> {plan.unsigned, plan.alignment = 1},
        %b: memref<2x3xi1> {plan.output}) {
      %t = memref.alloc() {plan.offset = 256} : memref<5xf64>
      plan.launch @kernels::@k(%b, %t, %a) blocks 2 threads 64 shared 128
          {problem = "what", schedule = "how"}
          : memref<2x3xi1>, memref<5xf64>, memref<2x3xi8, strided<[0, -1]>>
      return
    })");
  auto extracted = plan::extractLaunchPlan(function);
  ASSERT_TRUE(mlir::succeeded(extracted)) << errors;
  EXPECT_EQ(extracted->name, "f");
  EXPECT_THAT(extracted->inputs,
              ElementsAre(TensorType{DType::U8, {2, 3}, {0, -1}, 1}));
  EXPECT_THAT(extracted->outputs,
              ElementsAre(TensorType{DType::Bool, {2, 3}, {3, 1}, 16}));
  EXPECT_EQ(extracted->workspaceBytes, 296);
  ASSERT_EQ(extracted->launches.size(), 1U);
  EXPECT_THAT(extracted->launches[0].kernel,
              FieldsAre("k", "what", "how", 2, 64, 128));
  EXPECT_THAT(extracted->launches[0].arguments,
              ElementsAre(FieldsAre(KernelArgument::Output, 0, 0),
                          FieldsAre(KernelArgument::Workspace, 256, 40),
                          FieldsAre(KernelArgument::Input, 0, 0)));
}

TEST_F(PlanAnalysis, ExtractionNamesWhatIsUnfinished) {
  for (auto [body, message] :
       std::initializer_list<std::array<const char *, 2>>{
           {"%t = memref.alloc() : memref<5xf64>", "no place in the workspace"},
           {"memref.copy %a, %a : memref<f32> to memref<f32>",
            "has not been emitted"},
           {R"(%c = arith.constant 1 : i32
               plan.launch @k(%c) blocks 1 threads 1 shared 0
                   {problem = "", schedule = ""} : i32)",
            "argument 0 must be an input, a scalar, an output or an"}}) {
    parse(std::string("func.func @f(%a: memref<f32>) {") + body + " return }");
    EXPECT_TRUE(mlir::failed(plan::extractLaunchPlan(function)));
    EXPECT_THAT(errors, HasSubstr(message));
  }
}

TEST_F(PlanAnalysis, DescribesRowsByTheirWidestTuple) {
  parse(R"(
    func.func @f(%a: memref<8xi64>) {
      %zero = arith.constant 0 : i64
      %iota = plan.iota : memref<8xi64>
      plan.nest parallel [] reduced [8]
          extra %iota <i64, [1]> : memref<8xi64>
          output %a <i64, [1]> : memref<8xi64>
        finish (%x: i64) {
          %r:2 = plan.reduce %x, %x identity %zero, %zero : i64, i64
              combine (%p: i64, %q: i64, %s: i64, %t: i64) {
            %sum = arith.addi %p, %s : i64
            %bits = arith.ori %q, %t : i64
            plan.yield %sum, %bits : i64, i64
          }
          %y = plan.scan %r#0 identity %zero : i64 combine (%p: i64, %q: i64) {
            %sum = arith.addi %p, %q : i64
            plan.yield %sum : i64
          }
          plan.yield %y : i64
        }
      return
    })");
  schedule::Problem problem =
      plan::describe(*function.getOps<plan::NestOp>().begin());
  EXPECT_TRUE(problem.rowwise);
  EXPECT_TRUE(problem.hasScan);
  EXPECT_EQ(problem.accumulatorBytes, 16);
  EXPECT_TRUE(problem.extras[0].isIota);
  EXPECT_FALSE(problem.outputs[0].isIota);
}
