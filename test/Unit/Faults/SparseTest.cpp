//===- SparseTest.cpp - Faults of cuSPARSE and the driver -----------------===//

#include "tensorc/Sparse.h"
#include "tensorc/Module.h"
#include "test/Unit/Faults/FakeCusparse.h"

#include <gtest/gtest.h>

using namespace tensorc;
using namespace tensorc::sparse;
using namespace tensorc::test;

static constexpr Device kGpu{Device::Cuda, 0};
static const RunOptions kRun = {kStream};

// The arrays of a diagonal matrix, in any format, and room for dense ones. The
// fake GPU's memory is the host's.
alignas(16) static std::array<int32_t, kFakeCount + 1> counting = {0, 1, 2, 3,
                                                                   4};
alignas(16) static std::array<int64_t, kFakeCount + 1> wideCounting = {0, 1, 2,
                                                                       3, 4};
alignas(16) static std::array<double, 8> values = {1, 2, 3, 4, 5, 6, 7, 8};
alignas(16) static std::array<double, 64> input, output, secondOutput;

static View diagonal(Format format = Format::Csr, DType dtype = DType::F64,
                     DType indexType = DType::I32) {
  void *indices =
      indexType == DType::I32 ? static_cast<void *>(&counting) : &wideCounting;
  return {format,  dtype, indexType, {4, 4}, 4, {indices, indices},
          &values, kGpu};
}

static Matrix sorted(const View &view = diagonal()) {
  return *Matrix::vouchFor(view, naturalOrder(view.format));
}

static TensorView dense(std::array<double, 64> &memory,
                        std::vector<int64_t> shape, DType dtype = DType::F64,
                        Device device = kGpu) {
  return {&memory, dtype, std::move(shape), {}, device};
}

TEST(SparseFaults, Version) {
  failEachCall([] { TC_ATTEMPT(libraryVersion()); });
}

TEST(SparseFaults, ByWayOfTheHost) {
  failEachCall([] {
    Matrix a = TC_ATTEMPT(Matrix::check(diagonal(), kRun));
    Matrix few = TC_ATTEMPT(dropSmall(a, 2, kRun));
    Matrix local = TC_ATTEMPT(copy(few, {}, DType::F64, DType::I64, kRun));
    demand(local.view().entries == 2 &&
               *static_cast<double *>(local.view().values) == 3,
           "the result is wrong");
    TC_ATTEMPT(copy(local, kGpu, DType::F32, DType::I32, kRun));
  });
}

TEST(SparseFaults, WideIndices) {
  failEachCall([] {
    Matrix a = sorted(diagonal(Format::Csr, DType::F64, DType::I64));
    TC_ATTEMPT(convert(a, Format::Csc, kRun));
    TC_ATTEMPT(add(1, a, 1, a, kRun));
    TC_ATTEMPT(incompleteLu(a, kRun));
  });
}

TEST(SparseFaults, Conversions) {
  failEachCall([] {
    TC_ATTEMPT(convert(sorted(diagonal(Format::Coo)), Format::Csc, kRun));
    TC_ATTEMPT(convert(sorted(), Format::Coo, kRun));
    TC_ATTEMPT(
        sort(*Matrix::vouchFor(diagonal(), Order::Any), Order::ByRows, kRun));
  });
}

TEST(SparseFaults, ToAndFromDense) {
  failEachCall([] {
    TC_ATTEMPT(fromDense(dense(input, {4, 4}), Format::Csr, kRun));
    TC_ATTEMPT(toDense(sorted(), dense(output, {4, 4}), kRun));
  });
}

TEST(SparseFaults, SparseResults) {
  failEachCall([] {
    TC_ATTEMPT(multiply(2, sorted(), sorted(), 3, sorted(), kRun));
    TC_ATTEMPT(incompleteLu(sorted(), kRun));
  });
}

TEST(SparseFaults, ProductWithLittleMemory) {
  failEachCall([] {
    fakeDriver().freeBytes = 0;
    TC_ATTEMPT(multiply(2, sorted(), sorted(), kRun));
  });
}

TEST(SparseFaults, Samples) {
  failEachCall([] {
    TC_ATTEMPT(sample(2, dense(input, {4, 2}, DType::C64),
                      dense(input, {2, 4}, DType::C64), 3,
                      sorted(diagonal(Format::Coo, DType::C64)),
                      {.conjugateX = true, .weighted = true}, kRun));
  });
}

TEST(SparseFaults, DenseResults) {
  failEachCall([] {
    TensorView misaligned = {&output[1], DType::F64, {4}, {}, kGpu};
    TC_ATTEMPT(multiply(2, sorted(), misaligned, 3, misaligned, {}, kRun));
    TC_ATTEMPT(solve(2, sorted(), dense(input, {4, 2}), dense(output, {4, 2}),
                     {}, kRun));
  });
}

static void runTwiceWithEachLayout(const Prepared &prepared) {
  for (const std::vector<int64_t> &shape : {std::vector<int64_t>{4}, {4, 2}})
    for (int run = 0; run < 2; ++run)
      TC_ATTEMPT(
          prepared.run(2, dense(input, shape), 0, dense(output, shape), kRun));
}

TEST(SparseFaults, PreparedProduct) {
  failEachCall([] {
    runTwiceWithEachLayout(TC_ATTEMPT(Prepared::product(sorted(), {}, kRun)));
  });
}

TEST(SparseFaults, PreparedSolve) {
  failEachCall([] {
    runTwiceWithEachLayout(TC_ATTEMPT(Prepared::solve(sorted(), {}, kRun)));
  });
}

/// The plan has a step of each kind.
static void runPlan(Device device) {
  Plan plan =
      *Module::fromFile(TENSORC_RELEASED "sparse.tcm")->plan("", Target::Cuda);
  View a = diagonal();
  a.device = device;
  TC_ATTEMPT(run(plan, {{sorted(a)}},
                 {{dense(input, {4, 3}, DType::F64, device)}}, {},
                 {{dense(output, {4, 3}, DType::F64, device),
                   dense(secondOutput, {4, 4}, DType::F64, device)}},
                 kRun));
}

TEST(SparseFaults, Plan) {
  failEachCall([] { runPlan(kGpu); });
}

TEST(SparseFaults, StagedPlan) {
  failEachCall([] { runPlan({}); });
}
