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

Status explain(EinsumRequest request, bool asJson);

Status bench(const std::string &path, const std::string &only, unsigned jobs,
             const CompileOptions &options);

} // namespace tensorc::cli

#endif // TENSORC_TOOLS_TENSORC_COMMANDS_H
