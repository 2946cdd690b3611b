//===- Regions.cpp - Derivatives of scalar regions ------------------------===//

#include "lib/Gradients/Regions.h"

#include "dialects/Tc/ElementTypes.h"
#include "lib/Gradients/Marks.h"
#include "lib/Gradients/Rules.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::gradients;

namespace {
struct Tangent {
  /// Null for zero. It has at least single precision.
  Value value;
  /// Whether it is a complex multiple of the seed.
  bool isHolomorphic = true;
  /// An op on the way that has no derivative. That is only an error if the
  /// region yields this value.
  Operation *obstacle = nullptr;
};

/// Copies a region's ops, and follows each with its tangent.
class Pusher {
public:
  explicit Pusher(ImplicitLocOpBuilder &b) : b(b) {}

  /// The tangents of what `body` yields.
  SmallVector<Tangent> run(Block &body, ValueRange arguments,
                           ArrayRef<Value> seeds);

private:
  void copyOps(Block &block);
  void copyControlFlow(Operation *op);
  Operation *copyBlock(Block &source, Region &region);
  Tangent differentiate(Operation *op);
  Site describe(Operation *op, ValueRange operands);
  bool changes(Operation *op) const;
  /// Copies of `values`, and then the tangents of those that are inexact.
  SmallVector<Value> withTangents(ValueRange values, Operation *&obstacle);
  /// The reverse, for the values that stand for `originals` in the copy.
  void adopt(ValueRange originals, ValueRange extended, Operation *obstacle);

  ImplicitLocOpBuilder &b;
  IRMapping copies;
  /// By the original value.
  DenseMap<Value, Tangent> tangents;
};
} // namespace

static Value plus(Value sum, Number term) {
  return sum ? (Number(*term.builder, sum) + term).value : term.value;
}

static SmallVector<Type> typesWithTangents(ValueRange values) {
  SmallVector<Type> types(values.getTypes());
  for (Value value : llvm::make_filter_range(values, isInexact))
    types.push_back(widen(value.getType()));
  return types;
}

bool Pusher::changes(Operation *op) const {
  auto visit = [&](Operation *nested) {
    for (Value operand : nested->getOperands())
      if (Tangent t = tangents.lookup(operand); t.value || t.obstacle)
        return WalkResult::interrupt();
    return WalkResult::advance();
  };
  return op->walk(visit).wasInterrupted();
}

SmallVector<Value> Pusher::withTangents(ValueRange values,
                                        Operation *&obstacle) {
  SmallVector<Value> extended = llvm::map_to_vector(
      values, [&](Value value) { return copies.lookupOrDefault(value); });
  for (Value value : values) {
    Tangent t = tangents.lookup(value);
    obstacle = obstacle ? obstacle : t.obstacle;
    if (isInexact(value))
      extended.push_back(
          t.value ? t.value : Number::zero(b, widen(value.getType())).value);
  }
  return extended;
}

void Pusher::adopt(ValueRange originals, ValueRange extended,
                   Operation *obstacle) {
  copies.map(originals, extended);
  size_t next = originals.size();
  for (Value original : originals)
    tangents[original] = {isInexact(original) ? extended[next++] : Value(),
                          /*isHolomorphic=*/false, obstacle};
}

/// Gives the first obstacle to what the block yields.
Operation *Pusher::copyBlock(Block &source, Region &region) {
  OpBuilder::InsertionGuard guard(b);
  SmallVector<Type> types = typesWithTangents(source.getArguments());
  Block *block = b.createBlock(&region, {}, types,
                               SmallVector<Location>(types.size(), b.getLoc()));
  adopt(source.getArguments(), block->getArguments(), nullptr);
  copyOps(source);
  Operation *obstacle = nullptr, *terminator = source.getTerminator();
  SmallVector<Value> yielded =
      withTangents(terminator->getOperands(), obstacle);
  b.clone(*terminator)->setOperands(yielded);
  return obstacle;
}

/// Branches and loops pass values on by position, and their conditions and
/// bounds are integers. So the tangents can follow at the end of every list.
void Pusher::copyControlFlow(Operation *op) {
  Operation *obstacle = nullptr;
  SmallVector<Value> operands = withTangents(op->getOperands(), obstacle);
  OperationState state(op->getLoc(), op->getName(), operands,
                       typesWithTangents(op->getResults()),
                       op->getAttrDictionary().getValue());
  for (size_t i = 0; i < op->getNumRegions(); ++i)
    state.addRegion();
  Operation *copy = b.create(state);
  for (auto [from, to] : llvm::zip(op->getRegions(), copy->getRegions()))
    if (Operation *inner = copyBlock(from.front(), to))
      obstacle = inner;
  adopt(op->getResults(), copy->getResults(), obstacle);
}

Site Pusher::describe(Operation *op, ValueRange operands) {
  Site site{.r = Number::widened(b, copies.lookup(op->getResult(0)))};
  std::array slots = {&site.x, &site.y, &site.z};
  for (auto [slot, operand] : llvm::zip(slots, operands)) {
    *slot = Number::widened(b, copies.lookupOrDefault(operand));
    // The exponent of fpowi.
    if (!isInexact(operand) && !operand.getType().isInteger(1))
      *slot = slot->to(site.r.value.getType());
  }
  return site;
}

static bool hasKnownTypes(Operation *op) {
  // The rules take an i1 for a condition.
  if (isa<math::FPowIOp, complex::PowiOp>(op) &&
      op->getOperand(1).getType().isInteger(1))
    return false;
  auto isKnown = [](Type type) { return tc::toDType(type).has_value(); };
  return llvm::all_of(op->getOperandTypes(), isKnown) &&
         llvm::all_of(op->getResultTypes(), isKnown);
}

/// Differentiating these ops' approximations would give no reliable digits.
static bool needsRule(tensorc::Op op) {
  return op == tensorc::Op::Igamma || op == tensorc::Op::Igammac;
}

Tangent Pusher::differentiate(Operation *op) {
  std::optional<tensorc::Op> named = getMarkedOp(op);
  ValueRange operands = op->getOperands().drop_front(named ? 1 : 0);
  Value result = op->getResult(0);
  // What is done to a number's bits is no arithmetic, but it may come back.
  if (isa<arith::BitcastOp>(op) || op->getNumResults() > 1 ||
      (isInexact(result) && !hasKnownTypes(op)))
    return {.obstacle = op};
  if (result.getType().isInteger(1) ||
      isa<arith::SIToFPOp, arith::UIToFPOp>(op))
    return {};
  for (Value operand : operands)
    if (Tangent t = tangents.lookup(operand); t.obstacle)
      return t;
  if (!isInexact(result))
    return {};

  Site site = describe(op, operands);
  Tangent sum;
  for (auto [index, operand] : llvm::enumerate(operands)) {
    Tangent t = tangents.lookup(operand);
    if (!t.value)
      continue;
    site.t = {b, t.value};
    site.operand = index;
    std::optional<Number> change =
        named ? applyRule(*named, site)
              : applyRule(op->getName().getStringRef(), site);
    if (!change && named && !needsRule(*named))
      return tangents.lookup(op->getOperand(0));
    if (!change)
      return {.obstacle = op};
    if (change->value)
      sum.value = plus(sum.value, change->to(site.r.value.getType()));
    sum.isHolomorphic &= t.isHolomorphic && site.r.isComplex() &&
                         named != tensorc::Op::Conj &&
                         !isa<complex::ConjOp>(op);
  }
  return sum;
}

void Pusher::copyOps(Block &block) {
  for (Operation &op : block.without_terminator()) {
    bool isActive = op.getNumResults() > 0 && changes(&op);
    if (isActive && isa<scf::IfOp, scf::ForOp, scf::WhileOp>(op)) {
      copyControlFlow(&op);
      continue;
    }
    b.clone(op, copies);
    if (!isActive)
      continue;
    Tangent t =
        op.getNumRegions() > 0 ? Tangent{.obstacle = &op} : differentiate(&op);
    for (Value result : op.getResults())
      tangents[result] = t;
  }
}

SmallVector<Tangent> Pusher::run(Block &body, ValueRange arguments,
                                 ArrayRef<Value> seeds) {
  copies.map(body.getArguments(), arguments);
  for (auto [argument, seed] : llvm::zip_equal(body.getArguments(), seeds))
    if (seed)
      tangents[argument] = {
          Number(b, seed).to(widen(argument.getType())).value};
  copyOps(body);
  return llvm::map_to_vector(
      body.getTerminator()->getOperands(),
      [&](Value value) { return tangents.lookup(value); });
}

static LogicalResult report(Operation *obstacle) {
  if (std::optional<tensorc::Op> named = getMarkedOp(obstacle))
    return emitError(obstacle->getLoc(), "cannot differentiate ")
           << StringRef(describe(*named).name)
           << " with respect to its first operand";
  return emitError(obstacle->getLoc(), "cannot differentiate '")
         << obstacle->getName() << "'";
}

FailureOr<SmallVector<Value>>
gradients::pushThroughRegion(ImplicitLocOpBuilder &b, Block &body,
                             ValueRange arguments, ArrayRef<Value> tangents) {
  SmallVector<Value> changes;
  for (auto [yielded, t] :
       llvm::zip(body.getTerminator()->getOperands(),
                 Pusher(b).run(body, arguments, tangents))) {
    if (t.obstacle && isInexact(yielded))
      return report(t.obstacle);
    changes.push_back(t.value);
  }
  return changes;
}

using Push = function_ref<Tangent(Number seed)>;

/// The transpose of `push`, from the real maps between the parts of its input
/// and its output.
static Value pullByParts(Push push, Number cotangent, bool inputIsComplex) {
  Value sum;
  for (int output = 0; output <= int(cotangent.isComplex()); ++output) {
    auto partOf = output == 0 ? real : imag;
    for (int input = 0; input <= int(inputIsComplex); ++input) {
      auto place = input == 0 ? real : imaginary;
      if (Value change = push(place(partOf(cotangent))).value)
        sum = plus(sum, place(partOf({*cotangent.builder, change})));
    }
  }
  return sum;
}

FailureOr<Value> gradients::pullThroughRegion(ImplicitLocOpBuilder &b,
                                              Block &body, ValueRange arguments,
                                              unsigned argument,
                                              ArrayRef<Value> cotangents) {
  Type type = widen(arguments[argument].getType());
  Value sum;
  for (size_t output = 0; output < cotangents.size(); ++output) {
    if (!cotangents[output])
      continue;
    auto push = [&](Number seed) {
      SmallVector<Value> seeds(arguments.size());
      seeds[argument] = seed.value;
      return Pusher(b).run(body, arguments, seeds)[output];
    };
    Number cotangent = Number::widened(b, cotangents[output]);
    Tangent whole = push(conj(cotangent));
    if (whole.obstacle)
      return report(whole.obstacle);
    if (!whole.value)
      continue;
    bool inputIsComplex = isa<ComplexType>(type);
    bool isOwnTranspose =
        inputIsComplex ? whole.isHolomorphic : !cotangent.isComplex();
    Value term = isOwnTranspose ? conj({b, whole.value}).value
                                : pullByParts(push, cotangent, inputIsComplex);
    sum = plus(sum, Number(b, term).to(type));
  }
  return sum;
}
