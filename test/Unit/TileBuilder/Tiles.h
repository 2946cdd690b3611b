//===- Tiles.h - Runs a kernel and checks its values ------------*- C++ -*-===//

#ifndef TENSORC_TEST_UNIT_TILEBUILDER_TILES_H
#define TENSORC_TEST_UNIT_TILEBUILDER_TILES_H

#include "runtime/CudaDriver.h"
#include "tensorc/Kernel.h"
#include "tensorc/Tile.h"
#include "test/Unit/Api/EveryTarget.h"

#include <cmath>

namespace tensorc::test {

using Numbers = std::vector<double>;

/// Each test is one kernel. Its inputs and its results are all in one array of
/// f64, so that no value is known until it runs.
class Tiles : public EveryTarget {
protected:
  void TearDown() override {
    if (IsSkipped())
      return;
    ASSERT_THAT(run(), succeeds());
    for (const Expectation &expectation : expectations)
      compare(expectation);
  }

  tl::Value scalar(DType dtype, double number) {
    return tile(dtype, {number}, tl::Shape());
  }

  tl::Value tile(DType dtype, const Numbers &numbers,
                 const std::optional<tl::Shape> &shape = {}) {
    return cast(
        load(place(numbers, shape.value_or(tl::Shape{std::ssize(numbers)}))),
        dtype);
  }

  /// A pointer to as many elements as a power of two.
  tl::Value array(DType dtype, const Numbers &numbers) {
    tl::Value start = cast(memory + numbersSoFar.size(), tl::pointerTo(dtype));
    numbersSoFar.resize(numbersSoFar.size() + numbers.size());
    store(start + tl::arange(0, std::ssize(numbers)), tile(dtype, numbers));
    tl::debugBarrier();
    return start;
  }

  /// With no tolerance, the sign of a zero counts too.
  void expect(const tl::Operand &value, const std::string &type,
              const Numbers &numbers, double tolerance = 0) {
    ASSERT_THAT(builder.status(), succeeds());
    ASSERT_EQ(toString(value.type()), type) << "line " << value.where.line();
    expectations.push_back(
        {value.where, numbersSoFar.size(), numbers, tolerance});
    store(place(Numbers(numbers.size(), 12345), value.shape()), value);
  }

  void expectArray(const tl::Operand &start, const Numbers &numbers) {
    tl::debugBarrier();
    tl::Value held =
        cast(load(start + tl::arange(0, std::ssize(numbers))), DType::F64);
    expect({held, start.where}, toString(held.type()), numbers);
    tl::debugBarrier();
  }

  tl::Builder builder{"test", {.numWarps = 2}};

private:
  struct Expectation {
    tl::Where where;
    size_t start;
    Numbers numbers;
    double tolerance;
  };

  tl::Value place(const Numbers &numbers, const tl::Shape &shape) {
    tl::Value start = memory + numbersSoFar.size();
    numbersSoFar.insert(numbersSoFar.end(), numbers.begin(), numbers.end());
    return start + reshape(tl::arange(0, std::ssize(numbers)), shape);
  }

  Status run() {
    Result<std::string> text = builder.finish();
    if (!text.ok())
      return text.status();
    Result<Kernel> kernel = compileKernel(*text, {}, options.compile);
    if (!kernel.ok())
      return kernel.status();
    TensorView view{
        numbersSoFar.data(), DType::F64, {std::ssize(numbersSoFar)}};
    return GetParam() == Target::Cuda ? runOnGpu(*kernel, view)
                                      : kernel->launch({}, {view});
  }

  Status runOnGpu(const Kernel &kernel, TensorView view) {
    const runtime::CudaDriver *cuda = *runtime::CudaDriver::open();
    auto scope = runtime::ContextScope::enter(*cuda, 0);
    size_t bytes = std::span(numbersSoFar).size_bytes();
    CUdeviceptr copy = 0;
    EXPECT_EQ(cuda->cuMemAlloc(&copy, bytes), CUDA_SUCCESS);
    EXPECT_EQ(cuda->cuMemcpyHtoD(copy, numbersSoFar.data(), bytes),
              CUDA_SUCCESS);
    view.data = reinterpret_cast<void *>(copy);
    view.device = {Device::Cuda};
    Status status = kernel.launch({}, {view});
    EXPECT_EQ(cuda->cuMemcpyDtoH(numbersSoFar.data(), copy, bytes),
              CUDA_SUCCESS);
    cuda->cuMemFree(copy);
    return status;
  }

  void compare(const Expectation &expectation) {
    testing::ScopedTrace trace(expectation.where.file_name(),
                               expectation.where.line(), "");
    const double *found = &numbersSoFar[expectation.start];
    for (double wanted : expectation.numbers) {
      EXPECT_THAT(*found, testing::NanSensitiveDoubleNear(
                              wanted, expectation.tolerance));
      if (wanted == 0 && expectation.tolerance == 0)
        EXPECT_EQ(std::signbit(*found), std::signbit(wanted));
      ++found;
    }
  }

  tl::Value memory = builder.parameter("memory", tl::pointerTo(DType::F64));
  Numbers numbersSoFar;
  std::vector<Expectation> expectations;
};

} // namespace tensorc::test

#endif // TENSORC_TEST_UNIT_TILEBUILDER_TILES_H
