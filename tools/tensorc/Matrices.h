//===- Matrices.h - Sparse operands and results -----------------*- C++ -*-===//

#ifndef TENSORC_TOOLS_TENSORC_MATRICES_H
#define TENSORC_TOOLS_TENSORC_MATRICES_H

#include "tensorc/Sparse.h"
#include "tools/tensorc/Commands.h"
#include "tools/tensorc/Inputs.h"
#include "tools/tensorc/Outputs.h"

namespace tensorc::cli {

bool namesMatrixMarket(llvm::StringRef path);
bool hasSparse(std::span<const Operand> operands);

Result<Plan> prepareSparse(const EinsumRequest &request,
                           std::span<const Operand> operands);
Status explainSparse(EinsumRequest request, std::span<const Operand> operands,
                     bool asJson);

/// Removes the sparse operands, and gives them the dtypes that `plan` takes.
Result<std::vector<sparse::Matrix>> takeMatrices(std::vector<Operand> &operands,
                                                 const Plan &plan);

Result<reference::Array> makeDense(const sparse::Matrix &a);

/// Writes row-major results and then sparse ones, each in the form that its
/// file's name asks for. With no `paths`, it prints them.
Status deliver(std::vector<reference::Array> dense,
               std::span<const sparse::Matrix> matrices,
               std::span<const std::string> paths, OutputFiles &files);

} // namespace tensorc::cli

#endif // TENSORC_TOOLS_TENSORC_MATRICES_H
