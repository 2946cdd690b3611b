//===- Element.h - Single elements of every type ----------------*- C++ -*-===//

#ifndef TENSORC_TOOLS_REFERENCE_ELEMENT_H
#define TENSORC_TOOLS_REFERENCE_ELEMENT_H

#include "tensorc/Tensor.h"

#include <array>
#include <complex>
#include <span>

namespace tensorc::reference {

/// Holds an element of any type exactly, 64-bit integers included.
using Number = std::complex<long double>;

enum class Kind { Bool, Signed, Unsigned, Real, Complex };

/// No type holds all the values of a later one.
inline constexpr std::array kDTypes = {
    DType::Bool, DType::I8,  DType::U8,  DType::I16, DType::U16,
    DType::I32,  DType::U32, DType::I64, DType::U64, DType::F16,
    DType::BF16, DType::F32, DType::F64, DType::C64, DType::C128};
/// NumPy has no place for these in its promotion.
inline constexpr std::array kFp8Types = {DType::F8E4M3, DType::F8E5M2};

Kind kindOf(DType dtype);
inline bool isFloating(DType dtype) { return kindOf(dtype) >= Kind::Real; }
/// The type of a complex number's parts; any other type is its own.
DType partOf(DType dtype);
/// Every integer up to 2^digits is a value of the type.
int digitsOf(DType dtype);
/// The first type that holds all of `dtypes`, which is NumPy 2's promotion.
DType promote(std::span<const DType> dtypes);

uint8_t encodeE4M3(double value);
uint8_t encodeE5M2(double value);
uint16_t encodeF16(double value);
uint16_t encodeBF16(double value);
/// The real part modulo 2^64, without its fraction.
uint64_t wrap(Number value);

Number load(DType dtype, const void *address);
/// Floats round to nearest even and integers wrap.
void store(DType dtype, void *address, Number value);
/// The value that storing and loading gives.
Number convert(DType dtype, Number value);

} // namespace tensorc::reference

#endif // TENSORC_TOOLS_REFERENCE_ELEMENT_H
