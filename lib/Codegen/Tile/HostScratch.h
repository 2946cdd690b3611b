//===- HostScratch.h - The memory that holds a program's tiles --*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_TILE_HOSTSCRATCH_H
#define TENSORC_LIB_CODEGEN_TILE_HOSTSCRATCH_H

#include "lib/Codegen/Kit/Pointer.h"

namespace tensorc::codegen {

/// Buffers get their places once the kernel is complete, when its code tells
/// how long each is needed.
class HostScratch {
public:
  HostScratch(KernelBuilder &builder, mlir::Value base)
      : builder(builder), base(base) {}

  /// Its address may be used only for accesses, from here to the block's end.
  Pointer allocate(mlir::Type element, int64_t count);

  /// Gives the bytes that all buffers need.
  int64_t place();

private:
  KernelBuilder &builder;
  mlir::Value base;
  /// The op that gives each buffer's address, and its bytes.
  llvm::SmallVector<std::pair<mlir::Operation *, int64_t>> buffers;
};

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_TILE_HOSTSCRATCH_H
