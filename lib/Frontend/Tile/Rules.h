//===- Rules.h - Promotion and broadcasting, as Triton has them -*- C++ -*-===//
//
// A function that refuses its operands fails the kernel, and gives something
// harmless: its caller need not check before it goes on.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_FRONTEND_TILE_RULES_H
#define TENSORC_LIB_FRONTEND_TILE_RULES_H

#include "lib/Frontend/Tile/Call.h"

namespace tensorc::tl {

int bitWidth(DType dtype);
bool isFloat(DType dtype);
/// Bool is an unsigned integer of one bit.
bool isSigned(DType dtype);
DType integerType(int bits, bool hasSign);

bool isNumber(const Value &x);
bool isFloat(const Value &x);
bool isInteger(const Value &x);
bool isBool(const Value &x);
bool isPointer(const Value &x);
bool isScalar(const Value &x);
/// A block pointer or a descriptor.
bool isWindow(const Type &type);

Type withShape(Type type, Shape shape);
DType typeOfLiteral(const Scalar &number);
double toDouble(const Scalar &number);

/// The wider; with mixed signs, the unsigned one unless it is narrower.
DType promoteIntegers(DType x, DType y);
/// The type in which `op` computes. One that `divides` lifts halves to f32, and
/// refuses mixed signs.
DType promote(std::string_view op, const Value &x, const Value &y,
              bool divides = false);
/// f32 for bf16; any other type is its own.
DType withoutBFloat(DType dtype);

/// Whether a tile may have this shape.
bool checkShape(const Shape &shape);
/// The number of elements of a valid shape.
int64_t countElements(const Shape &shape);
/// `axis` of `x`, counted from the start.
std::optional<int64_t> resolveAxis(std::string_view op, const Value &x,
                                   int64_t axis);
bool isPermutation(const std::vector<int64_t> &order, size_t rank);

/// NumPy's rule.
Shape broadcastShapes(const Values &values);
/// `x`, which a message calls `what`, broadcast to `shape` by NumPy's rule.
Value stretch(const Value &x, const Shape &shape,
              std::string_view what = "a value");
std::optional<Value> stretchMask(const std::optional<Value> &mask,
                                 const Shape &shape);

} // namespace tensorc::tl

#endif // TENSORC_LIB_FRONTEND_TILE_RULES_H
