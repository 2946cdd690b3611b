//===- Matrices.cpp - Sparse operands and results -------------------------===//

#include "tools/tensorc/Matrices.h"

#include "runtime/Errors.h"
#include "tensorc/SparseEinsum.h"
#include "tools/tensorc/Memory.h"

#include "llvm/Support/JSON.h"

using namespace tensorc;
using namespace tensorc::cli;
using reference::Array;
using sparse::Matrix;

static constexpr int64_t kPrintedEntries = 8;

bool cli::namesMatrixMarket(llvm::StringRef path) {
  return path.ends_with_insensitive(".mtx");
}

bool cli::hasSparse(std::span<const Operand> operands) {
  return std::ranges::any_of(operands, &Operand::isSparse);
}

Result<Plan> cli::prepareSparse(const EinsumRequest &request,
                                std::span<const Operand> operands) {
  std::vector<sparse::OperandType> types;
  types.reserve(operands.size());
  for (const Operand &operand : operands)
    types.push_back({operand.type(), operand.isSparse()});
  return sparse::prepareEinsum(request.expression, types, std::nullopt,
                               request.options);
}

Status cli::explainSparse(EinsumRequest request,
                          std::span<const Operand> operands, bool asJson) {
  if (request.options.compile.target == Target::Cuda &&
      request.options.compile.arch.empty() && !hasGpu())
    request.options.compile.arch = "sm_90a";
  TC_TRY_LET(plan, prepareSparse(request, operands));
  if (asJson)
    llvm::outs() << llvm::json::Value(llvm::json::Object{
                        {"target", std::string(toString(plan.target()))},
                        {"plan", plan.explain()}})
                 << "\n";
  else
    llvm::outs() << plan.explain();
  return {};
}

Result<std::vector<Matrix>> cli::takeMatrices(std::vector<Operand> &operands,
                                              const Plan &plan) {
  std::vector<TensorType> wanted = sparse::inputsOf(plan);
  if (size_t count = std::ranges::count_if(operands, &Operand::isSparse);
      count != wanted.size())
    return invalidArgument("the program takes ", wanted.size(),
                           " sparse operand(s), but got ", count);
  std::vector<Matrix> matrices;
  for (const Operand &operand : operands) {
    if (!operand.isSparse())
      continue;
    const Matrix &a = operand.matrix();
    DType dtype = wanted[matrices.size()].dtype;
    TC_TRY_LET(typed, dtype == a.view().dtype
                          ? a
                          : copy(a, {}, dtype, a.view().indexType));
    matrices.push_back(typed);
  }
  std::erase_if(operands, std::mem_fn(&Operand::isSparse));
  return matrices;
}

static TensorType typeOf(const Matrix &a) {
  return {a.view().dtype, {a.view().shape[0], a.view().shape[1]}};
}

Result<Array> cli::makeDense(const Matrix &a) {
  TC_TRY(checkMemory(reference::footprint(typeOf(a)),
                     "a dense " + toString(typeOf(a))));
  TC_TRY_LET(array, Array::allocate(typeOf(a)));
  TC_TRY(toDense(a, array.view()));
  return std::move(array);
}

/// Its type and first entries. `a` is Coo.
static void printEntries(llvm::raw_ostream &out, const Matrix &a) {
  const sparse::View &view = a.view();
  out << toString(typeOf(a)) << ", sparse with " << view.entries
      << " entries\n";
  auto index = [&](int axis, int64_t position) -> int64_t {
    TensorView indices{view.indices[axis], view.indexType};
    return static_cast<int64_t>(
        reference::load(view.indexType, reference::addressOf(indices, position))
            .real());
  };
  for (int64_t position = 0; position < std::min(view.entries, kPrintedEntries);
       ++position)
    out << "[" << index(0, position) << "," << index(1, position) << "]  "
        << formatElement({view.values, view.dtype}, position) << "\n";
  if (view.entries > kPrintedEntries)
    out << "...\n";
}

Status cli::deliver(std::vector<Array> dense, std::span<const Matrix> matrices,
                    std::span<const std::string> paths, OutputFiles &files) {
  if (paths.empty()) {
    for (const Array &result : dense)
      printCompactly(llvm::outs(), result.view());
    for (const Matrix &result : matrices) {
      TC_TRY_LET(coordinates, convert(result, sparse::Format::Coo));
      printEntries(llvm::outs(), coordinates);
    }
    return {};
  }

  size_t denseCount = dense.size();
  dense.resize(paths.size());
  std::vector<std::string> texts(paths.size());
  for (size_t index = 0; index < paths.size(); ++index) {
    const Matrix *a =
        index < denseCount ? nullptr : &matrices[index - denseCount];
    if (namesMatrixMarket(paths[index])) {
      TC_TRY_LET(text, a ? writeMatrixMarket(*a)
                         : sparse::writeMatrixMarket(dense[index].view()));
      texts[index] = std::move(text);
    } else if (a) {
      TC_TRY_LET(array, makeDense(*a));
      dense[index] = std::move(array);
    }
  }
  return files.commit([&](llvm::raw_ostream &out, size_t index) {
    if (texts[index].empty())
      writeNpy(out, dense[index].view());
    else
      out << texts[index];
  });
}
