//===- ProgramKey.cpp - What identifies a compiled program ----------------===//

#include "lib/Jit/ProgramKey.h"

#include "lib/Frontend/Graph.h"

#include "llvm/ADT/STLExtras.h"

#include <bit>

using namespace tensorc;
using namespace tensorc::jit;

ProgramKey::ProgramKey(Source source, const CompileOptions &resolved) {
  add(static_cast<int64_t>(source));
  add(plugins.identity());
  add(static_cast<int64_t>(resolved.target));
  add(std::string_view(resolved.arch));
  add(std::string_view(resolved.schedule));
  add(static_cast<int64_t>(resolved.precision));
  add(resolved.tune);
  // No limit means the device's default, which the largest limit lifts.
  add(resolved.memoryLimit ? static_cast<int64_t>(std::min<size_t>(
                                 *resolved.memoryLimit, INT64_MAX))
                           : int64_t(-1));
}

ProgramKey::ProgramKey(std::string_view mlir, std::string_view entry,
                       const CompileOptions &resolved, bool isKernel,
                       std::string_view sourceName)
    : ProgramKey(isKernel ? Source::Kernel : Source::Mlir, resolved) {
  add(sourceName);
  add(entry);
  add(mlir);
}

ProgramKey::ProgramKey(const expr::Graph &graph, const CompileOptions &resolved)
    : ProgramKey(Source::Graph, resolved) {
  add(std::ssize(graph.nodes));
  for (const expr::Node *node : graph.nodes) {
    add(*node);
    add(std::ssize(node->operands));
    for (const Expr &operand : node->operands)
      add(graph.positionOf(operand));
  }
  for (auto [value, type] : llvm::zip(graph.results, graph.outputs)) {
    add(graph.positionOf(value));
    add(type);
  }
}

void ProgramKey::add(int64_t number) {
  buffer +=
      llvm::StringRef(reinterpret_cast<const char *>(&number), sizeof(number));
}

void ProgramKey::add(std::string_view text) {
  add(std::ssize(text));
  buffer += text;
}

void ProgramKey::add(const std::vector<int64_t> &numbers) {
  add(std::ssize(numbers));
  for (int64_t number : numbers)
    add(number);
}

void ProgramKey::add(const std::vector<std::vector<int64_t>> &lists) {
  add(std::ssize(lists));
  for (const std::vector<int64_t> &list : lists)
    add(list);
}

void ProgramKey::add(const Expression &expression) {
  add(static_cast<int64_t>(expression.index()));
  if (const auto *text = std::get_if<std::string>(&expression))
    return add(std::string_view(*text));
  const auto &labels = std::get<LabelLists>(expression);
  add(labels.inputs);
  add(labels.output.has_value());
  if (labels.output)
    add(*labels.output);
}

void ProgramKey::add(const EinsumOptions &options) {
  add(options.dtype ? static_cast<int64_t>(*options.dtype) : -1);
  add(options.accumulate);
  add(static_cast<int64_t>(options.optimize.index()));
  if (const auto *path = std::get_if<ContractionPath>(&options.optimize))
    return add(*path);
  Optimize strategy = std::get<Optimize>(options.optimize);
  add(static_cast<int64_t>(strategy));
  add(options.search.timeLimit.has_value());
  add(std::bit_cast<int64_t>(options.search.timeLimit.value_or(0)));
  if (strategy == Optimize::Search)
    add(static_cast<int64_t>(options.search.seed));
}

void ProgramKey::add(const TensorType &type) {
  add(static_cast<int64_t>(type.dtype));
  add(type.shape);
  add(type.strides);
  add(type.alignment);
}

void ProgramKey::add(const TensorView &view) {
  add(static_cast<int64_t>(view.dtype));
  add(view.shape);
  add(view.strides);
  add(runtime::alignmentOf(view.data));
}

void ProgramKey::add(const Scalar &scalar) {
  add(static_cast<int64_t>(scalar.value().index()));
  std::visit(
      [&](const auto &number) {
        add(std::string_view(reinterpret_cast<const char *>(&number),
                             sizeof(number)));
      },
      scalar.value());
}

void ProgramKey::add(const expr::Node &node) {
  using namespace expr;
  add(static_cast<int64_t>(node.dtype));
  add(node.shape);
  add(node.isScalar);
  add(static_cast<int64_t>(node.operation.index()));
  std::visit(llvm::makeVisitor(
                 [&](const Input &input) { add(input.type); },
                 [&](const Literal &literal) { add(literal.number); },
                 [&](const NamedOp &named) {
                   add(static_cast<int64_t>(named.op));
                   add(static_cast<int64_t>(named.compute));
                 },
                 [&](const Contraction &contraction) {
                   add(std::string_view(contraction.subscripts));
                   add(contraction.path);
                   add(static_cast<int64_t>(contraction.compute));
                 },
                 [&](const Transpose &view) { add(view.permutation); },
                 [&](const Slice &view) {
                   add(view.offsets);
                   add(view.steps);
                 },
                 [&](const Cast &cast) { add(int64_t{cast.roundsResult}); },
                 [&](const Reduce &reduce) {
                   add(static_cast<int64_t>(reduce.combiner));
                   add(reduce.axes);
                 },
                 [&](const Count &count) { add(count.axes); },
                 [&](const ResultOf &result) { add(result.index); },
                 [&](const Derivative &derivative) {
                   add(int64_t{derivative.isForward});
                   add(derivative.outputs);
                   add(derivative.variables);
                 },
                 [&](const Cumsum &scan) { add(scan.axis); },
                 [](auto operation) {
                   static_assert(std::is_empty_v<decltype(operation)>,
                                 "every attribute belongs in the key");
                 }),
             node.operation);
}
