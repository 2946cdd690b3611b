//===- Processor.cpp - What the host's processor can do -------------------===//

#include "runtime/Processor.h"

#include <algorithm>

using namespace tensorc;
using namespace tensorc::runtime;

#ifdef __x86_64__
#include <cpuid.h>

namespace {
struct Registers {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};
} // namespace

/// Zeros for a leaf that the processor lacks.
static Registers cpuid(unsigned leaf, unsigned subleaf = 0) {
  Registers result;
  __get_cpuid_count(leaf, subleaf, &result.eax, &result.ebx, &result.ecx,
                    &result.edx);
  return result;
}

/// XCR0: a bit for each group of registers that the system saves for threads.
static unsigned savedRegisters() {
  unsigned low = 0, high = 0;
  if (cpuid(1).ecx & bit_OSXSAVE)
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

static std::vector<CpuFeature> detect() {
  constexpr unsigned kYmm = 0x06, kZmm = 0xe6;
  unsigned saved = savedRegisters();
  auto has = [&](unsigned word, int bit, unsigned registers = 0) {
    return (word >> bit & 1) && (saved & registers) == registers;
  };
  Registers basic = cpuid(1), extended = cpuid(7);
  return {{"sse3", has(basic.ecx, 0)},
          {"ssse3", has(basic.ecx, 9)},
          {"sse4.1", has(basic.ecx, 19)},
          {"sse4.2", has(basic.ecx, 20)},
          {"movbe", has(basic.ecx, 22)},
          {"popcnt", has(basic.ecx, 23)},
          {"lzcnt", has(cpuid(0x80000001).ecx, 5)},
          {"bmi", has(extended.ebx, 3)},
          {"bmi2", has(extended.ebx, 8)},
          {"fma", has(basic.ecx, 12, kYmm)},
          {"avx", has(basic.ecx, 28, kYmm)},
          {"f16c", has(basic.ecx, 29, kYmm)},
          {"avx2", has(extended.ebx, 5, kYmm)},
          {"avxvnni", has(cpuid(7, 1).eax, 4, kYmm)},
          {"avx512f", has(extended.ebx, 16, kZmm)},
          {"avx512dq", has(extended.ebx, 17, kZmm)},
          {"avx512cd", has(extended.ebx, 28, kZmm)},
          {"avx512bw", has(extended.ebx, 30, kZmm)},
          {"avx512vl", has(extended.ebx, 31, kZmm)},
          {"avx512vbmi", has(extended.ecx, 1, kZmm)},
          {"avx512vbmi2", has(extended.ecx, 6, kZmm)},
          {"avx512vnni", has(extended.ecx, 11, kZmm)},
          {"avx512fp16", has(extended.edx, 23, kZmm)}};
}
#else
/// Modules for other architectures keep to the baseline.
static std::vector<CpuFeature> detect() { return {}; }
#endif

const std::vector<CpuFeature> &runtime::cpuFeatures() {
  static const auto *features = new std::vector(detect());
  return *features;
}

bool runtime::hasCpuFeature(std::string_view name) {
  return std::ranges::any_of(cpuFeatures(), [&](const CpuFeature &feature) {
    return feature.usable && feature.name == name;
  });
}
