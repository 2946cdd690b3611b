//===- Einsum.cpp - The derivatives of tc.einsum --------------------------===//
//
// The cotangent of an operand is the einsum of the result's cotangent and the
// other operands' conjugates. For the first operand of "iij,ik->k":
//
//   "k,ik->i"   sums onto those of its labels that anything else has;
//   broadcast   brings back j, which it alone has;
//   "ij->iij"   puts that on the diagonal, with zeros elsewhere.
//
//===----------------------------------------------------------------------===//

#include "lib/Gradients/Changes.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::gradients;
using notation::Mode;
using notation::Modes;
using notation::Network;

/// Null if the op computes in integers. Eight bits are too few for a change.
static Type computeTypeOf(tc::EinsumOp op) {
  Type compute = op.getComputeType();
  if (isa<IntegerType>(compute))
    return nullptr;
  return compute.isFloat(8) ? Float16Type::get(op.getContext()) : compute;
}

void gradients::pushEinsum(tc::EinsumOp op, Changes &tangents) {
  if (!computeTypeOf(op))
    return;
  for (auto [index, input] : llvm::enumerate(op.getInputs())) {
    Value tangent = tangents.of(input);
    if (!tangent)
      continue;
    auto term = cast<tc::EinsumOp>(tangents.b.clone(*op));
    term->setOperand(index, tangent);
    if (computeTypeOf(op) != op.getComputeType())
      term.setCompute(computeTypeOf(op));
    tangents.add(op, term);
  }
}

/// The einsum of one tensor that takes or makes a diagonal.
static Value relabel(TensorBuilder &b, const Network &network, Value x,
                     const Modes &from, const Modes &to) {
  if (from == to)
    return x;
  Type element = getElementTypeOrSelf(x);
  return tc::EinsumOp::create(
      b, RankedTensorType::get(network.shapeOf(to), element),
      network.spell(from, to), x, element);
}

void gradients::pullEinsum(tc::EinsumOp op, unsigned operand,
                           Changes &cotangents) {
  Type compute = computeTypeOf(op);
  if (!compute)
    return;
  TensorBuilder &b = cotangents.b;
  Network network = op.getNetwork();
  SmallVector<Value> factors = {cotangents.of(op)};
  if (!isa<ComplexType>(compute) && isa<ComplexType>(getElementTypeOrSelf(op)))
    factors[0] = b.convert(factors[0], compute);
  SmallVector<Modes> terms = {network.output};
  for (auto [index, input] : llvm::enumerate(op.getInputs())) {
    if (index == operand)
      continue;
    factors.push_back(b.conjugate(input));
    terms.push_back(network.inputs[index]);
  }

  const Modes &own = network.inputs[operand];
  Modes distinct =
      llvm::SetVector<Mode, Modes>(llvm::from_range, own).takeVector();
  Modes shared;
  SmallVector<int64_t> lone;
  for (auto [axis, mode] : llvm::enumerate(distinct)) {
    if (llvm::any_of(terms, [mode = mode](const Modes &term) {
          return llvm::is_contained(term, mode);
        }))
      shared.push_back(mode);
    else
      lone.push_back(static_cast<int64_t>(axis));
  }

  Value input = op.getOperand(operand);
  Type element = getElementTypeOrSelf(input);
  if (isa<ComplexType>(compute) && !isa<ComplexType>(element))
    element = compute;
  Value sum = tc::EinsumOp::create(
      b, RankedTensorType::get(network.shapeOf(shared), element),
      network.spell(terms, shared), factors, compute);
  if (!lone.empty())
    sum =
        b.spread(b.keep(sum, lone), relabel(b, network, input, own, distinct));
  cotangents.add(input, relabel(b, network, sum, distinct, own));
}
