//===- Pointer.h - Typed loads and stores -----------------------*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_KIT_POINTER_H
#define TENSORC_LIB_CODEGEN_KIT_POINTER_H

#include "lib/Codegen/Kit/KernelBuilder.h"

namespace tensorc::codegen {

/// The bytes that a scalar takes in memory.
int64_t storageBytes(mlir::Type element);

struct AccessHints {
  bool isVolatile = false;
  /// For a GPU's global memory: a cache operator or an eviction priority, as
  /// PTX names it. A volatile access has none.
  llvm::StringRef policy;
};

/// An address in any memory, with the type of the scalars there. In memory a
/// bool is a byte, a complex number is two reals, and an address is an i64.
class Pointer {
public:
  /// No access is assumed to be aligned to more than `alignment` bytes.
  Pointer(KernelBuilder &builder, mlir::Value address, mlir::Type element,
          int64_t alignment = 16)
      : builder(&builder), base(address), element(element),
        alignment(alignment) {}

  Pointer operator+(const Index &elements) const;
  Pointer operator+(int64_t elements) const;
  /// The same address, with other scalars.
  Pointer as(mlir::Type other) const;

  /// One access to `count` scalars, aligned to its own size. Where `condition`
  /// fails, a load touches nothing and gives zeros.
  Values load(int64_t count, mlir::Value condition = {},
              AccessHints hints = {}) const;
  void store(mlir::ValueRange values, AccessHints hints = {}) const;

  mlir::Value address() const;
  mlir::Type elementType() const { return element; }

private:
  mlir::Value step(mlir::Value from, mlir::Value elements) const;
  unsigned alignmentOf(int64_t count) const;

  KernelBuilder *builder;
  mlir::Value base;
  mlir::Type element;
  int64_t alignment;
  /// Elements past `base`; added last, so that it folds into the instruction.
  int64_t displacement = 0;
};

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_KIT_POINTER_H
