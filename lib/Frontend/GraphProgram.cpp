//===- GraphProgram.cpp - From expressions to the tc dialect --------------===//
//
// Each node becomes one op, and fusing them is left to the passes. But literals
// and casts that widen are repeated in the region of each op that uses them, so
// that no kernel ever stores a wider copy of a tensor for another to read.
//
//===----------------------------------------------------------------------===//

#include "lib/Frontend/GraphProgram.h"

#include "dialects/Tc/DerivativeOps.h"
#include "dialects/Tc/ElementTypes.h"
#include "lib/Frontend/Combiners.h"
#include "lib/Frontend/MainFunction.h"
#include "lib/Frontend/Promotion.h"
#include "lib/Gradients/Marks.h"
#include "lib/Ops/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"

using namespace tensorc;
using namespace tensorc::expr;
using namespace tensorc::frontend;
using llvm::SmallVector;
using mlir::ImplicitLocOpBuilder;
using mlir::Value;
using mlir::ValueRange;

namespace {
/// An element that a region needs: that of `source`, cast to each of `dtypes`.
struct Element {
  const Node *source;
  SmallVector<DType, 2> dtypes;
};

using Body = llvm::function_ref<Value(ImplicitLocOpBuilder &, ValueRange)>;

class Lowering {
public:
  Lowering(const Graph &graph, MainFunction &main);

  void run();

private:
  Value valueOf(const Expr &x) const { return values.at(&Node::of(x)); }
  Value lower(const Node &node);
  Value lowerNamedOp(const Node &node);
  Value lowerContraction(const Node &node);
  Value lowerReduce(const Node &node);
  Value lowerCumsum(const Node &node);
  Value lowerDerivative(const Node &node);
  /// A tensor that only the caller uses, so that its casts fuse with that use.
  Value lowerPrivately(const Expr &x);
  Value createCast(const Expr &x, DType dtype);
  Value createPointwise(llvm::ArrayRef<Element> elements, DType result,
                        Body body);

  const Graph &graph;
  /// Only then is anything emitted for the sake of derivatives.
  bool differentiates = graph.hasDerivatives();
  ImplicitLocOpBuilder &builder;
  llvm::DenseMap<const Node *, Value> values;
};
} // namespace

/// Looks through the casts that are better repeated than stored.
static Element elementOf(const Expr &x, DType dtype) {
  Element element{&Node::of(x), {dtype}};
  while (element.source->as<Cast>()) {
    const Node &from = Node::of(element.source->operands[0]);
    if (!from.isScalar &&
        byteWidth(from.dtype) > byteWidth(element.source->dtype))
      break;
    element.dtypes.insert(element.dtypes.begin(), element.source->dtype);
    element.source = &from;
  }
  return element;
}

/// Single precision is enough unless some user asks for anything else.
static DType passedTypeOf(const Node &scalar, const Graph &graph) {
  if (categoryOf(scalar.dtype) < Category::Real)
    return scalar.dtype;
  for (const Node *user : graph.nodes) {
    for (auto [position, operand] : llvm::enumerate(user->operands)) {
      if (&Node::of(operand) != &scalar)
        continue;
      DType used =
          user->as<NamedOp>() ? operandTypeOf(*user, position) : user->dtype;
      if (withoutHalves(partOf(used)) != DType::F32)
        return scalar.dtype;
    }
  }
  return isComplex(scalar.dtype) ? DType::C64 : DType::F32;
}

Lowering::Lowering(const Graph &graph, MainFunction &main)
    : graph(graph), builder(main.builder) {
  size_t next = 0;
  for (const Node *node : graph.nodes)
    if (node->as<Input>())
      values[node] = main.arguments()[next++];
  for (const Node *node : graph.nodes)
    if (node->as<ScalarInput>())
      values[node] = main.arguments()[next++];
}

Value Lowering::createPointwise(llvm::ArrayRef<Element> elements, DType result,
                                Body body) {
  SmallVector<Value> inputs;
  for (const Element &element : elements)
    if (!element.source->as<Literal>())
      inputs.push_back(values.at(element.source));

  auto region = [&](ImplicitLocOpBuilder &b, ValueRange arguments) {
    SmallVector<Value> converted;
    size_t next = 0;
    for (const Element &element : elements) {
      const auto *literal = element.source->as<Literal>();
      DType dtype =
          literal ? element.dtypes.front()
                  : *tc::toDType(mlir::getElementTypeOrSelf(inputs[next]));
      Value value =
          literal ? emitLiteral(b, literal->number, dtype) : arguments[next++];
      for (DType to : element.dtypes)
        value = ops::emitCast(b, value, std::exchange(dtype, to), to);
      converted.push_back(value);
    }
    return SmallVector<Value>{body(b, converted)};
  };
  return tc::PointwiseOp::create(builder, inputs,
                                 tc::toMlirType(result, builder.getContext()),
                                 region)
      .getResult(0);
}

Value Lowering::createCast(const Expr &x, DType dtype) {
  return createPointwise(
      elementOf(x, dtype), dtype,
      [](ImplicitLocOpBuilder &, ValueRange elements) { return elements[0]; });
}

Value Lowering::lowerPrivately(const Expr &x) {
  bool isRepeated = elementOf(x, x.dtype()).source != &Node::of(x);
  return isRepeated ? createCast(x, x.dtype()) : valueOf(x);
}

/// Multiplies or divides both parts by a real number. Making that number
/// complex would cost more, and turn an infinite part times 0i into NaN.
static Value emitScaled(Op op, ImplicitLocOpBuilder &b, DType part,
                        Value number, Value scale) {
  auto scaled = [&](Value value) {
    return ops::emit(op, b, part, {value, scale});
  };
  Value real = scaled(mlir::complex::ReOp::create(b, number));
  Value imaginary = scaled(mlir::complex::ImOp::create(b, number));
  return mlir::complex::CreateOp::create(b, number.getType(), real, imaginary);
}

static Value emitNamedOp(const Node &node, ImplicitLocOpBuilder &b,
                         ValueRange operands) {
  auto [op, compute] = *node.as<NamedOp>();
  if ((op == Op::Pow || op == Op::FloatPower) && node.operands[1].isScalar() &&
      !Node::of(node.operands[1]).as<Literal>())
    return ops::emitPowerOfScalar(op, b, compute, operands[0], operands[1]);
  if ((op != Op::Mul && op != Op::Div) ||
      operands[0].getType() == operands[1].getType())
    return ops::emit(op, b, compute, operands);
  bool scaleIsFirst = llvm::isa<mlir::FloatType>(operands[0].getType());
  return emitScaled(op, b, partOf(compute), operands[scaleIsFirst ? 1 : 0],
                    operands[scaleIsFirst ? 0 : 1]);
}

Value Lowering::lowerNamedOp(const Node &node) {
  NamedOp named = *node.as<NamedOp>();
  SmallVector<Element> elements;
  for (auto [position, operand] : llvm::enumerate(node.operands))
    elements.push_back(elementOf(operand, operandTypeOf(node, position)));
  return createPointwise(
      elements, node.dtype, [&](ImplicitLocOpBuilder &b, ValueRange operands) {
        Value value = emitNamedOp(node, b, operands);
        if (differentiates)
          value = gradients::markNamedOp(b, named.op, value, operands);
        return ops::emitCast(
            b, value, ops::emittedType(named.op, named.compute), node.dtype);
      });
}

Value Lowering::lowerContraction(const Node &node) {
  const auto &[subscripts, path, compute] = *node.as<Contraction>();
  SmallVector<Value> operands;
  for (const Expr &operand : node.operands)
    operands.push_back(valueOf(operand));
  auto type = toTensorType(*builder.getContext(), node.dtype, node.shape);
  return tc::EinsumOp::create(builder, type, subscripts, operands,
                              tc::toMlirType(compute, builder.getContext()),
                              path);
}

Value Lowering::lowerReduce(const Node &node) {
  const auto &[combiner, axes] = *node.as<Reduce>();
  const Expr &x = node.operands[0];
  bool givesIndex =
      combiner == Combiner::ArgMin || combiner == Combiner::ArgMax;
  SmallVector<Value> inputs = {lowerPrivately(x)};
  if (givesIndex)
    inputs.push_back(tc::IotaOp::create(builder, x.shape(), axes));
  if (combiner == Combiner::MaxAndExpSum)
    inputs.push_back(createPointwise(elementOf(x, x.dtype()), x.dtype(),
                                     [&](ImplicitLocOpBuilder &b, ValueRange) {
                                       return emitLiteral(b, 1, x.dtype());
                                     }));
  auto reduce = tc::ReduceOp::create(
      builder, inputs, axes, identitiesOf(combiner, x.dtype(), builder),
      std::bind_front(emitCombiner, combiner, x.dtype()));
  if (differentiates && combiner == Combiner::MaxAndExpSum)
    reduce->setAttr(gradients::kShiftedExpSum, builder.getUnitAttr());
  return reduce.getResult(givesIndex ? 1 : 0);
}

Value Lowering::lowerCumsum(const Node &node) {
  auto scan = tc::ScanOp::create(
      builder, lowerPrivately(node.operands[0]), node.as<Cumsum>()->axis,
      identitiesOf(Combiner::Sum, node.dtype, builder),
      std::bind_front(emitCombiner, Combiner::Sum, node.dtype));
  return scan.getResult(0);
}

/// Gives the first result, by which a ResultOf finds the op.
Value Lowering::lowerDerivative(const Node &node) {
  auto [isForward, outputCount, variableCount] = *node.as<Derivative>();
  auto operands = llvm::map_to_vector(
      node.operands, [&](const Expr &x) { return valueOf(x); });
  ValueRange outputs = ValueRange(operands).take_front(outputCount);
  ValueRange variables = ValueRange(operands).slice(outputCount, variableCount);
  ValueRange seeds =
      ValueRange(operands).drop_front(outputCount + variableCount);
  if (isForward)
    return tc::JvpOp::create(builder, outputs.getTypes(), outputs, variables,
                             seeds)
        .getResult(0);
  return tc::VjpOp::create(builder, variables.getTypes(), outputs, variables,
                           seeds)
      .getResult(0);
}

Value Lowering::lower(const Node &node) {
  if (node.as<Derivative>())
    return lowerDerivative(node);
  if (node.as<NamedOp>())
    return lowerNamedOp(node);
  if (node.as<Contraction>())
    return lowerContraction(node);
  if (node.as<Reduce>())
    return lowerReduce(node);
  if (node.as<Cumsum>())
    return lowerCumsum(node);
  if (node.as<Cast>())
    return createCast(node.operands[0], node.dtype);

  if (const auto *count = node.as<Count>()) {
    const Expr &x = node.operands[0];
    return tc::CountOp::create(
        builder, toTensorType(*builder.getContext(), node.dtype, {}),
        values.at(elementOf(x, x.dtype()).source), count->axes);
  }

  Value source = valueOf(node.operands[0]);
  if (const auto *result = node.as<ResultOf>())
    return source.getDefiningOp()->getResult(result->index);
  if ((node.as<Detach>() || node.as<Variable>()) && !differentiates)
    return source;
  if (node.as<Detach>())
    return tc::DetachOp::create(builder, source.getType(), source);
  if (const auto *view = node.as<Transpose>())
    return tc::TransposeOp::create(builder, source, view->permutation);
  if (const auto *view = node.as<Slice>())
    return tc::SliceOp::create(builder, source, view->offsets, node.shape,
                               view->steps);
  // A variable needs a value of its own, which any view gives it.
  if (node.as<Broadcast>() || node.as<Variable>())
    return tc::BroadcastOp::create(builder, source, node.shape);
  return tc::ReshapeOp::create(builder, source, node.shape);
}

void Lowering::run() {
  for (const Node *node : graph.nodes) {
    if (node->operands.empty())
      continue;
    Value value = lower(*node);
    values[node] = value;
  }
  SmallVector<Value> results;
  for (const Expr &result : graph.results)
    results.push_back(valueOf(result));
  mlir::func::ReturnOp::create(builder, results);

  // These are the casts that every user has repeated.
  for (mlir::Operation &op :
       llvm::make_early_inc_range(llvm::reverse(*builder.getBlock())))
    if (op.getNumResults() > 0 && op.use_empty())
      op.erase();
}

mlir::OwningOpRef<mlir::ModuleOp>
frontend::buildGraph(mlir::MLIRContext &context, const Graph &graph) {
  context.loadDialect<mlir::arith::ArithDialect, mlir::complex::ComplexDialect,
                      mlir::math::MathDialect, mlir::scf::SCFDialect>();
  std::vector<TensorType> inputs;
  std::vector<DType> scalars;
  for (const Node *node : graph.nodes) {
    if (const auto *input = node->as<Input>())
      inputs.push_back(input->type);
    else if (node->as<ScalarInput>())
      scalars.push_back(passedTypeOf(*node, graph));
  }
  MainFunction main(context, inputs, scalars, graph.outputs);
  Lowering(graph, main).run();
  return std::move(main.module);
}
