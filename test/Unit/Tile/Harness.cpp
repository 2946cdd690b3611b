//===- Harness.cpp - Running tile kernels on numbers ----------------------===//

#include "test/Unit/Tile/Harness.h"

#include "runtime/CudaDriver.h"
#include "runtime/Errors.h"
#include "tools/Reference/Random.h"

#include <cmath>

using namespace tensorc;
using namespace tensorc::test;
using reference::Array;
using reference::countElements;

Data::Data(DType dtype, Shape shape,
           const std::function<Real(int64_t)> &element)
    : dtype(dtype), shape(std::move(shape)),
      values(countElements(this->shape)) {
  for (size_t index = 0; index < values.size(); ++index)
    values[index] = reference::convert(dtype, element(index)).real();
}

Data::Data(DType dtype, const std::vector<Real> &values)
    : Data(dtype, {std::ssize(values)},
           [&](int64_t index) { return values[index]; }) {}

Data Data::blank(DType dtype, Shape shape) {
  return {dtype, std::move(shape), [](int64_t) { return 0; }};
}

Data Data::small(DType dtype, Shape shape, uint64_t seed) {
  return {dtype, std::move(shape), [&](int64_t index) {
            return static_cast<int>(reference::randomBits(seed, index) % 7) - 3;
          }};
}

static size_t bytesOf(const TensorView &view) {
  return countElements(view.shape) * byteWidth(view.dtype);
}

/// Launches on copies of the arrays in a GPU's memory.
static Status launchOnGpu(const Kernel &kernel, Grid grid,
                          std::vector<Kernel::Argument> arguments) {
  TC_TRY_LET(cuda, runtime::CudaDriver::open());
  auto scope = runtime::ContextScope::enter(*cuda, 0);
  TC_TRY(scope.status());
  std::vector<std::pair<Kernel::Array, CUdeviceptr>> copies;
  for (Kernel::Argument &argument : arguments) {
    auto *array = std::get_if<Kernel::Array>(&argument);
    if (!array)
      continue;
    CUdeviceptr &copy = copies.emplace_back(*array, 0).second;
    EXPECT_EQ(cuda->cuMemAlloc(&copy, array->end), CUDA_SUCCESS);
    EXPECT_EQ(cuda->cuMemcpyHtoDAsync(copy, array->data, array->end, nullptr),
              CUDA_SUCCESS);
    array->data = reinterpret_cast<void *>(copy);
    array->device = {Device::Cuda, 0};
  }
  Status status = kernel.launch(grid, arguments);
  for (auto [array, copy] : copies) {
    cuda->cuMemcpyDtoHAsync(array.data, copy, array.end, nullptr);
    EXPECT_EQ(cuda->cuStreamSynchronize(nullptr), CUDA_SUCCESS);
    cuda->cuMemFree(copy);
  }
  return status;
}

Status test::launch(const std::string &text, const CompileOptions &options,
                    Grid grid, std::vector<Argument> &arguments) {
  if (auto *d = getenv("DUMP")) {
    if (FILE *f =
            fopen((d + std::to_string(std::hash<std::string>()(text)) + ".mlir")
                      .c_str(),
                  "w")) {
      fputs(text.c_str(), f);
      fclose(f);
    }
  } // DUMP
  TC_TRY_LET(kernel, compileKernel(text, {}, options));
  std::vector<std::pair<Data *, Array>> arrays;
  std::vector<Kernel::Argument> passed;
  for (Argument &argument : arguments) {
    auto *data = std::get_if<Data>(&argument);
    if (!data) {
      passed.emplace_back(Scalar(std::get<int64_t>(argument)));
      continue;
    }
    TC_TRY_LET(array, Array::allocate({data->dtype, data->shape}));
    reference::storeAll(array.view(),
                        std::vector<reference::Number>(data->values.begin(),
                                                       data->values.end()));
    passed.emplace_back(Kernel::Array(array.view().data, data->dtype, {}, 0,
                                      bytesOf(array.view())));
    arrays.emplace_back(data, std::move(array));
  }
  TC_TRY(options.target == Target::Cuda ? launchOnGpu(kernel, grid, passed)
                                        : kernel.launch(grid, passed));
  for (auto &[data, array] : arrays)
    std::ranges::transform(reference::loadAll(array.view()),
                           data->values.begin(),
                           [](reference::Number x) { return x.real(); });
  return {};
}

testing::AssertionResult test::matches(const Data &actual, const Data &expected,
                                       double tolerance) {
  for (size_t index = 0; index < expected.values.size(); ++index) {
    Real x = actual.values.at(index), y = expected[index];
    if (x == y || (std::isnan(x) && std::isnan(y)) ||
        (std::isfinite(y) && std::abs(x - y) <= tolerance * std::abs(y)))
      continue;
    return testing::AssertionFailure()
           << "element " << index << " of " << expected.values.size() << " is "
           << std::setprecision(20) << x << ", but should be " << y;
  }
  return testing::AssertionSuccess();
}

std::string test::fill(std::string text,
                       const std::vector<std::string> &parts) {
  for (size_t at = 0; (at = text.find('$', at)) != std::string::npos;) {
    const std::string &part = parts.at(text[at + 1] - '0');
    text.replace(at, 2, part);
    at += part.size();
  }
  return text;
}

std::string test::spell(DType dtype) {
  if (dtype == DType::Bool)
    return "i1";
  if (dtype == DType::F8E4M3 || dtype == DType::F8E5M2)
    return dtype == DType::F8E4M3 ? "f8E4M3FN" : "f8E5M2";
  return std::string(toString(dtype));
}

std::string test::spell(const Shape &shape, const std::string &element) {
  std::string extents;
  for (int64_t extent : shape)
    extents += std::to_string(extent) + "x";
  return shape.empty() ? element : "tensor<" + extents + element + ">";
}

/// Defines the addresses and the values of an array.
static std::string loadArray(const std::string &name, const Data &data) {
  Shape flat = {countElements(data.shape)};
  return fill(data.shape.empty() ? R"(
  %$0.at = tile.hint %$0.base : !$0_at
  %$0 = tile.load %$0.at : !$0_at)"
                                 : R"(
  %$0.range = tile.arange 0 : $1
  %$0.places = tile.reshape %$0.range : $1 -> $2
  %$0.bases = tile.splat %$0.base : !$0_at
  %$0.at = tile.add_ptr %$0.bases, %$0.places : !$0_at, $2
  %$0 = tile.load %$0.at : !$0_at)",
              {name, spell(flat, "i32"), spell(data.shape, "i32")});
}

std::vector<Data> TileTest::run(const std::string &body,
                                std::vector<Data> arrays, Grid grid) {
  std::string aliases, parameters, loads, stores, name = "a";
  for (const Data &data : arrays) {
    std::string element = spell(data.dtype);
    std::string pointer = "!tile.ptr<" + element + ">";
    aliases +=
        fill("!$0 = $1\n!$0_at = $2\n",
             {name, spell(data.shape, element), spell(data.shape, pointer)});
    parameters += fill("$0%$1.base: $2 {tile.multiple_of = 16}",
                       {parameters.empty() ? "" : ", ", name, pointer});
    loads += loadArray(name, data);
    if (body.find("%" + name + ".new") != std::string::npos)
      stores += fill("  tile.store %$0.at, %$0.new : !$0_at\n", {name});
    ++name[0];
  }
  std::string text = fill("$0tile.kernel @test($1) {$2\n$3\n$4  tile.return\n}",
                          {aliases, parameters, loads, body, stores});
  std::vector<Argument> arguments(arrays.begin(), arrays.end());
  EXPECT_THAT(launch(text, options.compile, grid, arguments), succeeds())
      << text;
  std::ranges::transform(arguments, arrays.begin(),
                         [](Argument &array) { return std::get<Data>(array); });
  return arrays;
}

void TileTest::expect(const std::string &body, std::vector<Data> inputs,
                      const std::vector<Data> &outputs, double tolerance) {
  size_t next = inputs.size();
  for (const Data &output : outputs)
    inputs.push_back(Data::blank(output.dtype, output.shape));
  std::vector<Data> arrays = run(body, std::move(inputs));
  for (const Data &output : outputs) {
    EXPECT_TRUE(matches(arrays[next], output, tolerance))
        << "in array " << char('a' + next) << " of " << toString(output.dtype)
        << " after\n"
        << body;
    ++next;
  }
}

TC_INSTANTIATE_ON_EVERY_TARGET(TileTest);
