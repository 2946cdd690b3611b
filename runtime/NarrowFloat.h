//===- NarrowFloat.h - The floats that C++ has no type for ------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_NARROWFLOAT_H
#define TENSORC_RUNTIME_NARROWFLOAT_H

#include "tensorc/Tensor.h"

namespace tensorc::runtime {

/// A sign, an exponent and a fraction, in at most 16 bits.
struct NarrowFloat {
  int exponentBits;
  int fractionBits;
  /// Without one, the only NaN has every bit set.
  bool hasInfinity = true;

  static std::optional<NarrowFloat> of(DType dtype) {
    switch (dtype) {
    case DType::F8E4M3:
      return NarrowFloat{4, 3, /*hasInfinity=*/false};
    case DType::F8E5M2:
      return NarrowFloat{5, 2};
    case DType::F16:
      return NarrowFloat{5, 10};
    case DType::BF16:
      return NarrowFloat{8, 7};
    default:
      return std::nullopt;
    }
  }

  int signBit() const { return 1 << (exponentBits + fractionBits); }
  /// Of a normal number.
  int leastExponent() const { return 2 - (1 << (exponentBits - 1)); }
  /// The bits that follow those of the largest finite number.
  int firstSpecial() const {
    return signBit() - (hasInfinity ? 1 << fractionBits : 1);
  }
};

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_NARROWFLOAT_H
