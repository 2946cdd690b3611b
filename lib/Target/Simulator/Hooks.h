//===- Hooks.h - How instrumented code calls the simulator ------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_SIMULATOR_HOOKS_H
#define TENSORC_LIB_TARGET_SIMULATOR_HOOKS_H

#include <cstdint>
#include <cstring>
#include <string_view>

namespace tensorc::sim {

/// A hook's symbol is this, followed by a name below or an intrinsic's.
inline constexpr std::string_view kHookPrefix = "tensorc.sim.";

/// `void *()`: the block's shared memory.
inline constexpr std::string_view kSharedBaseHook = "shared.base";

/// As a number, the address of its first byte. Like a GPU's, it is not 0.
inline constexpr uint32_t kSharedAddress = 1024;

/// `void (void *address, uint32_t bytes, uint32_t alignment)`: these return
/// only if the access that follows them is sound.
inline constexpr std::string_view kGlobalReadHook = "global.read";
inline constexpr std::string_view kGlobalWriteHook = "global.write";
inline constexpr std::string_view kSharedReadHook = "shared.read";
inline constexpr std::string_view kSharedWriteHook = "shared.write";
inline constexpr std::string_view kSharedUpdateHook = "shared.update";

/// `void (const char *location)`: where in the user's source the next global
/// access stands.
inline constexpr std::string_view kLocateHook = "locate";

/// One thread's operands of an intrinsic, which the model overwrites with its
/// results. Each takes a slot, whatever its type. For example
///
///     %r = call float @llvm.nvvm.shfl.sync.idx.f32(i32 -1, float %x, ...)
///
/// stores -1 in slot 0, %x in slot 1 and so on, calls the hook
/// `tensorc.sim.llvm.nvvm.shfl.sync.idx.f32`, and loads %r from slot 0.
class Registers {
public:
  static constexpr unsigned kSlots = 16;

  /// The value in a slot; `part` picks an element of a packed vector.
  template <typename T>
  T get(unsigned slot, unsigned part = 0) const {
    T value;
    std::memcpy(&value, slots[slot] + part * sizeof(T), sizeof(T));
    return value;
  }

  template <typename T>
  void set(unsigned slot, T value, unsigned part = 0) {
    std::memcpy(slots[slot] + part * sizeof(T), &value, sizeof(T));
  }

private:
  char slots[kSlots][sizeof(uint64_t)];
};

/// The operands of wgmma.mma_async, which has no intrinsic: those in its text
/// but the accumulators, a pointer to these, and what its name says.
enum WgmmaSlot {
  kDescriptorA,
  kDescriptorB,
  kAccumulates,
  kScaleA,
  kScaleB,
  kTransposesA,
  kTransposesB,
  kAccumulators,
  kColumns,
  kTypeA,
  kTypeB,
  kSaturates,
  kWordsOfA
};
/// In place of A's descriptor, if each thread has so many words of A.
inline constexpr uint64_t kInRegisters = UINT64_MAX;
inline constexpr unsigned kWgmmaWords = 4;
enum class WgmmaType : uint8_t { F16, Bf16, Tf32, E4M3, E5M2, S8, U8 };
inline constexpr unsigned kMaxWgmmaColumns = 256;

/// The model of an intrinsic. `site` tells apart the calls of one kernel.
using Model = void (*)(Registers &registers, uint32_t site);

/// The model of the intrinsic called `name`, or null.
Model findModel(std::string_view name);
/// The same for what sm_90 adds, by a name without its "llvm.nvvm.".
Model findHopperModel(std::string_view name);

} // namespace tensorc::sim

#endif // TENSORC_LIB_TARGET_SIMULATOR_HOOKS_H
