//===- Kernels.cpp - Compiling and running hand-written kernels -----------===//

#include "test/Unit/Target/Kernels.h"

#include "lib/Pipeline/Pipeline.h"
#include "lib/Target/Backend.h"
#include "lib/Target/Diagnostics.h"
#include "lib/Target/HostLoader.h"
#include "lib/Target/Passes.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"

using namespace tensorc;
using namespace tensorc::test;

Result<runtime::CompiledModule> test::compileKernels(const std::string &mlir,
                                                     Target target) {
  mlir::DialectRegistry registry;
  registerDialects(registry);
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  target::DiagnosticCollector diagnostics(&context);
  auto module = mlir::parseSourceString<mlir::ModuleOp>(mlir, &context);
  mlir::PassManager passes(&context);
  passes.addPass(createConvertKernelsToLlvm());
  if (!module || failed(passes.run(*module)))
    return diagnostics.status();
  TC_TRY_LET(code, target::generateCode(*module, {target, "sm_90a"}));
  return runtime::CompiledModule{target, "sm_90a", code};
}

Status GpuKernel::simulate(std::span<const std::byte> in,
                           std::span<std::byte> out) const {
  std::string mlir = R"(
    gpu.module @kernels {
      llvm.mlir.global external @shared() {addr_space = 3 : i32}
          : !llvm.array<0 x i8>
      gpu.func @k(%in: !llvm.ptr<1>, %out: !llvm.ptr<1>,
                  %map: !llvm.ptr {llvm.byval = !llvm.array<128 x i8>}) kernel {
        %shared = llvm.mlir.addressof @shared : !llvm.ptr<3>
        %thread = nvvm.read.ptx.sreg.tid.x : i32
        %block = nvvm.read.ptx.sreg.ctaid.x : i32
  )";
  for (int value = 0; value <= 64; ++value)
    mlir += format("%c{0} = arith.constant {0} : i32\n", value);
  mlir += body + "\ngpu.return } }";

  TC_TRY_LET(compiled, compileKernels(mlir, Target::Sim));
  TC_TRY_LET(code, target::loadHostCode(compiled));
  runtime::MemoryRange memory[] = {{in.data(), in.size(), false},
                                   {out.data(), out.size(), true}};
  runtime::BoundTensorMap bound{
      &map,
      const_cast<std::byte *>(memory[map.argument].begin) + map.offsetBytes};
  void *arguments[] = {&memory[0].begin, &memory[1].begin, &bound};
  return code->launch({"k", "", "", blocks, threads, sharedBytes}, arguments,
                      memory);
}

static const char *pointerType(const std::string &base) {
  return base == "%shared" ? "!llvm.ptr<3>" : "!llvm.ptr<1>";
}

static std::string freshName() {
  static int count = 0;
  return format("%address{0}", count++);
}

std::string test::address(const std::string &name, const std::string &type,
                          const std::string &base, const std::string &index) {
  return format("{0} = llvm.getelementptr {2}[{3}] : ({4}, i32) -> {4}, {1}\n",
                name, type, base, index, pointerType(base));
}

std::string test::load(const std::string &name, const std::string &type,
                       const std::string &base, const std::string &index) {
  std::string at = freshName();
  return address(at, type, base, index) +
         format("{0} = llvm.load {1} : {2} -> {3}\n", name, at,
                pointerType(base), type);
}

std::string test::store(const std::string &name, const std::string &type,
                        const std::string &base, const std::string &index) {
  std::string at = freshName();
  return address(at, type, base, index) +
         format("llvm.store {0}, {1} : {3}, {2}\n", name, at, pointerType(base),
                type);
}
