//===- BenchRows.cpp - The plans that bench times, and its table ----------===//

#include "tools/tensorc/BenchRows.h"

#include "lib/Jit/Calibration.h"
#include "runtime/Errors.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Support/raw_ostream.h"

using namespace tensorc;
using namespace tensorc::cli;
using Clock = std::chrono::steady_clock;

static double millisSince(Clock::time_point began) {
  return std::chrono::duration<double, std::milli>(Clock::now() - began)
      .count();
}

static EinsumOptions optionsFor(const BenchCase &problem,
                                CompileOptions options) {
  options.precision = problem.precision.value_or(options.precision);
  return {.dtype = problem.result, .compile = std::move(options)};
}

static Result<Plan> prepare(const BenchCase &problem,
                            const CompileOptions &options) {
  return prepareEinsum(problem.expression, problem.operands, std::nullopt,
                       optionsFor(problem, options));
}

static Status compileUntuned(Row &row, CompileOptions options) {
  options.tune = false;
  Clock::time_point began = Clock::now();
  TC_TRY_LET(plan, prepare(*row.problem, options));
  TC_TRY(plan.load());
  row.compileMillis = millisSince(began);
  row.plan = plan;
  return {};
}

/// Loading is left for later, since it would disturb another case's timings.
static Status compileTuned(Row &row, const CompileOptions &options) {
  Clock::time_point began = Clock::now();
  TC_TRY_LET(plan, prepare(*row.problem, options));
  row.tuneMillis = millisSince(began);
  row.untuned = std::exchange(row.plan, plan);
  return {};
}

static Status compileCandidate(Row &row, const RankedSchedule &candidate) {
  Clock::time_point began = Clock::now();
  TC_TRY_LET(plans, candidate.compile());
  TC_TRY(plans.whole.load());
  row.compileMillis = millisSince(began);
  TC_TRY(plans.kernelAlone.load());
  row.plan = plans.whole;
  row.kernelAlone = plans.kernelAlone;
  return {};
}

/// Gives each row that has not failed the status of `step`.
static void forEachRow(std::vector<Row> &rows, unsigned jobs,
                       llvm::function_ref<Status(Row &)> step) {
  llvm::StdThreadPool threads(llvm::hardware_concurrency(jobs));
  for (Row &row : rows)
    if (row.status.ok())
      threads.async([&] { row.status = step(row); });
  threads.wait();
}

static std::vector<Row> compileCandidates(std::vector<Row> cases,
                                          const BenchRequest &request) {
  const BenchCase *first = cases.front().problem;
  std::vector<std::vector<RankedSchedule>> ranked(cases.size());
  forEachRow(cases, request.jobs, [&](Row &row) -> Status {
    const BenchCase &problem = *row.problem;
    TC_TRY_LET(found, rankHeaviestKernel(problem.expression, problem.operands,
                                         optionsFor(problem, request.options),
                                         request.candidates));
    ranked[row.problem - first] = std::move(found);
    return {};
  });

  std::vector<Row> rows;
  for (auto [row, candidates] : llvm::zip(cases, ranked)) {
    if (!row.status.ok())
      rows.push_back(row);
    for (auto [rank, candidate] : llvm::enumerate(candidates))
      rows.push_back({.problem = row.problem,
                      .rank = rank,
                      .estimatedMicros = candidate.estimatedMicroseconds});
  }
  forEachRow(rows, request.jobs, [&](Row &row) {
    return compileCandidate(row, ranked[row.problem - first][row.rank]);
  });
  return rows;
}

std::vector<Row> cli::compileRows(std::span<const BenchCase> cases,
                                  const BenchRequest &request) {
  std::vector<Row> rows;
  rows.reserve(cases.size());
  for (const BenchCase &problem : cases)
    rows.push_back({&problem});
  if (request.candidates)
    return compileCandidates(std::move(rows), request);

  forEachRow(rows, request.jobs,
             [&](Row &row) { return compileUntuned(row, request.options); });
  // Each tuner has threads of its own, but is not busy on all of them always.
  constexpr unsigned kJobsPerTuner = 6;
  if (request.options.tune)
    forEachRow(rows, llvm::divideCeil(request.jobs, kJobsPerTuner),
               [&](Row &row) { return compileTuned(row, request.options); });
  return rows;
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

void cli::printHeader(const BenchRequest &request) {
  llvm::raw_ostream &out = llvm::outs();
  out << "name\ttime_us\tcompile_ms\terror\t"
      << "workspace_bytes\tkernels\tschedule";
  if (request.options.tune)
    out << "\ttune_ms\tuntuned_us";
  if (request.candidates)
    out << "\trank\testimate_us\tkernel_us\tproblem";
  out << "\n";
  out.flush();
}

void cli::printRow(const Row &row, const BenchRequest &request) {
  llvm::raw_ostream &out = llvm::outs();
  out << row.problem->name
      << llvm::format("\t%.2f\t%.1f\t%.2e\t", row.micros, row.compileMillis,
                      row.error);
  if (row.plan)
    out << row.plan->workspaceBytes() << "\t" << row.plan->kernels().size()
        << "\t" << mainSchedule(row.kernelAlone.value_or(*row.plan).kernels());
  else
    out << "-\t-\t-";
  if (request.options.tune)
    out << llvm::format("\t%.0f\t%.2f", row.tuneMillis, row.untunedMicros);
  if (request.candidates)
    out << llvm::format("\t%zu\t%.2f\t%.2f\t", row.rank, row.estimatedMicros,
                        row.kernelMicros)
        << (row.kernelAlone ? row.kernelAlone->kernels().front().problem : "-");
  out << "\n";
  out.flush();
  if (!row.status.ok())
    llvm::errs() << "tensorc: " << row.problem->name << ": "
                 << row.status.message() << "\n";
}
