//===- Legality.cpp - The linalg programs that become nests ---------------===//

#include "lib/Transforms/Plan/Legality.h"

#include "dialects/Plan/Buffers.h"
#include "dialects/Tc/CallOp.h"
#include "lib/Transforms/Plan/Loops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using linalg::LinalgOp;

namespace tensorc::plan {

using ErrorStart = function_ref<InFlightDiagnostic()>;

static constexpr StringLiteral kStorableTypes =
    "i1, i8, i16, i32, i64, f8E4M3FN, f8E5M2, f16, bf16, f32, f64, "
    "complex<f32> or complex<f64>";

MemRefType getBufferType(Type tensor, DictionaryAttr attributes) {
  auto shaped = cast<ShapedType>(tensor);
  auto rowMajor = MemRefType::get(shaped.getShape(), shaped.getElementType());
  auto strides =
      attributes ? attributes.getAs<DenseI64ArrayAttr>(tc::TcDialect::kStrides)
                 : nullptr;
  if (!strides || llvm::equal(strides.asArrayRef(), getStrides(rowMajor)))
    return rowMajor;
  return MemRefType::get(
      shaped.getShape(), shaped.getElementType(),
      StridedLayoutAttr::get(tensor.getContext(), 0, strides.asArrayRef()));
}

static Attribute getNeutralElement(Operation *op) {
  if (!isa<complex::AddOp, complex::MulOp>(op))
    return arith::getNeutralElement(op).value_or(nullptr);
  Builder builder(op);
  Type part = cast<ComplexType>(op->getResult(0).getType()).getElementType();
  return builder.getArrayAttr(
      {builder.getFloatAttr(part, isa<complex::MulOp>(op) ? 1.0 : 0.0),
       builder.getFloatAttr(part, 0.0)});
}

std::optional<Combiner> matchCombiner(LinalgOp reduction) {
  Block &body = *reduction.getBlock();
  Value accumulator = body.getArguments().back();
  Operation *op = body.getTerminator()->getOperand(0).getDefiningOp();
  if (!op || !op->hasOneUse() || !accumulator.hasOneUse() ||
      *accumulator.user_begin() != op)
    return std::nullopt;
  Attribute neutral = getNeutralElement(op);
  if (!neutral)
    return std::nullopt;
  return Combiner{op, op->getOperand(op->getOperand(0) == accumulator ? 1 : 0),
                  neutral};
}

/// The tc dialect has already verified the layout in `attributes`.
static LogicalResult checkTensor(Type type, DictionaryAttr attributes,
                                 ErrorStart error) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || !tensor.hasStaticShape() || tensor.getEncoding())
    return error() << " must be a dense tensor of static shape, but is "
                   << type;
  if (!isStorable(tensor.getElementType()))
    return error() << " must have elements of " << kStorableTypes
                   << ", but has " << tensor.getElementType();
  if (!countPoints(tensor.getShape()))
    return error() << " has more elements than fit in 63 bits";
  if (!getByteRange(getBufferType(type, attributes)))
    return error() << " spans more bytes than fit in 63 bits";
  return success();
}

static LogicalResult checkSignature(func::FuncOp function) {
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
    auto error = [&] {
      return emitError(function.getArgument(index).getLoc(), "argument ")
             << index;
    };
    if (isStorable(type))
      continue;
    if (!isa<ShapedType>(type))
      return error() << " must be a tensor or a scalar of " << kStorableTypes
                     << ", but is " << type;
    if (failed(checkTensor(type, function.getArgAttrDict(index), error)))
      return failure();
  }
  for (auto [index, type] : llvm::enumerate(function.getResultTypes())) {
    auto error = [&] {
      return emitError(function.getLoc(), "result ") << index;
    };
    if (failed(checkTensor(type, function.getResultAttrDict(index), error)))
      return failure();
  }
  return success();
}

static LogicalResult checkScalarOp(Operation &op) {
  if (!isa_and_present<arith::ArithDialect, complex::ComplexDialect,
                       math::MathDialect>(op.getDialect()) &&
      !isa<scf::IfOp, scf::ForOp, scf::WhileOp, scf::ConditionOp, scf::YieldOp>(
          op))
    return op.emitOpError(
        "cannot be compiled: a scalar region may hold only arith, math and "
        "complex ops, scf.if, scf.for and scf.while");
  for (Type type : llvm::concat<Type>(llvm::to_vector(op.getOperandTypes()),
                                      llvm::to_vector(op.getResultTypes())))
    if (!isStorable(type) && !type.isIndex())
      return op.emitOpError(
                 "cannot be compiled: it must compute on scalars of ")
             << kStorableTypes << ", but has " << type;
  return success();
}

static LogicalResult checkRegions(Operation *op) {
  WalkResult walk = op->walk([&](Operation *scalar) -> WalkResult {
    if (scalar == op || isa<linalg::YieldOp, tc::YieldOp>(scalar))
      return WalkResult::advance();
    return checkScalarOp(*scalar);
  });
  return failure(walk.wasInterrupted());
}

/// Each axis must follow one loop from end to end, or stay at its first index.
static LogicalResult checkAxes(LinalgOp op, OpOperand &operand,
                               ArrayRef<int64_t> extents) {
  AffineMap map = op.getMatchingIndexingMap(&operand);
  for (auto [axis, index, size] :
       llvm::enumerate(map.getResults(), op.getShape(&operand))) {
    auto error = [&] {
      return op.emitOpError("cannot be compiled: axis ")
             << axis << " of operand " << operand.getOperandNumber();
    };
    auto loop = dyn_cast<AffineDimExpr>(index);
    if (!loop && index != 0)
      return error() << " must be indexed by one loop or by 0, but the map is "
                     << AffineMapAttr::get(map);
    if (!loop && size == 0)
      return error() << " is indexed by 0, but is empty";
    if (loop && extents[loop.getPosition()] != size)
      return error() << " has extent " << size << ", but its loop has "
                     << extents[loop.getPosition()];
  }
  return success();
}

static LogicalResult checkLoops(LinalgOp op) {
  SmallVector<int64_t> extents = op.getStaticLoopRanges();
  if (!countPoints(extents))
    return op.emitOpError("has more iterations than fit in 63 bits");
  for (OpOperand &operand : op->getOpOperands())
    if (failed(checkAxes(op, operand, extents)))
      return failure();
  for (OpOperand &init : op.getDpsInitsMutable()) {
    AffineMap map = op.getMatchingIndexingMap(&init);
    for (auto [loop, kind] : llvm::enumerate(op.getIteratorTypesArray())) {
      bool isParallel = kind == utils::IteratorType::parallel;
      if (map.isFunctionOfDim(loop) != isParallel)
        return op.emitOpError("cannot be compiled: each output must be indexed "
                              "by the parallel loops and no others, but ")
               << stringifyIteratorType(kind) << " loop " << loop
               << (isParallel ? " is missing from " : " is part of ")
               << AffineMapAttr::get(map);
    }
  }
  return success();
}

static LogicalResult checkCombiner(LinalgOp op) {
  auto isConstantFill = [](Value init) {
    Value uniform = getUniformValue(init);
    return uniform && matchPattern(uniform, m_Constant());
  };
  auto getElements = [](ValueRange values) {
    return llvm::map_to_vector(values.getTypes(), [](Type type) {
      return getElementTypeOrSelf(type);
    });
  };
  if (getElements(op.getDpsInputs()) != getElements(op.getDpsInits()) ||
      !llvm::all_of(op.getDpsInits(), isConstantFill))
    return op.emitOpError(
        "cannot be compiled: a tc.combiner needs, for each input, an init of "
        "the same element type that is filled with a constant");
  return success();
}

static LogicalResult checkReduction(LinalgOp op) {
  if (isCombiner(op))
    return checkCombiner(op);
  if (op->getNumResults() != 1)
    return op.emitOpError("cannot be compiled: a reduction must have one "
                          "result, but this has ")
           << op->getNumResults();
  if (!matchCombiner(op))
    return op.emitOpError(
        "cannot be compiled: a reduction must use its accumulator once, in the "
        "add, multiply, minimum, maximum, and, or or xor that it yields");
  return success();
}

static LogicalResult checkLinalgOp(LinalgOp op) {
  if (op->getNumResults() == 0)
    return op.emitOpError("cannot be compiled: it has no result");
  if (failed(checkLoops(op)))
    return failure();
  return op.getNumReductionLoops() == 0 ? success() : checkReduction(op);
}

/// Operands need no check: they are arguments or results of earlier ops.
static LogicalResult checkOp(Operation &op) {
  if (isa<arith::ConstantOp, complex::ConstantOp>(op))
    return op.use_empty() ? success() : checkScalarOp(op);
  if (!isa<LinalgOp, tensor::EmptyOp, tc::ScanOp, tc::IotaOp, tc::ReshapeOp,
           tc::SliceOp, tc::CallOp>(op))
    return op.emitOpError(
        "cannot be compiled: a function may hold only tc ops, structured "
        "linalg ops, tensor.empty and scalar constants");
  for (Type type : op.getResultTypes()) {
    auto error = [&] { return op.emitOpError("result"); };
    if (failed(checkTensor(type, /*attributes=*/{}, error)))
      return failure();
  }
  if (failed(checkRegions(&op)))
    return failure();
  auto structured = dyn_cast<LinalgOp>(op);
  return structured ? checkLinalgOp(structured) : success();
}

LogicalResult checkLegality(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return emitError(function.getLoc(), "cannot compile function '")
           << function.getName() << "': it must have one block, but has "
           << function.getBlocks().size();
  if (failed(checkSignature(function)))
    return failure();
  for (Operation &op : function.front())
    if (!isa<func::ReturnOp>(op) && failed(checkOp(op)))
      return failure();
  return success();
}

} // namespace tensorc::plan
