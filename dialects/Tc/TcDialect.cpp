//===- TcDialect.cpp - The tc dialect and its attributes ------------------===//

#include "dialects/Tc/CallOp.h"
#include "dialects/Tc/DerivativeOps.h"
#include "dialects/Tc/ElementTypes.h"
#include "dialects/Tc/Formulas.h"
#include "dialects/Tc/TcOps.h"
#include "runtime/Errors.h"
#include "runtime/Layout.h"

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::tc;

#include "dialects/Tc/TcDialect.cpp.inc"

void TcDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "dialects/Tc/TcOps.cpp.inc"
      >();
  addOperations<JvpOp, VjpOp, DetachOp, CallOp>();
}

/// `type` in the default layout.
static Result<tensorc::TensorType> toRowMajor(Type type,
                                              const std::string &owner) {
  auto shaped = dyn_cast<ShapedType>(type);
  std::optional<DType> dtype = toDType(getElementTypeOrSelf(type));
  if (!shaped || !shaped.hasRank() || !dtype)
    return invalidArgument(owner, " has a layout, so it needs a rank "
                                  "and one of the tc dialect's element types");
  return tensorc::TensorType{*dtype, shaped.getShape()};
}

static Status checkStridesAttr(Attribute value, Type type, bool isResult,
                               const std::string &owner) {
  // (A1)
  TC_TRY_LET(tensor, toRowMajor(type, owner));
  auto strides = getDeclaredStrides(value);
  if (!strides)
    return invalidArgument(
        "tc.strides of ", owner,
        " must be written array<i64: ...> or strided<[...]>");
  tensor.strides = *strides;
  if (tensor.strides.size() != tensor.shape.size())
    return invalidArgument(owner, " needs one stride for each axis of ",
                           notation::formatTuple(tensor.shape), ", but has ",
                           notation::formatTuple(tensor.strides));
  // (A2)
  tensor = runtime::smallestOf(tensor);
  return isResult ? runtime::validateOutput(tensor, owner)
                  : runtime::validate(tensor, owner);
}

/// (A7)
static Status checkOrderAttr(Attribute value, Type type, bool hasStrides,
                             const std::string &owner) {
  TC_TRY_LET(tensor, toRowMajor(type, owner));
  if (hasStrides)
    return invalidArgument(owner,
                           " takes tc.order or tc.strides, but not both");
  auto order = dyn_cast<DenseI64ArrayAttr>(value);
  auto axes = llvm::to_vector(llvm::seq<int64_t>(tensor.shape.size()));
  if (!order || !std::ranges::is_permutation(order.asArrayRef(), axes))
    return invalidArgument("tc.order of ", owner,
                           " must be an array<i64: ...> of the axes ",
                           formatList(axes), " in some order");
  return {};
}

/// (A3)
static Status checkAlignmentAttr(Attribute value, Type type,
                                 const std::string &owner) {
  TC_TRY_LET(tensor, toRowMajor(type, owner));
  auto attribute = dyn_cast<IntegerAttr>(value);
  if (!attribute || !attribute.getType().isSignlessInteger(64))
    return invalidArgument("tc.alignment of ", owner, " must be an i64");
  int64_t bytes = attribute.getInt();
  int64_t least = runtime::elementAlignment(tensor.dtype);
  if (bytes < least || !llvm::isUInt<32>(bytes) || !llvm::isPowerOf2_64(bytes))
    return invalidArgument(owner, " has an alignment of ", bytes,
                           ", but needs a power of two from ", least,
                           " to 2^31 bytes");
  return {};
}

/// (A4)
static Status checkUnsignedAttr(Attribute value, Type type,
                                const std::string &owner) {
  if (!isa<UnitAttr>(value))
    return invalidArgument("tc.unsigned of ", owner, " takes no value");
  Type element = getElementTypeOrSelf(type);
  if (!element.isSignlessInteger() || element.isInteger(1))
    return invalidArgument(owner, " is marked tc.unsigned, but does not hold "
                                  "signless integers wider than i1");
  return {};
}

/// (A6)
static Status checkOldResultAttr(Attribute value, FunctionOpInterface function,
                                 unsigned argument, const std::string &owner) {
  auto position = dyn_cast<IntegerAttr>(value);
  if (!position || !position.getType().isSignlessInteger(64) ||
      position.getValue().uge(function.getNumResults()))
    return invalidArgument("tc.old_result of ", owner,
                           " must be an i64 below the number of results, ",
                           function.getNumResults());
  unsigned result = position.getInt();
  auto agree = [&](StringRef name) {
    return function.getArgAttr(argument, name) ==
           function.getResultAttr(result, name);
  };
  Type type = function.getArgumentTypes()[argument];
  if (!isa<RankedTensorType>(type) ||
      type != function.getResultTypes()[result] ||
      !agree(TcDialect::kStrides) || !agree(TcDialect::kOrder) ||
      !agree(TcDialect::kAlignment) || !agree(TcDialect::kUnsigned))
    return invalidArgument(owner, " is the old result ", result,
                           ", so it must be a tensor with that result's type "
                           "and attributes");
  return {};
}

static Status checkAttribute(NamedAttribute attribute, DictionaryAttr all,
                             Type type, bool isResult,
                             const std::string &owner) {
  StringRef name = attribute.getName();
  if (name == TcDialect::kStrides)
    return checkStridesAttr(attribute.getValue(), type, isResult, owner);
  if (name == TcDialect::kOrder)
    return checkOrderAttr(attribute.getValue(), type,
                          all.contains(TcDialect::kStrides), owner);
  if (name == kFormulasAttr)
    return {};
  if (name == TcDialect::kAlignment)
    return checkAlignmentAttr(attribute.getValue(), type, owner);
  if (name == TcDialect::kUnsigned)
    return checkUnsignedAttr(attribute.getValue(), type, owner);
  if (name == TcDialect::kOldResult)
    return invalidArgument(owner, " is marked tc.old_result, which is only "
                                  "for arguments");
  // (A5)
  return invalidArgument(owner, " has the unknown attribute ", name.str(),
                         "; expected tc.strides, tc.order, tc.alignment, "
                         "tc.unsigned or tc.old_result");
}

static LogicalResult verifyAttribute(Operation *op, unsigned index,
                                     NamedAttribute attribute, bool isResult) {
  auto function = cast<FunctionOpInterface>(op);
  Type type = isResult ? function.getResultTypes()[index]
                       : function.getArgumentTypes()[index];
  std::string owner =
      (isResult ? "result " : "argument ") + std::to_string(index);
  Status status =
      !isResult && attribute.getName() == TcDialect::kOldResult
          ? checkOldResultAttr(attribute.getValue(), function, index, owner)
          : checkAttribute(attribute,
                           isResult ? function.getResultAttrDict(index)
                                    : function.getArgAttrDict(index),
                           type, isResult, owner);
  return status.ok() ? success() : op->emitError(status.message());
}

LogicalResult TcDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                  unsigned index,
                                                  NamedAttribute attribute) {
  return verifyAttribute(op, index, attribute, /*isResult=*/false);
}

LogicalResult TcDialect::verifyRegionResultAttribute(Operation *op, unsigned,
                                                     unsigned index,
                                                     NamedAttribute attribute) {
  return verifyAttribute(op, index, attribute, /*isResult=*/true);
}
