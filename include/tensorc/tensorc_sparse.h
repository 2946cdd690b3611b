/*===- tensorc_sparse.h - The C API for sparse matrices -----------*- C -*-===*/

/* The conventions are those of tensorc.h, and the meanings those of Sparse.h.
   All of this is in libtensorc_runtime too. */

#ifndef TENSORC_TENSORC_SPARSE_H
#define TENSORC_TENSORC_SPARSE_H

#include "tensorc/tensorc.h"

/* NOLINTBEGIN(readability-identifier-naming): these are C's conventions. */
#ifdef __cplusplus
extern "C" {
#endif

/*===-- Matrices ----------------------------------------------------------===*/

typedef int32_t tensorc_sparse_format;
enum { TENSORC_CSR = 0, TENSORC_CSC = 1, TENSORC_COO = 2 };

typedef int32_t tensorc_sparse_order;
enum {
  /** Duplicates may occur, and stand for their sum. */
  TENSORC_ANY_ORDER = 0,
  /** Ascending by row and then by column, with no duplicates. */
  TENSORC_BY_ROWS = 1,
  TENSORC_BY_COLUMNS = 2
};

/** The arrays of a matrix. Those of one with no entries may be null. */
typedef struct tensorc_sparse_view {
  tensorc_sparse_format format;
  tensorc_dtype dtype;
  tensorc_dtype index_type;
  int64_t shape[2];
  int64_t entries;
  /** For the rows and for the columns, each entry's index from zero. CSR's rows
   * and CSC's columns instead have offsets. */
  void *indices[2];
  void *values;
  tensorc_device device;
} tensorc_sparse_view;

/** A view whose indices are known to be sound. A result owns its arrays. */
typedef struct tensorc_sparse tensorc_sparse;

/** Reads the indices, and refuses any that are wrong. The matrix borrows the
 * arrays for as long as it lives. */
TENSORC_C_API tensorc_status
tensorc_sparse_check(const tensorc_sparse_view *view,
                     const tensorc_run_options *run, tensorc_sparse **matrix);
/** Takes the caller's word for the indices and their order. */
TENSORC_C_API tensorc_status
tensorc_sparse_vouch_for(const tensorc_sparse_view *view,
                         tensorc_sparse_order order, tensorc_sparse **matrix);
/** `order` may be null. */
TENSORC_C_API tensorc_status
tensorc_sparse_get_view(const tensorc_sparse *matrix, tensorc_sparse_view *view,
                        tensorc_sparse_order *order);
/** Shares the arrays, and reads them the other way. */
TENSORC_C_API tensorc_status tensorc_sparse_transpose(const tensorc_sparse *a,
                                                      tensorc_sparse **result);
TENSORC_C_API void tensorc_sparse_destroy(tensorc_sparse *matrix);

/*===-- Structure ---------------------------------------------------------===*/

/** Sorts the entries and sums duplicates. */
TENSORC_C_API tensorc_status
tensorc_sparse_convert(const tensorc_sparse *a, tensorc_sparse_format format,
                       const tensorc_run_options *run, tensorc_sparse **result);
TENSORC_C_API tensorc_status tensorc_sparse_copy(const tensorc_sparse *a,
                                                 tensorc_device device,
                                                 tensorc_dtype dtype,
                                                 tensorc_dtype index_type,
                                                 const tensorc_run_options *run,
                                                 tensorc_sparse **result);
/** Sorts the entries and keeps duplicates. */
TENSORC_C_API tensorc_status tensorc_sparse_sort(const tensorc_sparse *a,
                                                 tensorc_sparse_order order,
                                                 const tensorc_run_options *run,
                                                 tensorc_sparse **result);
TENSORC_C_API tensorc_status tensorc_sparse_drop_small(
    const tensorc_sparse *a, double tolerance, const tensorc_run_options *run,
    tensorc_sparse **result);
TENSORC_C_API tensorc_status tensorc_sparse_from_dense(
    const tensorc_view *x, tensorc_sparse_format format,
    const tensorc_run_options *run, tensorc_sparse **result);
TENSORC_C_API tensorc_status
tensorc_sparse_to_dense(const tensorc_sparse *a, const tensorc_view *y,
                        const tensorc_run_options *run);

/*===-- Arithmetic --------------------------------------------------------===*/

/** Each function names the flags that it takes, and refuses others. */
typedef uint32_t tensorc_sparse_flags;
enum {
  TENSORC_CONJUGATE_LEFT = 1,
  TENSORC_CONJUGATE_RIGHT = 2,
  /** Gives the same bits on every run. */
  TENSORC_REPEATABLE = 4,
  /** Multiplies each element of X Y by C's. */
  TENSORC_WEIGHTED = 8,
  /** Uses the upper triangle, and not the lower. */
  TENSORC_UPPER = 16,
  TENSORC_UNIT_DIAGONAL = 32
};

/** alpha A + beta B. */
TENSORC_C_API tensorc_status tensorc_sparse_add(tensorc_scalar alpha,
                                                const tensorc_sparse *a,
                                                tensorc_scalar beta,
                                                const tensorc_sparse *b,
                                                const tensorc_run_options *run,
                                                tensorc_sparse **result);
/** alpha A B + beta D. If `d` is null, beta is not read. */
TENSORC_C_API tensorc_status tensorc_sparse_multiply(
    tensorc_scalar alpha, const tensorc_sparse *a, const tensorc_sparse *b,
    tensorc_scalar beta, const tensorc_sparse *d,
    const tensorc_run_options *run, tensorc_sparse **result);
/** alpha X Y + beta C, where C has entries. Flags: CONJUGATE_LEFT,
 * CONJUGATE_RIGHT, WEIGHTED. */
TENSORC_C_API tensorc_status tensorc_sparse_sample(
    tensorc_scalar alpha, const tensorc_view *x, const tensorc_view *y,
    tensorc_scalar beta, const tensorc_sparse *c, tensorc_sparse_flags flags,
    const tensorc_run_options *run, tensorc_sparse **result);
TENSORC_C_API tensorc_status tensorc_sparse_incomplete_lu(
    const tensorc_sparse *a, const tensorc_run_options *run,
    tensorc_sparse **result);

/** Y = alpha A X + beta Y. Flags: CONJUGATE_LEFT, CONJUGATE_RIGHT, REPEATABLE.
 */
TENSORC_C_API tensorc_status tensorc_sparse_multiply_dense(
    tensorc_scalar alpha, const tensorc_sparse *a, const tensorc_view *x,
    tensorc_scalar beta, const tensorc_view *y, tensorc_sparse_flags flags,
    const tensorc_run_options *run);
/** Solves A Y = alpha X. Flags: CONJUGATE_LEFT, UPPER, UNIT_DIAGONAL. */
TENSORC_C_API tensorc_status tensorc_sparse_solve(
    tensorc_scalar alpha, const tensorc_sparse *a, const tensorc_view *x,
    const tensorc_view *y, tensorc_sparse_flags flags,
    const tensorc_run_options *run);

/** One of the last two, which keeps its analysis of the matrix. */
typedef struct tensorc_sparse_prepared tensorc_sparse_prepared;

TENSORC_C_API tensorc_status tensorc_sparse_prepare_product(
    const tensorc_sparse *a, tensorc_sparse_flags flags,
    const tensorc_run_options *run, tensorc_sparse_prepared **prepared);
TENSORC_C_API tensorc_status tensorc_sparse_prepare_solve(
    const tensorc_sparse *a, tensorc_sparse_flags flags,
    const tensorc_run_options *run, tensorc_sparse_prepared **prepared);
/** A solve takes no beta but zero. */
TENSORC_C_API tensorc_status tensorc_sparse_prepared_run(
    const tensorc_sparse_prepared *prepared, tensorc_scalar alpha,
    const tensorc_view *x, tensorc_scalar beta, const tensorc_view *y,
    const tensorc_run_options *run);
TENSORC_C_API void
tensorc_sparse_prepared_destroy(tensorc_sparse_prepared *prepared);

/*===-- Compiled programs -------------------------------------------------===*/

/** As tensorc_plan_run, with the sparse arguments in `matrices`. `results` gets
 * a new matrix for each sparse result. */
TENSORC_C_API tensorc_status tensorc_sparse_run(
    const tensorc_plan *plan, const tensorc_sparse *const *matrices,
    size_t matrix_count, const tensorc_view *inputs, size_t input_count,
    const tensorc_view *outputs, size_t output_count,
    const tensorc_scalar *scalars, size_t scalar_count,
    const tensorc_run_options *options, tensorc_sparse **results,
    size_t result_count);

/*===-- Matrix Market -----------------------------------------------------===*/

/** Reads a file's text, and gives CSR on the host. */
TENSORC_C_API tensorc_status tensorc_sparse_from_matrix_market(
    const char *text, size_t size, tensorc_sparse **result);
/** Gives a file's text, which ends in a null. The caller passes it to free().
 */
TENSORC_C_API tensorc_status
tensorc_sparse_to_matrix_market(const tensorc_sparse *a, char **text);

#ifdef __cplusplus
} /* extern "C" */
#endif
/* NOLINTEND(readability-identifier-naming) */

#endif /* TENSORC_TENSORC_SPARSE_H */
