//===- DLPackTest.cpp - Views to and from DLPack --------------------------===//

#include "tensorc/DLPack.h"

#include "test/Unit/Runtime/Support.h"

using namespace tensorc;
using namespace tensorc::test;
using testing::ElementsAre;
using testing::FieldsAre;

TEST(DLPack, EveryDTypeComesBack) {
  for (auto dtype = DType::Bool; byteWidth(dtype) != 0;
       dtype = static_cast<DType>(static_cast<int>(dtype) + 1)) {
    ASSERT_THAT(toDLPack(dtype).status(), succeeds());
    EXPECT_EQ(*fromDLPack(*toDLPack(dtype)), dtype);
  }
  EXPECT_THAT(*toDLPack(DType::Bool), FieldsAre(6, 8, 1));
  EXPECT_THAT(*toDLPack(DType::BF16), FieldsAre(kDLBfloat, 16, 1));
  EXPECT_THAT(*toDLPack(DType::C128), FieldsAre(kDLComplex, 128, 1));
}

TEST(DLPack, AViewComesBackWithItsStridesSpelledOut) {
  std::array<double, 8> x = {};
  TensorView view{x.data(), DType::F64, {2, 3}, {}, {Device::Cuda, 1}};
  DLTensor tensor = *toDLPack(view);
  EXPECT_THAT(tensor.device, FieldsAre(kDLCUDA, 1));
  tensor.byte_offset = sizeof(double);
  EXPECT_THAT(*fromDLPack(tensor),
              FieldsAre(&x[1], DType::F64, ElementsAre(2, 3), ElementsAre(3, 1),
                        view.device));

  tensor.strides = nullptr;
  tensor.device = {kDLCUDAHost, 1};
  EXPECT_TRUE(fromDLPack(tensor)->strides.empty());
  EXPECT_EQ(fromDLPack(tensor)->device, Device());
}

TEST(DLPack, RefusesWhatHasNoCounterpart) {
  DLTensor tensor{.device = {kDLCPU}, .dtype = {kDLFloat, 32, 4}};
  EXPECT_THAT(fromDLPack(tensor).status(),
              failsWith(ErrorCode::InvalidType, "32 bits and 4 lanes"));
  tensor.dtype = {kDLComplex, 32, 1};
  EXPECT_THAT(fromDLPack(tensor).status(),
              failsWith(ErrorCode::InvalidType, "code 5 with 32 bits"));
  tensor.dtype = {kDLFloat, 32, 1};
  tensor.ndim = 2;
  EXPECT_THAT(fromDLPack(tensor).status(), isRefused("2 axes, but no shape"));
  tensor.device = {kDLVulkan};
  EXPECT_THAT(fromDLPack(tensor).status(), isRefused("DLPack's type 7"));

  TensorView view{.shape = {2, 3}, .strides = {1}};
  EXPECT_THAT(toDLPack(view).status(), isRefused("2 axes but 1 strides"));
}
