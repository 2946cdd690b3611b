//===- Flags.h - What tensorc-opt adds to mlir-opt's flags ------*- C++ -*-===//

#ifndef TENSORC_TOOLS_TENSORC_OPT_FLAGS_H
#define TENSORC_TOOLS_TENSORC_OPT_FLAGS_H

#include "lib/Pipeline/TargetOption.h"
#include "lib/Target/Machines.h"
#include "tensorc/Compile.h"

namespace tensorc::aot {
namespace cl = llvm::cl;

enum class Format { Mlir, Llvm, Ptx, Cubin, Module, Object };

/// One of the things that a program is compiled for.
struct Variant {
  CompileOptions options;
  /// For the host code of a module.
  target::Processor processor;
};

struct Flags {
  cl::OptionCategory category{"Compiling with --emit"};
  cl::opt<Format> format{
      "emit", cl::desc("What to write"), cl::init(Format::Mlir),
      cl::cat(category),
      cl::values(
          clEnumValN(Format::Mlir, "mlir",
                     "MLIR, after the named passes alone (the default)"),
          clEnumValN(Format::Llvm, "llvm", "The kernels as optimised LLVM IR"),
          clEnumValN(Format::Ptx, "ptx", "The kernels as PTX"),
          clEnumValN(Format::Cubin, "cubin", "The kernels, assembled by ptxas"),
          clEnumValN(Format::Module, "module",
                     "A .tcm file, for libtensorc_runtime to run"),
          clEnumValN(Format::Object, "object",
                     "An object file that embeds a module, and its C header"))};
  cl::list<Target> targets{
      "target", cl::desc("What to compile for; a module can take cuda,cpu"),
      cl::CommaSeparated, targetNames(), cl::cat(category)};
  cl::opt<std::string> archs{
      "arch", cl::init(kDefaultArch), cl::value_desc("name,..."),
      cl::desc("The GPU architecture, sm_80 or later; a module or an object "
               "can take several"),
      cl::cat(category)};
  cl::opt<std::string> cpus{
      "cpu", cl::init(target::baselineProcessor().name),
      cl::value_desc("name,..."),
      cl::desc("The processors for the host code of a module or an object, "
               "such as x86-64-v3 or native; by default, the baseline"),
      cl::cat(category)};
  cl::opt<std::string> header{
      "header", cl::value_desc("filename"),
      cl::desc("Where an object's header goes; by default, beside it"),
      cl::cat(category)};
  cl::opt<std::string> schedule{"schedule", cl::desc(kScheduleHelp),
                                cl::cat(category)};
  cl::opt<std::string> precision{"precision", cl::init("ieee"),
                                 cl::value_desc("name"),
                                 cl::desc(kPrecisionHelp), cl::cat(category)};
  cl::opt<std::string> memoryLimit{"memory-limit", cl::value_desc("size"),
                                   cl::desc(kMemoryLimitHelp),
                                   cl::cat(category)};

  bool makesModule() const {
    return format == Format::Module || format == Format::Object;
  }

  /// Refuses flags that do not go together. Only a module has several variants.
  Result<std::vector<Variant>> variants() const;

  Result<std::string> headerPath(llvm::StringRef objectPath) const;
};

} // namespace tensorc::aot

#endif // TENSORC_TOOLS_TENSORC_OPT_FLAGS_H
