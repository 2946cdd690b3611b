//===- kernel.cpp - A tile kernel written in C++ --------------------------===//
//
// Normalises each row of a matrix to length one. This uses host memory, so it
// runs anywhere; for a GPU, choose Target::Cuda and pass device pointers.
//
//===----------------------------------------------------------------------===//

#include <tensorc/Kernel.h>
#include <tensorc/Tile.h>

#include <cmath>
#include <iostream>

using namespace tensorc;

/// One program takes one row, `block` columns at a time.
static Result<std::string> buildNormalise(int64_t block) {
  tl::Builder builder("normalise");
  tl::Value matrix = builder.parameter("matrix", tl::pointerTo(DType::F32));
  tl::Value columns = builder.parameter("columns", {DType::I32});
  tl::Value row = matrix + tl::programId(0) * columns;

  tl::Value squares = tl::zeros({block}, DType::F32);
  tl::forRange({0, columns, block}, {&squares}, [&](const tl::Value &first) {
    tl::Value at = first + tl::arange(0, block);
    tl::Value x = load(row + at, {.mask = at < columns, .other = 0});
    squares += x * x;
  });
  tl::Value scale = rsqrt(sum(squares));

  tl::forRange({0, columns, block}, {}, [&](const tl::Value &first) {
    tl::Value at = first + tl::arange(0, block);
    tl::Value inside = at < columns;
    store(row + at, scale * load(row + at, {.mask = inside}), {.mask = inside});
  });
  return builder.finish();
}

static Status normalise(std::vector<float> &matrix, int64_t rows) {
  Result<std::string> text = buildNormalise(/*block=*/128);
  if (!text.ok())
    return text.status();
  Result<Kernel> kernel = compileKernel(*text, {}, {.target = Target::Cpu});
  if (!kernel.ok())
    return kernel.status();
  int64_t columns = std::ssize(matrix) / rows;
  TensorView view{matrix.data(), DType::F32, {rows, columns}};
  return kernel->launch({rows}, {view, Scalar(columns)});
}

int main() {
  // Two rows of 400 equal numbers, which all become 1 / 20.
  std::vector<float> matrix(800, 3);
  if (Status status = normalise(matrix, 2); !status.ok()) {
    std::cerr << "error: " << status.message() << '\n';
    return 1;
  }
  std::cout << matrix.front() << " ... " << matrix.back() << '\n';
  return std::abs(matrix.back() - 0.05F) < 1e-6F ? 0 : 1;
}
