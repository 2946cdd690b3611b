//===- CudaReports.cpp - Launches that print or assert --------------------===//

#include "runtime/CudaReports.h"

#include "runtime/CudaKernels.h"
#include "runtime/CudaMemory.h"
#include "runtime/Errors.h"

using namespace tensorc;
using namespace tensorc::runtime;

static Status download(const CudaDriver &cuda, CUdeviceptr buffer,
                       std::span<uint64_t> words, CUstream stream,
                       const std::string &action) {
  TC_TRY(cuda.check(
      cuda.cuMemcpyDtoHAsync(words.data(), buffer, words.size_bytes(), stream),
      action));
  return cuda.check(cuda.cuStreamSynchronize(stream), action);
}

Status runtime::runReporting(const CudaDriver &cuda, const Reports &reports,
                             void **arguments, CUstream stream,
                             const std::function<Status()> &launch) {
  if (isCapturing(cuda, stream))
    return invalidArgument(
        "kernel '", reports.name,
        "' prints or asserts, so it cannot be captured in a CUDA graph");
  CUdevice device = 0;
  TC_TRY(cuda.check(cuda.cuCtxGetDevice(&device), "finding the GPU"));
  TC_TRY_LET(memory, allocateCuda(cuda, device, stream, reports.bytes()));
  auto buffer = reinterpret_cast<CUdeviceptr>(memory.get());
  std::vector<uint64_t> words(Reports::kHeaderWords);
  std::string action = "running kernel " + reports.name;
  TC_TRY(cuda.check(
      cuda.cuMemsetD8Async(buffer, 0, std::span(words).size_bytes(), stream),
      action));
  arguments[reports.parameter] = &buffer;
  TC_TRY(launch());
  TC_TRY(download(cuda, buffer, words, stream, action));
  words.resize(reports.usedWords(words));
  if (words.size() > Reports::kHeaderWords)
    TC_TRY(download(cuda, buffer, words, stream, action));
  return reports.deliver(words, arguments);
}
