//===- Nest.h - A nest as a value that passes can edit ----------*- C++ -*-===//
//
// Passes read a plan.nest into a Nest, derive new ones from it as plain data,
// and build those in its place. A Nest read from an op copies that op's regions
// when it is built, so the op must be erased last.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_TRANSFORMS_PLAN_NEST_H
#define TENSORC_LIB_TRANSFORMS_PLAN_NEST_H

#include "dialects/Plan/PlanOps.h"
#include "dialects/Tc/Formulas.h"
#include "lib/Schedule/Problem.h"

#include <functional>

namespace tensorc::plan {

using schedule::PerMode;

/// A buffer with the fields of its AccessAttr.
struct Access {
  mlir::Value buffer;
  mlir::Type element;
  SizeList strides;
  Size offset;
  unsigned alignment = 0;

  /// Moves the offset, and keeps what is still known of the alignment.
  void advance(const Size &elements);
};

/// The shape and the strides of an argument or a memref.alloc.
struct BufferSizes {
  SizeList shape, strides;

  static BufferSizes of(mlir::Value buffer);
  /// `formulas` are null for a static buffer.
  static BufferSizes fromFormulas(mlir::MemRefType type,
                                  mlir::Attribute formulas,
                                  mlir::Operation *owner);
};

/// Makes a row-major intermediate.
mlir::Value allocateBuffer(mlir::OpBuilder &builder, mlir::Location location,
                           mlir::Type element, const SizeList &shape);

Size getAllocatedBytes(mlir::Value intermediate);

/// Whether every extent, stride and offset of `op` is a plain number. If not,
/// the op's own are only typical ones, and Nest::read has the true sizes.
inline bool isStatic(NestOp op) { return !op->hasAttr(tc::kFormulasAttr); }

using Values = llvm::SmallVector<mlir::Value, 2>;
/// Builds the ops of a region from its arguments, and returns what it yields.
using Body = std::function<Values(mlir::OpBuilder &, mlir::ValueRange)>;

/// The body that yields its arguments.
Values passThrough(mlir::OpBuilder &builder, mlir::ValueRange arguments);

/// The body that repeats the one block of `region`.
Body copyOf(mlir::Region &region);

/// The body that yields `result` by repeating the ops of its block that it
/// needs, given `sources` as its arguments.
Body recomputing(mlir::Value result, mlir::ValueRange sources);

/// Fills the empty `region` with `body` and a plan.yield.
void buildRegion(mlir::Region &region, mlir::TypeRange arguments,
                 const Body &body);
/// Likewise, for a `body` that combines two tuples like `sums`.
void buildCombine(mlir::Region &region, mlir::ValueRange sums,
                  const Body &body);

/// See plan.nest for the meaning of each part.
struct Nest {
  /// The parallel modes, then the reduced ones.
  SizeList extents;
  unsigned parallelModes = 0;
  llvm::SmallVector<Access, 2> factors;
  llvm::SmallVector<Access, 2> extras;
  llvm::SmallVector<Access, 1> outputs;
  Values identities;
  Body term;
  Body combine;
  Body finish = passThrough;
  /// Whether `finish` holds a plan.scan, which fixes the order of the row.
  bool hasScan = false;

  static Nest read(NestOp op);
  NestOp build(mlir::OpBuilder &builder, mlir::Location location) const;

  unsigned modes() const { return extents.size(); }
  bool isReduction() const { return !identities.empty(); }
  bool isRowwise() const { return !isReduction() && modes() > parallelModes; }
  auto accesses() { return llvm::concat<Access>(factors, extras, outputs); }
  auto accesses() const {
    return llvm::concat<const Access>(factors, extras, outputs);
  }
  /// The position of the candidate that touches the most bytes of memory.
  unsigned findLargest(llvm::ArrayRef<Access> candidates) const;

  /// Adds a mode at `position` along which no access moves yet.
  void insertMode(unsigned position, const Size &extent, bool isParallel);
  /// Keeps only the modes in `order`, whose first `parallel` become parallel.
  void selectModes(llvm::ArrayRef<unsigned> order, unsigned parallel);
  /// The pointwise nest over the parallel modes that applies `finish` to sums
  /// that are already in memory.
  Nest finishFrom(const Access &sums) const;

  /// Allocates a row-major buffer with the modes in `axes` as its axes.
  Access allocate(mlir::OpBuilder &builder, mlir::Location location,
                  mlir::Type element, llvm::ArrayRef<unsigned> axes) const;
};

/// The modes from `begin` up to `end`.
inline llvm::SmallVector<unsigned> modeRange(unsigned begin, unsigned end) {
  return llvm::to_vector(llvm::seq(begin, end));
}

/// Sorts `modes` so that the largest stride comes first. A stride of zero
/// counts as largest, which leaves the last place to a mode that moves.
void sortByStride(llvm::MutableArrayRef<unsigned> modes, const Access &access);

} // namespace tensorc::plan

#endif // TENSORC_LIB_TRANSFORMS_PLAN_NEST_H
