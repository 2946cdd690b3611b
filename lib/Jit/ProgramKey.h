//===- ProgramKey.h - What identifies a compiled program --------*- C++ -*-===//

#ifndef TENSORC_LIB_JIT_PROGRAMKEY_H
#define TENSORC_LIB_JIT_PROGRAMKEY_H

#include "lib/Jit/Plugins.h"
#include "runtime/Signature.h"
#include "tensorc/Einsum.h"

#include "llvm/ADT/SmallString.h"

namespace tensorc::expr {
struct Graph;
struct Node;
} // namespace tensorc::expr

namespace tensorc::jit {

/// Everything that the compiler is told of one program, as bytes that are the
/// same in every process. Making one needs no MLIR, so neither does a cache
/// hit. Every list follows its length, so different programs never spell the
/// same key. A key of ordinary size stays on the stack.
class ProgramKey {
public:
  /// An einsum of TensorTypes or of TensorViews; the two give the same key.
  /// `resolved` takes the place of `options.compile`.
  template <typename Tensor>
  ProgramKey(const Expression &expression, std::span<const Tensor> operands,
             const Tensor *output, const EinsumOptions &options,
             const CompileOptions &resolved)
      : ProgramKey(Source::Einsum, resolved) {
    add(expression);
    add(options);
    add(std::ssize(operands));
    for (const Tensor &operand : operands)
      add(operand);
    if (output)
      add(*output);
  }

  /// The entry is a function, or with `isKernel` a tile kernel.
  ProgramKey(std::string_view mlir, std::string_view entry,
             const CompileOptions &resolved, bool isKernel = false,
             std::string_view sourceName = {});

  ProgramKey(const expr::Graph &graph, const CompileOptions &resolved);

  llvm::StringRef bytes() const { return buffer; }

  /// Those that the key names. A plugin that is added later may yet have a part
  /// in compiling the program.
  const Plugins plugins = Plugins::current();

private:
  enum class Source { Einsum, Mlir, Graph, Kernel };
  ProgramKey(Source source, const CompileOptions &resolved);

  void add(int64_t number);
  void add(std::string_view text);
  void add(const std::vector<int64_t> &numbers);
  void add(const std::vector<std::vector<int64_t>> &lists);
  void add(const Expression &expression);
  void add(const EinsumOptions &options);
  void add(const TensorType &type);
  void add(const TensorView &view);
  void add(const Scalar &scalar);
  void add(const expr::Node &node);

  llvm::SmallString<1024> buffer;
};

} // namespace tensorc::jit

#endif // TENSORC_LIB_JIT_PROGRAMKEY_H
