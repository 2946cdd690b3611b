//===- Main.cpp - The tensorc command's options ---------------------------===//

#include "runtime/Errors.h"
#include "runtime/OptionText.h"
#include "tools/tensorc/Commands.h"
#include "tools/tensorc/Numbers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/JSON.h"

using namespace tensorc;
using namespace tensorc::cli;
namespace cl = llvm::cl;

static cl::SubCommand einsumCommand("einsum", "Compute an einsum");
static cl::SubCommand
    explainCommand("explain", "Show an einsum's order, cost and kernels");
static cl::SubCommand runCommand("run",
                                 "Run a function of an MLIR file or a module");
static cl::SubCommand benchCommand("bench", "Time and check a file of einsums");

static cl::SubCommandGroup takeExpression{&einsumCommand, &explainCommand};
static cl::SubCommandGroup takeOperands{&einsumCommand, &explainCommand,
                                        &runCommand};
static cl::SubCommandGroup giveResults{&einsumCommand, &runCommand};
static cl::SubCommandGroup allCommands{&einsumCommand, &explainCommand,
                                       &runCommand, &benchCommand};

static cl::OptionCategory category("tensorc");

static cl::opt<std::string> expression(cl::Positional, cl::Required,
                                       cl::desc("EXPR"),
                                       cl::sub(takeExpression),
                                       cl::cat(category));
static cl::opt<std::string> program(cl::Positional, cl::Required,
                                    cl::desc("PROGRAM.mlir|MODULE.tcm"),
                                    cl::sub(runCommand), cl::cat(category));
static cl::opt<std::string> cases(cl::Positional, cl::Required,
                                  cl::desc("CASES.jsonl"),
                                  cl::sub(benchCommand), cl::cat(category));
static cl::list<std::string> operands(cl::Positional, cl::desc("OPERAND..."),
                                      cl::sub(takeOperands), cl::cat(category));

static cl::list<std::string>
    outputs("o", cl::value_desc("OUT.npy"),
            cl::desc("Write a result here instead of printing it"),
            cl::sub(giveResults), cl::cat(category));
static cl::opt<std::string> target("target", cl::init("auto"),
                                   cl::value_desc("name"),
                                   cl::desc("auto, cuda, cpu or sim"),
                                   cl::sub(allCommands), cl::cat(category));
static cl::opt<std::string>
    arch("arch", cl::value_desc("name"),
         cl::desc("The GPU to compile for, such as sm_80"),
         cl::sub(allCommands), cl::cat(category));
static cl::opt<std::string> schedule(
    "schedule", cl::value_desc("kind[:rank]"),
    cl::desc(
        "Prefer flat, transpose, row, column, chain, fma, mma, tma or wgmma"),
    cl::sub(allCommands), cl::cat(category));
static cl::opt<std::string>
    precision("precision", cl::init("ieee"), cl::value_desc("name"),
              cl::desc("How a GPU multiplies f32: ieee, tf32 or tf32x3"),
              cl::sub(allCommands), cl::cat(category));
static cl::opt<bool>
    tune("tune",
         cl::desc("Time several schedules on the GPU and keep the fastest"),
         cl::sub(allCommands), cl::cat(category));
static cl::opt<std::string> memoryLimit(
    "memory-limit", cl::value_desc("size"),
    cl::desc("The most workspace that a plan may need, as in 64MiB"),
    cl::sub(allCommands), cl::cat(category));
static cl::opt<std::string>
    optimize("optimize", cl::init("auto"), cl::value_desc("how"),
             cl::desc("auto, greedy, optimal, search, false, or a path such as "
                      "[(0,1),(0,1)]"),
             cl::sub(takeExpression), cl::cat(category));
static cl::opt<double> timeLimit("time-limit", cl::value_desc("seconds"),
                                 cl::desc("How long --optimize search takes"),
                                 cl::sub(takeExpression), cl::cat(category));
static cl::opt<uint64_t> seed("seed", cl::desc("The seed of --optimize search"),
                              cl::sub(takeExpression), cl::cat(category));
static cl::opt<std::string> draw("draw", cl::value_desc("TREE.svg|TREE.dot"),
                                 cl::desc("Draw the order as a tree"),
                                 cl::sub(explainCommand), cl::cat(category));
static cl::opt<std::string>
    dtype("dtype", cl::value_desc("type"),
          cl::desc("The type to compute in, such as f64"),
          cl::sub(takeExpression), cl::cat(category));
static cl::opt<bool> json("json", cl::desc("Print JSON"),
                          cl::sub(explainCommand), cl::cat(category));
static cl::opt<std::string>
    entry("entry", cl::value_desc("name"),
          cl::desc("The function to run, if several are public"),
          cl::sub(runCommand), cl::cat(category));
static cl::opt<std::string> only("only", cl::value_desc("regex"),
                                 cl::desc("Run the cases whose names match"),
                                 cl::sub(benchCommand), cl::cat(category));
static cl::opt<unsigned>
    jobs("jobs", cl::init(1),
         cl::desc("Compile on this many threads, which inflates compile_ms"),
         cl::sub(benchCommand), cl::cat(category));
static cl::opt<unsigned> candidates(
    "candidates",
    cl::desc("Time this many schedules of each case's heaviest kernel"),
    cl::sub(benchCommand), cl::cat(category));
static cl::opt<bool> noCheck("no-check",
                             cl::desc("Only time; leave the results unchecked"),
                             cl::sub(benchCommand), cl::cat(category));

static Result<CompileOptions> readCompileOptions() {
  std::optional<Target> chosen = parseTarget(target);
  if (!chosen)
    return invalidArgument("--target must be auto, cuda, cpu or sim, not '",
                           target.getValue(), "'");
  TC_TRY_LET(how, runtime::parsePrecision(precision, "--precision"));
  CompileOptions options{*chosen, arch, schedule, how, tune};
  if (memoryLimit.getNumOccurrences()) {
    TC_TRY_LET(bytes, runtime::parseBytes(memoryLimit, "--memory-limit"));
    options.memoryLimit = bytes;
  }
  return options;
}

/// Reads a path as Python prints it, which is JSON but for its tuples.
static std::optional<ContractionPath> parsePath(llvm::StringRef text) {
  std::string lists;
  for (char character : text) {
    bool closes = character == ')' || character == ']';
    if (closes && lists.ends_with(','))
      lists.pop_back();
    if (character != ' ')
      lists += closes ? ']' : character == '(' ? '[' : character;
  }
  return llvm::expectedToOptional(llvm::json::parse<ContractionPath>(lists));
}

static Result<EinsumRequest> readRequest(const CompileOptions &compile) {
  llvm::StringRef text = expression;
  if (text.starts_with(" ->"))
    text = text.drop_front();
  EinsumRequest request{text.str(), operands, {.compile = compile}};

  request.options.dtype = parseDType(dtype);
  if (dtype.getNumOccurrences() && !request.options.dtype)
    return invalidArgument(
        "--dtype must be bool, i8 to i64, u8 to u64, f8e4m3, f8e5m2, f16, "
        "bf16, f32, f64, c64 or c128, not '",
        dtype.getValue(), "'");

  std::string how = llvm::StringRef(optimize).lower();
  if (how != "search" &&
      (timeLimit.getNumOccurrences() || seed.getNumOccurrences()))
    return invalidArgument("--time-limit and --seed need --optimize search");
  request.options.search.seed = seed;
  if (timeLimit.getNumOccurrences())
    request.options.search.timeLimit = timeLimit;
  if (how == "search")
    request.options.optimize = Optimize::Search;
  else if (how == "greedy")
    request.options.optimize = Optimize::Greedy;
  else if (how == "optimal")
    request.options.optimize = Optimize::Optimal;
  else if (how == "false" || how == "none")
    request.options.optimize = Optimize::LeftToRight;
  else if (std::optional<ContractionPath> path = parsePath(how))
    request.options.optimize = *path;
  else if (how != "auto" && how != "true")
    return invalidArgument(
        "--optimize must be auto, greedy, optimal, search, true, "
        "false or a path such as [(0,1),(0,1)], not '",
        optimize.getValue(), "'");
  return request;
}

static Status dispatch() try {
  if (cl::SubCommand::getTopLevel())
    return invalidArgument(
        "expected einsum, explain, run or bench; see tensorc --help");
  TC_TRY_LET(options, readCompileOptions());
  if (runCommand)
    return runProgram(program, entry, operands, outputs, options);
  if (benchCommand)
    return bench({cases, only, jobs, candidates, !noCheck, options});
  TC_TRY_LET(request, readRequest(options));
  return explainCommand ? explain(request, json, draw)
                        : runEinsum(request, outputs);
} catch (const std::bad_alloc &) {
  return {ErrorCode::OutOfMemory, "out of memory"};
}

int main(int argc, char **argv) {
  // A space, which is removed later, keeps "->" or a negative number from being
  // taken for a flag.
  std::vector<std::string> words(argv, argv + argc);
  std::vector<const char *> arguments;
  bool isRun = words.size() > 1 && words[1] == "run";
  for (std::string &word : words) {
    if (word.starts_with("->") ||
        (isRun && word.starts_with('-') && parseNumber(word)))
      word.insert(0, " ");
    arguments.push_back(word.c_str());
  }
  cl::HideUnrelatedOptions(category);
  cl::SetVersionPrinter(
      [](llvm::raw_ostream &out) { out << "tensorc " TENSORC_VERSION "\n"; });
  cl::ParseCommandLineOptions(
      argc, arguments.data(),
      "A tensor compiler.\n\n"
      "An OPERAND is a .npy or .mtx file, or a type such as "
      "128x64xf32 that stands for\n"
      "seeded random data. `run` also takes numbers, "
      "for a program's scalars.\n");
  // The driver's cache, or ours, would make compile_ms a warm figure.
  if (benchCommand) {
    setenv("CUDA_CACHE_DISABLE", "1", /*replace=*/0);
    setenv("TENSORC_CACHE_DIR", "/dev/null", /*replace=*/0);
  }

  Status status = dispatch();
  llvm::outs().flush();
  if (std::error_code error = llvm::outs().error()) {
    llvm::outs().clear_error();
    status = invalidArgument("cannot write standard output: ", error.message());
  }
  if (!status.ok())
    llvm::errs() << "tensorc: " << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
