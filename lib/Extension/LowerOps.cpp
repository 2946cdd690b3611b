//===- LowerOps.cpp - Calling the code of a plugin's op -------------------===//

#include "lib/Extension/LowerOps.h"

#include "lib/Extension/Passes.h"
#include "tensorc/compiler/Dialects.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Verifier.h"

#include "lib/Extension/Interfaces.cpp.inc"

namespace tensorc {
#define GEN_PASS_DEF_LOWEROPS
#include "lib/Extension/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;
using namespace tensorc::compiler;

/// Lowerings that nest deeper than this are taken to go round in a circle.
static constexpr int kMaxDepth = 64;

void compiler::addLoweringDialects(DialectRegistry &registry) {
  registry.insert<tc::TcDialect, tile::TileDialect, arith::ArithDialect,
                  complex::ComplexDialect, linalg::LinalgDialect,
                  math::MathDialect, scf::SCFDialect, tensor::TensorDialect>();
}

namespace {
/// The ops that a builder has put before the place where it stood.
class NewOps {
public:
  explicit NewOps(OpBuilder &b)
      : next(&*b.getInsertionPoint()), previous(next->getPrevNode()) {}

  Block::iterator begin() const {
    return previous ? std::next(previous->getIterator())
                    : next->getBlock()->begin();
  }
  Block::iterator end() const { return next->getIterator(); }

private:
  Operation *next, *previous;
};
} // namespace

Built compiler::buildChecked(OpBuilder &b, Operation *op, const Twine &what,
                             TypeRange expected, function_ref<Built()> build) {
  auto error = [&] {
    return emitError(op->getLoc()) << what << " of '" << op->getName() << "' ";
  };
  OpBuilder::InsertionGuard guard(b);
  NewOps added(b);
  Built values = build();
  if (failed(values))
    return error() << "failed";
  for (Operation &built : added)
    if (failed(verify(&built)))
      return error() << "built an invalid op";
  if (values->size() != expected.size())
    return error() << "must give " << expected.size() << " values, but gave "
                   << values->size();
  for (auto [value, type] : llvm::zip_equal(*values, expected))
    if (value && value.getType() != type)
      return error() << "must give " << type << ", but gave "
                     << value.getType();
  return values;
}

SmallVector<LoweringInterface> compiler::findLowerable(Operation *root) {
  SmallVector<LoweringInterface> found;
  root->walk<WalkOrder::PreOrder>([&](LoweringInterface op) {
    found.push_back(op);
    return WalkResult::skip();
  });
  return found;
}

/// Derivatives are taken with respect to values, so a tensor that stands for a
/// result must be no other value of the program.
static void makeDistinct(ImplicitLocOpBuilder &b, const NewOps &added,
                         MutableArrayRef<Value> values) {
  DenseSet<Value> unclaimed;
  for (Operation &op : added)
    unclaimed.insert_range(op.getResults());
  for (Value &value : values)
    if (!unclaimed.erase(value) && isa<RankedTensorType>(value.getType()))
      value = tc::BroadcastOp::create(b, value, tc::shapeOf(value));
}

static LogicalResult lowerAtDepth(LoweringInterface op,
                                  function_ref<bool(Operation *)> stays,
                                  int depth) {
  auto error = [&] {
    return emitError(op.getLoc())
           << "the lowering of '" << op->getName() << "' ";
  };
  if (depth == kMaxDepth)
    return error() << "has not ended after " << kMaxDepth << " levels";
  ImplicitLocOpBuilder b(op.getLoc(), op);
  NewOps added(b);
  Built values = buildChecked(b, op, "the lowering", op->getResultTypes(),
                              [&] { return op.lower(b); });
  if (failed(values))
    return failure();
  if (llvm::any_of(*values, [&](Value value) {
        return !value || value.getDefiningOp() == op;
      }))
    return error() << "must give a new value for each result";
  makeDistinct(b, added, *values);

  SmallVector<LoweringInterface> inner;
  for (Operation &built : added)
    inner.append(findLowerable(&built));
  op->replaceAllUsesWith(*values);
  op->erase();
  for (LoweringInterface next : inner)
    if (!(stays && stays(next)) && failed(lowerAtDepth(next, stays, depth + 1)))
      return failure();
  return success();
}

LogicalResult compiler::lowerOp(LoweringInterface op,
                                function_ref<bool(Operation *)> stays) {
  return lowerAtDepth(op, stays, 0);
}

namespace {
struct LowerOps : tensorc::impl::LowerOpsBase<LowerOps> {
  void getDependentDialects(DialectRegistry &registry) const override {
    addLoweringDialects(registry);
  }

  void runOnOperation() override {
    SmallVector<LoweringInterface> ops = findLowerable(getOperation());
    for (LoweringInterface op : ops)
      if (failed(lowerOp(op)))
        return signalPassFailure();
    // The JIT does not verify between passes, and lowerings may add kernels.
    if (!ops.empty() && failed(verify(getOperation())))
      signalPassFailure();
  }
};
} // namespace
