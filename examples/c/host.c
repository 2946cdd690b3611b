/*===- host.c - A tour of the C API ---------------------------------------===*/

/* Build it with CMake, or:  cc host.c $(pkg-config --cflags --libs tensorc)

   This uses host memory, so it runs anywhere. For a GPU, give each view a
   device pointer and the device {TENSORC_DEVICE_CUDA, 0}, and pass a stream in
   tensorc_run_options. */

#include <tensorc/tensorc.h>

#include <stdio.h>
#include <stdlib.h>

static void check(tensorc_status status) {
  if (status == TENSORC_OK)
    return;
  fprintf(stderr, "error: %s\n", tensorc_last_error());
  exit(1);
}

static void expect(const float *found, const float *wanted) {
  printf("  %g %g\n  %g %g\n", found[0], found[1], found[2], found[3]);
  for (int i = 0; i < 4; ++i)
    if (found[i] != wanted[i])
      check(tensorc_set_error(TENSORC_INTERNAL, "that result is wrong"));
}

/* A view owns nothing, not even its shape. With no strides it is row-major. */
static tensorc_view view(float *matrix) {
  static const int64_t shape[] = {2, 2};
  return (tensorc_view){
      .data = matrix, .dtype = TENSORC_F32, .rank = 2, .shape = shape};
}

int main(void) {
  float a[] = {1, 2, 3, 4};
  float b[] = {5, 6, 7, 8};
  float c[] = {0, 0, 0, 0};
  tensorc_view inputs[] = {view(a), view(b)};
  tensorc_view output = view(c);

  printf("In tensorc %s, one call compiles, caches and runs:\n",
         tensorc_version());
  check(tensorc_einsum("ij,jk->ik", inputs, 2, &output, NULL, NULL));
  expect(c, (float[]){19, 22, 43, 50});

  printf("A plan is compiled once, here for c = alpha * ab + beta * c:\n");
  tensorc_compile_options compile = TENSORC_COMPILE_OPTIONS_INIT;
  compile.target = TENSORC_TARGET_CPU;
  tensorc_einsum_options options = TENSORC_EINSUM_OPTIONS_INIT;
  options.accumulate = 1;
  options.compile = &compile;
  tensorc_type types[] = {tensorc_view_type(inputs[0]),
                          tensorc_view_type(inputs[1])};
  tensorc_type result = tensorc_view_type(output);
  tensorc_plan *plan = NULL;
  check(
      tensorc_einsum_prepare("ij,jk->ik", types, 2, &result, &options, &plan));

  float alpha = 2;
  float beta = 1;
  tensorc_scalar scalars[] = {{TENSORC_F32, &alpha}, {TENSORC_F32, &beta}};
  check(tensorc_plan_run(plan, inputs, 2, &output, 1, scalars, 2, NULL));
  expect(c, (float[]){57, 66, 129, 150});

  const tensorc_plan_info *info = NULL;
  check(tensorc_plan_get_info(plan, &info));
  printf("%s\n", info->explanation);
  tensorc_plan_destroy(plan);

  printf("A mistake is a status and a message, and leaves the output alone:\n");
  tensorc_status refused =
      tensorc_einsum("ij,jk->iz", inputs, 2, &output, NULL, NULL);
  printf("  %s\n", tensorc_last_error());
  expect(c, (float[]){57, 66, 129, 150});
  return refused == TENSORC_INVALID_ARGUMENT ? 0 : 1;
}
