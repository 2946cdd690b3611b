//===- Drawing.h - An einsum's order as a picture ---------------*- C++ -*-===//

#ifndef TENSORC_TOOLS_TENSORC_DRAWING_H
#define TENSORC_TOOLS_TENSORC_DRAWING_H

#include "tensorc/Einsum.h"

#include "llvm/Support/raw_ostream.h"

namespace tensorc::cli {

using Draw = void (*)(llvm::raw_ostream &out,
                      std::span<const TensorType> operands,
                      const EinsumSummary &summary);

/// What writes SVG or Graphviz, as the file's name asks; null for other names.
Draw drawingFor(llvm::StringRef path);

} // namespace tensorc::cli

#endif // TENSORC_TOOLS_TENSORC_DRAWING_H
