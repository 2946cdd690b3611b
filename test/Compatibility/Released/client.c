/* Never edit this file: every later release must take it as it is.

   A client of the C API of release 0.1. It runs beside that release's modules.
 */

#include "ops.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tensorc/tensorc.h>
#include <tensorc/tensorc_sparse.h>

static void require(int holds, const char *what) {
  if (holds)
    return;
  fprintf(stderr, "client.c: failed: %s\n%s\n", what, tensorc_last_error());
  exit(EXIT_FAILURE);
}

#define CHECK(condition) require(condition, #condition)
#define OK(call) require((call) == TENSORC_OK, #call)

static const int64_t two_by_two[] = {2, 2};
static _Alignas(16) float a[] = {1, 2, 3, 4};

static tensorc_view matrix(float *data) {
  tensorc_view view = {data, TENSORC_F32, 2, two_by_two, NULL, {0, 0}};
  return view;
}

/* Programs that are already compiled hold these numbers. */
static void binary_interface(void) {
  CHECK(TENSORC_INVALID_ARGUMENT == 1 && TENSORC_CANCELLED == 7);
  CHECK(TENSORC_BOOL == 0 && TENSORC_F32 == 11 && TENSORC_F8E5M2 == 16);
  CHECK(TENSORC_TARGET_SIM == 3 && TENSORC_OPTIMIZE_SEARCH == 4);
  CHECK(TENSORC_COO == 2 && TENSORC_UNIT_DIAGONAL == 32);
  CHECK(sizeof(tensorc_type) == 32 && sizeof(tensorc_view) == 40);
  CHECK(sizeof(tensorc_scalar) == 16 && sizeof(tensorc_sparse_view) == 72);
  CHECK(offsetof(tensorc_run_options, allocator) == 32);
  CHECK(offsetof(tensorc_compile_options, memory_limit) == 40);
  CHECK(offsetof(tensorc_einsum_options, cancelled_context) == 96);
  CHECK(offsetof(tensorc_plan_info, slice_count) == 72);
  CHECK(offsetof(tensorc_summary, multiply_adds) == 48);
}

static void einsums(void) {
  /* The sizes are those that the structs had then. */
  tensorc_compile_options compile = {48, TENSORC_TARGET_SIM, "sm_80"};
  tensorc_einsum_options options = {104};
  tensorc_run_options run = {40};
  options.compile = &compile;

  _Alignas(16) float c[4], two = 2;
  tensorc_view operands[] = {matrix(a), matrix(a)}, output = matrix(c);
  tensorc_scalar scalar = {TENSORC_F32, &two};
  OK(tensorc_einsum("ij,jk->ik", operands, 2, &output, &options, &run));
  CHECK(c[0] == 7 && c[3] == 22);
  OK(tensorc_einsum_accumulate("ij->ji", scalar, operands, 1, scalar, &output,
                               NULL, NULL));
  CHECK(c[1] == 26 && c[2] == 34);

  CHECK(tensorc_einsum("ij,jk->iz", operands, 2, &output, NULL, NULL) ==
        TENSORC_INVALID_ARGUMENT);
  CHECK(strstr(tensorc_last_error(), "'z'") != NULL);
}

static void plans(void) {
  const int64_t any_rows[] = {TENSORC_DYNAMIC, 2};
  tensorc_type fixed = tensorc_view_type(matrix(a));
  tensorc_type loose = {TENSORC_F32, 2, any_rows, NULL, 0};
  tensorc_summary *summary;
  OK(tensorc_einsum_summarize("ij->j", &fixed, 1, NULL, &summary));
  CHECK(summary->result.rank == 1 && summary->result.shape[0] == 2);
  tensorc_summary_destroy(summary);

  tensorc_plan *plan, *sized;
  const tensorc_plan_info *info;
  OK(tensorc_einsum_prepare("ij->ji", &loose, 1, NULL, NULL, &plan));
  OK(tensorc_plan_specialize(plan, &fixed, 1, NULL, 0, &sized));
  tensorc_plan_destroy(plan);
  OK(tensorc_plan_get_info(sized, &info));
  CHECK(info->output_count == 1 && info->outputs[0].shape[1] == 2);

  _Alignas(16) float c[4];
  tensorc_view input = matrix(a), output = matrix(c);
  OK(tensorc_plan_load(sized, input.device));
  OK(tensorc_plan_run(sized, &input, 1, &output, 1, NULL, 0, NULL));
  CHECK(c[1] == 3 && c[2] == 2);
  tensorc_plan_destroy(sized);

  OK(tensorc_compile("func.func @f(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {"
                     "  return %x : tensor<2x2xf32>"
                     "}",
                     "f", NULL, NULL, &plan));
  OK(tensorc_plan_run(plan, &input, 1, &output, 1, NULL, 0, NULL));
  CHECK(c[1] == 2 && c[2] == 3);
  tensorc_plan_destroy(plan);
}

static void modules(void) {
  tensorc_module *module;
  tensorc_plan *plan, *share;
  const tensorc_plan_info *info;
  const char *const *names;
  size_t count;
  OK(tensorc_module_from_file("slices.tcm", &module));
  OK(tensorc_module_get_entries(module, &names, &count));
  CHECK(count == 1 && strcmp(names[0], "main") == 0);
  OK(tensorc_module_plan(module, names[0], TENSORC_TARGET_CUDA, &plan));
  OK(tensorc_plan_get_info(plan, &info));
  CHECK(info->slice_count > 1 && info->workspace_bytes <= 900);
  OK(tensorc_plan_select_slices(plan, 0, 1, NULL, NULL, &share));
  tensorc_plan_destroy(share);
  tensorc_plan_destroy(plan);
  tensorc_module_destroy(module);
}

static void objects(void) {
  _Alignas(16) float x[OPS_INPUT0_ELEMENTS] = {5},
                     y[OPS_OUTPUT0_ELEMENTS] = {1};
  _Alignas(16) float peaks[4], turned[6], back[24], forth[24];
  _Alignas(16) int64_t count;
  OK(ops(x, 2, y, peaks, turned, &count, back, forth, NULL));
  CHECK(y[0] == 11 && peaks[0] == 5 && count == 24 && back[0] == 55);
}

static void sparse_matrices(void) {
  int32_t offsets[] = {0, 1, 2}, columns[] = {1, 0};
  float values[] = {2, 3}, y[4], one = 1, zero = 0;
  tensorc_sparse_view view = {TENSORC_CSR, TENSORC_F32, TENSORC_I32,
                              {2, 2},      2,           {offsets, columns},
                              values,      {0, 0}};
  tensorc_scalar alpha = {TENSORC_F32, &one}, beta = {TENSORC_F32, &zero};
  tensorc_view input = matrix(a), output = matrix(y);
  tensorc_sparse *s, *square;
  OK(tensorc_sparse_check(&view, NULL, &s));
  OK(tensorc_sparse_multiply_dense(alpha, s, &input, beta, &output, 0, NULL));
  CHECK(y[0] == 6 && y[3] == 6);
  OK(tensorc_sparse_multiply(alpha, s, s, beta, NULL, NULL, &square));
  OK(tensorc_sparse_solve(alpha, square, &input, &output, TENSORC_UPPER, NULL));
  CHECK(y[2] == 0.5F);
  tensorc_sparse_destroy(square);
  tensorc_sparse_destroy(s);
}

int main(void) {
  binary_interface();
  einsums();
  plans();
  modules();
  objects();
  sparse_matrices();
  return EXIT_SUCCESS;
}
