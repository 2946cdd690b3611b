//===- CallOp.cpp - Tile kernels in whole programs ------------------------===//

#include "dialects/Tc/CallOp.h"

#include "dialects/Tc/ElementTypes.h"
#include "dialects/Tile/Writes.h"
#include "runtime/KernelCall.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::tc;

#define GET_OP_CLASSES
#include "dialects/Tc/CallOp.cpp.inc"

Value CallOp::getResultOf(int64_t position) {
  const auto *found = llvm::find(getWrites(), position);
  return found == getWrites().end() ? Value()
                                    : getResult(found - getWrites().begin());
}

Grid CallOp::getFullGrid() {
  SmallVector<int64_t> extents(getGrid());
  extents.resize(runtime::kGridAxes, 1);
  return {extents[0], extents[1], extents[2]};
}

LogicalResult CallOp::verify() {
  // (C1)
  if (getGrid().empty() || getGrid().size() > runtime::kGridAxes)
    return emitOpError("needs a grid of one to three extents, but has ")
           << getGrid().size();
  if (Result<int64_t> count = runtime::countPrograms(getFullGrid());
      !count.ok())
    return emitError(count.status().message());
  // (C2)
  if (getWrites().size() != getNumResults())
    return emitOpError("needs a result for each of its ")
           << getWrites().size() << " destinations, but has "
           << getNumResults();
  int64_t least = 0;
  for (auto [position, result] : llvm::zip_equal(getWrites(), getResults())) {
    if (position < least || position >= getNumOperands())
      return emitOpError("needs rising positions below ")
             << getNumOperands() << " in `writes`, but has [" << getWrites()
             << "]";
    if (Type type = getOperand(position).getType(); type != result.getType())
      return emitOpError("writes argument ")
             << position << " of type " << type << ", but its result is "
             << result.getType();
    least = position + 1;
  }
  return success();
}

/// (C4)
static bool suits(Type argument, Type parameter) {
  auto pointer = dyn_cast<tile::PointerType>(parameter);
  if (!pointer)
    return toSignless(argument) == parameter;
  auto tensor = dyn_cast<RankedTensorType>(argument);
  if (!tensor || tensor.getEncoding())
    return false;
  if (isa<tile::PointerType>(pointer.getPointee()))
    return tensor.getElementType().isInteger(64);
  return toSignless(tensor.getElementType()) == pointer.getPointee();
}

LogicalResult CallOp::verifySymbolUses(SymbolTableCollection &symbols) {
  // (C3)
  auto kernel =
      symbols.lookupNearestSymbolFrom<tile::KernelOp>(*this, getKernelAttr());
  if (!kernel || kernel.isExternal())
    return emitOpError("names ")
           << getKernelAttr() << ", which is no tile.kernel of this module";
  if (kernel.getNumArguments() != getNumOperands())
    return emitOpError("has ")
           << getNumOperands() << " arguments, but " << getKernelAttr()
           << " takes " << kernel.getNumArguments();
  llvm::BitVector written = tile::findWrittenParameters(kernel);
  for (auto [position, argument, parameter] :
       llvm::enumerate(getOperandTypes(), kernel.getArgumentTypes())) {
    if (!suits(argument, parameter))
      return emitOpError("passes ")
             << argument << " as argument " << position << ", but "
             << getKernelAttr() << " takes " << parameter;
    // (C5)
    if (written[position] && !getResultOf(position))
      return emitOpError("must list argument ")
             << position << " in `writes`, since " << getKernelAttr()
             << " may write to it";
  }
  return success();
}
