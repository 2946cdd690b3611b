//===- InstructionTest.cpp - The simulator's values -----------------------===//

#include "test/Unit/Target/Kernels.h"

#include <cmath>

using namespace tensorc;
using namespace tensorc::test;
using testing::Each;
using testing::ElementsAre;

TEST(Simulator, ReadsSpecialRegisters) {
  GpuKernel kernel{R"(
    %threads = nvvm.read.ptx.sreg.ntid.x : i32
    %blocks = nvvm.read.ptx.sreg.nctaid.x : i32
    %lane = nvvm.read.ptx.sreg.laneid : i32
    %first = arith.muli %block, %threads : i32
    %index = arith.addi %first, %thread : i32
    %all = vector.from_elements %thread, %block, %lane, %blocks : vector<4xi32>
  )" + store("%all", "vector<4xi32>", "%out", "%index"),
                   /*blocks=*/3, /*threads=*/40};
  std::vector<std::array<int, 4>> out(120);
  ASSERT_THAT(kernel(iota<int>(1), out), succeeds());
  for (int index = 0; index < 120; ++index)
    EXPECT_THAT(out[index],
                ElementsAre(index % 40, index / 40, index % 40 % 32, 3));
}

template <typename T>
static void expectShuffle(const char *type, const char *mode, int operand,
                          int control, int (*source)(int lane)) {
  SCOPED_TRACE(format("{0} {1} {2} {3}", type, mode, operand, control));
  GpuKernel kernel{load("%x", type, "%in", "%thread") +
                       format(R"(
    %all = arith.constant -1 : i32
    %control = arith.constant {3} : i32
    %y = nvvm.shfl.sync {1} %all, %x, %c{2}, %control : {0} -> {0}
  )",
                              type, mode, operand, control) +
                       store("%y", type, "%out", "%thread"),
                   /*blocks=*/1, /*threads=*/64};
  std::vector<T> out(64);
  ASSERT_THAT(kernel(iota<T>(64), out), succeeds());
  for (int thread = 0; thread < 64; ++thread)
    EXPECT_EQ(out[thread], thread / 32 * 32 + source(thread % 32));
}

template <typename T>
static void expectShuffles(const char *type) {
  constexpr int kSegmentsOf8 = 24 << 8 | 31;
  expectShuffle<T>(type, "bfly", 5, 31, [](int lane) { return lane ^ 5; });
  expectShuffle<T>(type, "idx", 7, 31, [](int) { return 7; });
  expectShuffle<T>(type, "idx", 2, kSegmentsOf8,
                   [](int lane) { return lane / 8 * 8 + 2; });
  expectShuffle<T>(type, "down", 3, 31,
                   [](int lane) { return lane < 29 ? lane + 3 : lane; });
  expectShuffle<T>(type, "down", 3, kSegmentsOf8,
                   [](int lane) { return lane % 8 < 5 ? lane + 3 : lane; });
  expectShuffle<T>(type, "up", 3, 0,
                   [](int lane) { return lane >= 3 ? lane - 3 : lane; });
}

TEST(Simulator, Shuffles) {
  expectShuffles<int>("i32");
  expectShuffles<float>("f32");
}

/// Each thread copies `bytes` bytes, and writes back what arrived.
static void expectCopy(const char *cache, int bytes,
                       std::optional<int> sourceBytes) {
  std::string type = format("vector<{0}xi32>", bytes / 4);
  std::string size = sourceBytes ? format(", %c{0}", *sourceBytes) : "";
  SCOPED_TRACE(format("{0} {1}{2}", cache, bytes, size));
  GpuKernel kernel{address("%from", type, "%in", "%thread") +
                   address("%to", type, "%shared", "%thread") +
                   format(R"(
        nvvm.cp.async.shared.global %to, %from, {0}, cache = {1}{2}
            : !llvm.ptr<3>, !llvm.ptr<1>{3}
        nvvm.cp.async.commit.group
        nvvm.cp.async.wait.group 0
      )",
                          bytes, cache, size, sourceBytes ? ", i32" : "") +
                   load("%x", type, "%shared", "%thread") +
                   store("%x", type, "%out", "%thread")};

  // The input ends with the last byte that may be read.
  int copied = sourceBytes.value_or(bytes);
  auto in = iota<uint8_t>(copied ? 31 * bytes + copied : 0);
  std::vector<uint8_t> out(32 * bytes, 1);
  ASSERT_THAT(kernel(in, out), succeeds());
  for (int index = 0; index < 32 * bytes; ++index)
    ASSERT_EQ(out[index], index % bytes < copied ? in[index] : 0) << index;
}

TEST(Simulator, CopiesAsynchronously) {
  for (auto [cache, bytes] :
       {std::pair{"ca", 4}, {"ca", 8}, {"ca", 16}, {"cg", 16}}) {
    expectCopy(cache, bytes, std::nullopt);
    for (int sourceBytes : {0, bytes / 2, bytes})
      expectCopy(cache, bytes, sourceBytes);
  }
}

TEST(Simulator, PoisonsSharedMemoryForEachBlock) {
  GpuKernel kernel{load("%x", "f32", "%shared", "%c0") +
                       store("%x", "f32", "%out", "%block") +
                       store("%c0", "i32", "%shared", "%c0"),
                   /*blocks=*/2, /*threads=*/1};
  std::vector<float> out(2);
  ASSERT_THAT(kernel(iota<int>(1), out), succeeds());
  EXPECT_THAT(out, Each(testing::IsNan()));
}

TEST(Simulator, CallsLibmForLibdevice) {
  GpuKernel kernel{load("%x", "f32", "%in", "%thread") +
                   "%y = math.exp %x : f32\n" +
                   store("%y", "f32", "%out", "%thread")};
  std::vector<float> out(32);
  ASSERT_THAT(kernel(iota<float>(32), out), succeeds());
  for (int thread = 0; thread < 32; ++thread)
    EXPECT_FLOAT_EQ(out[thread], std::exp(thread));
}

TEST(Simulator, NamesWhatItDoesNotModel) {
  std::vector<int> out(32);
  GpuKernel clock{"%x = nvvm.read.ptx.sreg.clock : i32\n" +
                  store("%x", "i32", "%out", "%thread")};
  EXPECT_THAT(clock(iota<int>(1), out),
              failsWith(ErrorCode::InvalidArgument,
                        "does not model llvm.nvvm.read.ptx.sreg.clock"));
  GpuKernel fence{"llvm.fence seq_cst"};
  EXPECT_THAT(fence(iota<int>(1), out),
              failsWith(ErrorCode::InvalidArgument, "does not model fence"));
}
