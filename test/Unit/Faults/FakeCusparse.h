//===- FakeCusparse.h - A cuSPARSE that computes nothing --------*- C++ -*-===//
//
// One function stands in for all, and tells what to do from its arguments'
// types. It makes the objects that are asked for, insists that those it is
// given exist, and answers every question about a size or a count with
// kFakeCount.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_TEST_UNIT_FAULTS_FAKECUSPARSE_H
#define TENSORC_TEST_UNIT_FAULTS_FAKECUSPARSE_H

#include "runtime/Sparse/Cusparse.h"
#include "test/Unit/CudaRuntime/FakeDriver/FakeDriver.h"
#include "test/Unit/Faults/Injection.h"

#include <map>

namespace tensorc::test {

inline constexpr int kFakeCount = 4;

class FakeCusparse {
public:
  template <typename... Arguments>
  cusparseStatus_t call(std::string_view function, Arguments... arguments) {
    if (!(fits(arguments) && ...))
      return CUSPARSE_STATUS_INSUFFICIENT_RESOURCES;
    (take(arguments), ...);
    auto first = std::get<0>(std::tuple(arguments...));
    if constexpr (std::is_same_v<decltype(first), cusparseHandle_t>)
      demand(streams[first] == kStream, function, " ran on another stream");
    else if constexpr (std::is_convertible_v<decltype(first), const void *>)
      if (function.find("estroy") != std::string_view::npos)
        streams.erase(first);
    return CUSPARSE_STATUS_SUCCESS;
  }

  /// cusparseSetStream.
  cusparseStatus_t call(std::string_view, cusparseHandle_t handle,
                        cudaStream_t stream) {
    take(handle);
    streams[handle] = stream;
    return CUSPARSE_STATUS_SUCCESS;
  }

private:
  /// The default product of sparse matrices needs some free memory.
  static bool fits(cusparseSpGEMMAlg_t algorithm) {
    return algorithm != CUSPARSE_SPGEMM_DEFAULT || fakeDriver().freeBytes > 0;
  }
  static bool fits(auto) { return true; }

  template <typename Argument>
  void take(Argument argument) {
    using Target = std::remove_pointer_t<Argument>;
    if constexpr (std::is_class_v<Target>) {
      demand(streams.contains(argument),
             "cuSPARSE got an object that does not exist");
    } else if constexpr (std::is_pointer_v<Target>) {
      *argument = reinterpret_cast<Target>(++lastObject);
      streams[*argument] = nullptr;
    } else if constexpr (std::is_pointer_v<Argument> &&
                         std::is_integral_v<Target> &&
                         !std::is_const_v<Target>) {
      if (argument)
        *argument = kFakeCount;
    }
  }

  uintptr_t lastObject = 0;
  /// For each object that exists. Only a handle has a stream.
  std::map<const void *, void *> streams;
};

} // namespace tensorc::test

#endif // TENSORC_TEST_UNIT_FAULTS_FAKECUSPARSE_H
