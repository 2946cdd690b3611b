//===- LowerEinsum.cpp - Einsums as linalg ops ----------------------------===//
//
// An einsum becomes one of three forms:
//
//  * With an empty operand: a linalg.fill of zero.
//  * With nothing to sum: one elementwise linalg.generic.
//  * Otherwise: a linalg.fill of zero in the accumulator's type, and a
//    linalg.generic whose body is `acc + cast(a) * cast(b)`. An elementwise
//    linalg.generic follows if the result has another type or repeats a label.
//
// For "i->ii", the elementwise op has the output map `(d0) -> (d0, d0)` and
// writes into a linalg.fill of zero. The loops are the output's modes in order,
// then the summed ones. An axis of extent 1 that is broadcast or summed gets no
// loop, and is read at the constant index 0.
//
//===----------------------------------------------------------------------===//

#include "lib/Transforms/Tc/Lowering.h"
#include "lib/Transforms/Tc/Scalars.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tensorc;
using notation::Mode;
using notation::Modes;
using tc::EinsumOp;

namespace {
class EinsumLowering {
public:
  EinsumLowering(EinsumOp op, const tc::EinsumTypes &types);

  Value createResult();

private:
  /// Gives the new element from the inputs' elements and the old one.
  using Body = function_ref<Value(ValueRange inputs, Value old)>;

  Value createSum();
  /// Writes the result, with `body` giving each element as a `type`.
  Value createOutput(ValueRange inputs, ArrayRef<Modes> axes, Type type,
                     Body body);
  Value createProduct(ValueRange elements, Type type);

  Value createEmpty(const Modes &axes, Type element);
  Value createZeros(const Modes &axes, Type element);
  Value createGeneric(const Modes &loops, ValueRange inputs,
                      ArrayRef<Modes> inputAxes, Value init,
                      const Modes &initAxes, Body body);
  AffineMap indexingMap(const Modes &loops, const Modes &axes);

  EinsumOp op;
  ImplicitLocOpBuilder b;
  notation::Network network;
  /// The distinct modes of the output; those and then the summed modes.
  Modes keptModes, allModes;
  ArrayRef<Type> inputTypes;
  Type compute, accumulator, resultType;
};
} // namespace

EinsumLowering::EinsumLowering(EinsumOp op, const tc::EinsumTypes &types)
    : op(op), b(op.getLoc(), op), network(op.getNetwork()),
      inputTypes(types.inputs), compute(types.compute),
      accumulator(tc::accumulatorType(compute)), resultType(types.result) {
  llvm::SetVector<Mode, Modes> modes(llvm::from_range, network.output);
  keptModes.assign(modes.begin(), modes.end());
  for (auto [mode, extent] : llvm::enumerate(network.extents))
    if (extent != 1)
      modes.insert(mode);
  allModes = modes.takeVector();
}

AffineMap EinsumLowering::indexingMap(const Modes &loops, const Modes &axes) {
  SmallVector<AffineExpr> indices;
  for (Mode mode : axes) {
    const Mode *loop = llvm::find(loops, mode);
    indices.push_back(loop == loops.end()
                          ? b.getAffineConstantExpr(0)
                          : b.getAffineDimExpr(loop - loops.begin()));
  }
  return AffineMap::get(loops.size(), 0, indices, b.getContext());
}

Value EinsumLowering::createEmpty(const Modes &axes, Type element) {
  return tensor::EmptyOp::create(b, network.shapeOf(axes),
                                 tc::toSignless(element));
}

Value EinsumLowering::createZeros(const Modes &axes, Type element) {
  Value zero = tc::createZero(b, element);
  return linalg::FillOp::create(b, zero, createEmpty(axes, element))
      .getResult(0);
}

Value EinsumLowering::createGeneric(const Modes &loops, ValueRange inputs,
                                    ArrayRef<Modes> inputAxes, Value init,
                                    const Modes &initAxes, Body body) {
  SmallVector<AffineMap> maps;
  for (const Modes &axes : inputAxes)
    maps.push_back(indexingMap(loops, axes));
  maps.push_back(indexingMap(loops, initAxes));
  SmallVector<utils::IteratorType> iterators(keptModes.size(),
                                             utils::IteratorType::parallel);
  iterators.resize(loops.size(), utils::IteratorType::reduction);

  auto buildRegion = [&](OpBuilder &nested, Location, ValueRange elements) {
    OpBuilder::InsertionGuard guard(b);
    b.restoreInsertionPoint(nested.saveInsertionPoint());
    linalg::YieldOp::create(b, body(elements.drop_back(), elements.back()));
  };
  return linalg::GenericOp::create(b, init.getType(), inputs, init, maps,
                                   iterators, buildRegion)
      .getResult(0);
}

Value EinsumLowering::createProduct(ValueRange elements, Type type) {
  Value product;
  for (auto [element, from] : llvm::zip(elements, inputTypes)) {
    Value converted = tc::createCast(b, element, from, compute);
    Value factor = tc::createCast(b, converted, compute, type);
    product = product ? tc::createMultiply(b, product, factor) : factor;
  }
  return product;
}

Value EinsumLowering::createSum() {
  return createGeneric(allModes, op.getInputs(), network.inputs,
                       createZeros(keptModes, accumulator), keptModes,
                       [&](ValueRange elements, Value sum) {
                         return tc::createAdd(
                             b, sum, createProduct(elements, accumulator));
                       });
}

Value EinsumLowering::createOutput(ValueRange inputs, ArrayRef<Modes> axes,
                                   Type type, Body body) {
  Value init = network.output == keptModes
                   ? createEmpty(network.output, resultType)
                   : createZeros(network.output, resultType);
  return createGeneric(keptModes, inputs, axes, init, network.output,
                       [&](ValueRange elements, Value old) {
                         return tc::createCast(b, body(elements, old), type,
                                               resultType);
                       });
}

Value EinsumLowering::createResult() {
  if (network.isEmpty())
    return createZeros(network.output, resultType);

  if (allModes == keptModes) {
    Type type = inputTypes.size() == 1 ? compute : accumulator;
    return createOutput(op.getInputs(), network.inputs, type,
                        [&](ValueRange elements, Value) {
                          return createProduct(elements, type);
                        });
  }

  Value sum = createSum();
  if (sum.getType() == op.getType() && network.output == keptModes)
    return sum;
  return createOutput(sum, keptModes, accumulator,
                      [](ValueRange elements, Value) { return elements[0]; });
}

tc::EinsumTypes::EinsumTypes(EinsumOp op)
    : compute(op.getComputeType()), result(op.getType().getElementType()) {
  for (Value input : op.getInputs())
    inputs.push_back(getElementTypeOrSelf(input));
}

SmallVector<Value> tc::lowerToLinalg(EinsumOp op, const EinsumTypes &types) {
  return {EinsumLowering(op, types).createResult()};
}
