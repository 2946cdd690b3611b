//===- GpuStructure.cpp - Making sparse matrices by cuSPARSE --------------===//

#include "runtime/Sparse/Cusparse.h"
#include "runtime/Sparse/Gpu.h"
#include "runtime/Sparse/Host.h"

using namespace tensorc;
using namespace tensorc::sparse;

using GeneralDescriptor =
    Descriptor<cusparseMatDescr_t, &Cusparse::cusparseDestroyMatDescr>;

static int *indicesOf(const Stored &a, int axis) {
  return static_cast<int *>(a.indices[axis]);
}

/// As TypedFunction takes them, whatever the dtype.
static float *numbersOf(const Stored &a) {
  return static_cast<float *>(a.values);
}

static Status allocate(const Context &context, Stored &a,
                       std::initializer_list<int> arrays) {
  for (int array : arrays) {
    TC_TRY_LET(block, context.allocate(a.bytes(array)));
    a.hold(array, std::move(block));
  }
  return {};
}

/// Sorted Csr with offsets of zero, whose entries are yet to be counted.
static Result<Stored> outline(const Context &context, DType dtype,
                              DType indexType, int64_t rows, int64_t columns) {
  Stored c{{Format::Csr,
            dtype,
            indexType,
            {rows, columns},
            0,
            {},
            nullptr,
            context.device},
           Order::ByRows};
  TC_TRY(context.duplicate(c, 0));
  return c;
}

/// Makes room for the entries that cuSPARSE has counted.
static Status makeRoom(const Context &context, Stored &c,
                       const SparseDescriptor &descriptor) {
  int64_t rows = 0, columns = 0;
  TC_CUSPARSE(cusparseSpMatGetSize, descriptor, &rows, &columns, &c.entries);
  if (c.entries < 0 || (c.indexType == DType::I32 && c.entries > INT32_MAX))
    return invalidArgument(
        "the result's count of entries overflows i32 indices; use i64");
  TC_TRY(allocate(context, c, {1, Stored::kValues}));
  if (c.entries > 0)
    TC_CUSPARSE(cusparseCsrSetPointers, descriptor, c.indices[0], c.indices[1],
                c.values);
  return {};
}

/// Coo to offsets along its major axis.
static Result<Stored> compress(Context &context, const Stored &a) {
  TC_TRY_LET(handle, context.handle());
  int axis = a.major();
  Stored result = a;
  result.format = axis == 0 ? Format::Csr : Format::Csc;
  TC_TRY(allocate(context, result, {axis}));
  TC_CUSPARSE(cusparseXcoo2csr, handle, indicesOf(a, axis), a.entries,
              a.shape[axis], indicesOf(result, axis), kFromZero);
  return result;
}

/// Csr to Coo.
static Result<Stored> expand(Context &context, const Stored &a) {
  TC_TRY_LET(handle, context.handle());
  Stored result = a;
  result.format = Format::Coo;
  TC_TRY(allocate(context, result, {0}));
  TC_CUSPARSE(cusparseXcsr2coo, handle, indicesOf(a, 0), a.entries, a.shape[0],
              indicesOf(result, 0), kFromZero);
  return result;
}

/// Csr to Csc, or the reverse.
static Result<Stored> flip(Context &context, const Stored &a) {
  TC_TRY_LET(handle, context.handle());
  Stored from = a.byRows(), to = from;
  to.format = Format::Csc;
  to.order = Order::ByColumns;
  TC_TRY(allocate(context, to, {0, 1, Stored::kValues}));
#define FLIP(function, last)                                                   \
  TC_CUSPARSE(function, handle, from.shape[0], from.shape[1], from.entries,    \
              from.values, indicesOf(from, 0), indicesOf(from, 1), to.values,  \
              indicesOf(to, 1), indicesOf(to, 0), cudaTypeOf(a.dtype),         \
              CUSPARSE_ACTION_NUMERIC, kFromZero, CUSPARSE_CSR2CSC_ALG1, last)
  size_t bytes = 0;
  FLIP(cusparseCsr2cscEx2_bufferSize, &bytes);
  TC_TRY_LET(buffer, context.allocate(bytes));
  FLIP(cusparseCsr2cscEx2, buffer.get());
#undef FLIP
  return a.major() == 0 ? to : to.transposed();
}

Result<Stored> gpu::arrange(Context &context, const Stored &a, Format format) {
  Result<Stored> result = a.format == Format::Coo ? compress(context, a) : a;
  if (result.ok() && result->order != naturalOrder(format))
    result = flip(context, *result);
  return result.ok() && format == Format::Coo ? expand(context, *result)
                                              : result;
}

Result<Block> gpu::iota(Context &context, int count) {
  TC_TRY_LET(handle, context.handle());
  TC_TRY_LET(block, context.allocate(count * sizeof(int)));
  TC_CUSPARSE(cusparseCreateIdentityPermutation, handle, count,
              static_cast<int *>(block.get()));
  return block;
}

Result<Stored> gpu::sort(Context &context, const Stored &a) {
  TC_TRY_LET(handle, context.handle());
  TC_TRY_LET(sorted, a.format == Format::Coo ? a : expand(context, a));
  TC_TRY(context.duplicate(sorted, 0));
  TC_TRY(context.duplicate(sorted, 1));
  TC_TRY(allocate(context, sorted, {Stored::kValues}));
  TC_TRY_LET(origins, iota(context, a.entries));

  size_t bytes = 0;
  TC_CUSPARSE(cusparseXcoosort_bufferSizeExt, handle, a.shape[0], a.shape[1],
              a.entries, indicesOf(sorted, 0), indicesOf(sorted, 1), &bytes);
  TC_TRY_LET(buffer, context.allocate(bytes));
  TC_CUSPARSE(cusparseXcoosortByRow, handle, a.shape[0], a.shape[1], a.entries,
              indicesOf(sorted, 0), indicesOf(sorted, 1),
              static_cast<int *>(origins.get()), buffer.get());

  VectorDescriptor from;
  Descriptor<cusparseSpVecDescr_t, &Cusparse::cusparseDestroySpVec> to;
  TC_TRY(describe(valuesOf(a), from));
  TC_CUSPARSE(cusparseCreateSpVec, to.place(), a.entries, a.entries,
              origins.get(), sorted.values, CUSPARSE_INDEX_32I, kFromZero,
              cudaTypeOf(a.dtype));
  TC_CUSPARSE(cusparseGather, handle, from, to);
  sorted.order = a.order == Order::Any ? Order::Any : Order::ByRows;
  return a.format == Format::Coo ? sorted : compress(context, sorted);
}

Result<Stored> gpu::fromDense(Context &context, const Dense &x) {
  TC_TRY(context.refuseCapture("counting the elements that are not zero"));
  TC_TRY_LET(handle, context.handle());
  TC_TRY_LET(c, outline(context, x.dtype, indexTypeFor(x), x.rows, x.columns));
  MatrixDescriptor from;
  SparseDescriptor to;
  TC_TRY(describe(x, from));
  TC_TRY(describe(c, to));
  constexpr auto algorithm = CUSPARSE_DENSETOSPARSE_ALG_DEFAULT;
  size_t bytes = 0;
  TC_CUSPARSE(cusparseDenseToSparse_bufferSize, handle, from, to, algorithm,
              &bytes);
  TC_TRY_LET(buffer, context.allocate(bytes));
  TC_CUSPARSE(cusparseDenseToSparse_analysis, handle, from, to, algorithm,
              buffer.get());
  TC_TRY(makeRoom(context, c, to));
  if (c.entries > 0)
    TC_CUSPARSE(cusparseDenseToSparse_convert, handle, from, to, algorithm,
                buffer.get());
  return std::move(c);
}

Status gpu::toDense(Context &context, const Stored &a, const Dense &y) {
  TC_TRY_LET(handle, context.handle());
  SparseDescriptor from;
  MatrixDescriptor to;
  TC_TRY(describe(a.byRows(), from));
  TC_TRY(describe(a.major() == 0 ? y : y.transposed(), to));
  constexpr auto algorithm = CUSPARSE_SPARSETODENSE_ALG_DEFAULT;
  size_t bytes = 0;
  TC_CUSPARSE(cusparseSparseToDense_bufferSize, handle, from, to, algorithm,
              &bytes);
  TC_TRY_LET(buffer, context.allocate(bytes));
  TC_CUSPARSE(cusparseSparseToDense, handle, from, to, algorithm, buffer.get());
  return {};
}

Result<Stored> gpu::add(Context &context, Number alpha, const Stored &a,
                        Number beta, const Stored &b) {
  TC_TRY(context.refuseCapture("adding sparse matrices"));
  TC_TRY_LET(handle, context.handle());
  auto [rows, columns] = a.shape;
  TC_TRY_LET(c, outline(context, a.dtype, a.indexType, rows, columns));
  GeneralDescriptor owner;
  TC_CUSPARSE(cusparseCreateMatDescr, owner.place());
  cusparseMatDescr_t general = owner;
  Coefficient first(alpha, a.dtype), second(beta, a.dtype);
#define GEAM(function, last)                                                   \
  TC_CUSPARSE(function, a.dtype, handle, rows, columns, first.address(),       \
              general, a.entries, numbersOf(a), indicesOf(a, 0),               \
              indicesOf(a, 1), second.address(), general, b.entries,           \
              numbersOf(b), indicesOf(b, 0), indicesOf(b, 1), general,         \
              numbersOf(c), indicesOf(c, 0), indicesOf(c, 1), last)
  size_t bytes = 0;
  GEAM(csrgeam2_bufferSizeExt, &bytes);
  TC_TRY_LET(buffer, context.allocate(bytes));
  int entries = 0;
  TC_CUSPARSE(cusparseXcsrgeam2Nnz, handle, rows, columns, general, a.entries,
              indicesOf(a, 0), indicesOf(a, 1), general, b.entries,
              indicesOf(b, 0), indicesOf(b, 1), general, indicesOf(c, 0),
              &entries, buffer.get());
  c.entries = entries;
  TC_TRY(allocate(context, c, {1, Stored::kValues}));
  GEAM(csrgeam2, buffer.get());
#undef GEAM
  return std::move(c);
}

/// `chunk` is the share of the products that CUSPARSE_SPGEMM_ALG3 holds at
/// once.
static Result<Stored> multiplyBy(cusparseSpGEMMAlg_t algorithm, float chunk,
                                 Context &context, Number alpha,
                                 const Stored &a, const Stored &b) {
  TC_TRY_LET(handle, context.handle());
  TC_TRY_LET(c, outline(context, a.dtype, a.indexType, a.shape[0], b.shape[1]));
  SparseDescriptor left, right, result;
  TC_TRY(describe(a, left));
  TC_TRY(describe(b, right));
  TC_TRY(describe(c, result));
  Descriptor<cusparseSpGEMMDescr_t, &Cusparse::cusparseSpGEMM_destroyDescr>
      state;
  TC_CUSPARSE(cusparseSpGEMM_createDescr, state.place());
  Coefficient factor(alpha, a.dtype), zero(0, a.dtype);
#define SPGEMM(function, ...)                                                  \
  TC_CUSPARSE(function, handle, kAsItIs, kAsItIs, factor.address(), left,      \
              right, zero.address(), result, cudaTypeOf(a.dtype), algorithm,   \
              state __VA_OPT__(, ) __VA_ARGS__)
  size_t estimateBytes = 0, productBytes = 0;
  SPGEMM(cusparseSpGEMM_workEstimation, &estimateBytes, nullptr);
  TC_TRY_LET(estimate, context.allocate(estimateBytes));
  SPGEMM(cusparseSpGEMM_workEstimation, &estimateBytes, estimate.get());
  if (algorithm == CUSPARSE_SPGEMM_DEFAULT) {
    SPGEMM(cusparseSpGEMM_compute, &productBytes, nullptr);
  } else {
    size_t bytes = 0;
    SPGEMM(cusparseSpGEMM_estimateMemory, chunk, &bytes, nullptr, nullptr);
    TC_TRY_LET(buffer, context.allocate(bytes));
    SPGEMM(cusparseSpGEMM_estimateMemory, chunk, &bytes, buffer.get(),
           &productBytes);
  }
  TC_TRY_LET(products, context.allocate(productBytes));
  SPGEMM(cusparseSpGEMM_compute, &productBytes, products.get());
  TC_TRY(makeRoom(context, c, result));
  if (c.entries > 0)
    SPGEMM(cusparseSpGEMM_copy);
#undef SPGEMM
  return std::move(c);
}

Result<Stored> gpu::multiply(Context &context, Number alpha, const Stored &a,
                             const Stored &b) {
  TC_TRY(context.refuseCapture("multiplying sparse matrices"));
  // Each is slower than the one before, and needs less memory.
  constexpr std::pair<cusparseSpGEMMAlg_t, float> fallbacks[] = {
      {CUSPARSE_SPGEMM_ALG2, 1},
      {CUSPARSE_SPGEMM_ALG3, 0.2},
      {CUSPARSE_SPGEMM_ALG3, 0.03},
      {CUSPARSE_SPGEMM_ALG3, 0.004}};
  Result<Stored> c =
      multiplyBy(CUSPARSE_SPGEMM_DEFAULT, 1, context, alpha, a, b);
  for (auto [algorithm, chunk] : fallbacks)
    if (c.status().code() == ErrorCode::OutOfMemory)
      c = multiplyBy(algorithm, chunk, context, alpha, a, b);
  return c;
}

Result<Stored> gpu::incompleteLu(Context &context, const Stored &a) {
  TC_TRY(context.refuseCapture("checking the pivots"));
  TC_TRY_LET(handle, context.handle());
  Stored lu = a;
  TC_TRY(context.duplicate(lu, Stored::kValues));
  GeneralDescriptor general;
  Descriptor<csrilu02Info_t, &Cusparse::cusparseDestroyCsrilu02Info> info;
  TC_CUSPARSE(cusparseCreateMatDescr, general.place());
  TC_CUSPARSE(cusparseCreateCsrilu02Info, info.place());
  auto checkPivots = [&](Status (*describeFault)(int64_t)) {
    int row = 0;
    cusparseStatus_t status =
        Cusparse::get().cusparseXcsrilu02_zeroPivot(handle, info, &row);
    return status == CUSPARSE_STATUS_ZERO_PIVOT
               ? describeFault(row)
               : Cusparse::check(status, "checking the pivots");
  };
#define ILU(function, ...)                                                     \
  TC_CUSPARSE(function, a.dtype, handle, a.shape[0], a.entries,                \
              *general.place(), numbersOf(lu), indicesOf(lu, 0),               \
              indicesOf(lu, 1), *info.place(), __VA_ARGS__)
  int bytes = 0;
  ILU(csrilu02_bufferSize, &bytes);
  TC_TRY_LET(buffer, context.allocate(bytes));
  ILU(csrilu02_analysis, CUSPARSE_SOLVE_POLICY_USE_LEVEL, buffer.get());
  TC_TRY(checkPivots(host::missingPivot));
  ILU(csrilu02, CUSPARSE_SOLVE_POLICY_USE_LEVEL, buffer.get());
  TC_TRY(checkPivots(host::zeroPivot));
#undef ILU
  return lu;
}
