//===- SliceContractions.cpp - Fitting einsums into a memory limit --------===//
//
// Fusion and the placement of buffers decide the workspace, and cuts are chosen
// by an estimate. So each choice is lowered on trial, and if it takes too much,
// the next gets a smaller budget.
//
//===----------------------------------------------------------------------===//

#include "dialects/Plan/Buffers.h"
#include "dialects/Plan/PlanOps.h"
#include "dialects/Tc/Formulas.h"
#include "lib/Einsum/Order.h"
#include "lib/Einsum/SlicedSteps.h"
#include "lib/Slicing/Passes.h"
#include "lib/Slicing/SlicedEinsum.h"
#include "lib/Transforms/Plan/Passes.h"
#include "lib/Transforms/Tc/Passes.h"
#include "lib/Transforms/Tc/StepBuilder.h"
#include "runtime/Errors.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Pass/PassManager.h"

namespace tensorc {
#define GEN_PASS_DEF_SLICECONTRACTIONS
#include "lib/Slicing/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;
using namespace tensorc::slicing;
using notation::ContractionTree;
using notation::Network;
using tc::EinsumOp;
using tc::kMayReorderAttr;

static constexpr int kMaxTrials = 12;

static void setPath(EinsumOp op, const ContractionTree &tree) {
  Builder b(op);
  SmallVector<Attribute> steps;
  for (const std::vector<int64_t> &step : notation::toPath(tree))
    steps.push_back(b.getI64ArrayAttr(step));
  op.removeOptimizeAttr();
  op.setPathAttr(b.getArrayAttr(steps));
}

/// The bytes of the intermediates that are live at once. An order that cannot
/// be found is left for -tc-order-contractions to report.
static double measureEinsum(EinsumOp op) {
  Network network = op.getNetwork();
  if (network.isEmpty())
    return 0;
  Result<ContractionTree> tree = notation::chooseOrder(network, op.getOrder());
  if (!tree.ok())
    return 0;
  if (!op.getPath() && op.getInputs().size() > 2) {
    if (op.getOptimize() != tc::Strategy::LeftToRight)
      op->setAttr(kMayReorderAttr, UnitAttr::get(op.getContext()));
    setPath(op, *tree);
  }
  return notation::SlicedSteps(*tree, describeElements(op), /*hoists=*/true)
      .measure(network.extents)
      .peakBytes;
}

static bool isStatic(func::FuncOp function) {
  return !function
              .walk([](EinsumOp op) {
                return WalkResult(success(
                    llvm::all_of(op.getInputs().getTypes(), [](Type type) {
                      return cast<ShapedType>(type).hasStaticShape();
                    })));
              })
              .wasInterrupted() &&
         tc::getTypicalValues(function).empty();
}

static double measureFunction(func::FuncOp function, double negligible) {
  constexpr double kWidestElement = 16;
  double peak = 0;
  if (function.isExternal() || !function.isPublic() || !isStatic(function))
    return peak;
  for (EinsumOp op : function.getOps<EinsumOp>()) {
    double bound = kWidestElement * (op.getInputs().size() - 1);
    for (int64_t extent : op.getNetwork().extents)
      bound *= extent;
    if (bound > negligible)
      peak = std::max(peak, measureEinsum(op));
  }
  return peak;
}

double tensorc::measureEinsums(ModuleOp module, double negligible) {
  double peak = 0;
  for (auto function : module.getOps<func::FuncOp>())
    peak = std::max(peak, measureFunction(function, negligible));
  return peak;
}

/// The workspace of a module's functions, without the buffers that later passes
/// add only where there is room.
static FailureOr<int64_t> measureWorkspace(ModuleOp module) {
  OwningOpRef<ModuleOp> lowered = module.clone();
  PassManager passes(module.getContext());
  passes.enableVerifier(false);
  passes.addPass(createOrderContractions());
  passes.addPass(createTcToLinalg());
  passes.addPass(createFormNests());
  passes.addPass(createSimplifyModes());
  passes.addPass(createPlanBuffers());
  if (failed(passes.run(*lowered)))
    return failure();
  int64_t bytes = 0;
  lowered->walk([&](memref::AllocOp buffer) {
    int64_t start =
        plan::getReservedBytes(buffer->getParentOp()) +
        buffer->getAttrOfType<IntegerAttr>(plan::kOffsetAttr).getInt();
    bytes =
        std::max(bytes, start + plan::getByteRange(buffer.getType())->size());
  });
  return bytes;
}

namespace {
/// A copy of a function, in a module of its own, and the stages that it gets.
struct Trial {
  explicit Trial(func::FuncOp original)
      : module(ModuleOp::create(original.getLoc())),
        function(original.clone()) {
    module->push_back(function);
  }

  /// Cuts each einsum whose intermediates exceed `budget`.
  Status cut(size_t budget);

  OwningOpRef<ModuleOp> module;
  func::FuncOp function;
  /// The most that an einsum is expected to take.
  int64_t peakBytes = 0;
  int64_t reservedBytes = 0;
};
} // namespace

static notation::MemoryBudget budgetFor(EinsumOp op, size_t limit) {
  notation::MemoryBudget budget = describeElements(op);
  budget.limit = limit;
  // The last buffer is not padded, which matters to the smallest limits.
  budget.alignment = limit < 2 * runtime::kWorkspaceAlignment
                         ? 1
                         : runtime::kWorkspaceAlignment;
  return budget;
}

Status Trial::cut(size_t budget) {
  StagedFunction staged(function);
  SmallVector<Operation *> waiting;
  DenseSet<Operation *> epilogues;
  bool isCut = false;
  for (Operation &each : function.front().without_terminator()) {
    if (epilogues.contains(&each))
      continue;
    waiting.push_back(&each);
    auto op = dyn_cast<EinsumOp>(each);
    if (!op || op->use_empty() || measureEinsum(op) == 0)
      continue;
    Network network = op.getNetwork();
    TC_TRY_LET(tree, notation::chooseOrder(network, op.getOrder()));
    TC_TRY_LET(slicing, notation::chooseSlices(tree, budgetFor(op, budget),
                                               op->hasAttr(kMayReorderAttr)));
    peakBytes = std::max<int64_t>(peakBytes, slicing.peakBytes);
    if (slicing.cuts.empty()) {
      setPath(op, slicing.tree);
      continue;
    }
    staged.addOps(ArrayRef(waiting).drop_back());
    waiting.clear();
    addSlices(staged, op, slicing);
    epilogues.insert(findEpilogue(op));
    isCut = true;
  }
  if (!isCut)
    return {};
  staged.addOps(waiting);
  staged.addCopies();
  reservedBytes = staged.finish(isDivisible(function));
  return {};
}

static void replace(func::FuncOp function, ModuleOp trial) {
  function->getBlock()->getOperations().splice(
      Block::iterator(function), trial.getBody()->getOperations());
  function.erase();
}

static LogicalResult refuse(func::FuncOp function, const Status &status) {
  InFlightDiagnostic error = emitError(function.getLoc(), status.message());
  error.getUnderlyingDiagnostic()->getMetadata().emplace_back(
      static_cast<int64_t>(status.code()));
  return error;
}

static LogicalResult fit(func::FuncOp function, int64_t limit) {
  if (measureFunction(function, /*negligible=*/0) == 0)
    return success();
  FailureOr<int64_t> whole = measureWorkspace(*Trial(function).module);
  if (failed(whole))
    return failure();
  Attribute fitted = Builder(function).getI64IntegerAttr(limit);
  if (*whole <= limit) {
    function->setAttr(plan::kFittedAttr, fitted);
    return success();
  }

  int64_t budget = limit, least = *whole;
  for (int number = 0; number < kMaxTrials; ++number) {
    Trial trial(function);
    if (Status status = trial.cut(budget); !status.ok()) {
      if (number == 0)
        return refuse(function, status);
      break;
    }
    FailureOr<int64_t> measured = measureWorkspace(*trial.module);
    if (failed(measured))
      return failure();
    int64_t bytes = std::max(*measured, trial.reservedBytes);
    if (bytes <= limit) {
      for (Operation &each : trial.module->getOps())
        each.setAttr(plan::kFittedAttr, fitted);
      replace(function, *trial.module);
      return success();
    }
    least = std::min(least, bytes);
    int64_t peak = trial.peakBytes;
    budget = peak - std::clamp(bytes - limit, peak / 8 + 1, peak / 2 + 1);
    if (budget < 0)
      break;
  }
  return refuse(function,
                makeError(ErrorCode::OutOfMemory, "the plan needs ", least,
                          " bytes of workspace even with slicing, but the "
                          "memory limit is ",
                          limit));
}

namespace {
struct SliceContractions
    : tensorc::impl::SliceContractionsBase<SliceContractions> {
  using Base::Base;

  void runOnOperation() override {
    if (memoryLimit < 0)
      return;
    for (auto function : llvm::to_vector(getOperation().getOps<func::FuncOp>()))
      if (failed(fit(function, memoryLimit)))
        return signalPassFailure();
  }
};
} // namespace
