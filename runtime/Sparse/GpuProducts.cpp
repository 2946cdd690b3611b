//===- GpuProducts.cpp - Sparse with dense by cuSPARSE --------------------===//

#include "runtime/Sparse/Cusparse.h"
#include "runtime/Sparse/Gpu.h"

#include <algorithm>

using namespace tensorc;
using namespace tensorc::sparse;
using gpu::Analyses;
using gpu::Analysis;

/// With more columns, SpMM silently gives zeros before cuSPARSE 12.7.20.
static constexpr int64_t kMostColumns = 1048560;
/// From 2^31 entries, SpMV and SpMM fail in some releases, even with i64.
static constexpr int64_t kMostEntries = (int64_t(1) << 31) - (1 << 20);

struct gpu::Analysis {
  Status describeOperands(const Stored &a, bool conjugateMatrix, const Dense &x,
                          bool conjugateDense, const Dense &y);
  Status pointAt(const Dense &x, const Dense &y) const;

  DenseLayout xLayout, yLayout;
  bool onVectors = false;
  cusparseOperation_t onMatrix = kAsItIs, onDense = kAsItIs;
  Block buffer;
  SparseDescriptor matrix;
  VectorDescriptor xVector, yVector;
  MatrixDescriptor xMatrix, yMatrix;
  Descriptor<cusparseSpSVDescr_t, &Cusparse::cusparseSpSV_destroyDescr>
      vectorSolve;
  Descriptor<cusparseSpSMDescr_t, &Cusparse::cusparseSpSM_destroyDescr>
      matrixSolve;
};

static cusparseOperation_t transposition(bool conjugate) {
  return conjugate ? CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE
                   : CUSPARSE_OPERATION_TRANSPOSE;
}

/// cuSPARSE sees A by rows and X in Y's order, transposed if need be.
Status Analysis::describeOperands(const Stored &a, bool conjugateMatrix,
                                  const Dense &x, bool conjugateDense,
                                  const Dense &y) {
  xLayout = x;
  yLayout = y;
  onMatrix = a.major() == 0 ? kAsItIs : transposition(conjugateMatrix);
  TC_TRY(describe(a.byRows(), matrix));
  onVectors = x.isVector() && y.isVector();
  if (onVectors) {
    TC_TRY(describe(x, xVector));
    return describe(y, yVector);
  }
  onDense = x.rowMajor == y.rowMajor ? kAsItIs : transposition(conjugateDense);
  TC_TRY(describe(onDense == kAsItIs ? x : x.transposed(), xMatrix));
  return describe(y, yMatrix);
}

Status Analysis::pointAt(const Dense &x, const Dense &y) const {
  if (onVectors) {
    TC_CUSPARSE(cusparseDnVecSetValues, xVector, x.data);
    TC_CUSPARSE(cusparseDnVecSetValues, yVector, y.data);
  } else {
    TC_CUSPARSE(cusparseDnMatSetValues, xMatrix, x.data);
    TC_CUSPARSE(cusparseDnMatSetValues, yMatrix, y.data);
  }
  return {};
}

static std::shared_ptr<Analysis>
find(const Analyses *kept, const DenseLayout &x, const DenseLayout &y) {
  if (kept)
    for (const std::shared_ptr<Analysis> &analysis : *kept)
      if (analysis->xLayout == x && analysis->yLayout == y)
        return analysis;
  return nullptr;
}

/// Calls `work(x, y)` with aligned copies in place of operands that are not.
/// One with gaps stays: its rows or columns cannot all be aligned anyway.
template <typename Work>
static Status withAligned(Context &context, const Dense &x, const Dense &y,
                          Work work) {
  auto align = [&](const Dense &operand) -> Result<Dense> {
    return gpu::isAligned(operand.data) || operand.hasGaps()
               ? operand
               : context.duplicate(operand);
  };
  TC_TRY_LET(input, align(x));
  TC_TRY_LET(output, align(y));
  TC_TRY(work(input, output));
  return output.data == y.data ? Status()
                               : context.copy(y.data, output.data, y.bytes());
}

static Status multiplyAtOnce(Context &context, Number alpha, const Stored &a,
                             const Dense &x, Number beta, const Dense &y,
                             const ProductOptions &options, Analyses *kept) {
  TC_TRY_LET(handle, context.handle());
  std::shared_ptr<Analysis> analysis = find(kept, x, y);
  bool isNew = !analysis;
  if (isNew) {
    analysis = std::make_shared<Analysis>();
    TC_TRY(analysis->describeOperands(a, options.conjugateMatrix, x,
                                      options.conjugateDense, y));
  } else {
    TC_TRY(analysis->pointAt(x, y));
  }

  Analysis &call = *analysis;
  Coefficient first(alpha, a.dtype), second(beta, a.dtype);
#define SPMV(function, last)                                                   \
  TC_CUSPARSE(                                                                 \
      function, handle, call.onMatrix, first.address(), call.matrix,           \
      call.xVector, second.address(), call.yVector, cudaTypeOf(a.dtype),       \
      options.repeatable ? CUSPARSE_SPMV_CSR_ALG2 : CUSPARSE_SPMV_ALG_DEFAULT, \
      last)
#define SPMM(function, last)                                                   \
  TC_CUSPARSE(function, handle, call.onMatrix, call.onDense, first.address(),  \
              call.matrix, call.xMatrix, second.address(), call.yMatrix,       \
              cudaTypeOf(a.dtype),                                             \
              options.repeatable ? CUSPARSE_SPMM_CSR_ALG3                      \
                                 : CUSPARSE_SPMM_ALG_DEFAULT,                  \
              last)
  if (isNew) {
    size_t bytes = 0;
    if (call.onVectors)
      SPMV(cusparseSpMV_bufferSize, &bytes);
    else
      SPMM(cusparseSpMM_bufferSize, &bytes);
    TC_TRY_LET(buffer, context.allocate(bytes));
    call.buffer = buffer;
    // What is made during capture belongs to the graph, and has not run.
    if (kept && !context.isCapturing()) {
      if (call.onVectors && a.format == Format::Csr)
        SPMV(cusparseSpMV_preprocess, buffer.get());
      kept->push_back(analysis);
    }
  }
  if (call.onVectors)
    SPMV(cusparseSpMV, call.buffer.get());
  else
    SPMM(cusparseSpMM, call.buffer.get());
#undef SPMV
#undef SPMM
  return {};
}

/// Some rows of a Csr matrix with i64 indices, whose `offsets` are on the host.
static Result<Stored> cutBand(Context &context, const Stored &a,
                              std::span<const int64_t> offsets) {
  int64_t first = offsets.front();
  std::vector<int64_t> rebased(offsets.begin(), offsets.end());
  for (int64_t &offset : rebased)
    offset -= first;
  Stored outline{{Format::Csr,
                  a.dtype,
                  a.indexType,
                  {std::ssize(offsets) - 1, a.shape[1]},
                  0,
                  {rebased.data()}},
                 Order::ByRows};
  TC_TRY_LET(band, context.place(outline));
  band.entries = rebased.back();
  band.indices[1] =
      static_cast<std::byte *>(a.indices[1]) + first * byteWidth(a.indexType);
  band.values = static_cast<std::byte *>(a.values) + first * byteWidth(a.dtype);
  for (int array : {1, Stored::kValues})
    if (!gpu::isAligned(band.array(array)))
      TC_TRY(context.duplicate(band, array));
  return band;
}

static Status multiplyInBands(Context &context, Number alpha, const Stored &a,
                              const Dense &x, Number beta, const Dense &y,
                              const ProductOptions &options) {
  Stored whole = a.byRows();
  TC_TRY_LET(local, context.fetch(whole, /*arrays=*/1));
  std::span offsets(static_cast<const int64_t *>(local.indices[0]),
                    whole.shape[0] + 1);
  TC_TRY(gpu::scale(context, beta, y));
  for (int64_t first = 0, end = 0; first < whole.shape[0]; first = end) {
    end = std::ranges::upper_bound(offsets, offsets[first] + kMostEntries) -
          offsets.begin() - 1;
    if (end == first)
      return invalidArgument("cuSPARSE takes ", kMostEntries,
                             " entries in one row or column, but number ",
                             first, " has more");
    int64_t count = end - first;
    TC_TRY_LET(band,
               cutBand(context, whole, offsets.subspan(first, count + 1)));
    if (band.entries == 0)
      continue;
    TC_TRY(a.major() == 0
               ? gpu::multiply(context, alpha, band, x, 1,
                               y.sliceRows(first, count), options, nullptr)
               : gpu::multiply(context, alpha, band.transposed(),
                               x.sliceRows(first, count), 1, y, options,
                               nullptr));
  }
  return {};
}

Status gpu::multiply(Context &context, Number alpha, const Stored &a,
                     const Dense &x, Number beta, const Dense &y,
                     const ProductOptions &options, Analyses *kept) {
  if (a.entries > kMostEntries && a.indexType == DType::I64 &&
      a.format != Format::Coo)
    return multiplyInBands(context, alpha, a, x, beta, y, options);
  // Even slices leave no single column over.
  int64_t slices = (y.columns + kMostColumns - 1) / kMostColumns;
  for (int64_t first = 0, count = 0; slices > 0; first += count, --slices) {
    count = (y.columns - first) / slices;
    TC_TRY(withAligned(context, x.sliceColumns(first, count),
                       y.sliceColumns(first, count),
                       [&](const Dense &input, const Dense &output) {
                         return multiplyAtOnce(context, alpha, a, input, beta,
                                               output, options, kept);
                       }));
  }
  return {};
}

/// cuSPARSE cannot be trusted with a matrix that has no entries, so this
/// multiplies by one that has a single zero, at row 0 and column 0.
Status gpu::scale(Context &context, Number beta, const Dense &y) {
  if (beta == 1.0 || y.isEmpty())
    return {};
  if (beta == 0.0 && !y.hasGaps())
    return context.clear(y.data, y.bytes());
  TC_TRY_LET(block,
             context.zeros(y.columns * byteWidth(y.dtype) + sizeof(int64_t)));
  void *zeros = block.get();
  Stored nothing{{Format::Coo,
                  y.dtype,
                  indexTypeFor(y.rows),
                  {y.rows, 1},
                  1,
                  {zeros, zeros},
                  zeros},
                 Order::ByRows};
  return multiply(context, 1, nothing,
                  {{y.dtype, 1, y.columns, y.rowMajor}, zeros}, beta, y, {},
                  nullptr);
}

static Status chooseTriangle(const Analysis &call,
                             const SolveOptions &options) {
  cusparseFillMode_t fill = options.lower == (call.onMatrix == kAsItIs)
                                ? CUSPARSE_FILL_MODE_LOWER
                                : CUSPARSE_FILL_MODE_UPPER;
  cusparseDiagType_t diagonal = options.unitDiagonal
                                    ? CUSPARSE_DIAG_TYPE_UNIT
                                    : CUSPARSE_DIAG_TYPE_NON_UNIT;
  TC_CUSPARSE(cusparseSpMatSetAttribute, call.matrix, CUSPARSE_SPMAT_FILL_MODE,
              &fill, sizeof(fill));
  TC_CUSPARSE(cusparseSpMatSetAttribute, call.matrix, CUSPARSE_SPMAT_DIAG_TYPE,
              &diagonal, sizeof(diagonal));
  return {};
}

static Status solveAtOnce(Context &context, Number alpha, const Stored &a,
                          const Dense &x, const Dense &y,
                          const SolveOptions &options, Analyses *kept) {
  TC_TRY_LET(handle, context.handle());
  std::shared_ptr<Analysis> analysis = find(kept, x, y);
  bool isNew = !analysis;
  if (isNew) {
    TC_TRY(context.refuseCapture("analysing a triangular matrix"));
    analysis = std::make_shared<Analysis>();
    TC_TRY(analysis->describeOperands(a, options.conjugateMatrix, x, false, y));
    TC_TRY(chooseTriangle(*analysis, options));
  } else {
    TC_TRY(analysis->pointAt(x, y));
  }

  Analysis &call = *analysis;
  Coefficient factor(alpha, a.dtype);
#define SPSV(function, ...)                                                    \
  TC_CUSPARSE(function, handle, call.onMatrix, factor.address(), call.matrix,  \
              call.xVector, call.yVector, cudaTypeOf(a.dtype),                 \
              CUSPARSE_SPSV_ALG_DEFAULT,                                       \
              call.vectorSolve __VA_OPT__(, ) __VA_ARGS__)
#define SPSM(function, ...)                                                    \
  TC_CUSPARSE(function, handle, call.onMatrix, call.onDense, factor.address(), \
              call.matrix, call.xMatrix, call.yMatrix, cudaTypeOf(a.dtype),    \
              CUSPARSE_SPSM_ALG_DEFAULT,                                       \
              call.matrixSolve __VA_OPT__(, ) __VA_ARGS__)
  if (isNew) {
    size_t bytes = 0;
    if (call.onVectors) {
      TC_CUSPARSE(cusparseSpSV_createDescr, call.vectorSolve.place());
      SPSV(cusparseSpSV_bufferSize, &bytes);
    } else {
      TC_CUSPARSE(cusparseSpSM_createDescr, call.matrixSolve.place());
      SPSM(cusparseSpSM_bufferSize, &bytes);
    }
    TC_TRY_LET(buffer, context.allocate(bytes));
    call.buffer = buffer;
    if (call.onVectors)
      SPSV(cusparseSpSV_analysis, buffer.get());
    else
      SPSM(cusparseSpSM_analysis, buffer.get());
    if (kept)
      kept->push_back(analysis);
  }
  // Some releases read the output, so that a NaN there would spread.
  TC_TRY(gpu::scale(context, 0, y));
  if (call.onVectors)
    SPSV(cusparseSpSV_solve);
  else
    SPSM(cusparseSpSM_solve);
#undef SPSV
#undef SPSM
  return {};
}

Status gpu::solve(Context &context, Number alpha, const Stored &a,
                  const Dense &x, const Dense &y, const SolveOptions &options,
                  Analyses *kept) {
  return withAligned(
      context, x, y, [&](const Dense &input, const Dense &output) {
        return solveAtOnce(context, alpha, a, input, output, options, kept);
      });
}

Status gpu::addSamples(Context &context, Number alpha, const Dense &x,
                       const Dense &y, const Stored &c) {
  TC_TRY_LET(handle, context.handle());
  MatrixDescriptor left, right;
  SparseDescriptor result;
  TC_TRY(describe(x, left));
  TC_TRY(describe(y, right));
  TC_TRY(describe(c, result));
  Coefficient factor(alpha, c.dtype), one(1, c.dtype);
#define SDDMM(function, last)                                                  \
  TC_CUSPARSE(function, handle, kAsItIs, kAsItIs, factor.address(), left,      \
              right, one.address(), result, cudaTypeOf(c.dtype),               \
              CUSPARSE_SDDMM_ALG_DEFAULT, last)
  size_t bytes = 0;
  SDDMM(cusparseSDDMM_bufferSize, &bytes);
  TC_TRY_LET(buffer, context.allocate(bytes));
  SDDMM(cusparseSDDMM, buffer.get());
#undef SDDMM
  return {};
}
