//===- FragmentExtras.h - Extras at the places of a fragment's --*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_FRAGMENTEXTRAS_H
#define TENSORC_LIB_CODEGEN_FRAGMENTEXTRAS_H

#include "lib/Codegen/Kit/Fragment.h"
#include "lib/Codegen/Kit/TileCursor.h"
#include "lib/Codegen/NestKernel.h"

namespace tensorc::codegen {

/// Loads what `finish` needs beside each sum that this thread holds, so that it
/// can run in registers. Each load is one scalar, which suits only extras that
/// many sums share, such as a bias.
class FragmentExtras {
public:
  /// The fragment lies at `origin`, in one of the tiles of size `tile`.
  FragmentExtras(const NestKernel &kernel, const ThreadBlock &block,
                 const schedule::FragmentLayout &layout,
                 const schedule::PerMode &tile, const TileOrigin &origin);

  /// The first output, given the sum at `slot`.
  mlir::Value finish(Slot slot, mlir::Value sum) const;

private:
  const NestKernel &kernel;
  std::map<Slot, Values> extras;
};

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_FRAGMENTEXTRAS_H
