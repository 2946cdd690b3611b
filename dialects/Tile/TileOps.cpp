//===- TileOps.cpp - Types, syntax and folders of tile ops ----------------===//

#include "dialects/Tile/TileOps.h"

#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/FunctionImplementation.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::tile;

ArrayRef<int64_t> tile::getShape(Type type) {
  auto tile = dyn_cast<RankedTensorType>(type);
  return tile ? tile.getShape() : ArrayRef<int64_t>();
}

int64_t tile::countElements(Type type) {
  return llvm::product_of(getShape(type));
}

Type tile::withElement(Type type, Type element) {
  auto tile = dyn_cast<RankedTensorType>(type);
  return tile ? tile.clone(element) : element;
}

Type tile::getMaskType(Type type) {
  return withElement(type, IntegerType::get(type.getContext(), 1));
}

Type tile::getPointeeType(Type pointers) {
  // The parser asks before the verifier has seen that they are pointers.
  auto pointer = dyn_cast<PointerType>(getElementTypeOrSelf(pointers));
  return pointer ? withElement(pointers, pointer.getPointee()) : pointers;
}

int64_t tile::getElementBytes(Type type) {
  Type element = getElementTypeOrSelf(type);
  return isa<PointerType>(element)
             ? 8
             : llvm::divideCeil(element.getIntOrFloatBitWidth(), 8);
}

void KernelOp::build(OpBuilder &b, OperationState &state, StringRef name,
                     TypeRange parameters) {
  state.addAttribute(getSymNameAttrName(state.name), b.getStringAttr(name));
  state.addAttribute(getFunctionTypeAttrName(state.name),
                     TypeAttr::get(b.getFunctionType(parameters, {})));
  state.addRegion();
}

ParseResult KernelOp::parse(OpAsmParser &parser, OperationState &state) {
  auto makeType = [](Builder &b, ArrayRef<Type> parameters,
                     ArrayRef<Type> results, auto, std::string &) {
    return b.getFunctionType(parameters, results);
  };
  return function_interface_impl::parseFunctionOp(
      parser, state, /*allowVariadic=*/false,
      getFunctionTypeAttrName(state.name), makeType,
      getArgAttrsAttrName(state.name), getResAttrsAttrName(state.name));
}

void KernelOp::print(OpAsmPrinter &printer) {
  function_interface_impl::printFunctionOp(
      printer, *this, /*isVariadic=*/false, getFunctionTypeAttrName(),
      getArgAttrsAttrName(), getResAttrsAttrName());
}

void LoadOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  effects.emplace_back(MemoryEffects::Read::get());
  if (getIsVolatile())
    effects.emplace_back(MemoryEffects::Write::get());
}

OpFoldResult SplatOp::fold(FoldAdaptor adaptor) {
  if (!isa_and_present<IntegerAttr, FloatAttr>(adaptor.getValue()))
    return {};
  return DenseElementsAttr::get(getType(), adaptor.getValue());
}

/// Rearranging a constant splat gives another.
static OpFoldResult foldSplat(Attribute source, ShapedType type) {
  auto splat = dyn_cast_if_present<SplatElementsAttr>(source);
  return splat ? splat.resizeSplat(type) : OpFoldResult();
}

OpFoldResult ReshapeOp::fold(FoldAdaptor adaptor) {
  if (getSource().getType() == getType())
    return getSource();
  return foldSplat(adaptor.getSource(), getType());
}

OpFoldResult ExpandDimsOp::fold(FoldAdaptor adaptor) {
  return foldSplat(adaptor.getSource(), getType());
}

OpFoldResult BroadcastOp::fold(FoldAdaptor adaptor) {
  if (getSource().getType() == getType())
    return getSource();
  return foldSplat(adaptor.getSource(), getType());
}

OpFoldResult PermuteOp::fold(FoldAdaptor adaptor) {
  if (llvm::is_sorted(getOrder()))
    return getSource();
  return foldSplat(adaptor.getSource(), getType());
}
