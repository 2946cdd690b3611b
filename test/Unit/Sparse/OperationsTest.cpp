//===- OperationsTest.cpp - What only C++ and C callers can ask for -------===//
//
// The arithmetic of every format and dtype is tested from Python.
//
//===----------------------------------------------------------------------===//

#include "runtime/CudaDriver.h"
#include "tensorc/Sparse.h"
#include "tensorc/tensorc_sparse.h"

#include <cmath>
#include <gmock/gmock.h>

using namespace tensorc;
using namespace tensorc::sparse;
using testing::ElementsAre;
using testing::HasSubstr;

#define EXPECT_OK(status) EXPECT_EQ((status).message(), "")

namespace {
/// Runs on the host and on a GPU.
class SparseTest : public testing::TestWithParam<Device::Kind> {
protected:
  void SetUp() override {
    if (device.kind == Device::Cuda && !hasGpu())
      GTEST_SKIP() << "there is no GPU";
  }

  Matrix parse(const std::string &sizesAndEntries) {
    auto file = readMatrixMarket(
        "%%MatrixMarket matrix coordinate real general\n" + sizesAndEntries);
    return *copy(file->matrix, device, DType::F64, DType::I32);
  }
  /// [[1, 0], [2, 4]]
  Matrix triangle() { return parse("2 2 3\n1 1 1\n2 1 2\n2 2 4"); }

  /// An array is the values of a matrix of one row.
  Matrix array(const std::vector<double> &values) {
    std::string text = "1 " + std::to_string(values.size()) + " " +
                       std::to_string(values.size());
    for (size_t i = 0; i < values.size(); ++i)
      text += "\n1 " + std::to_string(i + 1) + " " + std::to_string(values[i]);
    return parse(text);
  }
  TensorView view(const Matrix &array, int offset, std::vector<int64_t> shape,
                  std::vector<int64_t> strides = {}) {
    return {static_cast<double *>(array.view().values) + offset, DType::F64,
            std::move(shape), std::move(strides), device};
  }
  static std::vector<double> valuesOf(const Matrix &a) {
    Matrix local = *copy(a, {}, DType::F64, DType::I64);
    const auto *values = static_cast<double *>(local.view().values);
    return {values, values + local.view().entries};
  }

  Device device{GetParam()};
};
} // namespace

INSTANTIATE_TEST_SUITE_P(Devices, SparseTest,
                         testing::Values(Device::Host, Device::Cuda));

TEST_P(SparseTest, AMatrixWithNoEntriesMayHaveNoArrays) {
  Result<Matrix> a =
      Matrix::check({.dtype = DType::F64, .shape = {3, 0}, .device = device});
  ASSERT_TRUE(a.ok());
  TensorView x{nullptr, DType::F64, {0}, {}, device};
  Matrix y = array({NAN, NAN, NAN});
  EXPECT_OK(multiply(1, *a, x, 0, view(y, 0, {3})));
  EXPECT_THAT(valuesOf(y), ElementsAre(0, 0, 0));

  y = array({NAN, 7, NAN, 7, NAN});
  EXPECT_OK(multiply(1, *a, x, 0, view(y, 0, {3}, {2})));
  EXPECT_THAT(valuesOf(y), ElementsAre(0, 7, 0, 7, 0));
  EXPECT_EQ(add(1, *a, 1, *convert(*a, Format::Coo))->view().entries, 0);
}

TEST_P(SparseTest, GapsInAnOutputAreLeftAlone) {
  Matrix x = array({1, 9, 2, 9, 3, 9}), y = array({NAN, NAN, 7, NAN, NAN});
  EXPECT_OK(multiply(1, triangle(), view(x, 0, {2, 2}, {1, 2}), 0,
                     view(y, 0, {2, 2}, {3, 1})));
  EXPECT_THAT(valuesOf(y), ElementsAre(1, 2, 7, 38, 40));
  EXPECT_OK(toDense(triangle(), view(y, 0, {2, 2}, {1, 3})));
  EXPECT_THAT(valuesOf(y), ElementsAre(1, 2, 7, 0, 4));
  EXPECT_OK(solve(2, triangle(), view(x, 0, {2}, {4}), view(y, 1, {2}, {2})));
  EXPECT_THAT(valuesOf(y), ElementsAre(1, 2, 7, 0.5, 4));
  EXPECT_THAT(valuesOf(*fromDense(view(x, 0, {2, 1}, {2, 1}), Format::Coo)),
              ElementsAre(1, 2));
}

TEST_P(SparseTest, OperandsNeedOnlyTheirElementsAlignment) {
  Matrix numbers = array({0, 1, 2, 4}), x = array({0, 1, 2}),
         y = array({7, 1, 1});
  Matrix structure = triangle();
  View shifted = structure.view();
  shifted.values = view(numbers, 1, {3}).data;
  Matrix a = *Matrix::check(shifted);
  EXPECT_OK(multiply(1, a, view(x, 1, {2}), 1, view(y, 1, {2})));
  EXPECT_THAT(valuesOf(y), ElementsAre(7, 2, 11));
  EXPECT_OK(solve(1, a, view(x, 1, {2}), view(y, 1, {2})));
  EXPECT_THAT(valuesOf(y), ElementsAre(7, 1, 0));
}

TEST_P(SparseTest, AnOutputMayOverlapTheMatrix) {
  Matrix a = triangle(), x = array({3, 5});
  EXPECT_OK(multiply(1, a, view(x, 0, {2}), 0, view(a, 0, {2})));
  EXPECT_THAT(valuesOf(a), ElementsAre(3, 26, 4));
}

TEST_P(SparseTest, WeightedSamples) {
  Matrix x = array({2, 3});
  Result<Matrix> c = sample(10, view(x, 0, {2, 1}), view(x, 0, {1, 2}), 1,
                            triangle().transposed(), {.weighted = true});
  EXPECT_OK(c.status());
  EXPECT_THAT(valuesOf(*c), ElementsAre(41, 122, 364));
}

TEST_P(SparseTest, RefusesWhatDoesNotFit) {
  Matrix a = triangle(), x = array({1, 2, 3, 4, 5, 6, 7});
  TensorView vector = view(x, 0, {2});
  EXPECT_THAT(multiply(1, a, view(x, 1, {2}, {-1}), 0, vector).message(),
              HasSubstr("must be row-major or column-major"));
  EXPECT_THAT(toDense(a, view(x, 0, {2, 2}, {1, 1})).message(),
              HasSubstr("the strides [1, 1]"));
  EXPECT_THAT(
      multiply(std::complex(0.0, 1.0), a, vector, 0, vector).message(),
      HasSubstr("alpha is the complex number (0,1), but the matrix is f64"));
  TensorView narrow = vector;
  narrow.dtype = DType::F32;
  EXPECT_EQ(multiply(1, a, narrow, 0, vector).message(),
            "the dense operand is f32, but the matrix is f64");
  EXPECT_THAT(valuesOf(x), ElementsAre(1, 2, 3, 4, 5, 6, 7));

  Matrix vast = *Matrix::check({Format::Coo,
                                DType::F64,
                                DType::I64,
                                {int64_t(1) << 31, 1},
                                0,
                                {},
                                nullptr,
                                device});
  EXPECT_THAT(copy(vast, device, DType::F64, DType::I32).status().message(),
              HasSubstr("overflows i32 indices"));
}

TEST_P(SparseTest, ExhaustedMemoryIsAnError) {
  RunOptions run;
  run.allocator = {
      [](void *, size_t, int, void *) -> void * { return nullptr; },
      [](void *, void *, size_t, int, void *) {}};
  EXPECT_EQ(multiply(1, triangle(), triangle(), run).status().code(),
            ErrorCode::OutOfMemory);
}

TEST_P(SparseTest, RepeatedCallsLeaveTheGpusMemoryAsItWas) {
  if (device.kind == Device::Host)
    GTEST_SKIP() << "this is about a GPU";
  const runtime::CudaDriver &cuda = **runtime::CudaDriver::open();
  auto scope = runtime::ContextScope::enter(cuda, 0);
  Matrix a = triangle(), x = array({1, 2, 3, 4});
  auto freeAfter = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      EXPECT_OK(multiply(1, a, view(x, 0, {2}), 0, view(x, 2, {2})));
      if (round % 10 != 0)
        continue;
      EXPECT_OK(solve(1, a, view(x, 0, {2}), view(x, 2, {2})));
      EXPECT_OK(incompleteLu(*multiply(1, a, a, 1, a.transposed())).status());
    }
    size_t free = 0, total = 0;
    cuda.cuCtxSynchronize();
    cuda.cuMemGetInfo(&free, &total);
    return free;
  };
  size_t before = freeAfter(100);
  EXPECT_EQ(freeAfter(10000), before);
}

TEST(SparseCApi, FactorsSolvesAndWrites) {
  int32_t rows[] = {1, 0, 1, 1}, columns[] = {1, 0, 0, 1};
  double values[] = {3, 1, 2, 1}, x[] = {1, 2}, y[2] = {};
  tensorc_sparse_view arrays{TENSORC_COO, TENSORC_F64,     TENSORC_I32, {2, 2},
                             4,           {rows, columns}, values};
  int64_t size = 2;
  double numbers[] = {0, 1};
  tensorc_scalar zero{TENSORC_F64, &numbers[0]}, one{TENSORC_F64, &numbers[1]};
  tensorc_view input{x, TENSORC_F64, 1, &size},
      output{y, TENSORC_F64, 1, &size};

  tensorc_sparse *a = nullptr, *square = nullptr, *flipped = nullptr,
                 *lu = nullptr;
  ASSERT_EQ(tensorc_sparse_check(&arrays, nullptr, &a), TENSORC_OK);
  EXPECT_EQ(
      tensorc_sparse_multiply_dense(one, a, &input, zero, &output, 0, nullptr),
      TENSORC_OK);
  EXPECT_THAT(y, ElementsAre(1, 10));

  tensorc_sparse_prepared *solver = nullptr;
  ASSERT_EQ(tensorc_sparse_transpose(a, &flipped), TENSORC_OK);
  ASSERT_EQ(
      tensorc_sparse_prepare_solve(flipped, TENSORC_UPPER, nullptr, &solver),
      TENSORC_OK);
  EXPECT_EQ(
      tensorc_sparse_prepared_run(solver, one, &input, zero, &output, nullptr),
      TENSORC_OK);
  EXPECT_THAT(y, ElementsAre(0, 0.5));
  tensorc_sparse_prepared_destroy(solver);

  char *text = nullptr;
  ASSERT_EQ(tensorc_sparse_multiply(one, a, a, one, a, nullptr, &square),
            TENSORC_OK);
  ASSERT_EQ(tensorc_sparse_incomplete_lu(square, nullptr, &lu), TENSORC_OK);
  ASSERT_EQ(tensorc_sparse_to_matrix_market(lu, &text), TENSORC_OK);
  EXPECT_THAT(text, testing::EndsWith("2 2 3\n1 1 2\n2 1 6\n2 2 20\n"));
  std::free(text);

  EXPECT_EQ(
      tensorc_sparse_solve(one, a, &input, &output, TENSORC_WEIGHTED, nullptr),
      TENSORC_INVALID_ARGUMENT);
  EXPECT_STREQ(tensorc_last_error(), "this function does not take the flags 8");
  for (tensorc_sparse *matrix : {a, square, flipped, lu})
    tensorc_sparse_destroy(matrix);
  EXPECT_EQ(tensorc_sparse_convert(nullptr, TENSORC_CSR, nullptr, &a),
            TENSORC_INVALID_ARGUMENT);
  EXPECT_EQ(a, nullptr);
}
