//===- CudaGraphs.cpp - Many launches, replayed as one --------------------===//
//
// Graphs are built node by node. Capturing a stream would make calls fail that
// the host program's other threads may make meanwhile.
//
//===----------------------------------------------------------------------===//

#include "runtime/CudaGraphs.h"

#include "runtime/CudaTensorMap.h"
#include "runtime/Errors.h"

#include <algorithm>

using namespace tensorc;
using namespace tensorc::runtime;

static constexpr size_t kMaxEntries = 8;

static Status addNodes(const CudaDriver &cuda, CUgraph graph, Frame &frame,
                       std::span<const CUfunction> functions) {
  CUgraphNode last = nullptr;
  for (size_t index = 0; index < functions.size(); ++index) {
    const Launch &launch = frame.launches()[index];
    const KernelSummary &kernel = launch.kernel;
    if (kernel.blocks == 0)
      continue;
    CUDA_KERNEL_NODE_PARAMS node = {};
    node.func = functions[index];
    node.gridDimX = kernel.blocks;
    node.blockDimX = kernel.threads;
    node.gridDimY = node.gridDimZ = node.blockDimY = node.blockDimZ = 1;
    node.sharedMemBytes = kernel.sharedBytes;
    node.kernelParams = frame.argumentsOf(launch);
    for (BoundTensorMap &map : frame.tensorMaps())
      TC_TRY(encodeInPlace(cuda, map));
    CUgraphNode before = last;
    if (CUresult result = cuda.cuGraphAddKernelNode(
            &last, graph, before ? &before : nullptr, before ? 1 : 0, &node))
      return cuda.check(result, "adding kernel " + kernel.name + " to a graph");
  }
  return {};
}

static Result<CUgraphExec> buildGraph(const CudaDriver &cuda, Frame &frame,
                                      std::span<const CUfunction> functions) {
  OutsideCapture outsideCapture(cuda);
  CUgraph graph = nullptr;
  TC_TRY(cuda.check(cuda.cuGraphCreate(&graph, 0), "creating a graph"));
  CUgraphExec ready = nullptr;
  Status status = addNodes(cuda, graph, frame, functions);
  if (status.ok())
    status = cuda.check(cuda.cuGraphInstantiate(&ready, graph, 0),
                        "instantiating a graph");
  cuda.cuGraphDestroy(graph);
  TC_TRY(status);
  return ready;
}

Result<bool> CudaGraphs::replay(Frame &frame,
                                std::span<const CUfunction> functions,
                                CUstream stream) {
  std::string arguments = frame.identity();
  std::lock_guard lock(mutex);
  auto found = std::ranges::find(entries, arguments, &Entry::arguments);
  if (found == entries.end()) {
    entries.push_front({std::move(arguments)});
    if (entries.size() > kMaxEntries)
      dropOldest();
    return false;
  }
  entries.splice(entries.begin(), entries, found);
  if (!found->graph) {
    TC_TRY_LET(graph, buildGraph(cuda, frame, functions));
    found->graph = graph;
  }
  TC_TRY(cuda.check(cuda.cuGraphLaunch(found->graph, stream),
                    "launching a graph"));
  return true;
}

/// The driver keeps a graph that is running until it is done.
void CudaGraphs::dropOldest() {
  if (CUgraphExec graph = entries.back().graph) {
    OutsideCapture outsideCapture(cuda);
    cuda.cuGraphExecDestroy(graph);
  }
  entries.pop_back();
}

void CudaGraphs::clear() {
  while (!entries.empty())
    dropOldest();
}
