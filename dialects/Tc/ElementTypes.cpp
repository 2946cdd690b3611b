//===- ElementTypes.cpp - DTypes as MLIR types ----------------------------===//

#include "dialects/Tc/ElementTypes.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/Sequence.h"

using namespace mlir;
using namespace tensorc;

Type tc::toMlirType(DType dtype, MLIRContext *context) {
  Builder builder(context);
  switch (dtype) {
  case DType::Bool:
    return builder.getI1Type();
  case DType::I8:
    return builder.getI8Type();
  case DType::I16:
    return builder.getI16Type();
  case DType::I32:
    return builder.getI32Type();
  case DType::I64:
    return builder.getI64Type();
  case DType::U8:
    return builder.getIntegerType(8, /*isSigned=*/false);
  case DType::U16:
    return builder.getIntegerType(16, /*isSigned=*/false);
  case DType::U32:
    return builder.getIntegerType(32, /*isSigned=*/false);
  case DType::U64:
    return builder.getIntegerType(64, /*isSigned=*/false);
  case DType::F8E4M3:
    return builder.getType<Float8E4M3FNType>();
  case DType::F8E5M2:
    return builder.getType<Float8E5M2Type>();
  case DType::F16:
    return builder.getF16Type();
  case DType::BF16:
    return builder.getBF16Type();
  case DType::F32:
    return builder.getF32Type();
  case DType::F64:
    return builder.getF64Type();
  case DType::C64:
    return ComplexType::get(builder.getF32Type());
  case DType::C128:
    return ComplexType::get(builder.getF64Type());
  }
  return nullptr;
}

std::optional<DType> tc::toDType(Type type) {
  for (DType dtype :
       llvm::enum_seq_inclusive(DType::Bool, DType::F8E5M2,
                                llvm::force_iteration_on_noniterable_enum))
    if (toMlirType(dtype, type.getContext()) == type)
      return dtype;
  return std::nullopt;
}

Type tc::toSignless(Type type) {
  if (!type.isUnsignedInteger())
    return type;
  return IntegerType::get(type.getContext(), type.getIntOrFloatBitWidth());
}

Type tc::accumulatorType(Type compute) {
  if (compute.isFloat() && compute.getIntOrFloatBitWidth() < 32)
    return Float32Type::get(compute.getContext());
  if (compute.isInteger(8) || compute.isInteger(16))
    return IntegerType::get(compute.getContext(), 32,
                            cast<IntegerType>(compute).getSignedness());
  return compute;
}
