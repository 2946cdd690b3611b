//===- EveryTarget.h - Tests that run once on each target -------*- C++ -*-===//

#ifndef TENSORC_TEST_UNIT_API_EVERYTARGET_H
#define TENSORC_TEST_UNIT_API_EVERYTARGET_H

#include "tensorc/Einsum.h"
#include "test/Unit/Runtime/Support.h"

namespace tensorc::test {

inline TensorView floats(float *data, std::vector<int64_t> shape,
                         std::vector<int64_t> strides = {}) {
  return {data, DType::F32, std::move(shape), std::move(strides)};
}

/// With Cuda, the operands are staged from the host.
class EveryTarget : public testing::TestWithParam<Target> {
protected:
  void SetUp() override {
    if (GetParam() == Target::Cuda && !hasGpu())
      GTEST_SKIP() << "no GPU";
  }

  EinsumOptions options{.compile = {GetParam()}};
};

#define TC_INSTANTIATE_ON_EVERY_TARGET(Suite)                                  \
  INSTANTIATE_TEST_SUITE_P(                                                    \
      , Suite, testing::Values(Target::Cpu, Target::Sim, Target::Cuda),        \
      [](const auto &info) { return std::string(toString(info.param)); })

} // namespace tensorc::test

#endif // TENSORC_TEST_UNIT_API_EVERYTARGET_H
