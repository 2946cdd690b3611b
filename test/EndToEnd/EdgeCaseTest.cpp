//===- EdgeCaseTest.cpp - Einsums that are easy to get wrong --------------===//

#include "runtime/CudaDriver.h"
#include "test/EndToEnd/Harness.h"

#include <gmock/gmock.h>
#include <numeric>
#include <sys/mman.h>
#include <thread>

using namespace tensorc;
using namespace tensorc::reference;
using namespace tensorc::test;
using testing::Each;
using Numbers = std::vector<Number>;

namespace {
class EdgeCase : public TargetTest {
protected:
  TensorView make(const Shape &shape, const Numbers &values,
                  DType dtype = DType::F32) {
    TensorView view = allocate(shape, dtype);
    storeAll(view, values);
    return view;
  }

  TensorView full(const Shape &shape, Number value, DType dtype = DType::F32) {
    return make(shape, Numbers(countElements(shape), value), dtype);
  }

  TensorView iota(const Shape &shape) {
    Numbers values(countElements(shape));
    for (size_t n = 0; n < values.size(); ++n)
      values[n] = n;
    return make(shape, values);
  }

  TensorView allocate(const Shape &shape, DType dtype) {
    return arrays.emplace_back(*Array::allocate({dtype, shape})).view();
  }

  /// Runs an einsum into `output`, and returns what that then holds.
  Numbers into(const TensorView &output, const Expression &expression,
               const std::vector<TensorView> &operands,
               EinsumOptions options = {}) {
    options.compile.target = GetParam();
    Status status = einsum(expression, operands, output, options);
    EXPECT_TRUE(status.ok()) << status.message();
    return loadAll(output);
  }

  /// The same, into an f32 array that holds NaN.
  Numbers run(const Shape &shape, const Expression &expression,
              const std::vector<TensorView> &operands,
              const EinsumOptions &options = {}) {
    return into(full(shape, NAN), expression, operands, options);
  }

  void checkAxisReversal(int rank);

private:
  std::vector<Array> arrays;
};

/// Cases that need a GPU, for their size or for its streams.
using GpuEdgeCase = EdgeCase;

/// Zero bytes that take no memory until they are written.
class Zeros {
public:
  explicit Zeros(size_t size)
      : bytes(static_cast<int8_t *>(
                  mmap(nullptr, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)),
              size) {}
  Zeros(const Zeros &) = delete;
  ~Zeros() { munmap(bytes.data(), bytes.size()); }

  const std::span<int8_t> bytes;
};
} // namespace

static TensorView slice(const TensorView &base, int64_t first,
                        const Shape &shape, const Shape &strides = {}) {
  return {addressOf(base, first), base.dtype, shape, strides};
}

static LabelLists reversal(int rank) {
  Shape labels(rank);
  std::iota(labels.begin(), labels.end(), 0);
  return {{labels}, Shape(labels.rbegin(), labels.rend())};
}

void EdgeCase::checkAxisReversal(int rank) {
  TensorView input = allocate(Shape(rank, 2), DType::I32),
             output = allocate(Shape(rank, 2), DType::I32);
  std::span values(static_cast<uint32_t *>(input.data), 1U << rank);
  std::iota(values.begin(), values.end(), 0);
  ASSERT_OK(
      einsum(reversal(rank), {&input, 1}, output, {.compile = {GetParam()}}));
  for (uint32_t n : values) {
    uint32_t reversed = 0;
    for (int bit = 0; bit < rank; ++bit)
      reversed = reversed << 1 | (n >> bit & 1);
    ASSERT_EQ(static_cast<uint32_t *>(output.data)[n], reversed) << "at " << n;
  }
}

TEST_P(EdgeCase, F32KeepsAllItsDigits) {
  TensorView identity = full({256, 256}, 0);
  storeAll(slice(identity, 0, {256}, {257}), Numbers(256, 1));
  EXPECT_THAT(
      run({256, 256}, "ij,jk->ik", {full({256, 256}, 1 + 0x1p-12), identity}),
      Each(Number(1.000244140625)));
}

TEST_P(EdgeCase, HalvesAccumulateInF32) {
  for (DType dtype : {DType::F16, DType::BF16})
    EXPECT_EQ(into(full({}, NAN, dtype), "k->", {full({8192}, 1, dtype)}),
              Numbers{8192});
}

TEST_P(EdgeCase, I8ProductsAreExactInI32) {
  TensorView a = full({16, 64}, -128, DType::I8),
             b = full({64, 16}, 127, DType::I8);
  EXPECT_THAT(into(full({16, 16}, 0, DType::I32), "ij,jk->ik", {a, b},
                   {.dtype = DType::I32}),
              Each(Number(-128 * 127 * 64)));
}

TEST_P(EdgeCase, ComplexOperandsBroadcast) {
  EXPECT_EQ(into(full({2, 2}, {NAN, NAN}, DType::C64), "ij,ij->ij",
                 {make({2, 2}, {1, 2, 3, 4}, DType::C64),
                  make({2, 1}, {10, 20}, DType::C64)}),
            (Numbers{10, 20, 60, 80}));
}

TEST_P(EdgeCase, LabelOfOneOperandIsSummedOnEveryPath) {
  using Order = decltype(EinsumOptions::optimize);
  for (const Order &order : std::vector<Order>{
           Optimize::Auto, Optimize::LeftToRight, Optimize::Greedy,
           Optimize::Optimal, ContractionPath{{0, 1}}, ContractionPath{{1, 0}}})
    EXPECT_EQ(
        run({2}, "ab,cb->c", {iota({2, 3}), iota({2, 3})}, {.optimize = order}),
        (Numbers{19, 64}));
}

TEST_P(EdgeCase, ChainOfAHundredMatrices) {
  LabelLists labels{.output = Shape{0, 100}};
  for (int64_t i = 0; i < 100; ++i)
    labels.inputs.push_back({i, i + 1});
  EXPECT_EQ(run({2, 2}, labels, std::vector(100, make({2, 2}, {1, 1, 0, 1}))),
            (Numbers{1, 100, 0, 1}));
}

TEST_P(EdgeCase, RankZeroOutput) {
  EXPECT_EQ(run({}, "k,k->", {make({2}, {2, 3}), make({2}, {5, 7})}),
            Numbers{31});
}

TEST_P(EdgeCase, OffsetsBeyond32BitsInASmallView) {
  constexpr int64_t stride = 1 << 30;
  Zeros memory(2 * stride + 1);
  TensorView view{memory.bytes.data(), DType::I8, {3}, {stride}};
  storeAll(view, Numbers{1, 2, 3});
  EXPECT_EQ(into(full({}, 0, DType::I8), "k->", {view}), Numbers{6});
  EXPECT_EQ(into(full({3}, 0, DType::I8), "k->k",
                 {slice(view, 2 * stride, {3}, {-stride})}),
            (Numbers{3, 2, 1}));
}

TEST_P(EdgeCase, EmptySumGivesZeros) {
  EXPECT_EQ(run({2, 5}, "ik,kj->ij", {full({2, 0}, 0), full({0, 5}, 0)}),
            Numbers(10, 0));
}

TEST_P(EdgeCase, NamedLabelBroadcasts) {
  EXPECT_EQ(run({2, 3}, "ij,ij->ij", {iota({2, 3}), make({2, 1}, {2, 3})}),
            (Numbers{0, 2, 4, 9, 12, 15}));
}

TEST_P(EdgeCase, DiagonalIsEmbeddedInZeros) {
  EXPECT_EQ(run({2, 2}, "i->ii", {make({2}, {INFINITY, 3})}),
            (Numbers{INFINITY, 0, 0, 3}));
}

TEST_P(EdgeCase, OutputIsBothInputs) {
  TensorView a = make({2, 2}, {1, 2, 3, 4});
  EXPECT_EQ(into(a, "ij,jk->ik", {a, a}), (Numbers{7, 10, 15, 22}));
}

TEST_P(EdgeCase, StridedOutputOfAWiderType) {
  TensorView cells = full({8}, -1, DType::F64);
  into(slice(cells, 0, {2, 2}, {4, 2}), "i,j->ij",
       {make({2}, {1, 2}), make({2}, {3, 4})});
  EXPECT_EQ(loadAll(cells), (Numbers{3, -1, 4, -1, 6, -1, 8, -1}));
}

TEST_P(EdgeCase, ZeroStride) {
  TensorView row = slice(make({3}, {1, 2, 3}), 0, {1, 3}, {0, 1});
  EXPECT_EQ(run({1, 2}, "ak,bk->ab", {row, iota({2, 3})}), (Numbers{8, 26}));
}

TEST_P(EdgeCase, SameShapeAtAnotherAlignment) {
  TensorView x = iota({9});
  EXPECT_EQ(run({}, "k,k->", {slice(x, 0, {8}), slice(x, 0, {8})}),
            Numbers{140});
  EXPECT_EQ(run({}, "k,k->", {slice(x, 1, {8}), slice(x, 1, {8})}),
            Numbers{204});
}

TEST_P(EdgeCase, ReversedView) {
  TensorView reversed = slice(make({3}, {1, 2, 3}), 2, {3}, {-1});
  EXPECT_EQ(run({}, "k,k->", {reversed, make({3}, {1, 10, 100})}),
            Numbers{123});
}

TEST_P(EdgeCase, OldOutputIsNotRead) {
  EXPECT_EQ(run({1, 1}, "ij,jk->ik", {full({1, 1}, 2), full({1, 1}, 3)}),
            Numbers{6});
}

TEST_P(EdgeCase, MainThreadThenAFreshOne) {
  auto doubleOne = [&] {
    EXPECT_EQ(run({1}, "i,->i", {full({1}, 1), full({}, 2)}), Numbers{2});
  };
  doubleOne();
  std::jthread fresh(doubleOne);
}

TEST_P(EdgeCase, EightThreadsCompileAtOnce) {
  TensorView ones = full({64, 64}, 1);
  std::vector<std::jthread> threads(8);
  for (std::jthread &thread : threads)
    thread = std::jthread([&, output = full({64, 64}, NAN)] {
      EXPECT_THAT(into(output, "ij,jk->ik", {ones, ones}), Each(Number(64)));
    });
}

TEST_P(EdgeCase, LongRowSums) {
  EXPECT_EQ(run({4}, "ij->i", {full({4, 65536}, 1)}), Numbers(4, 65536));
}

TEST_P(EdgeCase, ManyTinyDotProducts) {
  TensorView ones = full({1 << 20, 2}, 1);
  EXPECT_THAT(run({1 << 20}, "nk,nk->n", {ones, ones}), Each(Number(2)));
}

TEST_P(EdgeCase, RingOfThreeMatrices) {
  EXPECT_EQ(run({}, "ab,bc,ca->", std::vector(3, full({8, 8}, 1))),
            Numbers{512});
}

TEST_P(EdgeCase, FourteenAxesReversed) { checkAxisReversal(14); }

TEST_P(EdgeCase, PermutationOf24AxesIsOneKernel) {
  for (uint64_t seed = 0; seed < 3; ++seed) {
    LabelLists labels = reversal(24);
    labels.output = Dice(seed).shuffled(*labels.output);
    TensorType type{DType::F32, Shape(24, 2)};
    auto plan = prepareEinsum(labels, {&type, 1}, std::nullopt,
                              {.compile = {GetParam()}});
    ASSERT_OK(plan.status());
    EXPECT_EQ(plan->kernels().size(), 1U);
    EXPECT_EQ(plan->workspaceBytes(), 0U);
  }
}

TC_INSTANTIATE_ON(EdgeCase, Target::Cpu, Target::Sim, Target::Cuda);

TEST_P(GpuEdgeCase, TwentySixAxesReversed) { checkAxisReversal(26); }

TEST_P(GpuEdgeCase, MoreThan2To31Elements) {
  constexpr int64_t size = (int64_t(1) << 31) + 8;
  Zeros x(size), y(size);
  x.bytes.front() = 1;
  x.bytes.back() = 3;
  std::vector<TensorView> operands = {{x.bytes.data(), DType::I8, {size}},
                                      full({}, 2, DType::I8)};
  ASSERT_OK(einsum("i,->i", operands, {y.bytes.data(), DType::I8, {size}},
                   {.compile = {GetParam()}}));
  EXPECT_EQ(y.bytes.front(), 2);
  EXPECT_EQ(y.bytes.back(), 6);
  EXPECT_EQ(std::ranges::count(y.bytes, 0), size - 2);
}

TEST_P(GpuEdgeCase, RowBeyond2To31Elements) {
  constexpr int64_t rows = 32769, columns = 65536;
  Zeros table(rows * columns);
  std::ranges::fill(table.bytes.last(columns), 7);
  Numbers lastRow(rows, 0);
  lastRow.back() = 1;
  EXPECT_THAT(into(full({columns}, 0, DType::I8), "i,ij->j",
                   {make({rows}, lastRow, DType::I8),
                    {table.bytes.data(), DType::I8, {rows, columns}}}),
              Each(Number(7)));
}

TEST_P(GpuEdgeCase, WorkStaysOnTheCallersStream) {
  const runtime::CudaDriver &cuda = **runtime::CudaDriver::open();
  auto scope = runtime::ContextScope::enter(cuda, /*ordinal=*/0);
  ASSERT_OK(scope.status());
  TensorView host = full({64, 64}, 1);
  auto plan = prepareEinsum("ij,jk,kl->il", std::vector(3, host.type()),
                            std::nullopt, {.compile = {GetParam()}});
  ASSERT_OK(plan.status());
  ASSERT_OK(plan->load());

  // Three matrices: the ones, the operand and the result.
  constexpr size_t bytes = sizeof(float) * 64 * 64;
  CUdeviceptr memory = 0;
  CUstream stream = nullptr;
  ASSERT_EQ(cuda.cuMemAlloc(&memory, 3 * bytes), CUDA_SUCCESS);
  ASSERT_EQ(cuda.cuMemsetD8(memory, 0, 3 * bytes), CUDA_SUCCESS);
  ASSERT_EQ(cuda.cuMemcpyHtoD(memory, host.data, bytes), CUDA_SUCCESS);
  ASSERT_EQ(cuda.cuCtxSynchronize(), CUDA_SUCCESS);
  ASSERT_EQ(cuda.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), CUDA_SUCCESS);
  auto matrix = [&](int i) {
    return TensorView{reinterpret_cast<void *>(memory + i * bytes),
                      DType::F32,
                      {64, 64},
                      {},
                      {Device::Cuda}};
  };

  auto delay = [](void *) {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  };
  ASSERT_EQ(cuda.cuLaunchHostFunc(stream, delay, nullptr), CUDA_SUCCESS);
  ASSERT_EQ(cuda.cuMemcpyDtoDAsync(memory + bytes, memory, bytes, stream),
            CUDA_SUCCESS);
  ASSERT_OK(plan->run(std::vector(3, matrix(1)), std::array{matrix(2)},
                      {.stream = stream}));
  ASSERT_EQ(cuda.cuStreamSynchronize(stream), CUDA_SUCCESS);
  ASSERT_EQ(cuda.cuMemcpyDtoH(host.data, memory + 2 * bytes, bytes),
            CUDA_SUCCESS);
  EXPECT_THAT(loadAll(host), Each(Number(4096)));
  cuda.cuStreamDestroy(stream);
  cuda.cuMemFree(memory);
}

TC_INSTANTIATE_ON(GpuEdgeCase, Target::Cuda);
