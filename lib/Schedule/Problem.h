//===- Problem.h - A kernel's work as plain data ----------------*- C++ -*-===//
//
// What the cost models see of a plan.nest. "mk,kn->mn" with m = 128, n = 64
// and k = 32 has the extents {128, 64, 32}, of which the first two are
// parallel; its factors have the strides {32, 0, 1} and {0, 1, 64}, and its
// output {64, 1, 0}.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_SCHEDULE_PROBLEM_H
#define TENSORC_LIB_SCHEDULE_PROBLEM_H

#include "runtime/Size.h"
#include "tensorc/Tensor.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace tensorc {
enum class Precision;
} // namespace tensorc

namespace tensorc::schedule {

/// One number for each mode.
using PerMode = llvm::SmallVector<int64_t, 8>;
/// Extents or strides, of which some may be dynamic. The number for such a one
/// is a hint: typical, at least 3, and divisible by no power of two that the
/// size itself may lack. Cost models and vector widths need no more than that.
struct Hinted : PerMode {
  // SmallVector has a member of this name.
  using Size = tensorc::Size;
  using PerMode::PerMode;
  Hinted(PerMode numbers) : PerMode(std::move(numbers)) {}
  static Hinted from(llvm::ArrayRef<Size> sizes);

  Size exact(unsigned mode) const {
    return sizes.empty() ? (*this)[mode] : sizes[mode];
  }
  bool isStatic(unsigned mode) const {
    return sizes.empty() || sizes[mode].isStatic();
  }
  bool isStatic(llvm::ArrayRef<unsigned> modes) const;

private:
  /// Empty if all are static.
  std::vector<Size> sizes;
};

/// Some modes, the one that varies fastest first.
using ModeOrder = llvm::SmallVector<unsigned, 8>;

/// One buffer that a kernel reads or writes.
struct Operand {
  int64_t elementBytes = 0;
  Hinted strides;
  /// In bytes, of the element at index zero.
  int64_t alignment = 0;
  /// Whether it is in no memory, and each element is its own offset.
  bool isIota = false;
};

/// Marks a reduction whose term is a product of one value from each of two
/// factors, and whose combiner is the matching sum.
struct Product {
  /// The narrowest type that holds both values exactly: F16 for halves that
  /// are extended and multiplied in F32. Integers count as signed.
  DType operandType = DType::F32;
  /// Whether each factor's elements are converted on their way to that type.
  bool converts[2] = {false, false};
  /// Each factor's type in memory, if what is multiplied is nothing but the
  /// stored element, widened exactly to a float or an integer as it is one.
  /// Integers that are extended with zeros count as unsigned here.
  std::optional<DType> storedTypes[2] = {};
};

struct Problem {
  /// The parallel modes, then the reduced ones.
  Hinted extents;
  unsigned parallelModes = 0;
  llvm::SmallVector<Operand, 2> factors;
  llvm::SmallVector<Operand, 2> extras;
  llvm::SmallVector<Operand, 1> outputs;
  /// Zero if nothing is combined.
  int64_t accumulatorBytes = 0;
  /// About how many instructions a reduction spends on each finished sum.
  int64_t finishInstructions = 0;
  std::optional<Product> product;
  /// How far a product of f32 may be rounded.
  Precision precision = {};
  /// Whether reductions and scans along the reduced modes stand in the midst of
  /// pointwise work. There are no factors then.
  bool rowwise = false;
  bool hasScan = false;

  /// Whether some extent, stride or offset is only known at run time.
  bool isDynamic = false;

  bool isStatic() const { return !isDynamic; }
  bool isPointwise() const { return accumulatorBytes == 0 && !rowwise; }
  /// Whether this is pointwise along one dynamic mode. Vectors then need not
  /// divide the extent, since single elements finish the job.
  bool hasTail() const {
    return isPointwise() && modes() == 1 && !extents.isStatic(0);
  }
  bool isReduced(unsigned mode) const { return mode >= parallelModes; }
  unsigned modes() const { return extents.size(); }

  ModeOrder parallel() const;
  ModeOrder reduced() const;
  ModeOrder all() const;
  /// The factors, extras and outputs.
  llvm::SmallVector<const Operand *> operands() const;
  /// The bytes of `operand` that the kernel touches.
  double footprint(const Operand &operand) const;
  /// The operand with the greatest footprint; an output wins a tie.
  const Operand &largest() const;
  const Operand &largestFactor() const;
  /// The most elements along `mode`, a power of two that divides `count`, that
  /// one aligned access of at most 16 bytes to `operand` can move.
  int64_t accessWidth(const Operand &operand, unsigned mode,
                      int64_t count) const;
};

/// The widest load or store of one thread.
inline constexpr int64_t kVectorBytes = 16;
/// The unit in which L2 is read and written.
inline constexpr int64_t kSectorBytes = 32;
inline constexpr int64_t kWarpSize = 32;

/// "128x64 sum 32".
std::string toString(const Problem &problem);

/// The product of `sizes` over `modes`.
int64_t volume(const PerMode &sizes, llvm::ArrayRef<unsigned> modes);

/// `modes` by growing stride in `operand`, with those it broadcasts last.
ModeOrder memoryOrder(const Operand &operand, ModeOrder modes);

inline int64_t ceilDiv(int64_t a, int64_t b) { return a / b + (a % b != 0); }
inline int64_t roundUp(int64_t a, int64_t b) { return ceilDiv(a, b) * b; }

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_PROBLEM_H
