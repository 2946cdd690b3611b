//===- Sparse.h - Sparse matrices -------------------------------*- C++ -*-===//
//
// All of this is in libtensorc_runtime too. Work is done where the operands
// are: by cuSPARSE on the stream, or on the host. Operands share one dtype.
//
// A dense operand is a vector with a positive stride, or a row- or column-major
// matrix, whose rows or columns may have gaps between them. To transpose one,
// swap its extents and its strides.
//
// A resulting matrix owns its arrays. They come from the allocator and return
// to it on the stream, so both must outlive the matrix. No workspace is used.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_INCLUDE_TENSORC_SPARSE_H
#define TENSORC_INCLUDE_TENSORC_SPARSE_H

#include "tensorc/Plan.h"

#include <array>

namespace tensorc::sparse {

enum class Format : uint8_t { Csr = 0, Csc = 1, Coo = 2 };

/// How a matrix's entries follow one another.
enum class Order : uint8_t {
  /// Duplicates may occur, and stand for their sum.
  Any = 0,
  /// Ascending by row and then by column, with no duplicates. Not for Csc.
  ByRows = 1,
  /// Ascending by column and then by row, with no duplicates. Not for Csr.
  ByColumns = 2,
};

/// The arrays of a matrix. Those of one with no entries may be null.
struct View {
  Format format = Format::Csr;
  /// F32, F64, C64 or C128.
  DType dtype = DType::F32;
  /// I32 or I64.
  DType indexType = DType::I32;
  std::array<int64_t, 2> shape = {};
  int64_t entries = 0;
  /// For the rows and for the columns, each entry's index from zero. Csr's rows
  /// and Csc's columns instead have offsets: where each begins, and the end.
  std::array<void *, 2> indices = {};
  void *values = nullptr;
  Device device;
};

struct Stored;

/// A view whose indices are known to be sound, and must not change while it
/// lives. Copies are cheap and share the arrays.
class TENSORC_API Matrix {
public:
  /// Reads the indices, refuses any that are wrong, and finds their order.
  static Result<Matrix> check(const View &view, const RunOptions &run = {});
  /// Takes the caller's word for both.
  static Result<Matrix> vouchFor(const View &view, Order order);

  explicit Matrix(std::shared_ptr<const Stored> stored)
      : stored(std::move(stored)) {}

  const View &view() const;
  Order order() const;
  /// The same arrays, read the other way: Csr becomes Csc.
  Matrix transposed() const;

private:
  std::shared_ptr<const Stored> stored;
  friend struct Stored;
};

//===-- Structure ---------------------------------------------------------===//

/// Sorts the entries and sums duplicates. Coo comes by rows.
TENSORC_API Result<Matrix> convert(const Matrix &a, Format format,
                                   const RunOptions &run = {});

/// The same entries on `device`, with other types. `run` is for the GPU's side.
TENSORC_API Result<Matrix> copy(const Matrix &a, Device device, DType dtype,
                                DType indexType, const RunOptions &run = {});

/// Sorts the entries and keeps duplicates.
TENSORC_API Result<Matrix> sort(const Matrix &a, Order order,
                                const RunOptions &run = {});

/// Sums duplicates, and drops the entries of magnitude `tolerance` or less.
TENSORC_API Result<Matrix> dropSmall(const Matrix &a, double tolerance,
                                     const RunOptions &run = {});

/// The elements that are not zero. Indices are I32 if all elements would fit.
TENSORC_API Result<Matrix> fromDense(const TensorView &x, Format format,
                                     const RunOptions &run = {});
TENSORC_API Status toDense(const Matrix &a, const TensorView &y,
                           const RunOptions &run = {});

//===-- Sparse results ----------------------------------------------------===//

/// alpha A + beta B, as Csr with the wider of the index types.
TENSORC_API Result<Matrix> add(const Scalar &alpha, const Matrix &a,
                               const Scalar &beta, const Matrix &b,
                               const RunOptions &run = {});

/// alpha A B, likewise.
TENSORC_API Result<Matrix> multiply(const Scalar &alpha, const Matrix &a,
                                    const Matrix &b,
                                    const RunOptions &run = {});

/// alpha A B + beta D, likewise.
TENSORC_API Result<Matrix> multiply(const Scalar &alpha, const Matrix &a,
                                    const Matrix &b, const Scalar &beta,
                                    const Matrix &d,
                                    const RunOptions &run = {});

struct SampleOptions {
  bool conjugateX = false;
  bool conjugateY = false;
  /// Multiplies each element of X Y by C's, as einsum does.
  bool weighted = false;
};

/// alpha X Y + beta C, only where C has entries, and in C's format.
TENSORC_API Result<Matrix> sample(const Scalar &alpha, const TensorView &x,
                                  const TensorView &y, const Scalar &beta,
                                  const Matrix &c,
                                  const SampleOptions &options = {},
                                  const RunOptions &run = {});

/// ILU(0), as one Csr matrix: U, and below it L without its diagonal of ones.
/// A pivot that is zero or missing is an error that names its row.
TENSORC_API Result<Matrix> incompleteLu(const Matrix &a,
                                        const RunOptions &run = {});

//===-- Dense results -----------------------------------------------------===//

struct ProductOptions {
  bool conjugateMatrix = false;
  bool conjugateDense = false;
  /// Gives the same bits on every run on a GPU, as the host always does.
  bool repeatable = false;
};

/// Y = alpha A X + beta Y. With a beta of zero, Y is not read. Y may overlap
/// the inputs, which then count as read first.
TENSORC_API Status multiply(const Scalar &alpha, const Matrix &a,
                            const TensorView &x, const Scalar &beta,
                            const TensorView &y,
                            const ProductOptions &options = {},
                            const RunOptions &run = {});

struct SolveOptions {
  /// The triangle to use. Entries in the other one are ignored.
  bool lower = true;
  /// Takes the diagonal to be ones, whatever is stored there.
  bool unitDiagonal = false;
  bool conjugateMatrix = false;
};

/// Solves A Y = alpha X. A zero pivot is an error that names its row.
TENSORC_API Status solve(const Scalar &alpha, const Matrix &a,
                         const TensorView &x, const TensorView &y,
                         const SolveOptions &options = {},
                         const RunOptions &run = {});

struct Action;

/// A product or a solve, to repeat. The first run with each layout of X and Y
/// analyses the matrix, and later runs reuse that, so its values must not
/// change either. Runs share buffers: those on different streams must be
/// ordered. As for a matrix, the streams and allocators must outlive it.
class TENSORC_API Prepared {
public:
  static Result<Prepared> product(const Matrix &a,
                                  const ProductOptions &options = {},
                                  const RunOptions &run = {});
  static Result<Prepared> solve(const Matrix &a,
                                const SolveOptions &options = {},
                                const RunOptions &run = {});

  /// As multiply() or solve(). A solve takes no beta but zero.
  Status run(const Scalar &alpha, const TensorView &x, const Scalar &beta,
             const TensorView &y, const RunOptions &options = {}) const;

private:
  explicit Prepared(std::shared_ptr<Action> action)
      : action(std::move(action)) {}

  std::shared_ptr<Action> action;
};

//===-- Compiled programs -------------------------------------------------===//

/// The dtypes and shapes of a plan's sparse arguments and results. The plan's
/// own inputs and outputs are the dense ones.
TENSORC_API std::vector<TensorType> inputsOf(const Plan &plan);
TENSORC_API std::vector<TensorType> resultsOf(const Plan &plan);

/// As Plan::run, with the sparse arguments in `matrices`, in any format. Gives
/// the sparse results. A run may allocate many times.
TENSORC_API Result<std::vector<Matrix>>
run(const Plan &plan, std::span<const Matrix> matrices,
    std::span<const TensorView> inputs, std::span<const Scalar> scalars,
    std::span<const TensorView> outputs, const RunOptions &options = {});

//===-- Matrix Market -----------------------------------------------------===//

struct MarketFile {
  /// Csr on the host, of F64 or C128, with symmetry spelled out.
  Matrix matrix;
  /// Whether the file lists a dense array.
  bool isArray = false;
};

/// An error names the line.
TENSORC_API Result<MarketFile> readMatrixMarket(std::string_view text);
/// Both take host memory, and write every number exactly.
TENSORC_API Result<std::string> writeMatrixMarket(const Matrix &a);
TENSORC_API Result<std::string> writeMatrixMarket(const TensorView &x);

/// Opens cuSPARSE, and gives its version: 12603 for 12.6.3.
TENSORC_API Result<int> libraryVersion();

} // namespace tensorc::sparse

#endif // TENSORC_INCLUDE_TENSORC_SPARSE_H
