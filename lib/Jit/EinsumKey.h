//===- EinsumKey.h - What identifies a compiled einsum ----------*- C++ -*-===//

#ifndef TENSORC_LIB_JIT_EINSUMKEY_H
#define TENSORC_LIB_JIT_EINSUMKEY_H

#include "runtime/Signature.h"
#include "tensorc/Einsum.h"

#include "llvm/ADT/SmallString.h"

namespace tensorc::jit {

/// Everything that the compiler is told of one call, as bytes that are the same
/// in every process. Every list follows its length, so different calls never
/// spell the same key. A key of ordinary size stays on the stack.
class EinsumKey {
public:
  /// `resolved` takes the place of `options.compile`.
  EinsumKey(const Expression &expression, const runtime::Operands &operands,
            const EinsumOptions &options, const CompileOptions &resolved);

  llvm::StringRef bytes() const { return buffer; }

private:
  void add(int64_t number);
  void add(const std::string &text);
  void add(const std::vector<int64_t> &numbers);
  void add(const std::vector<std::vector<int64_t>> &lists);
  void add(const LabelLists &labels);
  void add(Optimize optimize);
  void add(const TensorView &view);
  template <typename... Types>
  void add(const std::variant<Types...> &choice);

  llvm::SmallString<1024> buffer;
};

} // namespace tensorc::jit

#endif // TENSORC_LIB_JIT_EINSUMKEY_H
