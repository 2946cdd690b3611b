//===- SecondLlvmTest.cpp - A host with a shared LLVM of its own ----------===//

#include "test/Unit/Api/EveryTarget.h"

#include "llvm-c/Core.h"
#include "llvm-c/ExecutionEngine.h"
#include "llvm-c/Target.h"
#include "llvm-c/TargetMachine.h"

using namespace tensorc;
using namespace tensorc::test;

/// Compiles and calls a function that returns `answer`.
static void expectTheHostsJitToWork(int answer) {
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef module = LLVMModuleCreateWithNameInContext("host", context);
  LLVMTypeRef integer = LLVMInt32TypeInContext(context);
  LLVMValueRef function =
      LLVMAddFunction(module, "f", LLVMFunctionType(integer, nullptr, 0, 0));
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderAtEnd(
      builder, LLVMAppendBasicBlockInContext(context, function, ""));
  LLVMBuildRet(builder, LLVMConstInt(integer, answer, 0));
  LLVMDisposeBuilder(builder);

  LLVMExecutionEngineRef engine = nullptr;
  char *error = nullptr;
  ASSERT_FALSE(LLVMCreateJITCompilerForModule(&engine, module, 2, &error))
      << error;
  EXPECT_EQ(reinterpret_cast<int (*)()>(LLVMGetFunctionAddress(engine, "f"))(),
            answer);
  LLVMDisposeExecutionEngine(engine);
  LLVMContextDispose(context);
}

static void expectTensorcToWork(Target target) {
  std::array<float, 5> x = {1, 2, 3, 4};
  ASSERT_THAT(einsum("i->", {{floats(x.data(), {4})}}, floats(&x[4], {}),
                     {.compile = {target}}),
              succeeds());
  EXPECT_EQ(x[4], 10);
}

TEST(SecondLlvm, BothWorkInTurn) {
  expectTensorcToWork(Target::Cpu);
  EXPECT_EQ(LLVMGetFirstTarget(), nullptr)
      << "tensorc has registered a target with the host's LLVM";

  LLVMLinkInMCJIT();
  ASSERT_FALSE(LLVMInitializeNativeTarget());
  ASSERT_FALSE(LLVMInitializeNativeAsmPrinter());
  expectTheHostsJitToWork(1);
  expectTensorcToWork(Target::Sim);
  EXPECT_THAT(prepareEinsum("i->", {{vectorType()}}, {},
                            {.compile = {Target::Cuda, "sm_80"}})
                  .status(),
              succeeds());
  expectTheHostsJitToWork(2);
}
