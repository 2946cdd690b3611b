//===- MemoryInstruction.h - Accesses that LLVM cannot express --*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_KIT_MEMORYINSTRUCTION_H
#define TENSORC_LIB_CODEGEN_KIT_MEMORYINSTRUCTION_H

#include "lib/Codegen/Kit/KernelBuilder.h"

namespace tensorc::codegen {

/// The integer that has the bits of a real number or an address, and back.
mlir::Value toBits(KernelBuilder &b, mlir::Value value);
mlir::Value fromBits(KernelBuilder &b, mlir::Value bits, mlir::Type type);

/// One PTX instruction whose `results` and `operands` are integers of the type
/// `word`. Its name is `opcode`, the state space of `address`, `suffix` and the
/// word's width, as in `ld` `.global.` `cg.v4.b` `32`.
Values emitMemoryInstruction(KernelBuilder &b, llvm::StringRef opcode,
                             llvm::StringRef suffix, mlir::Type word,
                             unsigned results, mlir::Value address,
                             mlir::ValueRange operands);

/// A GPU's load or store of a scalar or a vector, of up to 16 bytes and aligned
/// to its size, with a cache operator or an eviction priority as PTX names it.
mlir::Value loadWithPolicy(KernelBuilder &b, mlir::Value address,
                           mlir::Type type, llvm::StringRef policy);
void storeWithPolicy(KernelBuilder &b, mlir::Value address, mlir::Value value,
                     llvm::StringRef policy);

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_KIT_MEMORYINSTRUCTION_H
