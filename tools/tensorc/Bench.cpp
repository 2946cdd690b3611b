//===- Bench.cpp - The bench subcommand -----------------------------------===//

#include "runtime/Errors.h"
#include "tools/Reference/Sample.h"
#include "tools/tensorc/BenchRows.h"
#include "tools/tensorc/Progress.h"
#include "tools/tensorc/Testbed.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

#include <future>

using namespace tensorc;
using namespace tensorc::cli;

static double toleranceOf(DType operands, DType result, Precision precision) {
  // The factors of tf32 have the digits of f16, and tensor cores sum products
  // of fp8 with few more.
  bool hasShortProducts = precision == Precision::Tf32 ||
                          operands == DType::F8E4M3 ||
                          operands == DType::F8E5M2;
  switch (reference::partOf(result)) {
  case DType::F8E4M3:
  case DType::F8E5M2:
    return 0.125;
  case DType::F16:
    return 3e-3;
  case DType::BF16:
    return 3e-2;
  case DType::F32:
    return hasShortProducts ? 3e-3 : 2e-5;
  case DType::F64:
    return 1e-12;
  default:
    return 0;
  }
}

static Status check(Row &row, const Workload &workload, Precision precision) {
  if (int64_t count = reference::countNaNs(workload.result))
    return makeError(ErrorCode::Internal, "the result holds ", count, " NaNs");
  row.error = reference::sampleError(row.problem->expression, workload.operands,
                                     workload.result);
  double tolerance =
      toleranceOf(workload.operands.front().dtype, workload.result.dtype,
                  row.problem->precision.value_or(precision));
  if (row.error <= tolerance)
    return {};
  return makeError(ErrorCode::Internal, "the error is ", row.error,
                   ", above the tolerance of ", tolerance);
}

namespace {
/// Times rows and prints them. While the GPU runs one, the host checks the one
/// before.
class Bench {
public:
  Bench(const BenchRequest &request, Testbed &testbed, Progress &progress)
      : request(request), testbed(testbed), progress(progress) {}

  /// The row must live until the next has been added, or until `finish`.
  void add(Row &row) {
    if (row.status.ok())
      row.status = measure(row);
    if (unfinished != &row)
      finish();
    unfinished = &row;
    if (!testbed.isApartFromHost())
      finish();
  }

  /// Waits for the last row's check, and prints it.
  void finish() {
    Row *row = std::exchange(unfinished, nullptr);
    if (!row)
      return;
    Status verdict = checked.valid() ? checked.get() : Status();
    if (row->status.ok())
      row->status = verdict;
    progress.hide();
    printRow(*row, request);
    failed += !row->status.ok();
  }

  size_t failed = 0;

private:
  /// The row's own plan goes first, since a GPU slows down under a long load.
  Status measure(Row &row) {
    if (!workloads.hasRoomFor(*row.plan))
      finish();
    TC_TRY_LET(workload, workloads.layOut(*row.plan));
    TC_TRY_LET(micros, testbed.measure(*row.plan, workload));
    row.micros = row.kernelMicros = micros;
    if (request.check)
      TC_TRY(startCheck(row, workload));

    if (row.untuned) {
      TC_TRY_LET(untuned, testbed.measure(*row.untuned, workload));
      row.untunedMicros = untuned;
    }
    if (row.kernelAlone && row.plan->kernels().size() > 1) {
      TC_TRY_LET(alone, testbed.measureAgain(*row.kernelAlone, workload));
      row.kernelMicros = alone;
    }
    return {};
  }

  Status startCheck(Row &row, const Workload &workload) {
    finish();
    TC_TRY(testbed.fetchResult(workload));
    unfinished = &row;
    checked = std::async(std::launch::async, check, std::ref(row), workload,
                         request.options.precision);
    if (!testbed.isApartFromHost())
      checked.wait();
    return {};
  }

  const BenchRequest &request;
  Testbed &testbed;
  Progress &progress;
  Workloads workloads;
  Row *unfinished = nullptr;
  std::future<Status> checked;
};
} // namespace

static Result<std::vector<BenchCase>> selectCases(const std::string &path,
                                                  const std::string &only) {
  llvm::Regex pattern(only.empty() ? ".*" : only);
  if (std::string why; !pattern.isValid(why))
    return invalidArgument("--only '", only,
                           "' is not a regular expression: ", why);
  TC_TRY_LET(cases, readCases(path));
  std::erase_if(cases,
                [&](const BenchCase &it) { return !pattern.match(it.name); });
  if (cases.empty())
    return invalidArgument(path, " has no case",
                           only.empty() ? "" : " whose name matches ", only);
  return std::move(cases);
}

/// The first compile of a process also sets up LLVM and the driver. Returns the
/// target that the options come to.
static Result<Target> warmUp(const CompileOptions &options) {
  std::vector<TensorType> operands = {{DType::F32, {23, 17}},
                                      {DType::F32, {17, 19}}};
  TC_TRY_LET(plan, prepareEinsum("ij,jk->ik", operands, std::nullopt,
                                 {.compile = {options.target, options.arch,
                                              options.schedule}}));
  TC_TRY(plan.load());
  return plan.target();
}

static Status validate(const BenchRequest &request) {
  if (request.jobs == 0)
    return invalidArgument("--jobs must be at least 1");
  if (request.candidates &&
      (request.options.tune || !request.options.schedule.empty()))
    return invalidArgument(
        "--candidates goes with neither --tune nor --schedule");
  return {};
}

Status cli::bench(const BenchRequest &request) {
  TC_TRY(validate(request));
  TC_TRY_LET(cases, selectCases(request.path, request.only));
  Progress progress;
  progress.show("compiling");
  TC_TRY_LET(target, warmUp(request.options));
  TC_TRY_LET(testbed, createTestbed(target));
  Bench runner(request, *testbed, progress);

  progress.hide();
  printHeader(request);
  // Compiling and timing take turns, so that neither disturbs the other. A turn
  // has several cases for each thread, which evens out their loads.
  size_t casesPerTurn = request.jobs;
  if (!request.candidates)
    casesPerTurn *= request.jobs;
  size_t rowCount = 0;
  for (size_t done = 0; done < cases.size(); done += casesPerTurn) {
    progress.show(llvm::formatv("{0}/{1}  compiling", done + 1, cases.size()));
    std::vector<Row> rows =
        compileRows(std::span(cases).subspan(
                        done, std::min(casesPerTurn, cases.size() - done)),
                    request);
    for (Row &row : rows) {
      progress.show(llvm::formatv("{0}/{1}  {2}",
                                  row.problem - cases.data() + 1, cases.size(),
                                  row.problem->name));
      runner.add(row);
    }
    runner.finish();
    rowCount += rows.size();
  }
  return runner.failed ? makeError(ErrorCode::Internal, runner.failed, " of ",
                                   rowCount, " cases failed")
                       : Status();
}
