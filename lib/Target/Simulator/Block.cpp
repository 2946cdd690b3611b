//===- Block.cpp - Scheduling the threads of a block ----------------------===//

#include "lib/Target/Simulator/Block.h"

#include "lib/Target/Simulator/Simulator.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

using namespace tensorc;
using namespace tensorc::sim;

static constexpr int64_t kMaxThreads = 1024;
static constexpr int64_t kMaxSharedBytes = int64_t{227} * 1024;

thread_local Block *Block::running = nullptr;

Block::Block(const KernelSummary &kernel, llvm::function_ref<void()> body,
             std::span<const runtime::MemoryRange> memory,
             std::span<Fiber> fibers)
    : launch(kernel), body(body), memory(memory), fibers(fibers),
      threads(kernel.threads),
      waitingLanes(llvm::divideCeil(threads.size(), kWarpSize)),
      shared(kernel.sharedBytes, waitingLanes.size()) {}

Status Block::run(int64_t blockIndex) {
  running = this;
  index = blockIndex;
  shared.poison();
  units = std::make_unique<Units>(*this);
  for (auto [thread, fiber] : llvm::zip_first(threads, fibers)) {
    thread.state = Thread::Ready;
    fiber.restart(runThread);
  }

  for (bool progress = true; progress;) {
    progress = false;
    for (unsigned warp = 0; warp < waitingLanes.size(); ++warp)
      while (runWarp(warp))
        progress = true;
  }
  TC_TRY(fault);
  TC_TRY(checkForDeadlock());
  return checkForUnfinishedWork();
}

Warpgroup &Block::warpgroup() {
  unsigned number = active / kWarpgroupSize;
  return units->warpgroups.try_emplace(number, *this, number).first->second;
}

void Block::runThread() {
  Block &block = current();
  block.body();
  // Leave no copy in flight for the next block to run into.
  block.threads[block.active].state = Thread::Exited;
  block.commitCopies();
  block.waitForCopies(0);
  block.fibers[block.active].suspend();
}

/// Gives each ready lane a turn, and says whether there was one.
bool Block::runWarp(unsigned warp) {
  bool progress = false;
  size_t end = std::min<size_t>(threads.size(), (warp + 1) * kWarpSize);
  for (active = warp * kWarpSize; active < end && fault.ok(); ++active) {
    Thread &thread = threads[active];
    if (thread.state == Thread::Polling && thread.isReady())
      thread.state = Thread::Ready;
    if (thread.state != Thread::Ready)
      continue;
    fibers[active].resume();
    progress = true;
  }
  return progress;
}

void Block::arrive(const char *instruction, uint32_t site, uint32_t mask) {
  Thread &thread = threads[active];
  thread.state = Thread::Waiting;
  thread.instruction = instruction;
  thread.site = site;
  thread.mask = mask;
}

bool Block::waitsAt(unsigned thread, uint32_t site) const {
  return thread < threads.size() && threads[thread].state == Thread::Waiting &&
         threads[thread].site == site;
}

void Block::waitForBlock(uint32_t site) {
  arrive("bar.sync", site, /*mask=*/0);
  ++atBarrier;
  if (atBarrier < threads.size() ||
      !llvm::all_of(
          llvm::seq(atBarrier),
          [&](unsigned thread) { return waitsAt(thread, site); }))
    return fibers[active].suspend();

  atBarrier = 0;
  shared.order.synchronizeBlock();
  for (Thread &thread : threads)
    thread.state = Thread::Ready;
}

void Block::waitForWarp(const char *instruction, uint32_t site, uint32_t mask,
                        Registers &registers,
                        llvm::function_ref<void(const Lanes &)> execute) {
  unsigned ownLane = active % kWarpSize;
  unsigned first = active - ownLane;
  if (!(mask >> ownLane & 1))
    failIf(std::string(instruction) + " with a mask that omits its own lane");
  arrive(instruction, site, mask);
  threads[active].registers = &registers;
  uint32_t &waiting = waitingLanes[active / kWarpSize];
  waiting |= 1U << ownLane;
  if ((waiting & mask) != mask)
    return fibers[active].suspend();

  Lanes lanes = {};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    if (!(mask >> lane & 1))
      continue;
    if (!waitsAt(first + lane, site))
      return fibers[active].suspend();
    lanes[lane] = threads[first + lane].registers;
  }
  execute(lanes);
  waiting &= ~mask;
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    if (lanes[lane])
      threads[first + lane].state = Thread::Ready;
}

void Block::waitUntil(const char *instruction,
                      llvm::function_ref<bool()> isReady,
                      llvm::function_ref<std::string()> awaited) {
  if (isReady())
    return;
  Thread &thread = threads[active];
  thread.state = Thread::Polling;
  thread.instruction = instruction;
  thread.isReady = isReady;
  thread.awaited = awaited;
  fibers[active].suspend();
}

uint32_t Block::existingLanes() const {
  size_t lanes = threads.size() - active / kWarpSize * kWarpSize;
  return llvm::maskTrailingOnes<uint32_t>(std::min<size_t>(lanes, kWarpSize));
}

Status Block::faultIn(unsigned thread, const std::string &problem) const {
  return makeError(ErrorCode::DeviceFault, location,
                   location.empty() ? "" : ": ", "kernel '", launch.name,
                   "', block ", index, ", thread ", thread, ": ", problem);
}

void Block::failIf(std::optional<std::string> problem) {
  if (!problem)
    return;
  fault = faultIn(active, *problem);
  problem.reset(); // This frame is never left.
  fibers[active].suspend();
}

std::string Block::describeWait(unsigned waiter) const {
  const Thread &thread = threads[waiter];
  std::string text = std::string("waits at ") + thread.instruction + " for ";
  if (thread.state == Thread::Polling)
    return text + thread.awaited();

  auto isAwaited = [&](unsigned other) {
    return !thread.mask || (other / kWarpSize == waiter / kWarpSize &&
                            thread.mask >> other % kWarpSize & 1);
  };
  unsigned absent = 0;
  while (!isAwaited(absent) || waitsAt(absent, thread.site))
    ++absent;

  text += "thread " + std::to_string(absent) + ", which ";
  if (absent >= threads.size())
    return text + "the block does not have";
  if (threads[absent].state == Thread::Exited)
    return text + "has exited";
  return text + "waits elsewhere, at " + threads[absent].instruction;
}

/// Names the first thread that is stuck, and one more for each other reason
/// that threads poll for: which of these is the cause is for people to say.
Status Block::checkForDeadlock() const {
  auto stuck = llvm::find_if(threads, [](const Thread &thread) {
    return thread.state != Thread::Exited;
  });
  if (stuck == threads.end())
    return {};
  unsigned first = stuck - threads.begin();
  std::string problem = "deadlock: " + describeWait(first);
  for (unsigned other = first + 1; other < threads.size(); ++other) {
    if (threads[other].state != Thread::Polling)
      continue;
    if (std::string wait = describeWait(other);
        problem.find(wait) == std::string::npos)
      problem += "; thread " + std::to_string(other) + " " + wait;
  }
  return faultIn(first, problem);
}

Status Block::checkForUnfinishedWork() const {
  std::optional<std::string> work = units->barriers.unfinishedWork();
  if (!work)
    work = units->tensorCopies.unfinishedWork();
  for (const auto &[number, group] : units->warpgroups)
    if (!work && group.isBusy())
      work = "a wgmma that warpgroup " + std::to_string(number) +
             " has not waited for";
  if (!work)
    return {};
  return makeError(ErrorCode::DeviceFault, "kernel '", launch.name, "', block ",
                   index, ": exits with ", *work);
}

Status sim::simulate(const KernelSummary &kernel,
                     llvm::function_ref<void()> thread,
                     std::span<const runtime::MemoryRange> memory) {
  if (kernel.threads < 1 || kernel.threads > kMaxThreads)
    return invalidArgument("kernel '", kernel.name, "' asks for ",
                           kernel.threads, " threads; a block has 1 to ",
                           kMaxThreads);
  if (kernel.sharedBytes < 0 || kernel.sharedBytes > kMaxSharedBytes)
    return invalidArgument(
        "kernel '", kernel.name, "' asks for ", kernel.sharedBytes,
        " bytes of shared memory; a block has at most ", kMaxSharedBytes);

  // Mapping stacks would cost a small launch more than running it.
  static thread_local std::vector<Fiber> fibers;
  while (std::ssize(fibers) < kernel.threads) {
    TC_TRY_LET(fiber, Fiber::create());
    fibers.push_back(std::move(fiber));
  }

  Block block(kernel, thread, memory, fibers);
  for (int64_t index = 0; index < kernel.blocks; ++index)
    TC_TRY(block.run(index));
  return {};
}
