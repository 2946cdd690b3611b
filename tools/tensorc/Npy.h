//===- Npy.h - NumPy's file format ------------------------------*- C++ -*-===//

#ifndef TENSORC_TOOLS_TENSORC_NPY_H
#define TENSORC_TOOLS_TENSORC_NPY_H

#include "tools/Reference/Array.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/raw_ostream.h"

namespace tensorc::cli {

inline constexpr llvm::StringLiteral kNpyMagic = "\x93NUMPY";

struct NpyContents {
  /// Has strides if the file is in Fortran order.
  TensorType type;
  bool bigEndian = false;
  /// The elements, within the bytes that were parsed.
  const char *data = nullptr;
};

/// Reads the header and checks the length. An error completes the sentence
/// "FILE ...".
Result<NpyContents> parseNpy(llvm::StringRef bytes);

/// The elements in the host's byte order, with the file's strides.
Result<reference::Array> readElements(const NpyContents &contents);

/// Writes a row-major view.
void writeNpy(llvm::raw_ostream &out, const TensorView &view);

} // namespace tensorc::cli

#endif // TENSORC_TOOLS_TENSORC_NPY_H
