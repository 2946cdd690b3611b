//===- HostTest.cpp - Host code and its loader ----------------------------===//

#include "lib/Target/HostLoader.h"
#include "runtime/Errors.h"
#include "test/Unit/Target/Kernels.h"

#include <cmath>
#include <thread>

using namespace tensorc;
using namespace tensorc::test;
using testing::ElementsAre;

/// A CPU kernel that computes `out[block] = %y` from `%x = in[block]`.
static std::string mapKernel(const char *from, const char *to,
                             const std::string &body) {
  return format(R"(
    module {{ module @kernels {{
      func.func @k(%block: i64, %in: !llvm.ptr, %out: !llvm.ptr) {{
        %from = llvm.getelementptr %in[%block] : (!llvm.ptr, i64) -> !llvm.ptr, {0}
        %to = llvm.getelementptr %out[%block] : (!llvm.ptr, i64) -> !llvm.ptr, {1}
        %x = llvm.load %from : !llvm.ptr -> {0}
        {2}
        llvm.store %y, %to : {1}, !llvm.ptr
        return
      }
    } })",
                from, to, body);
}

template <typename In, typename Out>
static Status runOnCpu(const std::string &mlir, const std::vector<In> &in,
                       std::vector<Out> &out, const char *name = "k") {
  TC_TRY_LET(compiled, compileKernels(mlir, Target::Cpu));
  TC_TRY_LET(code, target::loadHostCode(compiled));
  const void *pointers[] = {in.data(), out.data()};
  void *arguments[] = {&pointers[0], &pointers[1]};
  return code->launch({name, "", "", std::ssize(in)}, arguments, {});
}

template <typename In, typename Out>
static void expectCast(const char *op, const char *from, const char *to,
                       const std::vector<In> &in,
                       const std::vector<Out> &expected) {
  std::string cast = format("%y = arith.{0} %x : {1} to {2}\n", op, from, to);
  SCOPED_TRACE(cast);
  std::vector<Out> out(in.size());
  ASSERT_THAT(runOnCpu(mapKernel(from, to, cast), in, out), succeeds());
  EXPECT_EQ(out, expected);

  std::vector<Out> simulated(in.size());
  GpuKernel kernel{load("%x", from, "%in", "%thread") + cast +
                       store("%y", to, "%out", "%thread"),
                   /*blocks=*/1, /*threads=*/std::ssize(in)};
  ASSERT_THAT(kernel(in, simulated), succeeds());
  EXPECT_EQ(simulated, expected);
}

using Bits = std::vector<uint16_t>;

// In each list: an exact value, ties down and up, overflow and a subnormal. A
// double just above a tie would round the wrong way by way of float.
TEST(Host, RoundsToF16) {
  expectCast<float>("truncf", "f32", "f16",
                    {-2, 1 + 0x1p-11, 1 + 0x3p-11, 65520, 0x1p-24},
                    Bits{0xc000, 0x3c00, 0x3c02, 0x7c00, 1});
  expectCast<double>("truncf", "f64", "f16", {-2, 1 + 0x1p-11 + 0x1p-40},
                     Bits{0xc000, 0x3c01});
}

TEST(Host, RoundsToBf16) {
  expectCast<float>("truncf", "f32", "bf16",
                    {-2, 1 + 0x1p-8, 1 + 0x3p-8, 0x1.ffp127, 0x1p-133, NAN},
                    Bits{0xc000, 0x3f80, 0x3f82, 0x7f80, 1, 0x7fc0});
  expectCast<double>("truncf", "f64", "bf16", {-2, 1 + 0x1p-8 + 0x1p-40},
                     Bits{0xc000, 0x3f81});
}

TEST(Host, WidensHalves) {
  Bits in = {0xc000, 1};
  expectCast<uint16_t, float>("extf", "f16", "f32", in, {-2, 0x1p-24});
  expectCast<uint16_t, double>("extf", "f16", "f64", in, {-2, 0x1p-24});
  expectCast<uint16_t, float>("extf", "bf16", "f32", in, {-2, 0x1p-133});
  expectCast<uint16_t, double>("extf", "bf16", "f64", in, {-2, 0x1p-133});
}

TEST(Host, ConvertsF16WithoutHardware) {
  std::string mlir = mapKernel("f32", "f32", R"(
      %half = func.call @__truncsfhf2(%x) : (f32) -> f16
      %y = func.call @__extendhfsf2(%half) : (f16) -> f32)");
  mlir.insert(mlir.find("func.func @k"), R"(
      func.func private @__truncsfhf2(f32) -> f16
      func.func private @__extendhfsf2(f16) -> f32
  )");
  std::vector<float> out(2);
  ASSERT_THAT(runOnCpu(mlir, std::vector<float>{1 + 0x3p-11, 0x3p-25}, out),
              succeeds());
  EXPECT_THAT(out, ElementsAre(1 + 0x1p-9, 0x1p-23));
}

TEST(Host, CallsLibm) {
  std::vector<double> out(2);
  ASSERT_THAT(runOnCpu(mapKernel("f64", "f64", "%y = math.erf %x : f64"),
                       iota<double>(2), out),
              succeeds());
  EXPECT_THAT(out, ElementsAre(0, testing::DoubleEq(std::erf(1.0))));
}

TEST(HostLoader, ReportsWhatItCannotLoad) {
  EXPECT_THAT(target::loadHostCode({Target::Cpu, "", "not an object"}).status(),
              failsWith(ErrorCode::InvalidArgument, "cannot load the kernels"));

  std::vector<int> out(1);
  std::string undefined = R"(module { module @kernels {
    func.func private @nowhere()
    func.func @k(%block: i64) {
      call @nowhere() : () -> ()
      return
    }
  } })";
  EXPECT_THAT(runOnCpu(undefined, out, out),
              failsWith(ErrorCode::InvalidArgument, "nowhere"));
  EXPECT_THAT(
      runOnCpu("module {}", out, out, "absent"),
      failsWith(ErrorCode::InvalidArgument, "no kernel named 'absent'"));
}

TEST(HostLoader, ServesManyThreads) {
  GpuKernel reverse{store("%thread", "i32", "%shared", "%thread") +
                    "gpu.barrier\n%other = arith.subi %c31, %thread : i32\n" +
                    load("%x", "i32", "%shared", "%other") +
                    store("%x", "i32", "%out", "%other")};
  std::vector<std::jthread> threads(4);
  for (std::jthread &thread : threads)
    thread = std::jthread([&] {
      for (int round = 0; round < 5; ++round) {
        std::vector<int> out(32);
        EXPECT_THAT(reverse(iota<int>(1), out), succeeds());
        EXPECT_EQ(out, iota<int>(32));
      }
    });
}
