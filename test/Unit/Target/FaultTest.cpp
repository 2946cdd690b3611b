//===- FaultTest.cpp - Planted faults, beside sound kernels ---------------===//

#include "test/Unit/Target/Kernels.h"

using namespace tensorc;
using namespace tensorc::test;

/// Runs two warps on buffers of 64 integers.
static Status run(const std::string &body, int64_t blocks = 1) {
  std::vector<int> out(64);
  return GpuKernel{body, blocks, /*threads=*/64,
                   /*sharedBytes=*/512}(iota<int>(64), out);
}

static std::string offset(const std::string &by) {
  return "%index = arith.addi %thread, " + by + " : i32\n";
}

static std::string onlyIf(const std::string &comparison,
                          const std::string &body) {
  return "%chosen = arith.cmpi " + comparison + " : i32\nscf.if %chosen {\n" +
         body + "}\n";
}

static const std::string kBarrier = "gpu.barrier\n";
static const std::string kWarpBarrier =
    "%lanes = arith.constant -1 : i32\nnvvm.bar.warp.sync %lanes : i32\n";

TEST(Faults, GlobalReadOutOfBounds) {
  std::string copy = offset("%block") + load("%x", "i32", "%in", "%index") +
                     store("%x", "i32", "%out", "%thread");
  EXPECT_THAT(run(copy), succeeds());
  EXPECT_THAT(run(copy, /*blocks=*/2),
              faultsWith("kernel 'k', block 1, thread 63: out-of-bounds global "
                         "read of 4 bytes at offset 256 of a buffer of 256"));
}

TEST(Faults, GlobalWriteOutOfBounds) {
  std::string fill = "%index = arith.subi %thread, %block : i32\n" +
                     store("%c1", "i32", "%out", "%index");
  EXPECT_THAT(run(fill), succeeds());
  EXPECT_THAT(run(fill, /*blocks=*/2),
              faultsWith("block 1, thread 0: out-of-bounds global write of 4 "
                         "bytes at offset -4"));
}

TEST(Faults, WriteToAnInput) {
  EXPECT_THAT(run(store("%c1", "i32", "%in", "%thread")),
              faultsWith("the buffer is read-only"));
}

TEST(Faults, SharedOutOfBounds) {
  std::string fill = "%x = arith.constant 1 : i64\n" + offset("%block") +
                     store("%x", "i64", "%shared", "%index");
  EXPECT_THAT(run(fill), succeeds());
  EXPECT_THAT(run(fill, /*blocks=*/2),
              faultsWith("thread 63: out-of-bounds shared write of 8 bytes at "
                         "offset 512"));
}

TEST(Faults, Misaligned) {
  auto read = [](const char *base, int space, int alignment) {
    return address("%at", "i32", base, "%c2") +
           format("%x = llvm.load %at {{alignment = {0}} : !llvm.ptr<{1}> -> "
                  "vector<4xi32>\n",
                  alignment, space) +
           store("%x", "vector<4xi32>", "%out", "%c0");
  };
  EXPECT_THAT(run(read("%in", 1, 8)), succeeds());
  EXPECT_THAT(run(read("%in", 1, 16)),
              faultsWith("misaligned global read of 16 bytes at offset 8"));
  EXPECT_THAT(run(read("%shared", 3, 8)), succeeds());
  EXPECT_THAT(run(read("%shared", 3, 16)),
              faultsWith("misaligned shared read of 16 bytes at offset 8"));
}

/// Each thread reads what thread `%thread ^ distance` wrote, then writes again.
static std::string exchange(int distance, const std::string &afterWriting,
                            const std::string &afterReading) {
  return store("%thread", "i32", "%shared", "%thread") + afterWriting +
         format("%other = arith.xori %thread, %c{0} : i32\n", distance) +
         load("%x", "i32", "%shared", "%other") +
         store("%x", "i32", "%out", "%thread") + afterReading +
         store("%x", "i32", "%shared", "%thread");
}

TEST(Faults, MissingBarrier) {
  EXPECT_THAT(run(exchange(32, kBarrier, kBarrier), /*blocks=*/2), succeeds());
  EXPECT_THAT(run(exchange(32, "", kBarrier)),
              faultsWith("thread 32: race on a shared write of 4 bytes at "
                         "offset 128 of a buffer of 512 bytes: thread 0 read "
                         "there with no barrier between"));
  EXPECT_THAT(run(exchange(32, kBarrier, "")), faultsWith("race"));
}

TEST(Faults, WarpBarrierOrdersOneWarp) {
  EXPECT_THAT(run(exchange(1, kWarpBarrier, kBarrier)), succeeds());
  EXPECT_THAT(run(exchange(1, "", kBarrier)), faultsWith("race"));
  EXPECT_THAT(run(exchange(32, kWarpBarrier, kBarrier)), faultsWith("race"));
}

TEST(Faults, TwoWriters) {
  std::string write = store("%thread", "i32", "%shared", "%c0");
  EXPECT_THAT(run(onlyIf("ult, %thread, %c1", write)), succeeds());
  EXPECT_THAT(run(onlyIf("ult, %thread, %c2", write)),
              faultsWith("thread 0 wrote there"));
}

TEST(Faults, AtomicUpdatesRaceOnlyWithOtherAccesses) {
  auto body = [](const std::string &before, const std::string &after) {
    return store("%c0", "i32", "%shared", "%thread") + before +
           R"(llvm.inline_asm has_side_effects "red.relaxed.cta.shared.add.u32 [$0], $1;",
                  "r,r" %shared, %c1 : (!llvm.ptr<3>, i32) -> ()
           )" +
           after +
           onlyIf("eq, %thread, %c63", load("%x", "i32", "%shared", "%c0") +
                                           store("%x", "i32", "%out", "%c0"));
  };
  EXPECT_THAT(run(body(kBarrier, kBarrier)), succeeds());
  EXPECT_THAT(run(body("", kBarrier)), faultsWith("race on a shared update"));
  EXPECT_THAT(run(body(kBarrier, "")), faultsWith("race"));
}

TEST(Faults, WriterWasOneOfManyReaders) {
  auto body = [](const std::string &between) {
    return load("%x", "i32", "%shared", "%c0") +
           store("%x", "i32", "%out", "%thread") + between +
           onlyIf("eq, %thread, %c63", store("%c1", "i32", "%shared", "%c0"));
  };
  EXPECT_THAT(run(body(kBarrier)), succeeds());
  EXPECT_THAT(run(body("")), faultsWith("read there"));
  EXPECT_THAT(run(body(kWarpBarrier)), faultsWith("read there"));
}

/// Commits a copy to `%shared[%thread]` and then an empty group.
static std::string copyThenRead(const std::string &between, int distance) {
  return address("%from", "i32", "%in", "%thread") +
         address("%to", "i32", "%shared", "%thread") +
         format(R"(
           nvvm.cp.async.shared.global %to, %from, 4, cache = ca
               : !llvm.ptr<3>, !llvm.ptr<1>
           nvvm.cp.async.commit.group
           nvvm.cp.async.commit.group
           {0}
           %other = arith.xori %thread, %c{1} : i32
         )",
                between, distance) +
         load("%x", "i32", "%shared", "%other") +
         store("%x", "i32", "%out", "%thread");
}

TEST(Faults, MissingWaitForCopy) {
  std::string wait = "nvvm.cp.async.wait.group 1\n";
  EXPECT_THAT(run(copyThenRead(wait, 0)), succeeds());
  EXPECT_THAT(run(copyThenRead(wait + kBarrier, 1)), succeeds());
  EXPECT_THAT(run(copyThenRead(kBarrier, 0)), faultsWith("still in flight"));
  EXPECT_THAT(run(copyThenRead("nvvm.cp.async.wait.group 2", 0)),
              faultsWith("an async copy by thread 0 is still in flight"));
  EXPECT_THAT(run(copyThenRead(kBarrier + wait, 1)), faultsWith("race"));
}

TEST(Faults, ExitBeforeBarrier) {
  EXPECT_THAT(run(onlyIf("ult, %thread, %c64", kBarrier)), succeeds());
  EXPECT_THAT(run(onlyIf("ult, %thread, %c40", kBarrier)),
              faultsWith("thread 0: deadlock: waits at bar.sync for thread 40, "
                         "which has exited"));
}

TEST(Faults, DifferentBarriers) {
  EXPECT_THAT(run(onlyIf("ult, %thread, %c32",
                         kBarrier + store("%c1", "i32", "%out", "%thread")) +
                  kBarrier),
              faultsWith("for thread 32, which waits elsewhere, at bar.sync"));
}

TEST(Faults, DivergentShuffle) {
  std::string shuffle = R"(
    %all = arith.constant -1 : i32
    %x = nvvm.shfl.sync bfly %all, %thread, %c1, %c31 : i32 -> i32
  )" + store("%x", "i32", "%out", "%thread");
  EXPECT_THAT(run(onlyIf("ult, %thread, %c32", shuffle) + kBarrier),
              succeeds());
  EXPECT_THAT(run(onlyIf("ult, %thread, %c16", shuffle) + kBarrier),
              faultsWith("deadlock: waits at shfl.sync for thread 16, which "
                         "waits elsewhere, at bar.sync"));
}

TEST(Faults, ImpossibleLaunch) {
  std::vector<int> out(1);
  EXPECT_THAT((GpuKernel{"", 1, /*threads=*/1025}(out, out)),
              failsWith(ErrorCode::InvalidArgument, "1025 threads"));
}
