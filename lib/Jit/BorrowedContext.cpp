//===- BorrowedContext.cpp - One compilation's use of MLIR ----------------===//

#include "lib/Jit/BorrowedContext.h"

#include "lib/Jit/Plugins.h"
#include "lib/Pipeline/Pipeline.h"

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
    plugins.appendTo(registry);
    context.appendDialectRegistry(registry);
    context.loadAllAvailableDialects();
    context.printOpOnDiagnostic(false);
  }

  /// A guest starts no threads: the host's own compile side by side instead.
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  const Plugins plugins = Plugins::current();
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
    llvm::erase_if(idle, [](const auto &context) {
      return context->plugins != Plugins::current();
    });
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

BorrowedContext::BorrowedContext() : borrowed(ContextPool::get().take()) {}

BorrowedContext::~BorrowedContext() {
  ContextPool::get().giveBack(std::move(borrowed));
}

mlir::MLIRContext &BorrowedContext::operator*() { return borrowed->context; }
