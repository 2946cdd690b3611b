//===- RepackOperands.cpp - Copies that make a product fast ---------------===//

#include "lib/Schedule/Choose.h"
#include "lib/Schedule/Repack.h"
#include "lib/Schedule/Split.h"
#include "lib/Transforms/Plan/NestAnalysis.h"
#include "lib/Transforms/Plan/Passes.h"
#include "lib/Transforms/Plan/SimplifyModes.h"
#include "lib/Transforms/Plan/SmallSteps.h"
#include "lib/Transforms/Plan/Workspace.h"
#include "runtime/Errors.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::plan;
using schedule::PackedOperand;
using schedule::Repacking;

namespace tensorc {
#define GEN_PASS_DEF_REPACKOPERANDS
#include "lib/Transforms/Plan/Passes.h.inc"
} // namespace tensorc

namespace {
/// Builds the nests that replace one product, ahead of it.
class Repacker {
public:
  Repacker(NestOp op, const Repacking &repacking)
      : op(op), builder(op), nest(Nest::read(op)),
        multiplicands(*matchProduct(op)), repacking(repacking) {}

  /// Returns the new product.
  NestOp build();

private:
  Access allocate(Type element, const PackedOperand &packed);
  void packFactor(unsigned factor, const PackedOperand &packed);
  Nest packOutput(const PackedOperand &packed);

  NestOp op;
  OpBuilder builder;
  Nest nest;
  std::array<Value, 2> multiplicands;
  const Repacking &repacking;
  /// What each argument of the new `term` stands for in the old one.
  SmallVector<Value, 2> arguments{op.getTerm().getArguments()};
};
} // namespace

Access Repacker::allocate(Type element, const PackedOperand &packed) {
  Access access = Nest{.extents = {packed.elements}}.allocate(
      builder, op.getLoc(), element, {0});
  access.strides = packed.strides;
  return access;
}

void Repacker::packFactor(unsigned factor, const PackedOperand &packed) {
  Value element = arguments[factor];
  if (packed.isConverted)
    arguments[factor] = multiplicands[factor];
  Nest copy{.extents = nest.extents,
            .extras = {nest.factors[factor]},
            .outputs = {allocate(arguments[factor].getType(), packed)},
            .finish = recomputing(arguments[factor], element)};
  nest.factors[factor] = copy.outputs.front();

  SmallVector<unsigned> axes = modeRange(0, nest.modes());
  llvm::erase_if(axes,
                 [&](unsigned mode) { return packed.strides[mode] == 0; });
  copy.selectModes(axes, axes.size());
  buildSimplified(builder, op.getLoc(), std::move(copy));
}

/// Returns the nest that takes the results on from the new buffer.
Nest Repacker::packOutput(const PackedOperand &packed) {
  Access results = allocate(packed.isConverted ? nest.identities[0].getType()
                                               : nest.outputs[0].element,
                            packed);
  Nest unpack = nest.finishFrom(results);
  (packed.isConverted ? nest : unpack).finish = passThrough;
  nest.extras.clear();
  nest.outputs = {results};
  return unpack;
}

NestOp Repacker::build() {
  for (auto [factor, packed] : llvm::enumerate(repacking.factors))
    if (packed)
      packFactor(factor, *packed);
  nest.term = recomputing(op.getTerm().front().getTerminator()->getOperand(0),
                          arguments);
  std::optional<Nest> unpack;
  if (repacking.output)
    unpack = packOutput(*repacking.output);
  buildSimplified(builder, op.getLoc(), nest);
  auto product = cast<NestOp>(op->getPrevNode());
  if (unpack)
    buildSimplified(builder, op.getLoc(), std::move(*unpack));
  return product;
}

/// Only the real nest tells which modes merge, so this builds it for a moment.
static schedule::Problem describeRepacked(NestOp op,
                                          const Repacking &repacking) {
  Operation *before = op->getPrevNode();
  schedule::Problem problem = describe(Repacker(op, repacking).build());
  eraseBetween(before, op);
  return problem;
}

/// The cheapest of `repackings` that lets a forced kind apply, if one is
/// needed.
static const Repacking *chooseFor(schedule::Kind kind, NestOp op,
                                  ArrayRef<Repacking> repackings,
                                  const schedule::DeviceInfo &device) {
  if (applies(describe(op), kind, device))
    return nullptr;
  const Repacking *found =
      llvm::find_if(repackings, [&](const Repacking &each) {
        return applies(describeRepacked(op, each), kind, device);
      });
  return found == repackings.end() ? nullptr : found;
}

/// The choice of that `rank` by the cost models, where null is no repacking.
static const Repacking *chooseByTime(unsigned rank, NestOp op,
                                     ArrayRef<Repacking> repackings,
                                     const schedule::DeviceInfo &device) {
  // A copy must clearly pay, since it also costs memory. The alternatives for
  // tuning need only come near.
  constexpr double kMargin = 1.04, kNear = 1.3;
  schedule::Problem problem = describe(op);
  if (repackings.empty() || !isWorthRepacking(problem))
    return nullptr;

  std::vector<std::pair<double, const Repacking *>> ranked = {
      {estimateProduct(problem, device) / kMargin, nullptr}};
  for (const Repacking &each : repackings) {
    if (each.leastMicroseconds > ranked.front().first * (rank ? kNear : 1))
      break;
    ranked.emplace_back(each.copyMicroseconds +
                            estimateProduct(describeRepacked(op, each), device),
                        &each);
    llvm::stable_sort(ranked, llvm::less_first());
  }
  bool hasRank = rank < ranked.size() &&
                 ranked[rank].first <= ranked.front().first * kNear;
  return ranked[hasRank ? rank : 0].second;
}

namespace {
struct RepackOperands : tensorc::impl::RepackOperandsBase<RepackOperands> {
  using Base::Base;

  Status rewrite(NestOp op) {
    if (!isStatic(op) || (force.empty() && isSmallStep(op)))
      return {};
    TC_TRY_LET(device, schedule::describeArch(arch));
    std::vector<Repacking> repackings = proposeRepackings(describe(op), device);
    double room = findSpareWorkspace(op, memoryLimit);
    llvm::erase_if(repackings,
                   [&](const Repacking &each) { return each.bytes > room; });

    const Repacking *chosen = nullptr;
    if (force.empty()) {
      chosen = chooseByTime(rank, op, repackings, device);
    } else {
      TC_TRY_LET(forced, schedule::parseOverride(force));
      chosen = chooseFor(forced.kind, op, repackings, device);
    }
    if (chosen) {
      Repacker(op, *chosen).build();
      op.erase();
    }
    return {};
  }

  void runOnOperation() override {
    getOperation().walk([&](NestOp op) {
      Status status = rewrite(op);
      if (status.ok())
        return WalkResult::advance();
      emitError(op.getLoc(), status.message());
      signalPassFailure();
      return WalkResult::interrupt();
    });
  }
};
} // namespace
