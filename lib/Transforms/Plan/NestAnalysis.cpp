//===- NestAnalysis.cpp - What the cost models see of a nest --------------===//

#include "lib/Transforms/Plan/NestAnalysis.h"

#include "dialects/Plan/Buffers.h"
#include "dialects/Tc/ElementTypes.h"
#include "lib/Transforms/Plan/Lineage.h"
#include "lib/Transforms/Plan/Nest.h"
#include "runtime/OptionText.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tensorc::plan {

/// The op that computes the one value that `region` yields, if any.
static Operation *getYieldedOp(Region &region) {
  return region.front().getTerminator()->getOperand(0).getDefiningOp();
}

static bool isZero(Value value) {
  if (auto complex = value.getDefiningOp<complex::ConstantOp>())
    return llvm::all_of(complex.getValue(), [](Attribute part) {
      return matchPattern(part, m_AnyZeroFloat());
    });
  return matchPattern(value, m_Zero()) || matchPattern(value, m_AnyZeroFloat());
}

static bool isIota(Value buffer) {
  return buffer.getDefiningOp<IotaOp>() != nullptr;
}

static bool areMultiplyAndAdd(Operation *multiply, Operation *add) {
  if (isa<arith::AndIOp>(multiply))
    return isa<arith::OrIOp>(add) && add->getResult(0).getType().isInteger(1);
  return (isa<arith::MulFOp>(multiply) && isa<arith::AddFOp>(add)) ||
         (isa<arith::MulIOp>(multiply) && isa<arith::AddIOp>(add)) ||
         (isa<complex::MulOp>(multiply) && isa<complex::AddOp>(add));
}

/// The factor that `value` is a function of, if nothing else but constants
/// goes into it.
static std::optional<unsigned> getSoleFactor(Value value, Block &term) {
  std::optional<unsigned> factor;
  llvm::SetVector<Value> sources;
  sources.insert(value);
  for (size_t next = 0; next < sources.size(); ++next) {
    Value source = sources[next];
    if (matchPattern(source, m_Constant()))
      continue;
    if (source.getParentBlock() != &term)
      return std::nullopt;
    if (auto argument = dyn_cast<BlockArgument>(source)) {
      if (factor)
        return std::nullopt;
      factor = argument.getArgNumber();
      continue;
    }
    Operation *op = source.getDefiningOp();
    if (op->getNumRegions() != 0)
      return std::nullopt;
    sources.insert(op->operand_begin(), op->operand_end());
  }
  return factor;
}

/// The integer or half that `value` was widened from, or `value` itself.
static Value getNarrowSource(Value value) {
  Operation *op = value.getDefiningOp();
  bool widens = isa_and_present<arith::ExtSIOp, arith::ExtUIOp>(op) ||
                (isa_and_present<arith::ExtFOp>(op) && value.getType().isF32());
  if (!widens)
    return value;
  Type narrow = op->getOperand(0).getType();
  return isStorable(narrow) && !narrow.isFloat(8) ? op->getOperand(0) : value;
}

/// The type of the factor's element that `value` equals, if only conversions
/// that change no value stand between them.
static std::optional<DType> getStoredType(Value value) {
  SmallVector<FloatType> floats;
  bool isUnsigned = false;
  while (Operation *op = value.getDefiningOp()) {
    if (isa<arith::ExtFOp, arith::TruncFOp>(op))
      floats.push_back(cast<FloatType>(value.getType()));
    else if (isa<arith::ExtUIOp>(op))
      isUnsigned = true;
    else if (!isa<arith::ExtSIOp>(op) || isUnsigned)
      return std::nullopt;
    value = op->getOperand(0);
  }
  Type stored = value.getType();
  for (FloatType type : floats)
    if (!APFloat::isRepresentableBy(cast<FloatType>(stored).getFloatSemantics(),
                                    type.getFloatSemantics()))
      return std::nullopt;
  if (isUnsigned && !stored.isInteger(1))
    stored =
        IntegerType::get(stored.getContext(), stored.getIntOrFloatBitWidth(),
                         IntegerType::Unsigned);
  return tc::toDType(stored);
}

/// As matchProduct, but the very operands of the multiplication.
static std::optional<std::array<Value, 2>> matchMultiplied(NestOp nest) {
  if (nest.getFactors().size() != 2 || nest.getIdentities().size() != 1 ||
      !isZero(nest.getIdentities()[0]) ||
      llvm::any_of(nest.getFactors(), isIota))
    return std::nullopt;
  Operation *multiply = getYieldedOp(nest.getTerm());
  Operation *add = getYieldedOp(nest.getCombine());
  if (!multiply || !add || !areMultiplyAndAdd(multiply, add) ||
      !llvm::all_of(nest.getCombine().getArguments(), [&](Value argument) {
        return llvm::is_contained(add->getOperands(), argument);
      }))
    return std::nullopt;

  std::array<Value, 2> values;
  for (Value operand : multiply->getOperands()) {
    auto factor = getSoleFactor(operand, nest.getTerm().front());
    if (!factor || values[*factor])
      return std::nullopt;
    values[*factor] = operand;
  }
  return values;
}

std::optional<std::array<Value, 2>> matchProduct(NestOp nest) {
  auto values = matchMultiplied(nest);
  if (!values)
    return std::nullopt;
  std::array<Value, 2> narrow = {getNarrowSource((*values)[0]),
                                 getNarrowSource((*values)[1])};
  return narrow[0].getType() == narrow[1].getType() ? narrow : *values;
}

static schedule::Operand describe(const Access &access) {
  return {.elementBytes = getElementBytes(access.element),
          .strides = schedule::Hinted::from(access.strides),
          .alignment = access.alignment,
          .isIota = isIota(access.buffer)};
}

static int64_t getTotalBytes(ValueRange values) {
  int64_t bytes = 0;
  for (Type type : values.getTypes())
    bytes += getElementBytes(type);
  return bytes;
}

static int64_t countInstructions(Region &region) {
  constexpr int64_t kPerFunction = 20;
  int64_t count = 0;
  region.walk([&](Operation *op) {
    if (isCostly(op))
      count += kPerFunction;
    else if (!op->hasTrait<OpTrait::IsTerminator>() &&
             !matchPattern(op, m_Constant()))
      ++count;
  });
  return count;
}

static Precision getPrecision(NestOp nest) {
  auto name = nest->getParentOp()->getAttrOfType<StringAttr>(kPrecisionAttr);
  if (!name)
    return Precision::Ieee;
  Result<Precision> parsed =
      runtime::parsePrecision(name.getValue(), kPrecisionAttr);
  return parsed.ok() ? *parsed : Precision::Ieee;
}

schedule::Problem describe(NestOp nest) {
  schedule::Problem problem;
  problem.precision = getPrecision(nest);
  problem.finishInstructions = countInstructions(nest.getFinish());
  Nest parts = Nest::read(nest);
  problem.extents = schedule::Hinted::from(parts.extents);
  problem.parallelModes = parts.parallelModes;
  problem.isDynamic = !isStatic(nest);
  auto describeAll = [](ArrayRef<Access> accesses, auto &operands) {
    for (const Access &access : accesses)
      operands.push_back(describe(access));
  };
  describeAll(parts.factors, problem.factors);
  describeAll(parts.extras, problem.extras);
  describeAll(parts.outputs, problem.outputs);

  problem.rowwise = nest.isRowwise();
  problem.hasScan = nest.hasScan();
  problem.accumulatorBytes = getTotalBytes(nest.getIdentities());
  for (Operation &op : nest.getFinish().front())
    if (isa<ReduceOp, ScanOp>(op))
      problem.accumulatorBytes =
          std::max(problem.accumulatorBytes, getTotalBytes(op.getResults()));
  if (auto values = matchProduct(nest)) {
    auto [lhs, rhs] = *values;
    auto [wideLhs, wideRhs] = *matchMultiplied(nest);
    problem.product = {*tc::toDType(lhs.getType()),
                       {!isa<BlockArgument>(lhs), !isa<BlockArgument>(rhs)},
                       {getStoredType(wideLhs), getStoredType(wideRhs)}};
  }
  return problem;
}

} // namespace tensorc::plan
