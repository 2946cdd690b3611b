//===- SparseExecutable.h - Running a plan with sparse steps ----*- C++ -*-===//

#ifndef TENSORC_RUNTIME_SPARSE_SPARSEEXECUTABLE_H
#define TENSORC_RUNTIME_SPARSE_SPARSEEXECUTABLE_H

#include "runtime/Executable.h"

namespace tensorc::runtime {

/// Gives the plan of the module's entry with that number.
using StagePlanner = std::function<Result<Plan>(size_t entry)>;

/// For an entry whose steps are a SparseProgram.
Result<Plan> makeSparsePlan(const CompiledModule &module, size_t entry,
                            const StagePlanner &planStage);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_SPARSE_SPARSEEXECUTABLE_H
