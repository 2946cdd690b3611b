/* Calls a program that was compiled with this one. No compiler is loaded. */

#include "layer.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef USE_CUDA
#include <cuda_runtime_api.h>

static void *allocate(size_t bytes) {
  void *memory = NULL;
  cudaMallocManaged(&memory, bytes, cudaMemAttachGlobal);
  return memory;
}
static void release(void *memory) { cudaFree(memory); }
static void finish(void) { cudaDeviceSynchronize(); }
#else
/* malloc aligns to 16 bytes, as the program expects. */
static void *allocate(size_t bytes) { return malloc(bytes); }
static void release(void *memory) { free(memory); }
static void finish(void) {}
#endif

static float *filled(size_t count, float value) {
  float *elements = allocate(count * sizeof(float));
  if (!elements) {
    fprintf(stderr, "cannot allocate %zu elements\n", count);
    exit(EXIT_FAILURE);
  }
  for (size_t i = 0; i < count; ++i)
    elements[i] = value;
  return elements;
}

int main(void) {
  float *x = filled(LOW_RANK_INPUT0_ELEMENTS, 1);
  float *down = filled(LOW_RANK_INPUT1_ELEMENTS, 2);
  float *up = filled(LOW_RANK_INPUT2_ELEMENTS, 3);
  float *y = filled(LOW_RANK_OUTPUT0_ELEMENTS, 0);

  if (low_rank(x, down, up, y, NULL) != TENSORC_OK) {
    fprintf(stderr, "%s\n", tensorc_last_error());
    return EXIT_FAILURE;
  }
  finish();

  const int64_t summed[] = LOW_RANK_INPUT1_SHAPE;
  const float expected = (float)(summed[0] * summed[1] * 2 * 3);
  size_t wrong = 0;
  for (size_t i = 0; i < LOW_RANK_OUTPUT0_ELEMENTS; ++i)
    wrong += y[i] != expected;
  printf("y[0] = %g; %zu elements are wrong\n", y[0], wrong);

  release(x);
  release(down);
  release(up);
  release(y);
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
