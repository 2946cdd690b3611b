//===- Cusparse.cpp - cuSPARSE, opened on first use -----------------------===//

#include "runtime/Sparse/Cusparse.h"

#include <dlfcn.h>

using namespace tensorc;
using namespace tensorc::sparse;

template <typename Function>
static Status lookUp(void *library, const std::string &symbol,
                     Function &function) {
  function = reinterpret_cast<Function>(dlsym(library, symbol.c_str()));
  if (function)
    return {};
  return makeError(ErrorCode::Unavailable, "the cuSPARSE that was found lacks ",
                   symbol, "; tensorc needs that of CUDA 13");
}

template <typename Function>
static Status lookUp(void *library, const std::string &name,
                     TypedFunction<Function> &function) {
  Function *version = function.versions.data();
  for (const char *prefix :
       {"cusparseS", "cusparseD", "cusparseC", "cusparseZ"})
    TC_TRY(lookUp(library, prefix + name, *version++));
  return {};
}

static Result<Cusparse> loadLibrary() {
  void *library = dlopen("libcusparse.so.12", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return makeError(
        ErrorCode::Unavailable,
        "sparse work on a GPU needs cuSPARSE, which could not be opened (",
        dlerror(), "); install it, or add its folder to LD_LIBRARY_PATH");
  Cusparse table;
#define TC_LOOK_UP(name) TC_TRY(lookUp(library, #name, table.name));
  TC_CUSPARSE_FUNCTIONS(TC_LOOK_UP)
  TC_CUSPARSE_TYPED_FUNCTIONS(TC_LOOK_UP)
#undef TC_LOOK_UP
  return table;
}

static const Result<Cusparse> &loaded() {
  // Never destroyed: objects with static lifetime may outlive any destructor.
  static const auto &table = *new Result<Cusparse>(loadLibrary());
  return table;
}

Status Cusparse::open() { return loaded().status(); }

const Cusparse &Cusparse::get() { return *loaded(); }

Status Cusparse::check(cusparseStatus_t status, const char *function) {
  if (status == CUSPARSE_STATUS_SUCCESS)
    return {};
  bool ranOut = status == CUSPARSE_STATUS_ALLOC_FAILED ||
                status == CUSPARSE_STATUS_INSUFFICIENT_RESOURCES;
  return makeError(ranOut ? ErrorCode::OutOfMemory : ErrorCode::DeviceFault,
                   function, " failed: ", get().cusparseGetErrorString(status));
}

Result<int> sparse::libraryVersion() {
  TC_TRY(Cusparse::open());
  int major = 0, minor = 0, patch = 0;
  TC_CUSPARSE(cusparseGetProperty, MAJOR_VERSION, &major);
  TC_CUSPARSE(cusparseGetProperty, MINOR_VERSION, &minor);
  TC_CUSPARSE(cusparseGetProperty, PATCH_LEVEL, &patch);
  return 1000 * major + 100 * minor + patch;
}

cudaDataType sparse::cudaTypeOf(DType dtype) {
  if (isComplex(dtype))
    return dtype == DType::C64 ? CUDA_C_32F : CUDA_C_64F;
  return dtype == DType::F32 ? CUDA_R_32F : CUDA_R_64F;
}

Status sparse::describe(const Stored &a, SparseDescriptor &descriptor) {
  cusparseIndexType_t index =
      a.indexType == DType::I32 ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I;
  if (a.format == Format::Coo)
    TC_CUSPARSE(cusparseCreateCoo, descriptor.place(), a.shape[0], a.shape[1],
                a.entries, a.indices[0], a.indices[1], a.values, index,
                kFromZero, cudaTypeOf(a.dtype));
  else
    TC_CUSPARSE(cusparseCreateCsr, descriptor.place(), a.shape[0], a.shape[1],
                a.entries, a.indices[0], a.indices[1], a.values, index, index,
                kFromZero, cudaTypeOf(a.dtype));
  return {};
}

Status sparse::describe(const Dense &x, MatrixDescriptor &descriptor) {
  TC_CUSPARSE(cusparseCreateDnMat, descriptor.place(), x.rows, x.columns,
              x.pitch, x.data, cudaTypeOf(x.dtype),
              x.rowMajor ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL);
  return {};
}

Status sparse::describe(const Dense &x, VectorDescriptor &descriptor) {
  TC_CUSPARSE(cusparseCreateDnVec, descriptor.place(), x.rows, x.data,
              cudaTypeOf(x.dtype));
  return {};
}
