//===- Atomic.h - Indivisible updates of memory -----------------*- C++ -*-===//
//
// On a GPU these are PTX's `atom` and `red`, in inline assembly, since LLVM 22
// drops the ordering and the scope of an atomicrmw. A pointer into address
// space 0 is the host's.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_CODEGEN_KIT_ATOMIC_H
#define TENSORC_LIB_CODEGEN_KIT_ATOMIC_H

#include "lib/Codegen/Kit/Pointer.h"

#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"

namespace tensorc::codegen {

struct Synchronisation {
  mlir::LLVM::AtomicOrdering ordering = mlir::LLVM::AtomicOrdering::monotonic;
  /// As PTX names it: cta, gpu or sys.
  llvm::StringRef scope = "cta";
};

/// Gives the old element if `needsOld`, and else null. PTX has `kind`s for
/// integers of 32 and 64 bits, and adds f16, f32 and f64.
mlir::Value updateAtomically(KernelBuilder &b, const Pointer &target,
                             mlir::LLVM::AtomicBinOp kind, mlir::Value value,
                             Synchronisation synchronisation, bool needsOld);

/// Adds a vector of f16 or f32, of up to 16 bytes, on sm_90 and later. Each
/// element is an atomic of its own.
void addVectorAtomically(KernelBuilder &b, const Pointer &target,
                         mlir::ValueRange values,
                         Synchronisation synchronisation);

/// Compares 16, 32 or 64 bits, and gives the old element.
mlir::Value compareAndSwap(KernelBuilder &b, const Pointer &target,
                           mlir::Value expected, mlir::Value value,
                           Synchronisation synchronisation);

/// Adds to an integer that only this block counts in, and orders nothing.
void addAtomically(KernelBuilder &b, const Pointer &target, mlir::Value value);

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_KIT_ATOMIC_H
