// Never edit this file: every later release must take it as it is.
//
// A client of the C++ API of release 0.1. It runs beside that release's
// modules. It names fields by position where it can, so they must keep their
// order.

#include <cstdlib>
#include <iostream>
#include <tensorc/tensorc.hpp>

using namespace tensorc;
using Floats = std::vector<float>;

static void require(bool holds, std::string_view what) {
  if (holds)
    return;
  std::cerr << "client.cpp: failed: " << what << "\n";
  std::exit(EXIT_FAILURE);
}

#define CHECK(...) require(__VA_ARGS__, #__VA_ARGS__)

static void ok(const Status &status) { require(status.ok(), status.message()); }

template <typename T>
static T take(Result<T> result) {
  ok(result.status());
  return *std::move(result);
}

static TensorView matrix(Floats &elements) {
  return {elements.data(), DType::F32, {2, 2}, {2, 1}, {Device::Host, 0}};
}

static void einsums(const TensorView &a) {
  Floats c(4);
  EinsumOptions options{
      DType::F32,
      ContractionPath{{1, 2}, {0, 1}},
      {Target::Sim, "sm_80", "", Precision::Ieee, false, 4096},
      false,
      {1.0, 7, 1}};
  ok(einsum("ij,jk,kl->il", {{a, a, a}}, matrix(c), options,
            RunOptions{nullptr, nullptr, 0, Allocator{}}));
  CHECK(c == Floats{37, 54, 81, 118});
  ok(einsum(LabelLists{{{0, 1}}, {{1, 0}}}, 2, {{a}}, 0, matrix(c)));
  CHECK(c == Floats{2, 6, 4, 8});

  EinsumSummary summary =
      take(summarizeEinsum("ij,jk", {{a.type(), a.type()}}));
  CHECK(toString(summary.result) == "2x2xf32");
  CHECK(summary.steps.at(0).multiplyAdds == 8);
  CHECK(einsum("ij->z", {{a}}, matrix(c)).code() == ErrorCode::InvalidArgument);
}

static void plans(const TensorView &a) {
  Floats c(4);
  TensorType loose{DType::F32, {kDynamic, 2}, {}, 4};
  Plan plan = take(prepareEinsum("ij->ji", {{loose}}));
  Plan sized = take(plan.specialize({{a.type()}}));
  CHECK(plan.isDynamic() && sized.outputs().at(0).shape == a.shape);
  ok(sized.load());
  ok(sized.run({{a}}, {{matrix(c)}}));
  CHECK(c == Floats{1, 3, 2, 4});

  Plan copy =
      take(compile("func.func @f(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {"
                   "  return %x : tensor<2x2xf32>"
                   "}",
                   "f", {.target = Target::Cpu}));
  ok(copy.run({{a}}, {{matrix(c)}}));
  CHECK(c == Floats{1, 2, 3, 4} && copy.kernels().size() == 1);

  Plan sliced =
      take(take(Module::fromFile("slices.tcm")).plan("", Target::Cuda));
  CHECK(countSlices(sliced) > 1);
  take(selectSlices(sliced, {0, 1}));
}

static void expressions(const TensorView &a) {
  Expr x = Expr::input(a.type()), scale = Expr::scalar(DType::F64);
  Expr y =
      relu(expr::einsum("ij,jk->ik", {x, transpose(x, {1, 0})}) * scale - 6);
  Expr loss = sum(x * x + max(detach(x), 1, /*keepDims=*/true));
  Plan plan = take(expr::prepare({x, scale}, {y, grad(loss, {x})[0]}));
  Floats value(4), gradient(4);
  ok(plan.run({{a}}, {{Scalar(1.0)}}, {{matrix(value), matrix(gradient)}}));
  CHECK(value == Floats{0, 5, 5, 19} && gradient == Floats{2, 4, 6, 8});
  CHECK(!softmax(x, 2).status().ok() && argmax(x).dtype() == DType::I64);
}

static void sparseMatrices(const TensorView &a) {
  std::vector<int32_t> offsets = {0, 1, 2}, columns = {1, 0};
  Floats values = {2, 3}, y(4);
  sparse::Matrix s =
      take(sparse::Matrix::check({sparse::Format::Csr,
                                  DType::F32,
                                  DType::I32,
                                  {2, 2},
                                  2,
                                  {offsets.data(), columns.data()},
                                  values.data()}));
  ok(take(sparse::Prepared::product(s)).run(1, a, 0, matrix(y)));
  CHECK(y == Floats{6, 8, 3, 6});
  ok(sparse::einsum("ji,jk->ik", {{s, a}}, matrix(y)));
  CHECK(y == Floats{9, 12, 2, 4});
  std::string text = take(sparse::writeMatrixMarket(take(multiply(1, s, s))));
  CHECK(take(sparse::readMatrixMarket(text)).matrix.view().entries == 2);
}

int main() {
  Floats elements = {1, 2, 3, 4};
  TensorView a = matrix(elements);
  einsums(a);
  plans(a);
  expressions(a);
  sparseMatrices(a);
}
