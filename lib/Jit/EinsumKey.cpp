//===- EinsumKey.cpp - What identifies a compiled einsum ------------------===//

#include "lib/Jit/EinsumKey.h"

using namespace tensorc;
using namespace tensorc::jit;

void EinsumKey::add(int64_t number) {
  buffer +=
      llvm::StringRef(reinterpret_cast<const char *>(&number), sizeof(number));
}

void EinsumKey::add(const std::string &text) {
  add(std::ssize(text));
  buffer += text;
}

void EinsumKey::add(const std::vector<int64_t> &numbers) {
  add(std::ssize(numbers));
  for (int64_t number : numbers)
    add(number);
}

void EinsumKey::add(const std::vector<std::vector<int64_t>> &lists) {
  add(std::ssize(lists));
  for (const std::vector<int64_t> &list : lists)
    add(list);
}

void EinsumKey::add(const LabelLists &labels) {
  add(labels.inputs);
  add(labels.output.has_value());
  if (labels.output)
    add(*labels.output);
}

void EinsumKey::add(Optimize optimize) { add(static_cast<int64_t>(optimize)); }

void EinsumKey::add(const TensorView &view) {
  add(static_cast<int64_t>(view.dtype));
  add(view.shape);
  add(view.strides);
  add(runtime::alignmentOf(view.data));
}

template <typename... Types>
void EinsumKey::add(const std::variant<Types...> &choice) {
  add(static_cast<int64_t>(choice.index()));
  std::visit([&](const auto &chosen) { add(chosen); }, choice);
}

EinsumKey::EinsumKey(const Expression &expression,
                     const runtime::Operands &operands,
                     const EinsumOptions &options,
                     const CompileOptions &resolved) {
  add(expression);
  add(std::ssize(operands.inputs));
  for (size_t index = 0; index < operands.size(); ++index)
    add(operands[index]);
  add(options.dtype ? static_cast<int64_t>(*options.dtype) : -1);
  add(options.optimize);
  add(static_cast<int64_t>(resolved.target));
  add(resolved.arch);
  add(resolved.schedule);
}
