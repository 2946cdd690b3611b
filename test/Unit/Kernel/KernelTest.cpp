//===- KernelTest.cpp - Launching tile kernels ----------------------------===//

#include "tensorc/Kernel.h"
#include "runtime/CudaDriver.h"
#include "tensorc/tensorc_kernel.h"
#include "test/Unit/Api/EveryTarget.h"
#include "test/Unit/Kernel/Sources.h"

using namespace tensorc;
using namespace tensorc::test;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

namespace {
/// Numbers in the memory that a target's kernels take.
class Ints {
public:
  Ints(Target target, std::vector<int32_t> values) : host(std::move(values)) {
    if (target != Target::Cuda)
      return;
    cuda = *runtime::CudaDriver::open();
    auto scope = runtime::ContextScope::enter(*cuda, 0);
    EXPECT_EQ(cuda->cuMemAlloc(&onGpu, bytes()), CUDA_SUCCESS);
    EXPECT_EQ(cuda->cuMemcpyHtoD(onGpu, host.data(), bytes()), CUDA_SUCCESS);
  }
  Ints(const Ints &) = delete;
  ~Ints() {
    if (!cuda)
      return;
    auto scope = runtime::ContextScope::enter(*cuda, 0);
    cuda->cuMemFree(onGpu);
  }

  TensorView view() {
    return {cuda ? reinterpret_cast<void *>(onGpu) : host.data(),
            DType::I32,
            {std::ssize(host)},
            {},
            {cuda ? Device::Cuda : Device::Host}};
  }

  const std::vector<int32_t> &read() {
    if (cuda) {
      auto scope = runtime::ContextScope::enter(*cuda, 0);
      EXPECT_EQ(cuda->cuMemcpyDtoH(host.data(), onGpu, bytes()), CUDA_SUCCESS);
    }
    return host;
  }

private:
  size_t bytes() const { return std::span(host).size_bytes(); }

  std::vector<int32_t> host;
  const runtime::CudaDriver *cuda = nullptr;
  CUdeviceptr onGpu = 0;
};

class Kernels : public EveryTarget {
protected:
  Ints ints(std::vector<int32_t> values) {
    return {GetParam(), std::move(values)};
  }
  Result<Kernel> build(const std::string &text) {
    return compileKernel(text, "", {GetParam()});
  }
};
} // namespace

TC_INSTANTIATE_ON_EVERY_TARGET(Kernels);

TEST_P(Kernels, RunOnArraysAsTheyAre) {
  Result<Kernel> add = build(kAdd);
  ASSERT_THAT(add.status(), succeeds());
  Ints x = ints({1, 2, 3, 4, 5, 6, 7, 8}),
       y = ints({10, 10, 10, 10, 10, 10, 10, 10});
  ASSERT_THAT(add->launch({2}, {x.view(), y.view(), 6}), succeeds());
  EXPECT_THAT(y.read(), ElementsAre(11, 12, 13, 14, 15, 16, 10, 10));
  ASSERT_THAT(add->launch({1}, {x.view(), x.view(), 8}), succeeds());
  ASSERT_THAT(add->launch({2, 0}, {x.view(), x.view(), 8}), succeeds());
  EXPECT_THAT(x.read(), ElementsAre(2, 4, 6, 8, 5, 6, 7, 8));

  TensorView empty{nullptr, DType::I32, {0}};
  EXPECT_THAT(add->launch({1}, {empty, empty, 0}), succeeds());
  uint64_t compiles = compileCount();
  EXPECT_THAT(build(kAdd).status(), succeeds());
  EXPECT_EQ(compileCount(), compiles);
}

TEST_P(Kernels, RefuseArgumentsThatDoNotMatch) {
  Result<Kernel> add = build(kAdd);
  ASSERT_THAT(add.status(), succeeds());
  Ints memory = ints({1, 2, 3, 4, 5, 6, 7, 8});
  TensorView x = memory.view();
  auto changed = [&](auto change) {
    TensorView view = x;
    change(view);
    return add->launch({1}, {x, view, 2});
  };
  auto isMistyped = std::bind_front(failsWith, ErrorCode::InvalidType);
  EXPECT_THAT(
      add->launch({1}, {x, x}),
      isRefused("the number of arguments is 2, but kernel 'add' expects 3"));
  EXPECT_THAT(add->launch({1}, {x, 1, 2}),
              isMistyped("argument 1 of kernel 'add' is a number, but the "
                         "kernel expects an array of i32"));
  EXPECT_THAT(add->launch({1}, {x, x, x}),
              isMistyped("is an array, but the kernel expects a number"));
  EXPECT_THAT(add->launch({1}, {x, x, 3}),
              isRefused("is 3, but the kernel expects a multiple of 2"));
  EXPECT_THAT(add->launch({1}, {x, x, 1L << 31}),
              isRefused("is 2147483648, but the kernel expects i32"));
  EXPECT_THAT(add->launch({1, -1}, {x, x, 2}),
              isRefused("the grid is [1, -1, 1], but each extent"));
  EXPECT_THAT(add->launch({INT32_MAX, INT32_MAX, INT32_MAX}, {x, x, 2}),
              isRefused("at most 2147483647 programs"));
  EXPECT_THAT(
      changed([](TensorView &view) { view.dtype = DType::U32; }),
      isMistyped("has the element type u32, but the kernel expects i32"));
  EXPECT_THAT(changed([](TensorView &view) {
                view.data = static_cast<int32_t *>(view.data) + 1;
              }),
              isRefused("is aligned to 4 bytes, but the kernel expects 16"));
  EXPECT_THAT(changed([](TensorView &view) { view.data = nullptr; }),
              isRefused("its data is null"));
  EXPECT_THAT(changed([](TensorView &view) { view.strides = {1, 1}; }),
              isRefused("describes no memory"));
  EXPECT_THAT(
      changed([](TensorView &view) { view.device = {Device::Cuda, 1}; }),
      isRefused("is on cuda:1, but an earlier one is on"));
  EXPECT_THAT(memory.read(), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));
}

TEST_P(Kernels, StopAtAFailedAssertion) {
  Result<Kernel> count = build(kCount);
  ASSERT_THAT(count.status(), succeeds());
  Ints indices = ints({0, 1, 1, 3, 2, 2, 1 << 30, -1, 0, 0, 0, 0}),
       bins = ints({0, 0, 0, 0});
  Status status = count->launch({1}, {indices.view(), bins.view(), 3});
  EXPECT_THAT(status, failsWith(ErrorCode::DeviceFault, ""));
  EXPECT_EQ(status.message(),
            "user.py:3:5: assertion failed in kernel 'count', program (0, 0, "
            "0), element (1, 0): 100% of \"%s\" {0}");
  EXPECT_THAT(bins.read(), ElementsAre(1, 2, 0, 1));
  EXPECT_THAT(count->launch({2}, {indices.view(), bins.view(), 1}), succeeds());
  EXPECT_THAT(bins.read(), ElementsAre(203, 6, 0, 3));
}

TEST_P(Kernels, ReportTheFirstProgramThatFails) {
  // A program counts to x + 2y + 6z, and must not pass 8.
  Result<Kernel> climb = build(R"(
    tile.kernel @climb(%done: !tile.ptr<i32>) {
      %x = tile.program_id 0
      %y = tile.program_id 1
      %z = tile.program_id 2
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %two = arith.constant 2 : i32
      %six = arith.constant 6 : i32
      %eight = arith.constant 8 : i32
      %y2 = arith.muli %y, %two : i32
      %z6 = arith.muli %z, %six : i32
      %xy = arith.addi %x, %y2 : i32
      %id = arith.addi %xy, %z6 : i32
      %top, %place = scf.while (%i = %zero, %p = %done) : (i32, !tile.ptr<i32>) -> (i32, !tile.ptr<i32>) {
        %more = arith.cmpi slt, %i, %id : i32
        scf.condition(%more) %i, %p : i32, !tile.ptr<i32>
      } do {
      ^bb0(%i: i32, %p: !tile.ptr<i32>):
        %high = arith.cmpi sgt, %i, %two : i32
        scf.if %high {
          %fine = arith.cmpi slt, %i, %eight : i32
          tile.assert %fine, "too high" : i1
        }
        %next = arith.addi %i, %one : i32
        %q = tile.add_ptr %p, %one : !tile.ptr<i32>, i32
        scf.yield %next, %q : i32, !tile.ptr<i32>
      }
      tile.store %place, %top : !tile.ptr<i32>
      tile.return
    })");
  ASSERT_THAT(climb.status(), succeeds());
  Ints done = ints(std::vector(12, -1));
  EXPECT_THAT(climb->launch({2, 3, 2}, {done.view()}),
              failsWith(ErrorCode::DeviceFault,
                        "<kernel>:23:11: assertion failed in kernel 'climb', "
                        "program (1, 1, 1): too high"));
  EXPECT_THAT(done.read(), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, -1, -1, -1));
}

TEST_P(Kernels, PrintInTheOrderOfTheirPrograms) {
  Result<Kernel> show = build(R"(
    tile.kernel @show(%h: f16, %d: f64, %b: i8) {
      %range = tile.arange -1 : tensor<2xi32>
      %row = tile.expand_dims %range axis 0 : tensor<2xi32> -> tensor<1x2xi32>
      tile.print "%d %n"
      tile.print "row", %row : tensor<1x2xi32>
      tile.print " numbers: " {is_unsigned = array<i64: 3>}, %h, %d, %b, %b : f16, f64, i8, i8
      tile.print "" hex, %h : f16
      tile.return
    })");
  ASSERT_THAT(show.status(), succeeds());
  testing::internal::CaptureStdout();
  Status status = show->launch({1, 2}, {1.5, 0.1, -2});
  std::string printed = testing::internal::GetCapturedStdout();
  EXPECT_THAT(status, succeeds());
  std::string expected;
  for (const char *program : {"pid (0, 0, 0) ", "pid (0, 1, 0) "})
    for (const char *line :
         {"%d %n", "idx (0, 0) row: -1", "idx (0, 1) row: 0",
          "idx () numbers: (operand 0) 1.5", "idx () numbers: (operand 1) 0.1",
          "idx () numbers: (operand 2) -2", "idx () numbers: (operand 3) 254",
          "idx () 0x3e00"})
      expected.append(program).append(line).append("\n");
  EXPECT_EQ(printed, expected);
}

TEST(Kernel, TellsWhichArraysItMayWrite) {
  Result<Kernel> kernel = compileKernel(R"(
    tile.kernel @k(%read: !tile.ptr<i32> {tile.unsigned}, %either: !tile.ptr<f32>, %or: !tile.ptr<f32> {tile.multiple_of = 8},
                   %cast: !tile.ptr<f32>, %table: !tile.ptr<!tile.ptr<i8>>, %which: i1) {
      %offset = tile.load %read : !tile.ptr<i32>
      %one = scf.if %which -> !tile.ptr<f32> {
        scf.yield %either : !tile.ptr<f32>
      } else {
        %moved = tile.add_ptr %or, %offset : !tile.ptr<f32>, i32
        scf.yield %moved : !tile.ptr<f32>
      }
      %zero = arith.constant 0.0 : f32
      tile.store %one, %zero : !tile.ptr<f32>
      %number = tile.cast_ptr %cast : !tile.ptr<f32> -> i64
      %back = tile.cast_ptr %number : i64 -> !tile.ptr<i32>
      %old = tile.atomic_rmw add %back, %offset : !tile.ptr<i32>
      %bytes = tile.load %table : !tile.ptr<!tile.ptr<i8>>
      %byte = arith.constant 0 : i8
      tile.store %bytes, %byte : !tile.ptr<i8>
      tile.return
    })",
                                        "", {Target::Cpu});
  ASSERT_THAT(kernel.status(), succeeds());
  EXPECT_THAT(kernel->parameters(),
              ElementsAre(FieldsAre(DType::U32, true, false, 1),
                          FieldsAre(DType::F32, true, true, 1),
                          FieldsAre(DType::F32, true, true, 8),
                          FieldsAre(DType::F32, true, true, 1),
                          FieldsAre(DType::U64, true, false, 1),
                          FieldsAre(DType::Bool, false, false, 1)));
}

TEST(Kernel, IsChosenByName) {
  std::string both = kAdd + kCount;
  auto choose = [&](std::string_view name) {
    return compileKernel(both, name, {Target::Cpu});
  };
  ASSERT_THAT(choose("count").status(), succeeds());
  EXPECT_EQ(choose("count")->name(), "count");
  EXPECT_THAT(
      choose("").status(),
      isRefused("several public kernels, so one must be named: add, count"));
  EXPECT_THAT(choose("sum").status(),
              isRefused("has no public kernel 'sum'; it has add, count"));
  EXPECT_THAT(compile(both, "count", {Target::Cpu}).status(),
              isRefused("has no public function"));
}

TEST(Kernel, RefusesHostArraysForAGpu) {
  Result<Kernel> add = compileKernel(kAdd, "", {Target::Cuda, "sm_80"});
  ASSERT_THAT(add.status(), succeeds());
  Ints x(Target::Cpu, {1, 2});
  EXPECT_THAT(add->launch({1}, {x.view(), x.view(), 2}),
              isRefused("argument 0 of kernel 'add' is on host, but a kernel "
                        "for the cuda target takes arrays in GPU memory"));
}

TEST(Kernel, FaultsOnSimAtTheUsersLine) {
  Result<Kernel> add = compileKernel(kAdd, "", {Target::Sim}, "add.mlir");
  ASSERT_THAT(add.status(), succeeds());
  Ints few(Target::Sim, {1, 2, 3, 4, 5}), many(Target::Sim, std::vector(8, 0));
  Status read = add->launch({2}, {few.view(), many.view(), 6});
  EXPECT_THAT(read, failsWith(ErrorCode::DeviceFault,
                              "out-of-bounds global read of 4 bytes at offset "
                              "20 of a buffer of 20 bytes"));
  EXPECT_THAT(read.message(), testing::StartsWith("user.py:7:9: "));
  EXPECT_THAT(add->launch({2}, {many.view(), few.view(), 6}).message(),
              testing::StartsWith("add.mlir:17:8: "));
}

TEST(Kernel, FaultsOnSimWhereAnAddressIsMisaligned) {
  Result<Kernel> put = compileKernel(R"(
    tile.kernel @put(%to: !tile.ptr<i32>, %offset: i32) {
      %bytes = tile.cast_ptr %to : !tile.ptr<i32> -> !tile.ptr<i8>
      %moved = tile.add_ptr %bytes, %offset : !tile.ptr<i8>, i32
      %place = tile.cast_ptr %moved : !tile.ptr<i8> -> !tile.ptr<i32>
      %old = tile.atomic_rmw add %place, %offset : !tile.ptr<i32> loc(callsite("helper.py":2:1 at "user.py":9:1))
      tile.return
    })",
                                     "", {Target::Sim});
  ASSERT_THAT(put.status(), succeeds());
  Ints x(Target::Sim, {0, 0});
  EXPECT_THAT(put->launch({1}, {x.view(), 2}).message(),
              testing::AllOf(
                  testing::StartsWith("helper.py:2:1: "),
                  HasSubstr("misaligned global write of 4 bytes at offset 2")));
}

TEST(Kernel, RunsFromC) {
  tensorc_compile_options options = TENSORC_COMPILE_OPTIONS_INIT;
  options.target = TENSORC_TARGET_CPU;
  tensorc_kernel *add = nullptr;
  ASSERT_EQ(
      tensorc_compile_kernel(kAdd.c_str(), nullptr, nullptr, &options, &add),
      TENSORC_OK);
  const tensorc_kernel_info *info = nullptr;
  ASSERT_EQ(tensorc_kernel_get_info(add, &info), TENSORC_OK);
  EXPECT_STREQ(info->name, "add");
  ASSERT_EQ(info->parameter_count, 3U);
  EXPECT_THAT(info->parameters[1], FieldsAre(TENSORC_I32, 1, 1, 16));
  EXPECT_EQ(tensorc_kernel_load(add, {}), TENSORC_OK);

  std::vector<int32_t> x = {1, 2, 3, 4};
  int64_t n = 4;
  tensorc_view view = {x.data(), TENSORC_I32, 1, &n};
  std::array<tensorc_kernel_argument, 3> arguments = {
      {{&view}, {&view}, {nullptr, {TENSORC_I64, &n}}}};
  std::array<int64_t, 3> grid = {1, 1, 1};
  EXPECT_EQ(
      tensorc_kernel_launch(add, grid.data(), arguments.data(), 3, nullptr),
      TENSORC_OK);
  EXPECT_THAT(x, ElementsAre(2, 4, 6, 8));
  arguments[1] = {};
  EXPECT_EQ(
      tensorc_kernel_launch(add, grid.data(), arguments.data(), 3, nullptr),
      TENSORC_INVALID_ARGUMENT);
  EXPECT_THAT(
      tensorc_last_error(),
      HasSubstr(
          "argument 1: it must have an array or a scalar, but has neither"));
  tensorc_kernel_destroy(add);
}
