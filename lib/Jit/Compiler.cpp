//===- Compiler.cpp - One compilation's use of MLIR -----------------------===//

#include "lib/Jit/Compiler.h"

#include "lib/Pipeline/Pipeline.h"
#include "lib/Target/HostLoader.h"
#include "runtime/Errors.h"
#include "runtime/Executable.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/IR/MLIRContext.h"

#include <mutex>

using namespace tensorc;
using namespace tensorc::jit;

static constexpr int kCompilesPerContext = 128;
static constexpr size_t kMaxIdleContexts = 4;

struct jit::PooledContext {
  PooledContext() {
    mlir::DialectRegistry registry;
    registerDialects(registry);
    context.appendDialectRegistry(registry);
    context.loadAllAvailableDialects();
    context.printOpOnDiagnostic(false);
  }

  /// A guest starts no threads: the host's own compile side by side instead.
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  int compiles = 0;
};

namespace {
class ContextPool {
public:
  /// Never destroyed, since another thread may be compiling at exit.
  static ContextPool &get() {
    static auto *pool = new ContextPool();
    return *pool;
  }

  std::unique_ptr<PooledContext> take() {
    std::unique_lock lock(mutex);
    if (!idle.empty())
      return idle.pop_back_val();
    lock.unlock();
    return std::make_unique<PooledContext>();
  }

  void giveBack(std::unique_ptr<PooledContext> context) {
    if (++context->compiles == kCompilesPerContext)
      return;
    std::lock_guard lock(mutex);
    if (idle.size() < kMaxIdleContexts)
      idle.push_back(std::move(context));
  }

private:
  std::mutex mutex;
  llvm::SmallVector<std::unique_ptr<PooledContext>, kMaxIdleContexts> idle;
};
} // namespace

Compiler::Compiler() : borrowed(ContextPool::get().take()) {}

Compiler::~Compiler() { ContextPool::get().giveBack(std::move(borrowed)); }

mlir::MLIRContext &Compiler::context() { return borrowed->context; }

Result<Plan> Compiler::compile(mlir::ModuleOp module,
                               const CompileOptions &options) {
  TC_TRY_LET(compiled, compileModule(module, options));
  if (compiled.entries.size() != 1)
    return makeError(ErrorCode::Internal, "compiling one function gave ",
                     compiled.entries.size(), " entry points");
  return runtime::Executable::create(std::move(compiled), /*entry=*/0,
                                     target::loadHostCode);
}
