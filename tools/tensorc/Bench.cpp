//===- Bench.cpp - The bench subcommand -----------------------------------===//

#include "runtime/Errors.h"
#include "tools/Reference/Array.h"
#include "tools/Reference/Random.h"
#include "tools/Reference/Sample.h"
#include "tools/tensorc/BenchCase.h"
#include "tools/tensorc/Commands.h"
#include "tools/tensorc/Memory.h"
#include "tools/tensorc/Progress.h"
#include "tools/tensorc/Testbed.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/ThreadPool.h"

using namespace tensorc;
using namespace tensorc::cli;

static double toleranceOf(DType dtype) {
  switch (reference::partOf(dtype)) {
  case DType::F8E4M3:
  case DType::F8E5M2:
    return 0.125;
  case DType::F16:
    return 3e-3;
  case DType::BF16:
    return 3e-2;
  case DType::F32:
    return 2e-5;
  case DType::F64:
    return 1e-12;
  default:
    return 0;
  }
}

namespace {
/// What is known of a case; NaN stands for what a failure kept from being
/// measured.
struct Row {
  const BenchCase *problem = nullptr;
  std::optional<Plan> plan;
  double micros = NAN;
  double compileMillis = NAN;
  double error = NAN;
  Status status;
};

class Bench {
public:
  explicit Bench(Testbed &testbed) : testbed(testbed) {}

  Status measure(Row &row) {
    TC_TRY_LET(workload, layOut(*row.plan));
    for (auto [i, operand] : llvm::enumerate(workload.operands))
      reference::fillRandom(operand, /*seed=*/i);
    TC_TRY_LET(micros, testbed.measure(*row.plan, workload));
    row.micros = micros;
    if (int64_t count = reference::countNaNs(workload.result))
      return makeError(ErrorCode::Internal, "the result holds ", count,
                       " NaNs");
    row.error = reference::sampleError(row.problem->expression,
                                       workload.operands, workload.result);
    double tolerance = toleranceOf(workload.result.dtype);
    if (row.error <= tolerance)
      return {};
    return makeError(ErrorCode::Internal, "the error is ", row.error,
                     ", above the tolerance of ", tolerance);
  }

private:
  /// Places a plan's operands and result in `memory`, which only ever grows:
  /// fresh pages cost more than the data that fills them.
  Result<Workload> layOut(const Plan &plan) {
    std::vector<TensorType> types = plan.inputs();
    types.push_back(plan.outputs().front());
    constexpr double alignment = 512;
    std::vector<double> offsets = {0};
    for (const TensorType &type : types)
      offsets.push_back(offsets.back() +
                        std::ceil(reference::footprint(type) / alignment) *
                            alignment);

    double bytes = offsets.back();
    double held = memory.view().data ? memory.view().shape[0] : 0;
    TC_TRY(checkMemory(hostBytes(plan) - held,
                       "the operands, intermediates and result"));
    if (bytes >= held) {
      memory = {};
      TC_TRY_LET(larger,
                 reference::Array::allocate({DType::U8, {int64_t(bytes) + 1}}));
      memory = std::move(larger);
    }

    Workload workload;
    workload.block = {reference::addressOf(memory.view(), 0), size_t(bytes)};
    for (auto [type, offset] : llvm::zip_first(types, offsets))
      workload.operands.push_back({reference::addressOf(memory.view(), offset),
                                   type.dtype, type.shape});
    workload.result = workload.operands.back();
    workload.operands.pop_back();
    return workload;
  }

  Testbed &testbed;
  reference::Array memory;
};
} // namespace

static Status compileCase(Row &row, const CompileOptions &options) {
  auto began = std::chrono::steady_clock::now();
  TC_TRY_LET(plan,
             prepareEinsum(row.problem->expression, row.problem->operands,
                           std::nullopt,
                           {.dtype = row.problem->result, .compile = options}));
  TC_TRY(plan.load());
  row.compileMillis = std::chrono::duration<double, std::milli>(
                          std::chrono::steady_clock::now() - began)
                          .count();
  row.plan = plan;
  return {};
}

/// The schedule of the kernel that stages the most, which is the contraction
/// where there is one, or else of the one with the most threads.
static std::string mainSchedule(const std::vector<KernelSummary> &kernels) {
  auto main =
      std::ranges::max_element(kernels, {}, [](const KernelSummary &kernel) {
        return std::pair(kernel.sharedBytes, kernel.blocks * kernel.threads);
      });
  return main == kernels.end() ? "-" : main->schedule;
}

static void print(const Row &row) {
  llvm::raw_ostream &out = llvm::outs();
  out << row.problem->name
      << llvm::format("\t%.2f\t%.1f\t%.2e\t", row.micros, row.compileMillis,
                      row.error);
  if (row.plan) {
    std::vector<KernelSummary> kernels = row.plan->kernels();
    out << row.plan->workspaceBytes() << "\t" << kernels.size() << "\t"
        << mainSchedule(kernels) << "\n";
  } else {
    out << "-\t-\t-\n";
  }
  out.flush();
  if (!row.status.ok())
    llvm::errs() << "tensorc: " << row.problem->name << ": "
                 << row.status.message() << "\n";
}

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

Status cli::bench(const std::string &path, const std::string &only,
                  unsigned jobs, const CompileOptions &options) {
  if (jobs == 0)
    return invalidArgument("--jobs must be at least 1");
  TC_TRY_LET(cases, selectCases(path, only));
  Progress progress;
  progress.show("compiling");
  llvm::StdThreadPool threads(llvm::hardware_concurrency(jobs));
  auto compileAll = [&](std::span<Row> rows) {
    for (Row &row : rows)
      threads.async([&] { row.status = compileCase(row, options); });
    threads.wait();
  };

  // The first compile of a process also sets up LLVM and the driver.
  BenchCase warmUp{
      "", "ij,jk->ik", {{DType::F32, {23, 17}}, {DType::F32, {17, 19}}}};
  Row warmUpRow{&warmUp};
  compileAll({&warmUpRow, 1});
  TC_TRY(warmUpRow.status);
  TC_TRY_LET(testbed, createTestbed(warmUpRow.plan->target()));
  Bench runner(*testbed);

  progress.hide();
  llvm::outs() << "name\ttime_us\tcompile_ms\terror\tworkspace_"
                  "bytes\tkernels\tschedule\n";
  llvm::outs().flush();
  size_t done = 0, failed = 0;
  while (done < cases.size()) {
    // Compiling and timing take turns, so that neither disturbs the other. A
    // turn has several cases for each thread, which evens out their loads.
    std::vector<Row> rows(std::min(size_t(jobs) * jobs, cases.size() - done));
    progress.show(llvm::formatv("{0}/{1}  compiling", done + 1, cases.size()));
    for (auto [i, row] : llvm::enumerate(rows))
      row.problem = &cases[done + i];
    compileAll(rows);
    for (Row &row : rows) {
      progress.show(llvm::formatv("{0}/{1}  {2}", ++done, cases.size(),
                                  row.problem->name));
      if (row.plan)
        row.status = runner.measure(row);
      progress.hide();
      print(row);
      failed += !row.status.ok();
    }
  }
  return failed ? makeError(ErrorCode::Internal, failed, " of ", done,
                            " cases failed")
                : Status();
}
