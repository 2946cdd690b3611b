/*===- tensorc_kernel.h - Tile kernels, for C ---------------------*- C -*-===*/

/* The conventions are those of tensorc.h, and the meanings those of Kernel.h.
   tensorc_compile_kernel is in libtensorc alone, and the rest in
   libtensorc_runtime too. */

#ifndef TENSORC_TENSORC_KERNEL_H
#define TENSORC_TENSORC_KERNEL_H

#include "tensorc/tensorc.h"

/* NOLINTBEGIN(readability-identifier-naming): these are C's conventions. */
#ifdef __cplusplus
extern "C" {
#endif

/** A compiled tile kernel, to launch any number of times. */
typedef struct tensorc_kernel tensorc_kernel;

/** Compiles the tile.kernel `entry` of an MLIR module; null means its only
    public kernel. Diagnostics give `source_name`, unless it is null, as the
    file. */
TENSORC_C_API tensorc_status tensorc_compile_kernel(
    const char *mlir, const char *entry, const char *source_name,
    const tensorc_compile_options *options, tensorc_kernel **kernel);

/** The names of the program's public kernels, which the module owns. */
TENSORC_C_API tensorc_status tensorc_module_get_kernels(
    const tensorc_module *module, const char *const **names, size_t *count);

/** A null `entry` means the only one. The kernel may outlive the module. */
TENSORC_C_API tensorc_status tensorc_module_kernel(const tensorc_module *module,
                                                   const char *entry,
                                                   tensorc_target target,
                                                   tensorc_kernel **kernel);

typedef struct tensorc_kernel_parameter {
  /** Of the number, or of what the pointer points at. */
  tensorc_dtype dtype;
  int32_t is_pointer;
  /** Whether the kernel may write through the pointer. */
  int32_t is_written;
  /** What the integer, or the address in bytes, must be a multiple of. */
  int64_t multiple_of;
} tensorc_kernel_parameter;

typedef struct tensorc_kernel_info {
  const char *name;
  tensorc_target target;
  const tensorc_kernel_parameter *parameters;
  size_t parameter_count;
} tensorc_kernel_info;

/** The kernel owns `*info`, to which later releases may add fields. */
TENSORC_C_API tensorc_status tensorc_kernel_get_info(
    const tensorc_kernel *kernel, const tensorc_kernel_info **info);

/** Loads the code now, which the first launch on `device` would otherwise do.
 */
TENSORC_C_API tensorc_status tensorc_kernel_load(const tensorc_kernel *kernel,
                                                 tensorc_device device);

/** Exactly one of `array` and `scalar.value` is null. */
typedef struct tensorc_kernel_argument {
  const tensorc_view *array;
  tensorc_scalar scalar;
} tensorc_kernel_argument;

/** Runs one program for each point of `grid`. Of the options, only the stream
    counts. */
TENSORC_C_API tensorc_status tensorc_kernel_launch(
    const tensorc_kernel *kernel, const int64_t grid[3],
    const tensorc_kernel_argument *arguments, size_t argument_count,
    const tensorc_run_options *options);

TENSORC_C_API void tensorc_kernel_destroy(tensorc_kernel *kernel);

#ifdef __cplusplus
} /* extern "C" */
#endif
/* NOLINTEND(readability-identifier-naming) */

#endif /* TENSORC_TENSORC_KERNEL_H */
