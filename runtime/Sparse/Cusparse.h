//===- Cusparse.h - cuSPARSE, opened on first use ---------------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_SPARSE_CUSPARSE_H
#define TENSORC_RUNTIME_SPARSE_CUSPARSE_H

#include "runtime/Sparse/Operands.h"

// ILU(0) and the identity permutation are deprecated, with no successors.
#define DISABLE_CUSPARSE_DEPRECATED
#include <cusparse.h>

// clang-format off
#define TC_CUSPARSE_FUNCTIONS(X)                                               \
  X(cusparseCreate)                                                            \
  X(cusparseGetErrorString)                                                    \
  X(cusparseGetProperty)                                                       \
  X(cusparseSetStream)                                                         \
  X(cusparseCreateCoo)                                                         \
  X(cusparseCreateCsr)                                                         \
  X(cusparseCreateDnMat)                                                       \
  X(cusparseCreateDnVec)                                                       \
  X(cusparseCreateMatDescr)                                                    \
  X(cusparseCreateSpVec)                                                       \
  X(cusparseDestroyDnMat)                                                      \
  X(cusparseDestroyDnVec)                                                      \
  X(cusparseDestroyMatDescr)                                                   \
  X(cusparseDestroySpMat)                                                      \
  X(cusparseDestroySpVec)                                                      \
  X(cusparseCsrSetPointers)                                                    \
  X(cusparseDnMatSetValues)                                                    \
  X(cusparseDnVecSetValues)                                                    \
  X(cusparseSpMatGetSize)                                                      \
  X(cusparseSpMatSetAttribute)                                                 \
  X(cusparseSpMV)                                                              \
  X(cusparseSpMV_bufferSize)                                                   \
  X(cusparseSpMV_preprocess)                                                   \
  X(cusparseSpMM)                                                              \
  X(cusparseSpMM_bufferSize)                                                   \
  X(cusparseSDDMM)                                                             \
  X(cusparseSDDMM_bufferSize)                                                  \
  X(cusparseSpSV_analysis)                                                     \
  X(cusparseSpSV_bufferSize)                                                   \
  X(cusparseSpSV_createDescr)                                                  \
  X(cusparseSpSV_destroyDescr)                                                 \
  X(cusparseSpSV_solve)                                                        \
  X(cusparseSpSM_analysis)                                                     \
  X(cusparseSpSM_bufferSize)                                                   \
  X(cusparseSpSM_createDescr)                                                  \
  X(cusparseSpSM_destroyDescr)                                                 \
  X(cusparseSpSM_solve)                                                        \
  X(cusparseSpGEMM_compute)                                                    \
  X(cusparseSpGEMM_copy)                                                       \
  X(cusparseSpGEMM_createDescr)                                                \
  X(cusparseSpGEMM_destroyDescr)                                               \
  X(cusparseSpGEMM_estimateMemory)                                             \
  X(cusparseSpGEMM_workEstimation)                                             \
  X(cusparseXcsrgeam2Nnz)                                                      \
  X(cusparseCreateCsrilu02Info)                                                \
  X(cusparseDestroyCsrilu02Info)                                               \
  X(cusparseXcsrilu02_zeroPivot)                                               \
  X(cusparseCsr2cscEx2)                                                        \
  X(cusparseCsr2cscEx2_bufferSize)                                             \
  X(cusparseXcoo2csr)                                                          \
  X(cusparseXcsr2coo)                                                          \
  X(cusparseCreateIdentityPermutation)                                         \
  X(cusparseGather)                                                            \
  X(cusparseXcoosortByRow)                                                     \
  X(cusparseXcoosort_bufferSizeExt)                                            \
  X(cusparseDenseToSparse_analysis)                                            \
  X(cusparseDenseToSparse_bufferSize)                                          \
  X(cusparseDenseToSparse_convert)                                             \
  X(cusparseSparseToDense)                                                     \
  X(cusparseSparseToDense_bufferSize)
// clang-format on

/// These have a version for each dtype, as cusparseScsrgeam2 for f32.
#define TC_CUSPARSE_TYPED_FUNCTIONS(X)                                         \
  X(csrgeam2)                                                                  \
  X(csrgeam2_bufferSizeExt)                                                    \
  X(csrilu02) X(csrilu02_analysis) X(csrilu02_bufferSize)

/// Calls a function of the table, and returns from the caller if it fails.
#define TC_CUSPARSE(function, ...)                                             \
  TC_TRY(Cusparse::check(Cusparse::get().function(__VA_ARGS__), #function))

namespace tensorc::sparse {

/// The versions differ only in what their pointers point to, so all go by the
/// signature of the first.
template <typename Function>
struct TypedFunction {
  template <typename... Arguments>
  cusparseStatus_t operator()(DType dtype, Arguments... arguments) const {
    return versions[static_cast<int>(dtype) - static_cast<int>(DType::F32)](
        arguments...);
  }

  std::array<Function, 4> versions = {};
};

struct Cusparse {
  /// Fails with ErrorCode::Unavailable.
  static Status open();
  /// The process's table, once it is open.
  static const Cusparse &get();
  /// Running out of any resource gives ErrorCode::OutOfMemory.
  static Status check(cusparseStatus_t status, const char *function);

  // NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming)
#define TC_DECLARE_MEMBER(name) decltype(&::name) name = nullptr;
  TC_CUSPARSE_FUNCTIONS(TC_DECLARE_MEMBER)
#undef TC_DECLARE_MEMBER
#define TC_DECLARE_MEMBER(name)                                                \
  TypedFunction<decltype(&::cusparseS##name)> name;
  TC_CUSPARSE_TYPED_FUNCTIONS(TC_DECLARE_MEMBER)
#undef TC_DECLARE_MEMBER
  // NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)
};

/// Owns one of cuSPARSE's objects, which owns no arrays.
template <typename Handle, auto destroy>
class Descriptor {
public:
  Descriptor() = default;
  Descriptor(const Descriptor &) = delete;
  ~Descriptor() {
    if (handle)
      (Cusparse::get().*destroy)(handle);
  }

  operator Handle() const { return handle; }
  /// For the function that creates the object.
  Handle *place() { return &handle; }

private:
  Handle handle = nullptr;
};

using SparseDescriptor =
    Descriptor<cusparseSpMatDescr_t, &Cusparse::cusparseDestroySpMat>;
using MatrixDescriptor =
    Descriptor<cusparseDnMatDescr_t, &Cusparse::cusparseDestroyDnMat>;
using VectorDescriptor =
    Descriptor<cusparseDnVecDescr_t, &Cusparse::cusparseDestroyDnVec>;

/// Of Csr, or of Coo by rows.
Status describe(const Stored &a, SparseDescriptor &descriptor);
Status describe(const Dense &x, MatrixDescriptor &descriptor);
Status describe(const Dense &x, VectorDescriptor &descriptor);

cudaDataType cudaTypeOf(DType dtype);

/// A number in host memory, as cuSPARSE reads it.
class Coefficient {
public:
  Coefficient(Number number, DType dtype) { store(dtype, bytes, 0, number); }
  const float *address() const {
    return reinterpret_cast<const float *>(bytes);
  }

private:
  alignas(16) std::byte bytes[16] = {};
};

inline constexpr cusparseIndexBase_t kFromZero = CUSPARSE_INDEX_BASE_ZERO;
inline constexpr cusparseOperation_t kAsItIs = CUSPARSE_OPERATION_NON_TRANSPOSE;

} // namespace tensorc::sparse

#endif // TENSORC_RUNTIME_SPARSE_CUSPARSE_H
