//===- Pointer.cpp - Typed loads and stores -------------------------------===//

#include "lib/Codegen/Kit/Pointer.h"

#include "lib/Codegen/Kit/MemoryInstruction.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace tensorc::codegen;

/// The type of the parts that memory holds a scalar in.
static Type partType(Type element) {
  if (auto complexType = dyn_cast<ComplexType>(element))
    return complexType.getElementType();
  if (isa<LLVM::LLVMPointerType>(element))
    return IntegerType::get(element.getContext(), 64);
  // LLVM has no 8-bit floats.
  return element.getIntOrFloatBitWidth() <= 8
             ? IntegerType::get(element.getContext(), 8)
             : element;
}

static int64_t partCount(Type element) {
  return isa<ComplexType>(element) ? 2 : 1;
}

int64_t tensorc::codegen::storageBytes(Type element) {
  return partCount(element) * partType(element).getIntOrFloatBitWidth() / 8;
}

Value Pointer::step(Value from, Value elements) const {
  Type bytes =
      LLVM::LLVMArrayType::get(builder->getI8Type(), storageBytes(element));
  return builder->reuse<LLVM::GEPOp>(bytes, from, elements, [&] {
    return LLVM::GEPOp::create(*builder, from.getType(), bytes, from,
                               ValueRange(elements));
  });
}

Pointer Pointer::operator+(const Index &elements) const {
  Pointer moved = *this + elements.constantPart();
  if (Value varying = elements.varyingPart())
    moved.base = step(base, varying);
  return moved;
}

Pointer Pointer::operator+(int64_t elements) const {
  Pointer moved = *this;
  moved.displacement += elements;
  return moved;
}

Pointer Pointer::as(Type other) const {
  return {*builder, address(), other, alignment};
}

Value Pointer::address() const {
  if (displacement == 0)
    return base;
  return step(base, builder->constant(builder->getI64Type(), displacement));
}

unsigned Pointer::alignmentOf(int64_t count) const {
  return std::min(alignment, count * storageBytes(element));
}

Values Pointer::load(int64_t count, Value condition, AccessHints hints) const {
  KernelBuilder &b = *builder;
  int64_t length = count * partCount(element);
  Type type = partType(element);
  if (length > 1)
    type = VectorType::get(length, type);
  Values parts = {b.orZero(condition, type, [&]() -> Value {
    if (!hints.isVolatile && !hints.policy.empty())
      return loadWithPolicy(b, address(), type, hints.policy);
    return LLVM::LoadOp::create(b, type, address(), alignmentOf(count),
                                hints.isVolatile);
  })};
  if (length > 1)
    parts = vector::ToElementsOp::create(b, parts[0]).getElements();

  Values scalars;
  for (int64_t i = 0; i < count; ++i) {
    if (isa<ComplexType>(element))
      scalars.push_back(complex::CreateOp::create(b, element, parts[2 * i],
                                                  parts[2 * i + 1]));
    else if (element.isInteger(1))
      scalars.push_back(arith::CmpIOp::create(b, arith::CmpIPredicate::ne,
                                              parts[i], b.zero(b.getI8Type())));
    else
      scalars.push_back(fromBits(b, parts[i], element));
  }
  return scalars;
}

void Pointer::store(ValueRange values, AccessHints hints) const {
  KernelBuilder &b = *builder;
  Values parts;
  for (Value value : values) {
    if (isa<ComplexType>(element))
      parts.append(
          {complex::ReOp::create(b, value), complex::ImOp::create(b, value)});
    else if (element.isInteger(1))
      parts.push_back(b.convert<arith::ExtUIOp>(partType(element), value));
    else
      parts.push_back(element == partType(element) ? value : toBits(b, value));
  }
  Value whole = parts[0];
  if (parts.size() > 1)
    whole = vector::FromElementsOp::create(
        b, VectorType::get(parts.size(), partType(element)), parts);
  if (!hints.isVolatile && !hints.policy.empty())
    return storeWithPolicy(b, address(), whole, hints.policy);
  LLVM::StoreOp::create(b, whole, address(), alignmentOf(values.size()),
                        hints.isVolatile);
}
