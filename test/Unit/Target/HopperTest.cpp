//===- HopperTest.cpp - TMA, mbarriers and wgmma in the simulator ---------===//

#include "test/Unit/Target/Hopper.h"

using namespace tensorc;
using namespace tensorc::test;
using llvm::APFloat;
using runtime::TensorMap;

namespace {
/// A box of 16-bit elements that overhangs its tensor along every axis.
struct TensorCopy : testing::TestWithParam<std::tuple<int, int>> {
  /// The swizzle's pattern does not start here.
  static constexpr int kOffset = 384;
  static constexpr int kElements = 8192;

  int rank = std::get<0>(GetParam());
  int swizzleBytes = std::get<1>(GetParam());
  int width = swizzleBytes ? swizzleBytes / 2 : 24;

  template <typename T>
  std::vector<T> cut(std::vector<T> values) const {
    values.resize(rank);
    return values;
  }
  TensorMap mapOf(int argument) const {
    return {argument,
            32,
            2,
            false,
            cut<int64_t>({width + 3, 5, 2, 2, 2}),
            cut<int64_t>({2, 160, 1600, 800, 3200}),
            cut<int64_t>({width, 6, 2, 2, 2}),
            swizzleBytes};
  }
  int boxElements() const {
    return rank == 1 ? width : width * 6 << (rank - 2);
  }

  /// Calls `visit(shared, global)` with the places of each element of the box.
  /// The second is -1 outside the tensor, whose rows end at a multiple of
  /// `granule` elements.
  template <typename Visit>
  void forEachElement(const std::vector<int> &origin, int granule,
                      Visit visit) const {
    TensorMap map = mapOf(0);
    map.extents[0] = llvm::alignTo(map.extents[0], granule);
    for (int64_t index = 0; index < boxElements(); ++index) {
      int64_t rest = index;
      int64_t byte = map.offsetBytes;
      bool inside = true;
      for (int axis = 0; axis < rank; ++axis) {
        int64_t position = origin[axis] + rest % map.box[axis];
        rest /= map.box[axis];
        inside &= position >= 0 && position < map.extents[axis];
        byte += position * map.strideBytes[axis];
      }
      visit(swizzled(kOffset + 2 * index, swizzleBytes) / 2,
            inside ? byte / 2 : -1);
    }
  }
};
} // namespace

TEST_P(TensorCopy, LoadsWithZeroFill) {
  std::vector<int> origin = cut<int>({8, -2, 0, 1, -1});
  GpuKernel kernel =
      kernelOf(initialize() + kBarrier +
                   on(0, 1,
                      announce(2 * boxElements()) +
                          loadBox(kOffset, origin, swizzleBytes % 128 == 0)) +
                   wait("%full", 0) + copyAll("%shared", "%out"),
               mapOf(0));
  std::vector<uint16_t> out(kElements);
  ASSERT_THAT(kernel(iota<uint16_t>(kElements), out), succeeds());
  std::vector<uint16_t> expected(kElements, 0xffff);
  forEachElement(origin, 1, [&](int64_t shared, int64_t global) {
    expected[shared] = std::max<int64_t>(global, 0);
  });
  EXPECT_EQ(out, expected);
}

TEST_P(TensorCopy, StoresWholeChunksInsideTheTensor) {
  std::vector<int> origin = cut<int>({8, 2, 0, 1, 1});
  GpuKernel kernel =
      kernelOf(copyAll("%in", "%shared") + kFence + kBarrier +
                   on(0, 1, storeBox(kOffset, origin) + kCommit + kDrain),
               mapOf(1));
  std::vector<uint16_t> out(kElements);
  ASSERT_THAT(kernel(iota<uint16_t>(kElements), out), succeeds());
  std::vector<uint16_t> expected(kElements);
  forEachElement(origin, 8, [&](int64_t shared, int64_t global) {
    if (global >= 0)
      expected[global] = shared;
  });
  EXPECT_EQ(out, expected);
}

INSTANTIATE_TEST_SUITE_P(Simulator, TensorCopy,
                         testing::Combine(testing::Range(1, 6),
                                          testing::Values(0, 32, 64, 128)));

TEST(Simulator, RoundsToTf32) {
  // Below a tie, two ties, and a NaN whose payload would round away.
  std::vector<uint32_t> in = {0x3f800fff, 0xbf801000, 0x3f803000, 0x7f800001};
  std::vector<uint32_t> out(4);
  std::string copy = load("%x", "i32", "%shared", "%thread") +
                     store("%x", "i32", "%out", "%thread");
  GpuKernel loads = kernelOf(initialize() + kBarrier +
                                 on(0, 1, announce(16) + loadBox(0, {0})) +
                                 wait("%full", 0) + copy,
                             {0, 0, 4, true, {4}, {4}, {4}}, 4);
  ASSERT_THAT(loads(in, out), succeeds());
  EXPECT_THAT(out, testing::ElementsAre(0x3f800000, 0xbf800000, 0x3f804000,
                                        0x7fffe000));

  GpuKernel converts =
      kernelOf(load("%x", "f32", "%in", "%thread") +
                   "%y = llvm.call_intrinsic \"llvm.nvvm.f2tf32.rna\"(%x) : "
                   "(f32) -> i32\n" +
                   store("%y", "i32", "%out", "%thread"),
               {}, 4);
  ASSERT_THAT(converts(in, out), succeeds());
  EXPECT_THAT(out, testing::ElementsAre(0x3f800000, 0xbf802000, 0x3f804000,
                                        0x7fffe000));
}

TEST(Simulator, ElectsOneLaneOfEachWarp) {
  std::vector<int> out(64);
  GpuKernel kernel = kernelOf("%chosen = nvvm.elect.sync -> i1\n"
                              "%x = arith.extui %chosen : i1 to i32\n" +
                                  store("%x", "i32", "%out", "%thread"),
                              {}, 64);
  ASSERT_THAT(kernel(iota<int>(1), out), succeeds());
  std::vector<int> expected(64);
  expected[0] = expected[32] = 1;
  EXPECT_EQ(out, expected);
}

static void check(const Product &product) {
  const auto &[a, b, columns] = product;
  constexpr int kFirstOfB = 100;
  SCOPED_TRACE(format("{0} {1}, swizzle {2}, transposed {3} {4}", a.type.name,
                      b.type.name, a.swizzleBytes, a.transposed, b.transposed));
  std::vector<uint8_t> image(kDataBytes);
  a.write(image, 64, 0);
  b.write(image, columns, kFirstOfB);
  std::string body =
      copyAll("%in", "%shared") + kFence + kBarrier + product.start() + kFinish;
  for (int i = 0; i < columns / 2; ++i) {
    std::string value = define(
        body, format("llvm.extractvalue %sums[{0}] : {1}", i, product.sums()));
    if (a.type.semantics)
      value = define(body, "arith.fptosi " + value + " : f32 to i32");
    std::string slot = define(body, format("arith.addi %thread, {0} : i32",
                                           constant(body, int64_t{128} * i)));
    body += store(value, "i32", "%out", slot);
  }

  std::vector<int> expected(size_t{64} * columns);
  for (auto [index, total] : llvm::enumerate(expected)) {
    int thread = index % 128;
    int i = index / 128;
    int row = thread / 32 * 16 + thread % 32 / 4 + (i & 2 ? 8 : 0);
    int column = i / 4 * 8 + thread % 4 * 2 + (i & 1);
    for (int k = 0; k < product.depth(); ++k)
      total +=
          2 * a.type.valueAt(row, k) * b.type.valueAt(kFirstOfB + column, k);
  }
  std::vector<int> out(expected.size());
  ASSERT_THAT(kernelOf(body)(image, out), succeeds());
  EXPECT_EQ(out, expected);
}

TEST(Wgmma, ReadsEveryLayout) {
  for (int swizzleBytes : {0, 32, 64, 128}) {
    check(
        {{kBf16, swizzleBytes, false}, {kBf16, swizzleBytes, true, 8192}, 72});
    check({{kF16, swizzleBytes, true}, {kF16, swizzleBytes, false, 8192}, 24});
  }
}

TEST(Wgmma, MultipliesEveryType) {
  Format tf32{"tf32", 4, &APFloat::IEEEsingle()};
  Format e4m3{"e4m3", 1, &APFloat::Float8E4M3FN()};
  Format e5m2{"e5m2", 1, &APFloat::Float8E5M2()};
  Format s8{"s8", 1, nullptr};
  Format u8{"u8", 1, nullptr};
  std::pair<Format, Format> pairs[] = {
      {tf32, tf32}, {e4m3, e5m2}, {e5m2, e4m3}, {s8, u8}, {u8, s8}};
  for (auto [left, right] : pairs)
    check({{left}, {right, 128, false, 8192}, 16});
}

TEST(Wgmma, ReadsItsScaleAtRunTime) {
  Operand operand{kF16};
  std::string body = copyAll("%in", "%shared") + kFence + kBarrier;
  std::string descriptor = operand.descriptor(body);
  body += "%d = " + ("llvm.freeze " + descriptor) + R"( : i64
    %old = arith.constant 5.0 : f32
    nvvm.wgmma.fence.aligned
    %new = llvm.inline_asm has_side_effects
        "{ .reg .pred p; setp.ne.b32 p, $10, 0; wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {$0,$1,$2,$3}, $8, $9, p, -1, 1, 0, 0; }",
        "=f,=f,=f,=f,0,1,2,3,l,l,r" %old, %old, %old, %old, %d, %d, %block
        : (f32, f32, f32, f32, i64, i64, i32) -> !llvm.struct<(f32, f32, f32, f32)>
    nvvm.wgmma.commit.group.sync.aligned
    %first = llvm.extractvalue %new[0] : !llvm.struct<(f32, f32, f32, f32)>
    %pinned = llvm.inline_asm has_side_effects "wgmma.wait_group.sync.aligned 0;",
        "=f,0,~{memory}" %first : (f32) -> f32
  )" + store("%pinned", "f32", "%out", "%block");
  std::vector<float> out(2);
  std::vector<uint16_t> ones(kDataBytes / 2, 0x3c00);
  ASSERT_THAT(kernelOf(body)(ones, out), succeeds());
  EXPECT_THAT(out, testing::ElementsAre(-16, -11));
}

/// Runs two warpgroups. `%map` views `%in` or `%out` as boxes of 1024 bytes.
static Status run(const std::string &body, int argument = 0) {
  std::vector<uint8_t> in(kDataBytes);
  std::vector<uint8_t> out(kDataBytes);
  TensorMap map{argument, 0, 2, false, {64, 256}, {2, 128}, {64, 8}, 128};
  return kernelOf(initialize() + body, map, 256)(in, out);
}

static std::string readShared() {
  std::string value = fresh();
  return load(value, "i32", "%shared", "%c0") +
         store(value, "i32", "%out", "%c0");
}

static std::string writeShared() {
  return store("%thread", "i32", "%shared", "%c0");
}

static std::string fetch() { return announce(1024) + loadBox(0, {0, 0}); }

static std::string multiply() { return Product{{kF16}, {kF16}}.start(); }

TEST(HopperFaults, ReadingALoadTooEarly) {
  std::string start = on(0, 1, fetch()) + kBarrier;
  EXPECT_THAT(run(start + wait("%full", 0) + readShared()), succeeds());
  EXPECT_THAT(run(start + wait("%full", 1) + readShared()),
              faultsWith("an async copy by thread 0 is still in flight"));
  EXPECT_THAT(
      run(start + on(128, 256, wait("%full", 0)) + readShared()),
      faultsWith("thread 0: race on a shared read of 4 bytes at offset 0 of a "
                 "buffer of 16400 bytes: a TMA load wrote there with no wait"));
  EXPECT_THAT(run(start + on(0, 128, multiply() + kFinish)),
              faultsWith("still in flight"));
}

TEST(HopperFaults, OneLanesWaitOrdersItsWarpAfterAWarpBarrier) {
  std::string start = kBarrier + on(0, 1, fetch() + wait("%full", 0));
  std::string sync =
      "%all = arith.constant -1 : i32\nnvvm.bar.warp.sync %all : i32\n";
  EXPECT_THAT(run(start + sync + on(0, 32, readShared())), succeeds());
  EXPECT_THAT(run(start + on(0, 32, readShared())),
              faultsWith("thread 1: race"));
}

TEST(HopperFaults, RefillingAStageThatIsInUse) {
  auto pipeline = [](const std::string &producerWait,
                     const std::string &release) {
    return run(
        kBarrier +
        on(128, 129, fetch() + producerWait + fetch() + wait("%full", 1)) +
        on(0, 128, wait("%full", 0) + multiply() + release));
  };
  std::string handBack = on(0, 1, arrive("%empty"));
  std::string later = "nvvm.wgmma.wait.group.sync.aligned 1\n";
  EXPECT_THAT(pipeline(wait("%empty", 0), kFinish + handBack), succeeds());
  EXPECT_THAT(pipeline(wait("%empty", 0), later + handBack + wait("%full", 1)),
              faultsWith("an unfinished wgmma or TMA store still reads there"));
  EXPECT_THAT(pipeline(wait("%empty", 0), handBack + kFinish),
              faultsWith("a wgmma read there with no barrier between"));
}

TEST(HopperFaults, OverwritingTheSourceOfAStore) {
  auto overwrite = [](const std::string &between) {
    return run(on(0, 1, storeBox(0, {0, 0}) + between + writeShared()), 1);
  };
  EXPECT_THAT(overwrite(kCommit + kDrain), succeeds());
  EXPECT_THAT(overwrite(kCommit + "nvvm.cp.async.bulk.wait_group 0\n"),
              succeeds());
  for (const std::string &between :
       {kDrain, kCommit + "nvvm.cp.async.bulk.wait_group 1\n"})
    EXPECT_THAT(overwrite(between), faultsWith("TMA store still reads there"));
}

TEST(HopperFaults, MissingProxyFence) {
  for (const std::string &reader :
       {on(0, 1, storeBox(0, {0, 0}) + kCommit + kDrain),
        on(0, 128, multiply() + kFinish)}) {
    auto after = [&](const std::string &writer) {
      return run(on(200, 201, writer) + kBarrier + reader, 1);
    };
    EXPECT_THAT(after(writeShared() + kFence), succeeds());
    EXPECT_THAT(after(kFence + writeShared()),
                faultsWith("thread 200 wrote there with no fence.proxy.async"));
  }
}

TEST(HopperFaults, ExitWithWorkOutstanding) {
  EXPECT_THAT(run(on(0, 1, fetch())),
              faultsWith("block 0: exits with a TMA load in flight"));
  EXPECT_THAT(
      run(on(3, 4, storeBox(0, {0, 0}) + kCommit), 1),
      faultsWith("exits with a TMA store that thread 3 has not waited"));
  EXPECT_THAT(run(on(128, 256, multiply())),
              faultsWith("exits with a wgmma that warpgroup 1 has not waited"));
}

TEST(HopperFaults, MiscountedMbarrier) {
  auto announcing = [](int bytes) {
    return run(kBarrier + on(0, 1, announce(bytes) + loadBox(0, {0, 0})) +
               on(0, 128, wait("%full", 0)) +
               on(128, 256,
                  "nvvm.mbarrier.try_wait.parity %empty, %c0, %c64 : "
                  "!llvm.ptr<3>, i32, i32\n"));
  };
  EXPECT_THAT(
      announcing(2048),
      faultsWith("thread 0: deadlock: waits at mbarrier.try_wait for the "
                 "mbarrier at offset 16384, whose phase 0 has 1 of 1 arrivals "
                 "and 1024 of 2048 bytes; thread 128 waits at "
                 "mbarrier.try_wait for the mbarrier at offset 16392"));
  EXPECT_THAT(announcing(512), faultsWith("overruns the mbarrier"));
  EXPECT_THAT(run(kBarrier + on(0, 2, announce(16))),
              faultsWith("has 2 of 1 arrivals"));
}

TEST(HopperFaults, UninitialisedMbarrier) {
  EXPECT_THAT(run(wait("%full", 1)),
              faultsWith("thread 0 wrote there with no barrier between"));
  EXPECT_THAT(run(arrive("%shared")),
              faultsWith("no mbarrier has been initialised at offset 0"));
}

TEST(HopperFaults, BadBox) {
  auto copy = [](const std::string &body) { return run(on(0, 1, body)); };
  EXPECT_THAT(copy(loadBox(64, {0, 0})),
              faultsWith("it needs an alignment of 128"));
  EXPECT_THAT(copy(loadBox(kDataBytes, {0, 0})),
              faultsWith("out-of-bounds shared write"));
  EXPECT_THAT(copy(loadBox(0, {0, 128})),
              faultsWith("out-of-bounds global read"));
  EXPECT_THAT(copy(loadBox(0, {4, 0})),
              faultsWith("a multiple of 16 bytes, but start at 8"));
  EXPECT_THAT(copy(loadBox(0, {0})),
              faultsWith("1 coordinates, but its map has the rank 2"));
  EXPECT_THAT(copy(storeBox(0, {0, -1})), faultsWith("negative coordinate -1"));
  EXPECT_THAT(copy(storeBox(0, {0, 0})), faultsWith("read-only"));
}

TEST(HopperFaults, NamedBarriersOrderOnlyTheirOwnThreads) {
  std::string sync = "nvvm.barrier id = %c1 number_of_threads = %c64\n";
  std::string signal =
      "nvvm.barrier.arrive id = %c1 number_of_threads = %c64\n";
  std::string writer = on(0, 1, writeShared());
  EXPECT_THAT(run(writer + on(0, 64, sync + readShared())), succeeds());
  EXPECT_THAT(run(writer + on(0, 32, signal) + on(64, 96, sync + readShared())),
              succeeds());
  EXPECT_THAT(run(writer + on(32, 96, sync + readShared())),
              faultsWith("thread 0 wrote there with no barrier between"));
  EXPECT_THAT(
      run(on(0, 32, sync)),
      faultsWith(
          "waits at bar.sync for barrier 1, which 32 of 64 threads reached"));
}

TEST(HopperFaults, BadProduct) {
  std::string unfenced = multiply();
  unfenced.erase(0, unfenced.find('\n'));
  EXPECT_THAT(run(unfenced + kFinish), faultsWith("needs a wgmma.fence"));
  EXPECT_THAT(run(Product{{kF16}, {kF16, 128, false, 32768}}.start()),
              faultsWith("out-of-bounds shared read"));
}

TEST(HopperFaults, DividedWarpgroup) {
  std::string shrink = "nvvm.setmaxregister decrease 40\n";
  EXPECT_THAT(run(on(0, 128, shrink) +
                  on(128, 256, "nvvm.setmaxregister increase 232\n")),
              succeeds());
  EXPECT_THAT(run(on(0, 96, shrink)),
              faultsWith("its warpgroup, of which 96 of 128 threads came"));
  EXPECT_THAT(
      run(on(0, 64, shrink) + on(64, 128, kFinish)),
      faultsWith("others of its warpgroup wait elsewhere, at setmaxnreg"));
}

TEST(Simulator, NamesAssemblyThatItDoesNotModel) {
  EXPECT_THAT(
      run("llvm.inline_asm has_side_effects \"trap;\", \"\" : () -> ()"),
      failsWith(ErrorCode::InvalidArgument, "the inline assembly 'trap;'"));
}
