//===- VerifyKernel.cpp - The constraints on whole kernels ----------------===//

#include "dialects/Tile/TileOps.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::tile;

static constexpr int64_t kMaxWarps = 32;

static bool isPowerOfTwo(int64_t number) {
  return number > 0 && llvm::isPowerOf2_64(number);
}

bool tile::isElementType(Type type) {
  if (type.isSignlessInteger())
    return llvm::is_contained({1U, 8U, 16U, 32U, 64U},
                              type.getIntOrFloatBitWidth());
  return isa<Float8E4M3FNType, Float8E5M2Type, Float16Type, BFloat16Type,
             Float32Type, Float64Type, PointerType>(type);
}

/// (G4)
LogicalResult PointerType::verify(function_ref<InFlightDiagnostic()> emitError,
                                  Type pointee) {
  if (isElementType(pointee))
    return success();
  return emitError() << "a pointer cannot point to " << pointee
                     << "; it takes i1, i8 to i64, f8E4M3FN, f8E5M2, f16, "
                        "bf16, f32, f64 and pointers";
}

/// (G3)
LogicalResult TileDialect::verifyOperationAttribute(Operation *op,
                                                    NamedAttribute attribute) {
  if (attribute.getName() != kNumStagesAttr)
    return success();
  auto stages = dyn_cast<IntegerAttr>(attribute.getValue());
  if (isa<scf::ForOp>(op) && stages && stages.getType().isSignlessInteger() &&
      stages.getValue().isIntN(31) && !stages.getValue().isNegative())
    return success();
  return op->emitOpError("has tile.num_stages = ")
         << attribute.getValue() << ", but that is a count, for an scf.for";
}

static LogicalResult verifyShape(Operation *op, Type type) {
  if (!isa<TensorType>(type))
    return success();
  ArrayRef<int64_t> shape = getShape(type);
  // (G1)
  if (shape.empty() || !llvm::all_of(shape, isPowerOfTwo))
    return op->emitOpError("has the type ")
           << type
           << ", but a tile has at least one axis, and extents that are powers "
              "of two";
  // (G2), by logarithms, which cannot overflow.
  uint64_t bits = llvm::sum_of(llvm::map_range(shape, llvm::Log2_64));
  if (bits > llvm::Log2_64(kMaxTileElements))
    return op->emitOpError("has the type ")
           << type << ", of 2^" << bits << " elements, but a tile has at most "
           << kMaxTileElements;
  return success();
}

static LogicalResult verifyParameter(KernelOp kernel, unsigned index,
                                     NamedAttribute attribute) {
  Type type = kernel.getArgumentTypes()[index];
  auto refuse = [&](StringRef rule) {
    return kernel.emitOpError("has ")
           << attribute.getName().getValue() << " = " << attribute.getValue()
           << " on parameter " << index << ", of type " << type << ", but "
           << rule;
  };
  // (C3)
  if (attribute.getName() == kMultipleOfAttr) {
    auto multiple = dyn_cast<IntegerAttr>(attribute.getValue());
    if (!multiple || !multiple.getType().isSignlessInteger() ||
        !isPowerOfTwo(multiple.getValue().trySExtValue().value_or(0)) ||
        isa<FloatType>(type))
      return refuse("that is a power of two, for an integer or a pointer");
    return success();
  }
  // (C4)
  if (attribute.getName() == kUnsignedAttr) {
    Type number = getPointeeType(type);
    if (!isa<UnitAttr>(attribute.getValue()) || !number.isInteger() ||
        number.isInteger(1))
      return refuse(
          "that has no value, and is for i8 to i64 and pointers to them");
    return success();
  }
  // (C5)
  if (attribute.getName().getValue().starts_with("tile."))
    return refuse("there are only tile.multiple_of and tile.unsigned");
  return success();
}

LogicalResult KernelOp::verify() {
  // (C1)
  if (getFunctionType().getNumResults() != 0 ||
      !llvm::all_of(getArgumentTypes(), isElementType))
    return emitOpError("takes only numbers and pointers, and has no results, "
                       "but its type is ")
           << getFunctionType();
  // (C2)
  int64_t warps = getNumWarps();
  if (!isPowerOfTwo(warps) || warps > kMaxWarps)
    return emitOpError("needs num_warps to be a power of two up to ")
           << kMaxWarps << ", but it is " << warps;
  if (int64_t stages = getNumStages(); stages < 0)
    return emitOpError("needs num_stages not to be negative, but it is ")
           << stages;

  for (unsigned index : llvm::seq(getNumArguments()))
    for (NamedAttribute attribute :
         function_interface_impl::getArgAttrs(*this, index))
      if (failed(verifyParameter(*this, index, attribute)))
        return failure();
  // Before the ops' own verifiers, which multiply extents.
  WalkResult result = getBody().walk<WalkOrder::PreOrder>([](Operation *op) {
    return WalkResult(
        success(llvm::all_of(op->getResultTypes(), [&](Type type) {
          return succeeded(verifyShape(op, type));
        })));
  });
  return failure(result.wasInterrupted());
}

/// (C6)
LogicalResult KernelOp::verifyRegions() {
  if (isExternal() || isa<ReturnOp>(front().back()))
    return success();
  return emitOpError("must end in tile.return, but ends in ")
         << front().back().getName();
}
