//===- Commands.h - The subcommands of tensorc ------------------*- C++ -*-===//

#ifndef TENSORC_TOOLS_TENSORC_COMMANDS_H
#define TENSORC_TOOLS_TENSORC_COMMANDS_H

#include "tensorc/Einsum.h"

namespace tensorc::cli {

struct EinsumRequest {
  std::string expression;
  std::vector<std::string> operands;
  EinsumOptions options;
};

/// With no `outputs`, a command prints its results.
Status runEinsum(const EinsumRequest &request,
                 const std::vector<std::string> &outputs);

Status runProgram(const std::string &path, const std::string &entry,
                  const std::vector<std::string> &operands,
                  const std::vector<std::string> &outputs,
                  const CompileOptions &options);

/// Unless `drawing` is empty, the order is drawn in that file too.
Status explain(EinsumRequest request, bool asJson, const std::string &drawing);

struct BenchRequest {
  std::string path;
  std::string only;
  unsigned jobs = 1;
  /// If not zero, each case gets a row for so many schedules.
  unsigned candidates = 0;
  bool check = true;
  CompileOptions options;
};

Status bench(const BenchRequest &request);

} // namespace tensorc::cli

#endif // TENSORC_TOOLS_TENSORC_COMMANDS_H
