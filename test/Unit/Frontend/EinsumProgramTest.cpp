//===- EinsumProgramTest.cpp - Summaries and programs ---------------------===//

#include "lib/Frontend/EinsumProgram.h"

#include "mlir/IR/Verifier.h"

#include <gmock/gmock.h>

using namespace tensorc;
using enum DType;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

/// The text of the verified program.
static Result<std::string> build(const Expression &expression,
                                 const std::vector<TensorType> &operands,
                                 const std::optional<TensorType> &output = {},
                                 const EinsumOptions &options = {}) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  auto module =
      frontend::buildEinsum(context, expression, operands, output, options);
  if (!module.ok())
    return module.status();
  EXPECT_TRUE(mlir::succeeded(mlir::verify(**module)));
  std::string text;
  llvm::raw_string_ostream(text) << **module;
  return text;
}

TEST(EinsumProgram, TheSummarysPathIsCompiled) {
  std::vector<TensorType> operands = {
      {F16, {8, 4}}, {I8, {4, 6}}, {F16, {6, 5}}};
  Result<EinsumSummary> summary =
      frontend::summarize("ij,jk,kx->i", operands, {});
  ASSERT_TRUE(summary.ok());
  EXPECT_EQ(summary->result, (TensorType{F16, {8}}));
  EXPECT_EQ(summary->path, (ContractionPath{{1, 2}, {0, 1}}));
  EXPECT_THAT(summary->steps,
              ElementsAre(FieldsAre("kx->k", 30, 6, testing::_, testing::_),
                          FieldsAre("k,jk->j", 24, 4, testing::_, testing::_),
                          FieldsAre("j,ij->i", 32, 8, testing::_, testing::_)));
  EXPECT_THAT(*build("ij,jk,kx->i", operands),
              HasSubstr("path [[1, 2], [0, 1]]"));
}

TEST(EinsumProgram, IntegerLabelsAreLettersOnlyInTheProgram) {
  LabelLists lists{{{500, 7}, {7}}};
  EXPECT_THAT(*build(lists, {{F32, {2, 3}}, {F32, {3}}}),
              HasSubstr("\"ba,a->b\""));
  EXPECT_THAT(build(lists, {{F32, {2, 3}}, {F32, {4}}}).status().message(),
              HasSubstr("label 7 has extent 3"));
}

TEST(EinsumProgram, LayoutsBecomeAttributes) {
  EXPECT_THAT(*build("i->i", {{U8, {4}, {-2}, 1}}, TensorType{U8, {4}, {3}}),
              HasSubstr("(%arg0: tensor<4xui8> {tc.alignment = 1 : i64, "
                        "tc.strides = array<i64: -2>}) -> (tensor<4xui8> "
                        "{tc.strides = array<i64: 3>})"));
}

TEST(EinsumProgram, TheOutputDoesNotChangeTheTypeComputedIn) {
  EXPECT_THAT(*build("i->", {{F32, {4}}}, TensorType{F64}),
              HasSubstr("compute f32 : (tensor<4xf32>) -> tensor<f64>"));
  EXPECT_THAT(*build("i->", {{I8, {4}}}, std::nullopt, {.dtype = I32}),
              HasSubstr("(%arg0) : (tensor<4xi8>) -> tensor<i32>"));
}

TEST(EinsumProgram, RefusesAnOutputOfTheWrongShape) {
  Status error =
      build("ij->ji", {{F32, {2, 3}}}, TensorType{F32, {2, 3}}).status();
  EXPECT_EQ(error.code(), ErrorCode::InvalidArgument);
  EXPECT_EQ(error.message(),
            "the output has the shape (2, 3), but the einsum gives (3, 2)");
}

TEST(EinsumProgram, RefusesComplexIntoReal) {
  Status output = build("i->", {{C64, {2}}}, TensorType{F64}).status();
  EXPECT_EQ(output.code(), ErrorCode::InvalidType);
  EXPECT_THAT(output.message(), HasSubstr("is c64 but the output is f64"));
  Status dtype =
      build("i->", {{C64, {2}}}, std::nullopt, {.dtype = F32}).status();
  EXPECT_EQ(dtype.code(), ErrorCode::InvalidType);
  EXPECT_THAT(dtype.message(), HasSubstr("operand 0 is c64"));
}
