//===- CountingAllocator.h - A caller's allocator, observed -----*- C++ -*-===//

#ifndef TENSORC_TEST_UNIT_RUNTIME_COUNTINGALLOCATOR_H
#define TENSORC_TEST_UNIT_RUNTIME_COUNTINGALLOCATOR_H

#include "tensorc/Plan.h"

#include <gtest/gtest.h>

namespace tensorc::test {

/// Lends one block of host memory, and expects it back as it was asked for.
class CountingAllocator {
public:
  struct Request {
    size_t bytes = 0;
    int device = 0;
    void *stream = nullptr;

    bool operator==(const Request &) const = default;
  };

  ~CountingAllocator() { EXPECT_FALSE(lent); }

  Allocator get() { return {allocate, free, this}; }

  std::vector<Request> requests;
  bool exhausted = false;
  size_t misalignment = 0;

private:
  static void *allocate(void *context, size_t bytes, int device, void *stream) {
    auto &self = *static_cast<CountingAllocator *>(context);
    self.requests.push_back({bytes, device, stream});
    if (self.exhausted || bytes + self.misalignment > sizeof(self.block))
      return nullptr;
    EXPECT_FALSE(std::exchange(self.lent, true));
    return self.block + self.misalignment;
  }

  static void free(void *context, void *memory, size_t bytes, int device,
                   void *stream) {
    auto &self = *static_cast<CountingAllocator *>(context);
    EXPECT_TRUE(std::exchange(self.lent, false));
    EXPECT_EQ(memory, self.block + self.misalignment);
    EXPECT_EQ(self.requests.back(), (Request{bytes, device, stream}));
  }

  alignas(256) std::byte block[4096] = {};
  bool lent = false;
};

} // namespace tensorc::test

#endif // TENSORC_TEST_UNIT_RUNTIME_COUNTINGALLOCATOR_H
