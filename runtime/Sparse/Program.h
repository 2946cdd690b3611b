//===- Program.h - The steps of a plan with sparse matrices -----*- C++ -*-===//
//
// Nothing fuses across a sparse operation, so the dense work between two of
// them is a *stage*: another entry of the module, which users do not see. The
// plan itself lists the dense operands, and has no launches. Its steps are
// text, as schedules are. For relu(A^T (2 x)):
//
//   arguments -> %0:csr:4x3xf32 %1:dense:4xf32
//   stage "main/0" %1 -> %2:dense:4xf32
//   product %0' %2 -> %3:dense:3xf32
//   stage "main/1" %3 -> %4:dense:3xf32
//   results %4 ->
//
// The mark transposes a value. A dense one counts as a matrix with a row for
// each index of its first axis or, with the mark, of its last.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_RUNTIME_SPARSE_PROGRAM_H
#define TENSORC_RUNTIME_SPARSE_PROGRAM_H

#include "runtime/LaunchPlan.h"

namespace tensorc::runtime {

struct SparseProgram {
  struct Value {
    /// The first three are sparse::Format's. A result gets its format; an
    /// argument may come in any.
    enum Kind : uint8_t { Csr, Csc, Coo, Dense, Scalar };

    bool isSparse() const { return kind < Dense; }

    Kind kind = Dense;
    /// A dense value that is no argument and no result is row-major.
    TensorType type;
  };

  struct Step {
    enum Kind : uint8_t {
      Stage,
      /// A, X -> A X
      Product,
      /// C, X, Y -> each entry of C times that element of X Y^T
      Sample,
      /// A, B -> A B
      SparseProduct,
      /// To the result's format and dtype.
      Convert,
      ToDense,
      FromDense,
    };

    Kind kind = Stage;
    std::vector<int64_t> operands, results;
    /// A bit for each operand and then the result. A stage has none.
    uint8_t transposed = 0;
    std::string stage;
  };

  /// Whether a plan's steps are such a program.
  static bool isIn(const LaunchPlan &plan);
  /// Also checks that the steps fit each other, and the plan's operands.
  static Result<SparseProgram> parse(const LaunchPlan &plan);
  std::vector<std::string> print() const;

  /// In the order of their definitions.
  std::vector<Value> values;
  /// The arguments are the first so many values.
  int64_t arguments = 0;
  std::vector<Step> steps;
  std::vector<int64_t> results;
};

/// Between an entry's name and the number of one of its stages.
inline constexpr char kStageSeparator = '/';

/// Whether some step of another entry is this one.
bool isStage(const LaunchPlan &entry, const CompiledModule &module);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_SPARSE_PROGRAM_H
