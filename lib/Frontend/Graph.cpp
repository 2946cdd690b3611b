//===- Graph.cpp - Expressions as a whole program -------------------------===//

#include "lib/Frontend/Graph.h"

#include "lib/Frontend/Promotion.h"
#include "runtime/Errors.h"
#include "runtime/InputLimits.h"
#include "runtime/Layout.h"

#include "llvm/ADT/STLExtras.h"

using namespace tensorc;
using namespace tensorc::expr;
using frontend::categoryOf;

static bool isInput(const Node &node) {
  return node.as<Input>() || node.as<ScalarInput>();
}

static void append(Graph &graph, const Node &node) {
  graph.positions[&node] = std::ssize(graph.nodes);
  graph.nodes.push_back(&node);
}

/// Appends whatever `root` needs that the graph lacks.
static Status appendNeeded(Graph &graph, const Expr &root,
                           const std::string &name) {
  std::vector<const Expr *> pending = {&root};
  while (!pending.empty()) {
    const Expr &value = *pending.back();
    const Node &node = Node::of(value);
    if (graph.positions.contains(&node)) {
      pending.pop_back();
      continue;
    }
    if (isInput(node))
      return invalidArgument(name, " depends on an input, ", spell(value),
                             ", that is not listed");
    size_t depth = pending.size();
    for (const Expr &operand : llvm::reverse(node.operands))
      if (!graph.positions.contains(&Node::of(operand)))
        pending.push_back(&operand);
    if (pending.size() == depth)
      append(graph, node);
  }
  return {};
}

/// "add of 2x3xf32 and 3xf32", for messages.
static std::string spellOrigin(const Expr &value) {
  const Node &node = Node::of(value);
  const auto *named = node.as<NamedOp>();
  if (!named)
    return "the expression";
  return std::string(describe(named->op).name) + " of " +
         spellAll(node.operands);
}

static Result<TensorType> typeOf(const Output &output,
                                 const std::string &name) {
  const Expr &value = output.value;
  if (!output.type) {
    TensorType type{value.dtype(), value.shape(), Node::of(value).strides};
    if (runtime::isRowMajor(type))
      type.strides.clear();
    return type;
  }
  const TensorType &type = *output.type;
  if (Status valid = runtime::validateOutput(runtime::smallestOf(type), name);
      !valid.ok())
    return makeError(valid.code(), spellOrigin(value), ": ", valid.message());
  if (type.shape != value.shape())
    return invalidArgument(name, " has the shape ", formatList(type.shape),
                           ", but ", spellOrigin(value), " gives ",
                           spell(value));
  if (categoryOf(type.dtype) < categoryOf(value.dtype()))
    return makeError(ErrorCode::InvalidType, spellOrigin(value), " gives ",
                     spell(value), ", which cannot be cast to the ",
                     toString(type.dtype), " of ", name);
  return type;
}

/// `value`, or if that is a reduction's result, what was rounded to give it.
static Expr unrounded(const Expr &value) {
  const Node &node = Node::of(value);
  auto isRounded = [](const Node &result) {
    return result.as<Cast>() && result.as<Cast>()->roundsResult;
  };
  // The reduced axes may have been brought back since.
  if (node.as<Reshape>() && isRounded(Node::of(node.operands[0])))
    return reshape(unrounded(node.operands[0]), value.shape());
  return isRounded(node) ? node.operands[0] : value;
}

bool Graph::hasDerivatives() const {
  return llvm::any_of(nodes, std::mem_fn(&Node::as<Derivative>));
}

/// An einsum, like a reduction, goes to another type straight from its sums.
static Expr convertForOutput(const Expr &value, DType dtype) {
  if (value.dtype() == dtype)
    return value;
  Node node = Node::of(value);
  if (!node.as<Contraction>())
    return expr::cast(unrounded(value), dtype);
  node.dtype = dtype;
  return Node::create(std::move(node));
}

Result<Graph> Graph::of(const std::vector<Expr> &inputs,
                        const std::vector<Output> &outputs) {
  Graph graph;
  for (auto [index, input] : llvm::enumerate(inputs)) {
    TC_TRY(input.status());
    const Node &node = Node::of(input);
    if (!isInput(node))
      return invalidArgument("input ", index,
                             " was not made by Expr::input or Expr::scalar");
    if (graph.positions.contains(&node))
      return invalidArgument("input ", index, " repeats input ",
                             graph.positionOf(input));
    append(graph, node);
  }
  if (outputs.empty())
    return invalidArgument("the program has no outputs");
  for (auto [index, output] : llvm::enumerate(outputs)) {
    TC_TRY(output.value.status());
    std::string name = "output " + std::to_string(index);
    TC_TRY_LET(type, typeOf(output, name));
    graph.outputs.push_back(type);
    graph.results.push_back(
        convertForOutput(asTensor(output.value), type.dtype));
    TC_TRY(appendNeeded(graph, graph.results.back(), name));
  }
  TC_TRY(runtime::checkLimit("the program", graph.nodes.size(), "operations",
                             runtime::kMaxOperations));
  return graph;
}
