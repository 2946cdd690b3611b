//===- Cases.cpp - What the functions of programs.mlir must give ----------===//

#include "Cases.h"

#include <cmath>
#include <complex>
#include <iostream>
#include <numeric>
#include <random>

using namespace demo;
using namespace tensorc;

static Tensor randomTensor(const std::vector<int64_t> &shape) {
  static std::mt19937 generator;
  Tensor tensor{shape};
  tensor.elements.resize(std::accumulate(shape.begin(), shape.end(), int64_t(1),
                                         std::multiplies()));
  for (float &element : tensor.elements)
    element = std::uniform_real_distribution<float>(-1, 1)(generator);
  return tensor;
}

/// `y` is repeated along the first axes of `x`.
template <typename Operation>
static Tensor apply(Operation operation, Tensor x, const Tensor &y) {
  for (size_t i = 0; i < x.elements.size(); ++i)
    x.elements[i] = operation(x.elements[i], y.elements[i % y.elements.size()]);
  return x;
}

static Tensor rotate(Tensor x, double direction) {
  int64_t heads = x.shape[1], pairs = x.shape[2] / 2;
  for (int64_t row = 0; row < x.shape[0] * heads; ++row) {
    int64_t position = row / heads;
    float *first = &x.elements[row * 2 * pairs], *second = first + pairs;
    for (int64_t i = 0; i < pairs; ++i) {
      double angle =
          double(position) / std::pow(1e4, double(i) / double(pairs));
      auto point = std::complex<double>(first[i], second[i]) *
                   std::polar(1.0, direction * angle);
      first[i] = point.real();
      second[i] = point.imag();
    }
  }
  return x;
}

static Tensor addRowProducts(Tensor sums, const Tensor &x, const Tensor &v) {
  for (size_t row = 0; row < sums.elements.size(); ++row)
    sums.elements[row] = std::inner_product(
        v.elements.begin(), v.elements.end(),
        &x.elements[row * v.elements.size()], double(sums.elements[row]));
  return sums;
}

static Tensor lookUpEighths(const Tensor &table, const Tensor &x) {
  int64_t width = table.shape[1];
  Tensor rows{{x.shape[0], width}};
  for (float number : x.elements) {
    auto id = int64_t(number * 8);
    bool isInTable = id >= 0 && id < table.shape[0];
    for (int64_t i = 0; i < width; ++i)
      rows.elements.push_back(isInTable ? table.elements[id * width + i] : 0);
  }
  return rows;
}

std::vector<Case> demo::makeCases() {
  Tensor x = randomTensor({16, 4, 32}), seed = randomTensor(x.shape);
  Tensor bias = randomTensor({32}), gain = randomTensor({4, 32});
  Tensor longer = randomTensor({37, 4, 32});
  Tensor matrix = randomTensor({48, 200}), v = randomTensor({200});
  Tensor start = randomTensor({48});
  Tensor table = randomTensor({6, 24}), numbers = randomTensor({40});
  return {
      {"embed",
       {x, bias, gain},
       apply(std::multiplies(), rotate(apply(std::plus(), x, bias), 1), gain)},
      {"embed_any_length",
       {longer, gain},
       apply(std::multiplies(), rotate(longer, 1), gain)},
      {"gradient", {x, seed}, rotate(seed, -1)},
      {"row_products", {matrix, v, start}, addRowProducts(start, matrix, v)},
      {"bucket_rows", {table, numbers}, lookUpEighths(table, numbers)},
  };
}

bool demo::report(const Status &status) {
  if (!status.ok())
    std::cerr << "error: " << status.message() << '\n';
  return !status.ok();
}

bool demo::compare(const std::string &name, const Case &test,
                   const Tensor &found) {
  for (size_t i = 0; i < found.elements.size(); ++i) {
    if (std::abs(found.elements[i] - test.expected.elements[i]) < 1e-4)
      continue;
    std::cout << name << ": element " << i << " is " << found.elements[i]
              << ", but must be " << test.expected.elements[i] << '\n';
    return false;
  }
  std::cout << name << ": right\n";
  return true;
}

static TensorView viewOf(Tensor &tensor) {
  return {.data = tensor.elements.data(),
          .dtype = DType::F32,
          .shape = tensor.shape};
}

/// A plan for a GPU copies operands in host memory there and back.
static bool check(Case &test, const Plan &plan) {
  std::vector<KernelSummary> kernels = plan.kernels();
  std::cout << test.entry << ": " << kernels.size() << " kernel(s)\n";
  for (const KernelSummary &kernel : kernels)
    std::cout << "  " << kernel.schedule << '\n';
  if (plan.target() == Target::Cuda && !hasGpu()) {
    std::cout << "  result: skipped, for want of a GPU\n";
    return true;
  }

  std::vector<TensorView> inputs;
  inputs.reserve(test.inputs.size());
  for (Tensor &input : test.inputs)
    inputs.push_back(viewOf(input));
  Tensor found = randomTensor(test.expected.shape);
  return !report(plan.run(inputs, std::array{viewOf(found)})) &&
         compare("  result", test, found);
}

bool demo::checkAll(
    const std::function<Result<Plan>(const std::string &)> &planOf) {
  bool allRight = true;
  for (Case &test : makeCases()) {
    Result<Plan> plan = planOf(test.entry);
    allRight &= !report(plan.status()) && check(test, *plan);
  }
  return allRight;
}
