//===- Schedule.h - New ways to map a nest onto a GPU -----------*- C++ -*-===//
//
// Fusion leaves *nests*, each of which becomes one kernel. A nest means
//
//   for each index p of the parallel modes:
//     sums = identities
//     for each index r of the reduced modes, in any order and grouping:
//       sums = combine(sums, term(p, r))
//     finish(p, sums)
//
// A schedule decides which thread does what. It need not know what was fused
// into the terms and the finish.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_COMPILER_SCHEDULE_H
#define TENSORC_COMPILER_SCHEDULE_H

#include "tensorc/Status.h"

#include "mlir/IR/Builders.h"

#include <memory>

namespace tensorc::compiler {

/// A nest's shape. "mk,k->m" with m = 128 and k = 32 has the parallel modes
/// {128}, the reduced ones {32}, and factors with the strides {32, 1} and
/// {0, 1}.
struct NestInfo {
  struct Access {
    mlir::Type element;
    /// In elements, along the parallel modes and then the reduced ones.
    llvm::SmallVector<int64_t> strides;
  };

  llvm::SmallVector<int64_t> parallel, reduced;
  /// What a term reads, and what the finish reads and writes.
  llvm::SmallVector<Access> factors, extras, outputs;
  /// None for pointwise work. Several if, say, a maximum carries its index.
  llvm::SmallVector<mlir::Type> sums;
};

struct Launch {
  /// What `explain` shows as the kernel's schedule.
  std::string description;
  int64_t blocks = 0;
  int64_t threads = 0;
  int64_t sharedBytes = 0;
};

/// Builds the parts of one nest's kernel, wherever `builder()` stands. All
/// numbers are i64, and indices must be within their modes.
class NestBuilder {
public:
  using Values = llvm::SmallVector<mlir::Value>;

  /// For ops of arith, math, scf, gpu and nvvm.
  virtual mlir::ImplicitLocOpBuilder &builder() = 0;
  virtual mlir::Value blockId() = 0;
  virtual mlir::Value threadId() = 0;

  /// Shared memory, as an array of the value's type.
  virtual mlir::Value loadShared(mlir::Type type, mlir::Value position) = 0;
  virtual void storeShared(mlir::Value value, mlir::Value position) = 0;
  virtual void barrier() = 0;

  /// These three are for nests with sums.
  virtual Values identities() = 0;
  virtual Values term(mlir::ValueRange parallel, mlir::ValueRange reduced) = 0;
  virtual Values combine(mlir::ValueRange first, mlir::ValueRange second) = 0;
  /// Computes and stores the outputs. Just one thread must, for each index.
  virtual void finish(mlir::ValueRange parallel, mlir::ValueRange sums) = 0;

protected:
  ~NestBuilder() = default;
};

/// Several threads may use one schedule at once.
class Schedule {
public:
  virtual ~Schedule() = default;

  /// Nothing leaves the nest to the other schedules. `arch` is such as "sm_80".
  virtual std::optional<Launch> match(const NestInfo &nest,
                                      llvm::StringRef arch) const = 0;
  /// Builds the kernel of a nest for which `match` gave `launch`.
  virtual void emit(const NestInfo &nest, const Launch &launch,
                    NestBuilder &kernel) const = 0;
};

/// For a plugin's callback. Schedules are asked in the order of these calls,
/// and before tensorc's own.
TENSORC_API void addSchedule(mlir::DialectRegistry &registry,
                             std::unique_ptr<const Schedule> schedule);

} // namespace tensorc::compiler

#endif // TENSORC_COMPILER_SCHEDULE_H
