//===- LinalgTest.cpp - What lowerings to linalg may write ----------------===//

#include "test/Unit/Plugin/Probe.h"

#include <gtest/gtest.h>

using namespace tensorc;
using namespace tensorc::test;

/// Each function takes {{1, 2, 3, 4}, {5, 6, 7, 8}}.
static void expectResult(const std::string &rows, const std::string &body,
                         const Floats &expected, size_t kernels = 1) {
  std::string text = "!m = tensor<" + rows + "x4xf32> !h = tensor<" + rows +
                     "x2x2xf32> !c = tensor<" + rows + "xf32>" + R"(
    #all = affine_map<(i, j) -> (i, j)>
    #row = affine_map<(i, j) -> (i)>
    func.func @f(%x: !m) -> !m {
      %zero = arith.constant 0 : index)" +
                     "\n" + body + "\nreturn %y : !m }";
  for (Target target : {Target::Cpu, Target::Sim}) {
    Result<Floats> found =
        evaluate(text, {1, 2, 3, 4, 5, 6, 7, 8}, {2, 4}, target);
    ASSERT_TRUE(found.ok()) << found.status().message();
    EXPECT_EQ(*found, expected);
    EXPECT_EQ(compile(text, "", {.target = target})->kernels().size(), kernels);
  }
}

/// Adds ten times the row to the column, and that to `%column`.
static constexpr const char *kIndexed = R"(
  %y = linalg.generic {indexing_maps = [#row, #all], iterator_types = ["parallel", "parallel"]}
      ins(%column : !c) outs(%init : !m) {
    ^bb0(%a: f32, %unused: f32):
      %i = linalg.index 0 : index
      %j = linalg.index 1 : index
      %ten = arith.constant 10 : index
      %tens = arith.muli %i, %ten : index
      %both = arith.addi %tens, %j : index
      %integer = arith.index_cast %both : index to i32
      %real = arith.sitofp %integer : i32 to f32
      %sum = arith.addf %a, %real : f32
      linalg.yield %sum : f32
  } -> !m)";

TEST(Linalg, IndicesAndASliceThatDropsAnAxis) {
  expectResult("2",
               std::string(R"(
    %column = tensor.extract_slice %x[0, 2] [2, 1] [1, 1] : !m to !c
    %init = tensor.empty() : !m)") +
                   kIndexed,
               {3, 4, 5, 6, 17, 18, 19, 20});
}

TEST(Linalg, TheSameAlongADynamicAxis) {
  expectResult("?",
               std::string(R"(
    %rows = tensor.dim %x, %zero : !m
    %column = tensor.extract_slice %x[0, 2] [%rows, 1] [1, 1] : !m to !c
    %init = tensor.empty(%rows) : !m)") +
                   kIndexed,
               {3, 4, 5, 6, 17, 18, 19, 20});
}

TEST(Linalg, AnIndexInAReduction) {
  expectResult("2", R"(
    %none = arith.constant 0.0 : f32
    %empty = tensor.empty() : !c
    %zeros = linalg.fill ins(%none : f32) outs(%empty : !c) -> !c
    %sums = linalg.reduce ins(%x : !m) outs(%zeros : !c) dimensions = [1]
      (%a: f32, %before: f32) {
        %j = linalg.index 1 : index
        %integer = arith.index_cast %j : index to i32
        %real = arith.sitofp %integer : i32 to f32
        %term = arith.mulf %a, %real : f32
        %sum = arith.addf %before, %term : f32
        linalg.yield %sum : f32
      }
    %init = tensor.empty() : !m
    %y = linalg.broadcast ins(%sums : !c) outs(%init : !m) dimensions = [1])",
               {20, 20, 20, 20, 44, 44, 44, 44}, /*kernels=*/2);
}

TEST(Linalg, PointwiseOpsAfterACollapse) {
  expectResult("2", R"(
    %halves = tensor.expand_shape %x [[0], [1, 2]] output_shape [2, 2, 2] : !m into !h
    %first = tensor.extract_slice %halves[0, 0, 0] [2, 1, 2] [1, 1, 1] : !h to tensor<2x2xf32>
    %init = tensor.empty() : !h
    %twice = linalg.broadcast ins(%first : tensor<2x2xf32>) outs(%init : !h) dimensions = [1]
    %sum = linalg.map {arith.addf} ins(%twice, %halves : !h, !h) outs(%init : !h)
    %flat = tensor.collapse_shape %sum [[0], [1, 2]] : !h into !m
    %column = tensor.extract_slice %x[0, 0] [2, 1] [1, 1] : !m to tensor<2x1xf32>
    %row = tensor.extract_slice %x[0, 0] [1, 4] [1, 1] : !m to tensor<4xf32>
    %scaled = tc.pointwise (%column, %flat) : (tensor<2x1xf32>, !m) -> !m
      each (%a: f32, %b: f32) {
        %product = arith.mulf %a, %b : f32
        tc.yield %product : f32
      }
    %y = tc.pointwise (%scaled, %row) : (!m, tensor<4xf32>) -> !m
      each (%a: f32, %b: f32) {
        %difference = arith.subf %a, %b : f32
        tc.yield %difference : f32
      })",
               {1, 2, 1, 2, 49, 58, 57, 66});
}
