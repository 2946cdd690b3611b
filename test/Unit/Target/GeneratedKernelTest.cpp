//===- GeneratedKernelTest.cpp - Faults planted in real kernels -----------===//

#include "lib/Pipeline/Pipeline.h"
#include "lib/Target/Backend.h"
#include "lib/Target/HostLoader.h"
#include "lib/Transforms/Plan/ExtractPlan.h"
#include "runtime/Errors.h"
#include "test/Unit/Target/Kernels.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::test;

static constexpr int kRows = 128;
static constexpr int kDepth = 128;
static constexpr const char *kProduct = R"(
  func.func @main(%a: tensor<128x128xf64>, %b: tensor<128x128xf64>)
      -> tensor<128x128xf64> {
    %c = tc.einsum "ik,kj->ij" (%a, %b)
        : (tensor<128x128xf64>, tensor<128x128xf64>) -> tensor<128x128xf64>
    return %c : tensor<128x128xf64>
  })";

namespace {
/// A matrix product on tensor cores, lowered to the llvm and nvvm dialects.
struct GeneratedKernel : testing::Test {
  void SetUp() override {
    DialectRegistry registry;
    registerDialects(registry);
    context.appendDialectRegistry(registry);
    module = parseSourceString<ModuleOp>(kProduct, &context);
    ASSERT_TRUE(module);
    PassManager passes(&context);
    buildPipeline(passes, options);
    ASSERT_TRUE(succeeded(passes.run(*module)));

    auto plan =
        plan::extractLaunchPlan(module->lookupSymbol<func::FuncOp>("main"));
    ASSERT_TRUE(succeeded(plan));
    ASSERT_EQ(plan->launches.size(), 1U);
    launch = plan->launches.front();
    ASSERT_THAT(launch.kernel.schedule, testing::HasSubstr("mma"));
  }

  Status simulate() {
    TC_TRY_LET(object, target::generateCode(*module, options));
    TC_TRY_LET(code, target::loadHostCode({Target::Sim, options.arch, object}));
    std::vector<runtime::MemoryRange> memory;
    for (const runtime::KernelArgument &argument : launch.arguments) {
      bool isOutput = argument.kind == runtime::KernelArgument::Output;
      auto bytes = std::as_bytes(std::span(isOutput         ? c
                                           : argument.index ? b
                                                            : a));
      memory.push_back({bytes.data(), bytes.size(), isOutput});
    }
    std::vector<void *> arguments;
    arguments.reserve(memory.size());
    for (runtime::MemoryRange &range : memory)
      arguments.push_back(static_cast<void *>(&range.begin));
    return code->launch(launch.kernel, arguments.data(), memory);
  }

  template <typename Op>
  void eraseEach() {
    module->walk([](Op op) { op.erase(); });
  }

  CompileOptions options{Target::Sim, "sm_90a", "mma"};
  MLIRContext context{MLIRContext::Threading::DISABLED};
  OwningOpRef<ModuleOp> module;
  runtime::Launch launch;
  std::vector<double> a = iota<double>(kRows * kDepth);
  std::vector<double> b = iota<double>(kDepth * kRows);
  std::vector<double> c = std::vector<double>(kRows * kRows);
};
} // namespace

TEST_F(GeneratedKernel, IsSound) {
  ASSERT_THAT(simulate(), succeeds());
  std::vector<double> expected(c.size());
  for (int i = 0; i < kRows; ++i)
    for (int k = 0; k < kDepth; ++k)
      for (int j = 0; j < kRows; ++j)
        expected[i * kRows + j] += a[i * kDepth + k] * b[k * kRows + j];
  EXPECT_EQ(c, expected);
}

TEST_F(GeneratedKernel, FailsWithoutItsBarriers) {
  eraseEach<NVVM::Barrier0Op>();
  EXPECT_THAT(simulate(), faultsWith("race on a shared"));
}

TEST_F(GeneratedKernel, FailsWithoutItsWaits) {
  eraseEach<NVVM::CpAsyncWaitGroupOp>();
  EXPECT_THAT(simulate(), faultsWith("still in flight"));
}

TEST_F(GeneratedKernel, FailsWithItsStoresShifted) {
  module->walk([](LLVM::StoreOp store) {
    LLVM::LLVMPointerType pointer = store.getAddr().getType();
    if (pointer.getAddressSpace() != 1)
      return;
    OpBuilder builder(store);
    store.getAddrMutable().assign(LLVM::GEPOp::create(
        builder, store.getLoc(), pointer, store.getValue().getType(),
        store.getAddr(), ArrayRef<LLVM::GEPArg>{1}));
  });
  EXPECT_THAT(simulate(), faultsWith("out-of-bounds global write"));
}
