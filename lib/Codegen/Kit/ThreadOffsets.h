//===- ThreadOffsets.h - Offsets shared by unrolled accesses ----*- C++ -*-===//
//
// An unrolled kernel asks for offsetOf(digits, start + distance) at many
// constant distances from one start that varies by thread. Most answers differ
// from an earlier one by the same amount in every thread, and so need no
// register of their own. A block has few threads, so we find out by trying them
// all.
//
// Let 128 threads walk rows of 48 elements that lie 1000 apart. The distances
// 0, 128 and 256 wrap the rows at different threads and need a value each. But
// 384 is eight whole rows: its offset is the first value plus 8000.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_CODEGEN_KIT_THREADOFFSETS_H
#define TENSORC_LIB_CODEGEN_KIT_THREADOFFSETS_H

#include "lib/Codegen/Kit/ThreadBlock.h"
#include "lib/Schedule/Digits.h"

#include <map>

namespace tensorc::codegen {

class ThreadOffsets {
public:
  /// `start` maps a thread's number to its first index, for numbers and for an
  /// Index alike. Only the first `threads` threads get right answers.
  template <typename Start>
  ThreadOffsets(const ThreadBlock &block, int64_t threads, Start start,
                const schedule::DigitList &digits,
                const schedule::PerMode &strides, mlir::Type type)
      : builder(block.builder), home(builder.getInsertionBlock()),
        firstIndex(start(block.thread).widenedTo(type)), digits(digits),
        strides(strides) {
    for (int64_t thread = 0; thread < threads; ++thread)
      starts.push_back(start(thread));
    llvm::sort(starts);
    starts.erase(llvm::unique(starts), starts.end());
  }

  Index at(int64_t distance);

private:
  KernelBuilder &builder;
  /// Where the values are computed, so that loops below do not repeat them.
  mlir::Block *home;
  Index firstIndex;
  schedule::DigitList digits;
  schedule::PerMode strides;
  std::vector<int64_t> starts;
  /// From each thread's offset less the first thread's, to that difference.
  std::map<std::vector<int64_t>, Index> known;
};

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_KIT_THREADOFFSETS_H
