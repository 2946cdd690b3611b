//===- SharedMemory.cpp - Shared memory that notices races ----------------===//

#include "lib/Target/Simulator/SharedMemory.h"

#include <algorithm>
#include <cstring>

using namespace tensorc::sim;

static bool sameWarp(unsigned thread, unsigned other) {
  return thread / kWarpSize == other / kWarpSize;
}

static std::string nameOf(unsigned thread) {
  return "thread " + std::to_string(thread);
}

SharedMemory::SharedMemory(size_t bytes, unsigned warps)
    : order(warps), storage(bytes / sizeof(Page) + 1), history(bytes),
      proxyFences(size_t{warps} * kWarpSize) {}

void SharedMemory::poison() {
  std::memset(data(), 0xff, size());
  order.synchronizeBlock();
  blockStart = order.tick();
}

std::string SharedMemory::describeWrite(Access write) const {
  if (write.time == kInFlight)
    return "an async copy by " + nameOf(write.agent) + " is still in flight";
  if (!order.isThread(write.agent))
    return "a TMA load wrote there with no wait for its mbarrier between";
  return nameOf(write.agent) + " wrote there with no barrier between";
}

std::string SharedMemory::describeRead(Access read) const {
  return (order.isThread(read.agent) ? nameOf(read.agent) : "a wgmma") +
         " read there with no barrier between";
}

void SharedMemory::record(Latest &latest, unsigned thread) const {
  auto &[last, other] = latest;
  bool otherIsForeign =
      !order.isSettled(other) && !sameWarp(other.agent, thread);
  if (last.agent != thread && !otherIsForeign)
    other = last;
  last = order.stamp(thread);
}

SharedMemory::Hazard SharedMemory::checkHistory(const History &byte,
                                                unsigned thread) const {
  if (races(byte.write, thread))
    return describeWrite(byte.write);
  for (Access read : byte.reads)
    if (races(read, thread))
      return describeRead(read);
  return std::nullopt;
}

SharedMemory::Hazard SharedMemory::checkUpdates(unsigned thread, size_t offset,
                                                size_t bytes) const {
  if (updates.empty())
    return std::nullopt;
  for (const Latest &latest : std::span(updates).subspan(offset, bytes))
    for (Access update : latest)
      if (races(update, thread))
        return describeWrite(update);
  return std::nullopt;
}

SharedMemory::Hazard SharedMemory::read(unsigned thread, size_t offset,
                                        size_t bytes) {
  for (History &byte : std::span(history).subspan(offset, bytes)) {
    if (races(byte.write, thread))
      return describeWrite(byte.write);
    record(byte.reads, thread);
  }
  return checkUpdates(thread, offset, bytes);
}

SharedMemory::Hazard SharedMemory::write(unsigned thread, size_t offset,
                                         size_t bytes) {
  for (History &byte : std::span(history).subspan(offset, bytes)) {
    if (Hazard hazard = checkHistory(byte, thread))
      return hazard;
    byte.write = order.stamp(thread);
  }
  if (Hazard hazard = checkUpdates(thread, offset, bytes))
    return hazard;
  if (asyncReads.empty())
    return std::nullopt;
  return checkAsyncReads(thread, offset, bytes);
}

SharedMemory::Hazard SharedMemory::update(unsigned thread, size_t offset,
                                          size_t bytes) {
  updates.resize(size());
  for (size_t byte = offset; byte < offset + bytes; ++byte) {
    if (Hazard hazard = checkHistory(history[byte], thread))
      return hazard;
    record(updates[byte], thread);
  }
  return checkAsyncReads(thread, offset, bytes);
}

void SharedMemory::stampWrites(Access access, size_t offset, size_t bytes) {
  for (History &byte : std::span(history).subspan(offset, bytes))
    byte.write = access;
}

SharedMemory::Hazard SharedMemory::beginCopy(unsigned thread, size_t offset,
                                             size_t bytes) {
  if (Hazard hazard = write(thread, offset, bytes))
    return hazard;
  stampWrites({kInFlight, thread}, offset, bytes);
  return std::nullopt;
}

void SharedMemory::endCopy(unsigned agent, size_t offset, size_t bytes) {
  stampWrites(order.stamp(agent), offset, bytes);
}

std::span<SharedMemory::AsyncReads> SharedMemory::chunksOf(size_t offset,
                                                           size_t bytes) {
  asyncReads.resize(size() / kChunkBytes + 1);
  return {asyncReads.data() + offset / kChunkBytes,
          asyncReads.data() + (offset + bytes - 1) / kChunkBytes + 1};
}

SharedMemory::Hazard
SharedMemory::checkAsyncReads(unsigned thread, size_t offset, size_t bytes) {
  for (const AsyncReads &chunk : chunksOf(offset, bytes)) {
    if (chunk.unfinished > 0)
      return "an unfinished wgmma or TMA store still reads there";
    for (Access read : chunk.finished)
      if (races(read, thread))
        return describeRead(read);
  }
  return std::nullopt;
}

SharedMemory::Hazard
SharedMemory::checkVisible(Access write,
                           std::span<const unsigned> issuers) const {
  for (unsigned issuer : issuers)
    if (races(write, issuer))
      return describeWrite(write);
  auto hasFenced = [&](unsigned thread) {
    return proxyFences[thread] > write.time;
  };
  if (write.time < blockStart || !order.isThread(write.agent) ||
      hasFenced(write.agent) || std::ranges::any_of(issuers, hasFenced))
    return std::nullopt;
  return nameOf(write.agent) + " wrote there with no fence.proxy.async since";
}

SharedMemory::Hazard
SharedMemory::beginAsyncRead(std::span<const unsigned> issuers, size_t offset,
                             size_t bytes) {
  Access checked;
  for (const History &byte : std::span(history).subspan(offset, bytes)) {
    if (byte.write.time == checked.time && byte.write.agent == checked.agent)
      continue;
    checked = byte.write;
    if (Hazard hazard = checkVisible(checked, issuers))
      return hazard;
  }
  for (AsyncReads &chunk : chunksOf(offset, bytes))
    ++chunk.unfinished;
  return std::nullopt;
}

void SharedMemory::endAsyncRead(unsigned warpgroup, unsigned agent,
                                size_t offset, size_t bytes) {
  for (AsyncReads &chunk : chunksOf(offset, bytes)) {
    --chunk.unfinished;
    chunk.finished[warpgroup] = order.stamp(agent);
  }
}
