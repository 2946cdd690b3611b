//===- SparseEinsum.cpp - Einsums of sparse tensors into steps ------------===//

#include "lib/Transforms/Tc/SparseEinsum.h"

#include "dialects/Tc/ElementTypes.h"
#include "dialects/Tc/Formulas.h"
#include "lib/Einsum/SparseOrder.h"
#include "runtime/Layout.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SparseTensor/IR/SparseTensor.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::tc;
using notation::Modes;
using Format = runtime::SparseProgram::Value;
using Term = notation::SparseOrder::Term;

bool tc::isSparse(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && tensor.getEncoding();
}

std::optional<Format::Kind> tc::formatOf(Type type) {
  using namespace sparse_tensor;
  SparseTensorEncodingAttr encoding = getSparseTensorEncoding(type);
  if (!encoding || encoding.getLvlRank() != 2 || !encoding.isPermutation() ||
      encoding.isSlice() || encoding.getExplicitVal())
    return std::nullopt;
  LevelType outer = encoding.getLvlType(0), inner = encoding.getLvlType(1);
  if (isDenseLT(outer) && isCompressedLT(inner))
    return encoding.isIdentity() ? Format::Csr : Format::Csc;
  if (isCompressedLT(outer) && isSingletonLT(inner) && encoding.isIdentity())
    return Format::Coo;
  return std::nullopt;
}

/// Whether a sparse step can address a tensor with this layout as it lies.
static bool isPlain(Type type, DictionaryAttr attributes) {
  NamedAttrList layout(attributes);
  tensorc::TensorType tensor{*toDType(getElementTypeOrSelf(type)),
                             cast<ShapedType>(type).getShape()};
  if (Attribute strides = layout.get(TcDialect::kStrides))
    tensor.strides = *getDeclaredStrides(strides);
  auto alignment =
      cast_if_present<IntegerAttr>(layout.get(TcDialect::kAlignment));
  if (layout.get(TcDialect::kOrder) ||
      (alignment && std::cmp_less(alignment.getInt(), byteWidth(tensor.dtype))))
    return false;
  return runtime::isRowMajor(tensor) ||
         (tensor.shape.size() == 2 &&
          tensor.strides == std::vector<int64_t>{1, tensor.shape[0]});
}

Value SparseRewriter::addStep(Step::Kind kind, Type type, ValueRange operands,
                              ArrayRef<bool> transposed) {
  auto op = UnrealizedConversionCastOp::create(
      builder, operands.front().getLoc(), type, operands);
  Step &step = steps[op] = {kind};
  for (auto [position, flag] : llvm::enumerate(transposed))
    step.transposed |= flag << position;
  return op.getResult(0);
}

Value SparseRewriter::copy(Value tensor, Type element) {
  auto type = cast<RankedTensorType>(tensor.getType()).clone(element);
  if (isSparse(type))
    return addStep(Step::Convert, type, tensor);
  return EinsumOp::create(builder, tensor.getLoc(), type, "...->...", tensor,
                          element);
}

/// Builds the terms of one einsum's order.
class SparseRewriter::Lowering {
public:
  Lowering(SparseRewriter &rewriter, EinsumOp op,
           const notation::Network &network, const notation::SparseOrder &order)
      : rewriter(rewriter), builder(rewriter.builder), op(op),
        compute(op.getComputeType()), network(network), order(order),
        values(op.getInputs()) {}

  Value run();

private:
  const Modes &modesOf(unsigned term) const { return order.terms[term].modes; }
  RankedTensorType typeOf(const Term &term) const;
  Value usable(Value tensor, Type element);
  Value ones(RankedTensorType type);
  Value einsum(ArrayRef<unsigned> terms, const Modes &result,
               RankedTensorType type);
  Value build(const Term &term);
  Value finishSparse();

  SparseRewriter &rewriter;
  OpBuilder &builder;
  EinsumOp op;
  Type compute;
  const notation::Network &network;
  const notation::SparseOrder &order;
  SmallVector<Value> values;
};

RankedTensorType SparseRewriter::Lowering::typeOf(const Term &term) const {
  using sparse_tensor::LevelFormat;
  Attribute encoding;
  if (term.isSparse)
    encoding = sparse_tensor::SparseTensorEncodingAttr::get(
        compute.getContext(), {LevelFormat::Dense, LevelFormat::Compressed});
  return RankedTensorType::get(network.shapeOf(term.modes), compute, encoding);
}

/// `tensor`, or a copy that a sparse step in `element` can read.
Value SparseRewriter::Lowering::usable(Value tensor, Type element) {
  auto argument = dyn_cast<BlockArgument>(tensor);
  bool fits =
      getElementTypeOrSelf(tensor) == element &&
      (!argument || isPlain(tensor.getType(), rewriter.function.getArgAttrDict(
                                                  argument.getArgNumber())));
  return fits ? tensor : rewriter.copy(tensor, element);
}

Value SparseRewriter::Lowering::ones(RankedTensorType type) {
  Location at = op.getLoc();
  Value one;
  if (auto complex = dyn_cast<ComplexType>(compute))
    one = complex::ConstantOp::create(
        builder, at, complex,
        builder.getArrayAttr({builder.getOneAttr(complex.getElementType()),
                              builder.getZeroAttr(complex.getElementType())}));
  else
    one = arith::ConstantOp::create(builder, at, builder.getOneAttr(compute));
  Value empty = tensor::EmptyOp::create(builder, at, type.getShape(), compute);
  return linalg::FillOp::create(builder, at, one, empty).getResult(0);
}

Value SparseRewriter::Lowering::einsum(ArrayRef<unsigned> terms,
                                       const Modes &result,
                                       RankedTensorType type) {
  auto modes =
      llvm::map_to_vector(terms, [&](unsigned term) { return modesOf(term); });
  auto operands =
      llvm::map_to_vector(terms, [&](unsigned term) { return values[term]; });
  if (modes.size() == 1 && modes[0] == result &&
      operands[0].getType() == type && type.getElementType() == compute)
    return operands[0];
  return EinsumOp::create(builder, op.getLoc(), type,
                          network.spell(modes, result), operands, compute);
}

Value SparseRewriter::Lowering::build(const Term &term) {
  RankedTensorType type = typeOf(term);
  if (term.kind == Term::Ones)
    return ones(type);
  if (term.kind == Term::Dense)
    return einsum(term.operands, term.modes, type);

  auto operands = llvm::map_to_vector(term.operands, [&](unsigned operand) {
    return usable(values[operand], compute);
  });
  const Modes &a = modesOf(term.operands[0]), &b = modesOf(term.operands[1]);
  if (term.kind == Term::Sample)
    return rewriter.addStep(
        Step::Sample, type, operands,
        {false, b[0] != a[0], modesOf(term.operands[2])[0] != a[1]});
  bool sumsRows = !llvm::is_contained(term.modes, a[0]);
  return rewriter.addStep(
      term.kind == Term::Product ? Step::Product : Step::SparseProduct, type,
      operands, {sumsRows, b[0] != a[!sumsRows], term.modes[0] != a[sumsRows]});
}

Value SparseRewriter::Lowering::finishSparse() {
  unsigned last = order.remaining.front();
  bool isTransposed = modesOf(last) != network.output;
  Value matrix = usable(values[last], compute);
  RankedTensorType type = op.getType();
  if (!isSparse(type)) {
    Value dense = rewriter.addStep(Step::ToDense, type.clone(compute), matrix,
                                   isTransposed);
    return dense.getType() == type
               ? dense
               : rewriter.copy(dense, type.getElementType());
  }
  // Only a product of matrices is sure to come as Csr.
  if (order.terms[last].kind == Term::SparseProduct && !isTransposed &&
      formatOf(type) == Format::Csr && type.getElementType() == compute)
    return matrix;
  return rewriter.addStep(Step::Convert, type, matrix, isTransposed);
}

Value SparseRewriter::Lowering::run() {
  for (const Term &term : llvm::drop_begin(order.terms, values.size()))
    values.push_back(build(term));
  if (order.isSparse())
    return finishSparse();
  RankedTensorType type = op.getType();
  Value dense = einsum(order.remaining, network.output, type.dropEncoding());
  return isSparse(type) ? rewriter.addStep(Step::FromDense, type,
                                           usable(dense, type.getElementType()))
                        : dense;
}

LogicalResult SparseRewriter::rewrite(EinsumOp op) {
  auto areSparse = llvm::map_to_vector(op.getInputs().getTypes(), isSparse);
  if (llvm::is_contained(areSparse, true)) {
    Type compute = op.getComputeType();
    if (!compute.isF32() && !compute.isF64() && !isa<ComplexType>(compute))
      return op.emitOpError("has a sparse operand, so it must compute in f32, "
                            "f64 or a complex type, not ")
             << compute;
    if (op.getPath())
      return op.emitOpError("has a sparse operand, so it takes no path");
  }
  notation::Network network = op.getNetwork();
  Result<notation::SparseOrder> order =
      notation::orderSparse(network, areSparse);
  if (!order.ok())
    return op.emitError(order.status().message());
  builder.setInsertionPoint(op);
  op.replaceAllUsesWith(Lowering(*this, op, network, *order).run());
  op.erase();
  return success();
}

void SparseRewriter::separateResults() {
  Operation *returnOp = function.front().getTerminator();
  builder.setInsertionPoint(returnOp);
  for (OpOperand &returned : returnOp->getOpOperands()) {
    Value value = returned.get();
    Operation *source = value.getDefiningOp();
    if (!source || !value.hasOneUse() ||
        (steps.contains(source) &&
         !isPlain(value.getType(),
                  function.getResultAttrDict(returned.getOperandNumber()))))
      returned.set(copy(value, getElementTypeOrSelf(value)));
  }
}
