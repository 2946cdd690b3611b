//===- Slices.h - Launches that repeat for each slice -----------*- C++ -*-===//
//
// A sliced plan divides its launches, in order, into stages, and those into
// sections. A section is a nest of loops, one for each cut mode, with the
// output modes outermost. The slices that differ only in summed modes form a
// *part* of the output. For "ab,bc,cd->ad", with a = 10 in chunks of 4, and b
// in 2 chunks:
//
//   section {}      Slice      c,d: what no slice changes
//   section {3, 2}  Blank      clears the output, if some slices are left out
//                   Opening    clears the sums of 4 rows
//                   Opening    ... or of the last 2
//                   Slice      adds a chunk of b to 4 rows
//                   Slice      ... or to the last 2
//
// Every slice runs the same kernels. Only the addresses of windows move.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_RUNTIME_SLICES_H
#define TENSORC_RUNTIME_SLICES_H

#include "runtime/LaunchPlan.h"
#include "tensorc/Slices.h"

namespace tensorc::runtime {

class Frame;

/// A kernel's argument that moves from slice to slice.
struct Window {
  /// Counted from the stage's first.
  int64_t launch = 0;
  int64_t argument = 0;
  /// In bytes, for each loop.
  std::vector<int64_t> steps;
};

struct SliceStage {
  /// Opening and Closing run at the two ends of each part.
  enum Role : int { Blank, Opening, Slice, Closing };

  Role role = Slice;
  int64_t launches = 0;
  /// The stage is for slices in which just these loops, by bit, are at a short
  /// chunk. Only a Slice heeds the loops over summed modes.
  uint64_t shortLoops = 0;
  std::vector<Window> windows;
};

struct Section {
  /// The length of each loop.
  std::vector<int64_t> counts;
  int64_t outputLoops = 0;
  /// Those whose last chunk is shorter than their others.
  uint64_t shortLoops = 0;
  std::vector<SliceStage> stages;
};

struct Slices {
  std::vector<Section> sections;
  /// Whether one section has loops, and the output is the sum of its slices.
  bool isDivisible = false;
  /// Of a plan from selectSlices. Never stored.
  SliceOptions selection;
};

/// That the stages hold all the launches, and the windows fit them.
Status verifySlices(const LaunchPlan &plan);

/// Those that can be shared out, whatever the selection.
int64_t countAllSlices(const Slices &slices);

/// What a target does for runSlices.
struct SliceRunner {
  /// Starts the launch at a position, with the frame's arguments.
  std::function<Status(size_t)> launch;
  /// Returns when all that has been started is done.
  std::function<Status()> wait;
};

/// Runs the frame's plan, which is sliced.
Status runSlices(Frame &frame, const SliceRunner &runner);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_SLICES_H
