//===- Exchange.h - The parts of DLPack 1.x that 0.6 lacks ------*- C++ -*-===//
//
// Distributions still ship DLPack 0.6. These layouts are fixed for all of major
// version 1.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_PYTHON_EXCHANGE_H
#define TENSORC_PYTHON_EXCHANGE_H

#include <dlpack/dlpack.h>

namespace tensorc::python {

inline constexpr uint32_t kDLPackMajor = 1;

/// DLManagedTensorVersioned.
struct VersionedTensor {
  uint32_t major;
  uint32_t minor;
  void *manager;
  void (*deleter)(VersionedTensor *);
  uint64_t flags;
  DLTensor tensor;
};

/// DLPackExchangeAPI. Its functions return 0, or else set a Python error.
struct ExchangeApi {
  uint32_t major;
  uint32_t minor;
  const ExchangeApi *older;
  /// Three functions that transfer ownership.
  void *unused[3];
  /// May be null. The result points into the array.
  int (*describe)(void *array, DLTensor *result);
  int (*currentStream)(DLDeviceType kind, int32_t ordinal, void **result);
};

} // namespace tensorc::python

#endif // TENSORC_PYTHON_EXCHANGE_H
