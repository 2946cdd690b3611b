//===- Fp8Models.h - cvt to and from e4m3x2 ---------------------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_SIMULATOR_FP8MODELS_H
#define TENSORC_LIB_TARGET_SIMULATOR_FP8MODELS_H

#include "lib/Target/Simulator/Hooks.h"

#include "llvm/ADT/APFloat.h"

#include <algorithm>

namespace tensorc::sim {

inline uint32_t convertedBits(llvm::APFloat value,
                              const llvm::fltSemantics &format) {
  bool inexact = false;
  value.convert(format, llvm::APFloat::rmNearestTiesToEven, &inexact);
  return value.bitcastToAPInt().getZExtValue();
}

/// cvt.rn.satfinite.e4m3x2.f32, whose first operand gives the upper byte.
inline void narrowToE4M3(Registers &registers, uint32_t) {
  auto narrow = [&](unsigned slot) {
    constexpr float kLargest = 448;
    float value = std::clamp(registers.get<float>(slot), -kLargest, kLargest);
    return convertedBits(llvm::APFloat(value), llvm::APFloat::Float8E4M3FN());
  };
  registers.set(0, narrow(0) << 8 | narrow(1));
}

/// cvt.rn.f16x2.e4m3x2.
inline void widenE4M3(Registers &registers, uint32_t) {
  auto widen = [&](unsigned part) {
    llvm::APInt bits(8, registers.get<uint8_t>(0, part));
    return convertedBits({llvm::APFloat::Float8E4M3FN(), bits},
                         llvm::APFloat::IEEEhalf());
  };
  registers.set(0, widen(1) << 16 | widen(0));
}

} // namespace tensorc::sim

#endif // TENSORC_LIB_TARGET_SIMULATOR_FP8MODELS_H
