//===- Backend.h - From the llvm dialect to machine code --------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_BACKEND_H
#define TENSORC_LIB_TARGET_BACKEND_H

#include "tensorc/Compile.h"

namespace mlir {
class ModuleOp;
} // namespace mlir

namespace tensorc::target {

struct Processor;

/// The code for the kernels of `program`, after -tc-convert-to-llvm: PTX for
/// Cuda, and a relocatable object for Cpu and Sim. Equal programs give equal
/// bytes.
Result<std::string> generateCode(mlir::ModuleOp program,
                                 const CompileOptions &options);

/// As generateCode for Cpu, but for a processor that need not be this one.
Result<std::string> generateHostCode(mlir::ModuleOp program,
                                     const Processor &processor);

/// The optimised LLVM IR from which generateCode selects instructions.
Result<std::string> generateLlvmIr(mlir::ModuleOp program,
                                   const CompileOptions &options);

} // namespace tensorc::target

#endif // TENSORC_LIB_TARGET_BACKEND_H
