//===- host.cpp - A tour of the C++ API -----------------------------------===//
//
// This uses host memory, so it runs anywhere. For a GPU, give each view a
// device pointer and `.device = {Device::Cuda, 0}`, and pass a stream in
// RunOptions.
//
//===----------------------------------------------------------------------===//

#include <tensorc/tensorc.hpp>

#include <array>
#include <cstdlib>
#include <iostream>

using namespace tensorc;
using Matrix = std::array<float, 4>;

static void check(const Status &status) {
  if (status.ok())
    return;
  std::cerr << "error: " << status.message() << '\n';
  std::exit(1);
}

static void expect(const Matrix &found, const Matrix &wanted) {
  std::cout << "  " << found[0] << ' ' << found[1] << "\n  " << found[2] << ' '
            << found[3] << '\n';
  if (found != wanted)
    check({ErrorCode::Internal, "that result is wrong"});
}

/// A view owns nothing. With no strides it is row-major.
static TensorView view(Matrix &matrix) {
  return {.data = matrix.data(), .dtype = DType::F32, .shape = {2, 2}};
}

int main() {
  alignas(16) Matrix a = {1, 2, 3, 4};
  alignas(16) Matrix b = {5, 6, 7, 8};
  alignas(16) Matrix c = {};
  std::array inputs = {view(a), view(b)};
  std::array outputs = {view(c)};

  std::cout << "One call compiles, caches and runs:\n";
  check(einsum("ij,jk->ik", inputs, view(c)));
  expect(c, {19, 22, 43, 50});

  std::cout << "Strides transpose an operand with no copy:\n";
  TensorView transposed = view(a);
  transposed.strides = {1, 2};
  check(einsum("ij,jk->ik", std::array{transposed, view(b)}, view(c)));
  expect(c, {26, 30, 38, 44});

  std::cout << "A plan is compiled once, here for c = alpha * ab + beta * c:\n";
  EinsumOptions options;
  options.accumulate = true;
  options.compile.target = Target::Cpu;
  std::array types = {inputs[0].type(), inputs[1].type()};
  Result<Plan> plan = prepareEinsum("ij,jk->ik", types, std::nullopt, options);
  check(plan.status());
  std::array<Scalar, 2> alphaAndBeta = {2, -1};
  check(plan->run(inputs, alphaAndBeta, outputs));
  expect(c, {12, 14, 48, 56});
  std::cout << plan->explain() << '\n';

  std::cout << "A program comes from MLIR text:\n";
  constexpr std::string_view program = R"(
    func.func @square(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
      %y = tc.einsum "ij,jk->ik" (%x, %x)
          : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
      return %y : tensor<2x2xf32>
    })";
  Result<Plan> square = compile(program, "square", options.compile);
  check(square.status());
  check(square->run(std::array{view(a)}, outputs));
  expect(c, {7, 10, 15, 22});

  std::cout << "A mistake is a Status, and leaves the output alone:\n";
  Status refused = einsum("ij,jk->iz", inputs, view(c));
  std::cout << "  " << refused.message() << '\n';
  expect(c, {7, 10, 15, 22});
  return refused.ok() ? 1 : 0;
}
