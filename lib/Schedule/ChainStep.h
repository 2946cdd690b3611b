//===- ChainStep.h - How a block shares out one step of a chain -*- C++ -*-===//
//
// A step reads tiles in shared memory and writes another. A matrix product can
// go to tensor cores, whose fragments overhang the tile where it is no multiple
// of their shape. Any step can go to single threads instead: each takes *items*
// and holds several points of each in registers, so that one load serves many
// terms. For "xre,eri->xei" with 32 of e, holding all 3 of x leaves 32 * 35
// items, whose 9 terms take 9 + 3 loads.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_SCHEDULE_CHAINSTEP_H
#define TENSORC_LIB_SCHEDULE_CHAINSTEP_H

#include "lib/Schedule/Chain.h"
#include "lib/Schedule/Contraction.h"

namespace tensorc::schedule {

/// What one tile asks of a multiprocessor, in its cycles.
struct BlockWork {
  double banks = 0;
  double arithmetic = 0;
  double issue = 0;
  /// From start to end, for a block that runs alone.
  double latency = 0;
};

struct StepLayout {
  Atom atom = Atom::Scalar;
  /// Neighbouring lanes count through the step's modes in this order.
  ModeOrder order;
  /// Without tensor cores: how many indices of each mode a thread unrolls. They
  /// are consecutive along a reduced mode, and evenly spread along the others.
  PerMode held;
  /// On tensor cores: as in a ContractionSchedule.
  ModeGroups groups;
  std::array<int64_t, 4> warps = {1, 1, 1, 1};
  bool swapped = false;
  int64_t registers = 0;
  BlockWork work;
};

/// The loops of a step without tensor cores. Threads share out the items, and
/// loop over the chunks of a sum; points and terms are unrolled.
struct ScalarLoops {
  DigitList items, points, chunks, terms;
};

/// One step of a chain, for blocks of `threads` that take `tile`.
class TiledStep {
public:
  TiledStep(const Chain &chain, unsigned number, const PerMode &tile,
            int64_t threads, const DeviceInfo &device)
      : step(chain.steps[number]), device(device), chain(chain), tile(tile),
        threads(threads) {}

  const ChainStep &step;
  const DeviceInfo &device;

  /// The layout with the least work, if there were no bank conflicts.
  StepLayout choose() const;
  /// The modes that would change the lanes' roles if they led the order.
  ModeOrder otherLeads(const StepLayout &layout) const;

  ScalarLoops loops(const StepLayout &layout) const;

  /// The rest is about one of the step's tensors, whose tile lies in shared
  /// memory with its modes in `order`. This is the elements of a scalar step's
  /// loads or stores.
  int64_t vectorWidth(const StepLayout &layout, unsigned tensor,
                      const ModeOrder &order) const;
  FragmentLayout fragment(const StepLayout &layout, unsigned tensor,
                          const ModeOrder &order) const;
  WarpAccess access(const StepLayout &layout, unsigned tensor,
                    const ModeOrder &order) const;
  /// The order in which neighbouring lanes would touch neighbouring elements.
  ModeOrder preferredOrder(const StepLayout &layout, unsigned tensor) const;

private:
  bool isFactor(unsigned tensor) const;
  int64_t elementBytes(unsigned tensor) const;
  int64_t heldOf(const PerMode &held, unsigned tensor,
                 const ModeOrder &modes) const;
  ModeOrder sorted(const StepLayout &layout, const ModeOrder &modes) const;
  std::array<Group, 3> groupsOf(const StepLayout &layout,
                                unsigned tensor) const;
  int64_t paddedSize(const StepLayout &layout, Group group) const;

  using Visit = llvm::function_ref<void(const StepLayout &)>;
  void visitScalarLayouts(StepLayout &layout, llvm::ArrayRef<unsigned> modes,
                          int64_t points, Visit visit) const;
  void visitMmaLayouts(StepLayout layout, Visit visit) const;
  void countScalarWork(StepLayout &layout) const;
  void countMmaWork(StepLayout &layout) const;

  const Chain &chain;
  const PerMode &tile;
  int64_t threads;
};

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_CHAINSTEP_H
