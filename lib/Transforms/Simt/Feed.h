//===- Feed.h - How factors get into a ring of stages -----------*- C++ -*-===//

#ifndef TENSORC_LIB_TRANSFORMS_SIMT_FEED_H
#define TENSORC_LIB_TRANSFORMS_SIMT_FEED_H

#include "dialects/Simt/SimtOps.h"

#include "mlir/IR/IRMapping.h"

namespace tensorc::simt {

/// A load that only a loop's products use.
struct Fetched {
  tile::LoadOp load;
  ShareOp share;
  mlir::Value ring;
};

/// Builds the ops by which a loop's factors arrive. A `step` is an i32 that
/// counts iterations, and uses the stage `step % stages`.
class Feed {
public:
  /// By TMA if tensor maps can describe all `factors`, and else by cp.async.
  static std::unique_ptr<Feed> create(mlir::ImplicitLocOpBuilder &b,
                                      llvm::ArrayRef<Fetched> factors,
                                      int64_t stages);
  virtual ~Feed() = default;

  /// The values of an iteration that `start` needs.
  virtual llvm::SmallVector<mlir::Value> inputs() = 0;

  /// Before the loop, once the rings exist.
  virtual void open() {}
  /// Starts the copies of a step, whose inputs `values` has.
  virtual void start(mlir::Value step, const mlir::IRMapping &values) = 0;
  /// Follows each `start`, and stands in for those past the last iteration.
  virtual void commit() {}
  virtual void await(mlir::Value step) = 0;
  /// This thread is done with a step, which may be -1. If the next `start`
  /// `comesFirst`, no `await` lies between.
  virtual void release(mlir::Value step, bool comesFirst) = 0;
  virtual void close() = 0;

  mlir::Value stageOf(Fetched factor, mlir::Value step) const;

protected:
  Feed(mlir::ImplicitLocOpBuilder &b, llvm::ArrayRef<Fetched> factors,
       int64_t stages)
      : b(b), factors(factors), stages(stages) {}

  llvm::SmallVector<mlir::Value> rings() const;

  mlir::ImplicitLocOpBuilder &b;
  llvm::ArrayRef<Fetched> factors;
  int64_t stages;
};

} // namespace tensorc::simt

#endif // TENSORC_LIB_TRANSFORMS_SIMT_FEED_H
