//===- SparseEinsumTest.cpp - Compiled sparse programs, from C++ and C ----===//

#include "tensorc/SparseEinsum.h"
#include "tensorc/tensorc_sparse.h"

#include <gmock/gmock.h>

using namespace tensorc;
using sparse::Matrix;
using testing::ElementsAre;
using testing::HasSubstr;

/// [[1, 0], [2, 4]]
static constexpr std::string_view kTriangle =
    "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 1\n2 1 2\n2 2 4";

TEST(SparseEinsum, GivesDenseAndSparseResults) {
  Matrix a = sparse::readMatrixMarket(kTriangle)->matrix;
  double x[] = {1, 2};
  TensorView vector{x, DType::F64, {2}};
  std::vector<sparse::Operand> chain = {a, a, vector}, pair = {a, a};
  EXPECT_EQ(sparse::einsum("ij,jk,k->i", chain, vector).message(), "");
  EXPECT_THAT(x, ElementsAre(1, 42));
  EXPECT_THAT(sparse::einsum("ij,jk,k->i", chain).status().message(),
              HasSubstr("needs an output"));

  Result<Matrix> square = sparse::einsum("ij,jk", pair);
  ASSERT_EQ(square.status().message(), "");
  EXPECT_THAT(*writeMatrixMarket(*square),
              testing::EndsWith("1 1 1\n2 1 10\n2 2 16\n"));
}

TEST(SparseEinsum, APlanChecksItsMatrices) {
  sparse::OperandType type{{DType::F64, {3, 3}}, true};
  Result<Plan> plan = sparse::prepareEinsum("ij->ji", {&type, 1}, std::nullopt,
                                            {.compile = {Target::Cpu}});
  ASSERT_EQ(plan.status().message(), "");
  Matrix a = sparse::readMatrixMarket(kTriangle)->matrix;
  EXPECT_EQ(sparse::run(*plan, {&a, 1}, {}, {}, {}).status().message(),
            "sparse input 0 is 2x2xf64, but the plan expects 3x3xf64");
  EXPECT_THAT(plan->run({}, {}).message(), HasSubstr("only sparse::run"));
}

TEST(SparseEinsum, AProgramRunsFromC) {
  constexpr const char *program = R"(
    #coo = #sparse_tensor.encoding<{
        map = (i, j) -> (i : compressed(nonunique), j : singleton)}>
    func.func @main(%a: tensor<2x2xf64, #coo>, %x: tensor<2xf64>)
        -> tensor<2x2xf64, #coo> {
      %b = tc.einsum "ij,j->ij" (%a, %x)
          : (tensor<2x2xf64, #coo>, tensor<2xf64>) -> tensor<2x2xf64, #coo>
      return %b : tensor<2x2xf64, #coo>
    })";
  tensorc_plan *plan = nullptr;
  ASSERT_EQ(tensorc_compile(program, nullptr, nullptr, nullptr, &plan),
            TENSORC_OK)
      << tensorc_last_error();
  tensorc_sparse *a = nullptr, *b = nullptr;
  ASSERT_EQ(
      tensorc_sparse_from_matrix_market(kTriangle.data(), kTriangle.size(), &a),
      TENSORC_OK);
  double x[] = {10, 100};
  int64_t size = 2;
  tensorc_view input{x, TENSORC_F64, 1, &size};
  ASSERT_EQ(tensorc_sparse_run(plan, &a, 1, &input, 1, nullptr, 0, nullptr, 0,
                               nullptr, &b, 1),
            TENSORC_OK)
      << tensorc_last_error();
  tensorc_sparse_view view;
  ASSERT_EQ(tensorc_sparse_get_view(b, &view, nullptr), TENSORC_OK);
  EXPECT_EQ(view.format, TENSORC_COO);
  const auto *values = static_cast<double *>(view.values);
  EXPECT_THAT(std::vector(values, values + view.entries),
              ElementsAre(10, 20, 400));
  tensorc_sparse_destroy(a);
  tensorc_sparse_destroy(b);
  tensorc_plan_destroy(plan);
}
