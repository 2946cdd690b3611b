//===- SharedMemory.cpp - Shared memory that notices races ----------------===//

#include "lib/Target/Simulator/SharedMemory.h"

#include <cstring>
#include <span>

using namespace tensorc::sim;

static bool sameWarp(unsigned thread, unsigned other) {
  return thread / kWarpSize == other / kWarpSize;
}

SharedMemory::SharedMemory(size_t bytes, unsigned warps)
    : storage(bytes / sizeof(Page) + 1), history(bytes), warpBarriers(warps) {}

void SharedMemory::poison() {
  std::memset(data(), 0xff, size());
  synchronizeBlock();
}

bool SharedMemory::races(Access earlier, unsigned thread) const {
  if (earlier.time < blockBarrier)
    return false;
  if (earlier.time == kInFlight || !sameWarp(earlier.thread, thread))
    return true;
  return earlier.thread != thread &&
         earlier.time >= warpBarriers[thread / kWarpSize];
}

std::string SharedMemory::describe(Access earlier, const char *verb) {
  std::string thread = "thread " + std::to_string(earlier.thread);
  if (earlier.time == kInFlight)
    return "an async copy by " + thread + " is still in flight";
  return thread + " " + verb + " there with no barrier between";
}

SharedMemory::Hazard SharedMemory::read(unsigned thread, size_t offset,
                                        size_t bytes) {
  for (History &byte : std::span(history).subspan(offset, bytes)) {
    if (races(byte.write, thread))
      return describe(byte.write, "wrote");
    bool otherIsForeign = byte.otherRead.time >= blockBarrier &&
                          !sameWarp(byte.otherRead.thread, thread);
    if (byte.read.thread != thread && !otherIsForeign)
      byte.otherRead = byte.read;
    byte.read = {now, thread};
  }
  return std::nullopt;
}

SharedMemory::Hazard SharedMemory::write(unsigned thread, size_t offset,
                                         size_t bytes) {
  for (History &byte : std::span(history).subspan(offset, bytes)) {
    if (races(byte.write, thread))
      return describe(byte.write, "wrote");
    for (Access read : {byte.read, byte.otherRead})
      if (races(read, thread))
        return describe(read, "read");
    byte.write = {now, thread};
  }
  return std::nullopt;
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

void SharedMemory::endCopy(unsigned thread, size_t offset, size_t bytes) {
  stampWrites({now, thread}, offset, bytes);
}
