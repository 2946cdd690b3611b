/*===- FromC.c - The C API from strict C99, with both libraries -----------===*/

#include "tensorc/tensorc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition)

static void expect(int holds, const char *text) {
  if (holds)
    return;
  fprintf(stderr, "not true: %s\nlast error: %s\n", text, tensorc_last_error());
  _Exit(1);
}

static void computeTrace(void) {
  static const int64_t shape[] = {2, 2};
  int32_t matrix[] = {1, 2, 3, 4};
  int32_t trace = 0;
  tensorc_view input = {
      .data = matrix, .dtype = TENSORC_I32, .rank = 2, .shape = shape};
  tensorc_view output = {.data = &trace, .dtype = TENSORC_I32};
  tensorc_compile_options compile = TENSORC_COMPILE_OPTIONS_INIT;
  tensorc_einsum_options options = TENSORC_EINSUM_OPTIONS_INIT;
  tensorc_run_options run = TENSORC_RUN_OPTIONS_INIT;
  options.compile = &compile;
  EXPECT(tensorc_einsum("ii", &input, 1, &output, &options, &run) ==
         TENSORC_OK);
  EXPECT(trace == 5);

  /* This fails in libtensorc, and libtensorc_runtime gives the message. */
  EXPECT(tensorc_einsum("ii", &input, 1, NULL, NULL, NULL) ==
         TENSORC_INVALID_ARGUMENT);
  EXPECT(strcmp(tensorc_last_error(), "output 0 is null") == 0);
}

int main(void) {
  char version[32];
  snprintf(version, sizeof(version), "%d.%d.%d", TENSORC_VERSION_MAJOR,
           TENSORC_VERSION_MINOR, TENSORC_VERSION_PATCH);
  EXPECT(strcmp(tensorc_version(), version) == 0);
  EXPECT(strcmp(tensorc_last_error(), "") == 0);
  computeTrace();
  return atexit(computeTrace);
}
