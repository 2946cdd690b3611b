//===- Inputs.h - What the command line names for reading -------*- C++ -*-===//

#ifndef TENSORC_TOOLS_TENSORC_INPUTS_H
#define TENSORC_TOOLS_TENSORC_INPUTS_H

#include "tensorc/Sparse.h"
#include "tools/tensorc/Npy.h"

#include "llvm/Support/MemoryBuffer.h"

namespace tensorc::cli {

/// A .mtx file; or a .npy file or random data, of which only the type is known
/// so far.
class Operand {
public:
  static Result<std::vector<Operand>> open(std::span<const std::string> names);

  const std::string &name() const { return spelling; }
  const TensorType &type() const { return contents.type; }
  bool isSparse() const { return market && !market->isArray; }
  const sparse::Matrix &matrix() const { return market->matrix; }

  /// The elements in `layout`, which has this operand's shape and dtype.
  Result<reference::Array> read(const TensorType &layout, uint64_t seed) const;

private:
  static Result<Operand> open(const std::string &name);
  Result<reference::Array> generate(uint64_t seed) const;

  std::string spelling;
  std::unique_ptr<llvm::MemoryBuffer> file;
  NpyContents contents;
  std::optional<sparse::MarketFile> market;
};

std::vector<TensorType> typesOf(std::span<const Operand> operands);

/// The same elements in another layout.
Result<reference::Array> copyTo(const TensorType &layout,
                                const TensorView &view);

} // namespace tensorc::cli

#endif // TENSORC_TOOLS_TENSORC_INPUTS_H
