//===- Chain.h - Several problems as the work of one kernel -----*- C++ -*-===//
//
// A chain is a tree of steps, each of which hands its result to one later step,
// over one set of modes. For "ej,rij->eri" and then "xre,eri->xei" the modes
// are x, e, i, r and j. Of these, e and i are *shared*: they are parallel in
// every step. A tile along the shared modes, whole along all others, needs no
// intermediate of any other tile, so one block can take it from start to end.
//
// The nests of the two steps need not agree on their modes. The first may have
// merged r and i into one mode, which the strides of the intermediate tell how
// to split again.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_SCHEDULE_CHAIN_H
#define TENSORC_LIB_SCHEDULE_CHAIN_H

#include "lib/Schedule/Problem.h"

namespace tensorc::schedule {

struct ChainTensor {
  /// With a stride for each of the chain's modes.
  Operand operand;
  /// The steps on its two sides. An input has no writer, the result no reader.
  std::optional<unsigned> writer, reader;

  bool has(unsigned mode) const { return operand.strides[mode] != 0; }
  bool isIntermediate() const { return writer && reader; }
};

struct ChainStep {
  ModeOrder parallel, reduced;
  /// The numbers of its factors, its extras and its result.
  llvm::SmallVector<unsigned, 4> tensors;
  unsigned factors = 0;
  int64_t accumulatorBytes = 0;
  std::optional<Product> product;
};

struct Chain {
  PerMode extents;
  std::vector<ChainTensor> tensors;
  std::vector<ChainStep> steps;

  unsigned modes() const { return extents.size(); }
  const ChainTensor &result() const {
    return tensors[steps.back().tensors.back()];
  }
  /// In the result's memory order.
  ModeOrder sharedModes() const;
  /// The modes of `tensor` along which `tile` is longer than one, in the
  /// tensor's memory order.
  ModeOrder modesOf(const ChainTensor &tensor, const PerMode &tile) const;
};

/// The chain whose only step is `problem`.
Result<Chain> startChain(const Problem &problem);

/// `chain` after a new first step, whose output is the whole of `tensor`.
Result<Chain> prependStep(Chain chain, const Problem &problem, unsigned tensor);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_CHAIN_H
