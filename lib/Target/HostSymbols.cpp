//===- HostSymbols.cpp - Functions that host code may call ----------------===//

#include "lib/Target/HostSymbols.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringSwitch.h"

#include <bit>
#include <cmath>
#include <dlfcn.h>

using llvm::APFloat;

// LLVM calls compiler-rt for the conversions that a processor lacks, and few
// systems have all of them. A 16-bit float travels in the low bits of a
// floating-point register, which portable C++ can only spell as `float`.
using Packed16 = float;

static APFloat convert(APFloat value, const llvm::fltSemantics &format) {
  bool inexact = false;
  value.convert(format, APFloat::rmNearestTiesToEven, &inexact);
  return value;
}

template <typename From, const llvm::fltSemantics &(*Format)()>
static Packed16 narrow(From value) {
  uint32_t bits =
      convert(APFloat(value), Format()).bitcastToAPInt().getZExtValue();
  return std::bit_cast<Packed16>(bits);
}

/// Every bf16 result passes through here, so it avoids APFloat.
static Packed16 narrowFloatToBf16(float value) {
  constexpr uint32_t kQuietBit = 0x40;
  auto bits = std::bit_cast<uint32_t>(value);
  if (std::isnan(value))
    return std::bit_cast<Packed16>(bits >> 16 | kQuietBit);
  uint32_t odd = bits >> 16 & 1;
  return std::bit_cast<Packed16>((bits + 0x7fff + odd) >> 16);
}

static float widenF16(Packed16 value) {
  llvm::APInt bits(16, std::bit_cast<uint32_t>(value) & 0xffff);
  return APFloat(APFloat::IEEEhalf(), bits).convertToFloat();
}

template <typename Function>
static void *addressOf(Function *function) {
  return reinterpret_cast<void *>(function);
}

void *tensorc::target::findHostFunction(std::string_view name) {
  void *conversion =
      llvm::StringSwitch<void *>(name)
          .Case("__extendhfsf2", addressOf(widenF16))
          .Case("__truncsfhf2", addressOf(narrow<float, APFloat::IEEEhalf>))
          .Case("__truncdfhf2", addressOf(narrow<double, APFloat::IEEEhalf>))
          .Case("__truncsfbf2", addressOf(narrowFloatToBf16))
          .Case("__truncdfbf2", addressOf(narrow<double, APFloat::BFloat>))
          .Default(nullptr);
  return conversion ? conversion
                    : dlsym(RTLD_DEFAULT, std::string(name).c_str());
}
