/*===- tensorc.h - The C API --------------------------------------*- C -*-===*/

/* C99, with the meanings of the C++ API. All that comes before "Compiling" is
   in both libtensorc_runtime and libtensorc; the rest is in libtensorc alone.

   Any function may be called from any thread. Arguments are borrowed for the
   call alone. A pointer may be null only where that is said, or where it is an
   array of no elements. A call that fails gives a null handle.

   An options struct starts with its own size, so that later releases can add
   fields: set it up with its _INIT macro. Null options mean the defaults. */

#ifndef TENSORC_TENSORC_H
#define TENSORC_TENSORC_H

#include <stddef.h>
#include <stdint.h>

#define TENSORC_VERSION_MAJOR 0
#define TENSORC_VERSION_MINOR 1
#define TENSORC_VERSION_PATCH 0

#define TENSORC_C_API __attribute__((visibility("default")))

/* NOLINTBEGIN(readability-identifier-naming): these are C's conventions. */
#ifdef __cplusplus
extern "C" {
#endif

/** The version of the library that is loaded, such as "0.1.0". */
TENSORC_C_API const char *tensorc_version(void);

/*===-- Errors ------------------------------------------------------------===*/

typedef int32_t tensorc_status;
enum {
  TENSORC_OK = 0,
  /** A malformed expression, program, file, shape or option. */
  TENSORC_INVALID_ARGUMENT = 1,
  /** An element type that the operation cannot take. */
  TENSORC_INVALID_TYPE = 2,
  TENSORC_OUT_OF_MEMORY = 3,
  /** No GPU, driver or tool for what was asked. */
  TENSORC_UNAVAILABLE = 4,
  /** The driver or the simulator reported a fault. */
  TENSORC_DEVICE_FAULT = 5,
  /** A bug in tensorc. */
  TENSORC_INTERNAL = 6,
  /** The caller asked for the work to stop. */
  TENSORC_CANCELLED = 7
};

/** The cause of this thread's latest failure, or "" if it has had none. The
   text lasts until the thread's next failure. */
TENSORC_C_API const char *tensorc_last_error(void);

/** For code that wraps this API: makes `message` the thread's last error, and
    returns `status`. */
TENSORC_C_API tensorc_status tensorc_set_error(tensorc_status status,
                                               const char *message);

/*===-- Operands ----------------------------------------------------------===*/

typedef int32_t tensorc_dtype;
enum {
  TENSORC_BOOL = 0,
  TENSORC_I8 = 1,
  TENSORC_I16 = 2,
  TENSORC_I32 = 3,
  TENSORC_I64 = 4,
  TENSORC_U8 = 5,
  TENSORC_U16 = 6,
  TENSORC_U32 = 7,
  TENSORC_U64 = 8,
  TENSORC_F16 = 9,
  TENSORC_BF16 = 10,
  TENSORC_F32 = 11,
  TENSORC_F64 = 12,
  TENSORC_C64 = 13,
  TENSORC_C128 = 14,
  TENSORC_F8E4M3 = 15,
  TENSORC_F8E5M2 = 16
};

/** The bytes in one element, or 0 if there is no such dtype. */
TENSORC_C_API size_t tensorc_dtype_size(tensorc_dtype dtype);

enum { TENSORC_DEVICE_HOST = 0, TENSORC_DEVICE_CUDA = 1 };

/** Where memory lives. All zeros is the host. */
typedef struct tensorc_device {
  int32_t kind;
  int32_t ordinal;
} tensorc_device;

/** All that the compiler knows of an operand. */
typedef struct tensorc_type {
  tensorc_dtype dtype;
  int32_t rank;
  const int64_t *shape;
  /** In elements; zero and negative are allowed. Null means row-major. */
  const int64_t *strides;
  /** The first element's address is a multiple of this many bytes; 0 means 16.
   */
  uint32_t alignment;
} tensorc_type;

/** A strided view of memory that the caller owns. */
typedef struct tensorc_view {
  /** The element whose indices are all zero. Inputs are never written. */
  void *data;
  tensorc_dtype dtype;
  int32_t rank;
  const int64_t *shape;
  /** In elements; zero and negative are allowed. Null means row-major. */
  const int64_t *strides;
  tensorc_device device;
} tensorc_view;

/** The view's layout, with the alignment that its address has. The result
   points to the view's shape and strides. */
TENSORC_C_API tensorc_type tensorc_view_type(tensorc_view view);

/** One number in host memory. It is converted to the type that a plan takes. */
typedef struct tensorc_scalar {
  tensorc_dtype dtype;
  const void *value;
} tensorc_scalar;

/*===-- Plans -------------------------------------------------------------===*/

typedef int32_t tensorc_target;
enum {
  TENSORC_TARGET_AUTO = 0,
  TENSORC_TARGET_CUDA = 1,
  TENSORC_TARGET_CPU = 2,
  /** The GPU kernels, run on the host with every access checked. */
  TENSORC_TARGET_SIM = 3
};

/** 1 if a CUDA driver and a GPU are present, else 0. This initialises CUDA. */
TENSORC_C_API int tensorc_has_gpu(void);

/** The caller's source of scratch memory. `device` is a GPU's ordinal, or -1
    for the host. A run allocates at most once, and frees before it returns. */
typedef struct tensorc_allocator {
  /** Memory aligned to 256 bytes that work queued on `stream` from now on may
      use, or null if there is none. */
  void *(*allocate)(void *context, size_t bytes, int device, void *stream);
  /** Work queued on `stream` so far may still be using the memory. */
  void (*free)(void *context, void *memory, size_t bytes, int device,
               void *stream);
  void *context;
} tensorc_allocator;

typedef struct tensorc_run_options {
  size_t size;
  /** A CUstream or cudaStream_t; null is the default stream. */
  void *stream;
  /** Memory for intermediates, aligned to 256 bytes: on the GPU for a CUDA
     plan, else on the host. Null takes it from the allocator. */
  void *workspace;
  size_t workspace_bytes;
  /** Null means tensorc's own. */
  const tensorc_allocator *allocator;
} tensorc_run_options;

#define TENSORC_RUN_OPTIONS_INIT                                               \
  {sizeof(tensorc_run_options), NULL, NULL, 0, NULL}

/** A compiled program, to run any number of times. */
typedef struct tensorc_plan tensorc_plan;

/** What a plan takes and needs. */
typedef struct tensorc_plan_info {
  tensorc_target target;
  const tensorc_type *inputs;
  size_t input_count;
  const tensorc_type *outputs;
  size_t output_count;
  const tensorc_dtype *scalars;
  size_t scalar_count;
  size_t workspace_bytes;
  /** The order of work, the kernels and their schedules, for people to read. */
  const char *explanation;
  /** How many slices tensorc_plan_select_slices can share out; at least 1. */
  int64_t slice_count;
} tensorc_plan_info;

/** The plan owns `*info`, to which later releases may add fields. */
TENSORC_C_API tensorc_status
tensorc_plan_get_info(const tensorc_plan *plan, const tensorc_plan_info **info);

/** An extent or a stride that only each run's operands give. */
#define TENSORC_DYNAMIC INT64_MIN

/** The plan for operands of just these types, whose info has their outputs and
    workspace. It shares the code of `plan`, and is destroyed separately.
    `outputs` are needed only to choose their dynamic strides, or extents that
    no input decides. */
TENSORC_C_API tensorc_status
tensorc_plan_specialize(const tensorc_plan *plan, const tensorc_type *inputs,
                        size_t input_count, const tensorc_type *outputs,
                        size_t output_count, tensorc_plan **specialized);

/** A plan that shares the code of `plan`, is destroyed separately, and writes
   to its whole output what the slices from `first` up to, but without, `end`
   add to the result. Unless it is null, `cancelled(context)` is called between
    slices, and ends the run with TENSORC_CANCELLED if it is not zero. */
TENSORC_C_API tensorc_status tensorc_plan_select_slices(
    const tensorc_plan *plan, int64_t first, int64_t end,
    int (*cancelled)(void *context), void *context, tensorc_plan **selected);

/** Loads the code now, which the first run on `device` would otherwise do. For
   a CUDA plan, the host stands for the calling thread's current GPU. */
TENSORC_C_API tensorc_status tensorc_plan_load(const tensorc_plan *plan,
                                               tensorc_device device);

/** Device operands are computed asynchronously on the stream. Operands that do
    not match the plan are refused before anything is written. */
TENSORC_C_API tensorc_status
tensorc_plan_run(const tensorc_plan *plan, const tensorc_view *inputs,
                 size_t input_count, const tensorc_view *outputs,
                 size_t output_count, const tensorc_scalar *scalars,
                 size_t scalar_count, const tensorc_run_options *options);

/** Like free(), this and every other _destroy function accept null. */
TENSORC_C_API void tensorc_plan_destroy(tensorc_plan *plan);

/*===-- Modules -----------------------------------------------------------===*/

/** What `tensorc-opt --emit=module` wrote. It holds machine code: open only
    those that you would run as programs. */
typedef struct tensorc_module tensorc_module;

TENSORC_C_API tensorc_status tensorc_module_from_file(const char *path,
                                                      tensorc_module **module);
TENSORC_C_API tensorc_status tensorc_module_from_bytes(const void *bytes,
                                                       size_t size,
                                                       tensorc_module **module);

/** The names of the program's public functions, which the module owns. */
TENSORC_C_API tensorc_status tensorc_module_get_entries(
    const tensorc_module *module, const char *const **names, size_t *count);

/** A null `entry` means the only one. The plan may outlive the module. */
TENSORC_C_API tensorc_status tensorc_module_plan(const tensorc_module *module,
                                                 const char *entry,
                                                 tensorc_target target,
                                                 tensorc_plan **plan);

TENSORC_C_API void tensorc_module_destroy(tensorc_module *module);

/*===-- Compiling ---------------------------------------------------------===*/

/** How a GPU multiplies f32 and c64 matrices. */
typedef int32_t tensorc_precision;
enum {
  TENSORC_PRECISION_IEEE = 0,
  /** Factors may be rounded to 11 significant bits. */
  TENSORC_PRECISION_TF32 = 1,
  /** Three such products restore nearly all the bits of f32. */
  TENSORC_PRECISION_TF32X3 = 2
};

typedef struct tensorc_compile_options {
  size_t size;
  tensorc_target target;
  /** "sm_80", "sm_90a" and so on. Null means the current GPU's. */
  const char *arch;
  /** A kind of schedule that overrides the cost model, or null. */
  const char *schedule;
  tensorc_precision precision;
  /** If not 0, the most promising schedules are timed on the current GPU, and
   * the fastest is kept in the disk cache. */
  int32_t tune;
  /** The most bytes of workspace that the plan may need. Null means any. */
  const size_t *memory_limit;
} tensorc_compile_options;

#define TENSORC_COMPILE_OPTIONS_INIT                                           \
  {sizeof(tensorc_compile_options),                                            \
   TENSORC_TARGET_AUTO,                                                        \
   NULL,                                                                       \
   NULL,                                                                       \
   TENSORC_PRECISION_IEEE,                                                     \
   0,                                                                          \
   NULL}

/** Compiles the function `entry` of an MLIR module; null means its only public
    function. Diagnostics give `source_name`, unless it is null, as the file. */
TENSORC_C_API tensorc_status
tensorc_compile(const char *mlir, const char *entry, const char *source_name,
                const tensorc_compile_options *options, tensorc_plan **plan);

/*===-- Einsum ------------------------------------------------------------===*/

/** An operand's labels, or the positions in one step of a contraction path. */
typedef struct tensorc_list {
  const int64_t *values;
  size_t count;
} tensorc_list;

/** The label that stands for "...". */
#define TENSORC_ELLIPSIS (-1)

typedef int32_t tensorc_optimize;
enum {
  TENSORC_OPTIMIZE_AUTO = 0,
  TENSORC_OPTIMIZE_LEFT_TO_RIGHT = 1,
  TENSORC_OPTIMIZE_GREEDY = 2,
  TENSORC_OPTIMIZE_OPTIMAL = 3,
  TENSORC_OPTIMIZE_SEARCH = 4
};

typedef struct tensorc_einsum_options {
  size_t size;
  /** In place of subscripts, which must then be null: a list for each operand.
   */
  const tensorc_list *input_labels;
  /** Goes with input_labels. Null means the implicit output. */
  const tensorc_list *output_labels;
  /** The type to compute in. Null means the operands' promoted type. */
  const tensorc_dtype *dtype;
  tensorc_optimize optimize;
  /** If not 0, a prepared plan takes the scalars alpha and beta, and computes
      output = alpha * einsum + beta * output. */
  int32_t accumulate;
  /** Unless null, the order of work, as in opt_einsum; it overrides `optimize`.
   */
  const tensorc_list *path;
  size_t path_length;
  const tensorc_compile_options *compile;
  /** For TENSORC_OPTIMIZE_SEARCH, in seconds. With 0, the work follows from the
      einsum's cost, and the order depends on the seed alone. */
  double search_time_limit;
  uint64_t search_seed;
  /** The most threads that the search uses; 0 means one for each core. */
  uint64_t search_threads;
  /** Unless null, called on the caller's thread about 50 times a second while
      an order is sought. If it does not return 0, the call is cancelled. */
  int (*cancelled)(void *context);
  void *cancelled_context;
} tensorc_einsum_options;

#define TENSORC_EINSUM_OPTIONS_INIT                                            \
  {sizeof(tensorc_einsum_options),                                             \
   NULL,                                                                       \
   NULL,                                                                       \
   NULL,                                                                       \
   TENSORC_OPTIMIZE_AUTO,                                                      \
   0,                                                                          \
   NULL,                                                                       \
   0,                                                                          \
   NULL,                                                                       \
   0,                                                                          \
   0,                                                                          \
   0,                                                                          \
   NULL,                                                                       \
   NULL}

/** Compiles an einsum, unless it has been seen before, and runs it.
   `subscripts` is UTF-8 text such as "ij,jk->ik". */
TENSORC_C_API tensorc_status tensorc_einsum(
    const char *subscripts, const tensorc_view *operands, size_t operand_count,
    const tensorc_view *output, const tensorc_einsum_options *options,
    const tensorc_run_options *run);

/** The same for output = alpha * einsum + beta * output. */
TENSORC_C_API tensorc_status tensorc_einsum_accumulate(
    const char *subscripts, tensorc_scalar alpha, const tensorc_view *operands,
    size_t operand_count, tensorc_scalar beta, const tensorc_view *output,
    const tensorc_einsum_options *options, const tensorc_run_options *run);

/** Compiles an einsum. The result is converted to `output`'s type and layout;
   if that is null, they are the summary's. */
TENSORC_C_API tensorc_status tensorc_einsum_prepare(
    const char *subscripts, const tensorc_type *operands, size_t operand_count,
    const tensorc_type *output, const tensorc_einsum_options *options,
    tensorc_plan **plan);

/** What an einsum gives and costs. Only tensorc makes one, and later releases
    may add fields. */
typedef struct tensorc_summary {
  /** Row-major, in the type computed in. */
  tensorc_type result;
  const tensorc_list *path;
  size_t path_length;
  double multiply_adds;
} tensorc_summary;

/** Checks and orders an einsum; compiles nothing. */
TENSORC_C_API tensorc_status tensorc_einsum_summarize(
    const char *subscripts, const tensorc_type *operands, size_t operand_count,
    const tensorc_einsum_options *options, tensorc_summary **summary);

TENSORC_C_API void tensorc_summary_destroy(tensorc_summary *summary);

#ifdef __cplusplus
} /* extern "C" */
#endif
/* NOLINTEND(readability-identifier-naming) */

#endif /* TENSORC_TENSORC_H */
