//===- HostExecutable.cpp - Replaying a Cpu or Sim plan -------------------===//

#include "runtime/Errors.h"
#include "runtime/Executable.h"
#include "runtime/Frame.h"
#include "runtime/HostMemory.h"
#include "runtime/KernelCall.h"
#include "runtime/Reports.h"
#include "runtime/Reused.h"
#include "runtime/Scratch.h"
#include "runtime/Slices.h"

#include <atomic>
#include <cstring>
#include <mutex>

using namespace tensorc;
using namespace tensorc::runtime;

namespace {
class HostExecutable final : public Executable {
public:
  HostExecutable(CompiledModule module, size_t entry, Signature signature,
                 HostLoader loader)
      : Executable(std::move(module), entry, std::move(signature)),
        loader(std::move(loader)) {}

  Status load(Device device) override;
  Status launch(const KernelCall &call, const RunOptions &) override;

private:
  Status replay(const LaunchPlan &sized, const Signature &checked,
                const Operands &operands, Device device,
                const RunOptions &options) override;

  HostLoader loader;
  std::mutex loading;
  std::atomic<bool> loaded = false;
  std::unique_ptr<HostCode> code;
};
} // namespace

Status HostExecutable::load(Device device) {
  if (device.kind != Device::Host)
    return invalidArgument("a plan for the ", toString(module.target),
                           " target runs on the host, not on ",
                           toString(device));
  if (loaded || plan.launches.empty())
    return {};
  std::lock_guard lock(loading);
  if (loaded)
    return {};
  TC_TRY_LET(linked, loader(module));
  code = std::move(linked);
  loaded = true;
  return {};
}

static std::vector<MemoryRange> memoryOf(const Launch &launch,
                                         const Frame &frame) {
  std::vector<MemoryRange> memory;
  memory.reserve(launch.arguments.size());
  for (const KernelArgument &argument : launch.arguments) {
    if (argument.kind == KernelArgument::Scalar ||
        argument.kind == KernelArgument::Number)
      continue;
    ByteRange range = frame.rangeOf(argument);
    memory.push_back({frame.addressOf(argument) + range.begin,
                      static_cast<size_t>(range.size()),
                      argument.kind != KernelArgument::Input});
  }
  return memory;
}

/// `memory` gains the buffer for the `reports`, if there are any.
static Status runKernel(const HostCode &code, const KernelSummary &kernel,
                        const Reports *reports, void **arguments,
                        std::vector<MemoryRange> &memory) {
  if (!reports)
    return code.launch(kernel, arguments, memory);
  TC_TRY_LET(buffer, allocateHost(reports->bytes()));
  auto *words = reinterpret_cast<uint64_t *>(buffer.get());
  std::fill_n(words, Reports::kHeaderWords, 0);
  arguments[reports->parameter] = static_cast<void *>(&words);
  memory.push_back({buffer.get(), reports->bytes(), /*writable=*/true});
  Status ran = code.launch(kernel, arguments, memory);
  TC_TRY(reports->deliver(
      {words, reports->usedWords({words, Reports::kHeaderWords})}, arguments));
  return ran;
}

namespace {
struct LaunchRoom {
  KernelSummary kernel;
  std::vector<MemoryRange> memory;
};
} // namespace

Status HostExecutable::launch(const KernelCall &call, const RunOptions &) {
  TC_TRY(load(call.device));
  const Launch &only = plan.launches.front();
  Reused<LaunchRoom> room;
  room->kernel = only.kernel;
  room->kernel.blocks = call.blocks;
  room->memory.clear();
  for (const Kernel::Argument &argument : call.given)
    if (const auto *array = std::get_if<Kernel::Array>(&argument))
      room->memory.push_back(
          {static_cast<std::byte *>(array->data) + array->begin,
           static_cast<size_t>(array->end - array->begin), /*writable=*/true});
  return runKernel(*code, room->kernel, only.reports.get(), call.arguments,
                   room->memory);
}

Status HostExecutable::replay(const LaunchPlan &sized, const Signature &checked,
                              const Operands &operands, Device device,
                              const RunOptions &options) {
  TC_TRY(load(device));
  Frame frame(sized, checked, operands, options.workspace, /*staged=*/false);
  Allocator allocator =
      options.allocator.allocate ? options.allocator : heapAllocator();
  TC_TRY_LET(scratch, allocateScratch(allocator, frame.scratchBytes(),
                                      Allocator::kHost, options.stream));
  frame.bind(scratch.get());
  for (const Frame::StandIn &standIn : frame.standIns()) {
    Frame::Copy copy = frame.copyFor(standIn);
    std::memcpy(copy.standIn, copy.original, copy.bytes);
  }
  auto launchAt = [&](size_t index) {
    const Launch &launch = sized.launches[index];
    if (launch.kernel.blocks == 0)
      return Status();
    std::vector<MemoryRange> memory = memoryOf(launch, frame);
    return runKernel(*code, launch.kernel, launch.reports.get(),
                     frame.argumentsOf(launch), memory);
  };
  if (sized.slices)
    return runSlices(frame, {launchAt, [] { return Status(); }});
  for (size_t index = 0; index < sized.launches.size(); ++index)
    TC_TRY(launchAt(index));
  return {};
}

std::shared_ptr<Executable> runtime::makeHostExecutable(CompiledModule module,
                                                        size_t entry,
                                                        Signature signature,
                                                        HostLoader loader) {
  return std::make_shared<HostExecutable>(
      std::move(module), entry, std::move(signature), std::move(loader));
}
