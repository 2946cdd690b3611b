//===- Warpgroup.h - Four warps and their wgmma -----------------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_SIMULATOR_WARPGROUP_H
#define TENSORC_LIB_TARGET_SIMULATOR_WARPGROUP_H

#include "lib/Target/Simulator/Hooks.h"
#include "lib/Target/Simulator/Ordering.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <array>
#include <deque>

namespace tensorc::sim {

class Block;

/// A product is computed when the last of the 128 threads issues it. Its
/// operands then count as being read until its group has been waited for.
class Warpgroup {
public:
  Warpgroup(Block &block, unsigned index) : block(block), index(index) {}

  /// Waits until all threads have reached `site`; the last to arrive calls
  /// `execute` for them all.
  void meet(const char *instruction, uint32_t site, Registers &registers,
            llvm::function_ref<void()> execute);

  /// These are for `execute`.
  void fence() { fenced = true; }
  void multiply();
  void commit() { ++groups; }
  /// Completes all committed groups but the `pending` latest.
  void wait(uint32_t pending);

  bool isBusy() const { return !reads.empty(); }

private:
  struct Operand;
  struct Read {
    uint32_t offset, group;
  };

  void checkUniform();
  void gather(Operand &operand, WgmmaType type);
  const std::byte *readChunk(unsigned address);
  void load(Operand &operand, WgmmaType type, uint64_t descriptor,
            bool transposed, unsigned rows);

  Block &block;
  unsigned index;
  std::array<Registers *, kWarpgroupSize> members = {};
  uint32_t meetings = 0;
  uint32_t arrived = 0;
  uint32_t meetingSite = 0;
  const char *meetingInstruction = nullptr;
  bool fenced = false;
  std::deque<Read> reads;
  uint32_t groups = 0;
};

} // namespace tensorc::sim

#endif // TENSORC_LIB_TARGET_SIMULATOR_WARPGROUP_H
