//===- FakeDriver.h - A CUDA driver that needs no GPU -----------*- C++ -*-===//
//
// Three devices whose memory is the host's. Work is done as it is queued, and
// calls that the real driver would refuse for their context or for a capture in
// progress are refused.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_TEST_UNIT_CUDARUNTIME_FAKEDRIVER_H
#define TENSORC_TEST_UNIT_CUDARUNTIME_FAKEDRIVER_H

#include <array>
#include <cuda.h>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace tensorc::test {

struct FakeLaunch {
  CUcontext context = nullptr;
  CUstream stream = nullptr;
  unsigned blocks = 0;
  unsigned threads = 0;
  unsigned sharedBytes = 0;
  int carveOut = 0;
};

/// The fake driver's encoding of a tensor map.
struct FakeTensorMap {
  void *address = nullptr;
  CUtensorMapDataType type = {};
  std::array<cuuint64_t, 5> extents = {};
  std::array<cuuint64_t, 4> outerStrides = {};
  std::array<cuuint32_t, 5> box = {};
  CUtensorMapSwizzle swizzle = {};
};

/// What a test sets and observes; assigning {} starts afresh.
struct FakeDriver {
  static constexpr int kCapabilities[] = {90, 80, 75};
  static constexpr size_t kMemoryBytes = 1 << 20;

  std::function<void(const std::string &name, void **arguments)> runKernel;
  /// How far a launch moves the clock that events read.
  std::function<double(const std::string &name, const FakeLaunch &)>
      microsecondsOf;
  size_t freeBytes = kMemoryBytes;
  /// By function name, the result of its next call.
  std::map<std::string, CUresult, std::less<>> nextResult;
  bool capturing = false;
  /// Off, nothing is recorded that takes memory.
  bool recording = true;

  bool initialized = false;
  std::map<std::string, int, std::less<>> calls;
  std::vector<FakeLaunch> launches;
  std::string lastImage;
  double microseconds = 0;
  /// The stream of each allocation not yet freed.
  std::map<CUdeviceptr, CUstream> allocations;
};

FakeDriver &fakeDriver();

/// Gives a context's handle to a new context, as destroying one and creating
/// another may.
void replaceContext(CUcontext context);
CUcontext createContext(CUdevice device);

} // namespace tensorc::test

#endif // TENSORC_TEST_UNIT_CUDARUNTIME_FAKEDRIVER_H
