//===- Steps.cpp - An einsum as steps of one or two operands --------------===//

#include "lib/Einsum/Steps.h"

#include "lib/Einsum/AxisOrder.h"
#include "runtime/Errors.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <iomanip>
#include <numeric>

using namespace tensorc;
using namespace tensorc::notation;

std::vector<Step> notation::listSteps(const ContractionTree &tree) {
  const Network &network = tree.network();
  if (tree.pairs().empty())
    return {{{0}, {network.inputs.front()}, network.output}};

  std::vector<Step> steps;
  std::vector<Modes> axes = network.inputs;
  auto addStep = [&](llvm::ArrayRef<unsigned> operands, const Modes &output) {
    Step &step = steps.emplace_back(Step{.output = output});
    for (unsigned operand : operands) {
      step.operands.push_back(operand);
      step.inputs.push_back(axes[operand]);
    }
    axes.push_back(output);
    return axes.size() - 1;
  };

  std::vector<unsigned> tensorOf(network.inputs.size());
  std::iota(tensorOf.begin(), tensorOf.end(), 0);
  for (auto [a, b] : tree.pairs()) {
    for (Node node : {a, b})
      if (network.sizeOf(toSet(axes[tensorOf[node]])) > tree.sizeOf(node))
        tensorOf[node] = addStep(tensorOf[node], tree.modesOf(node));
    Node product = tensorOf.size();
    tensorOf.push_back(
        addStep({tensorOf[a], tensorOf[b]}, tree.modesOf(product)));
  }
  steps.back().output = network.output;
  return steps;
}

std::vector<Step> notation::planSteps(const ContractionTree &tree,
                                      const Layouts &layouts) {
  if (tree.network().isEmpty())
    return {};
  std::vector<Step> steps = listSteps(tree);
  chooseAxisOrders(tree.network(), layouts, steps);
  return steps;
}

Modes notation::loopsOf(const Step &step) {
  Modes loops;
  for (const Modes &input : step.inputs)
    loops.append(input);
  return toSet(std::move(loops));
}

static double multiplyAddsOf(const Network &network,
                             llvm::ArrayRef<Step> steps) {
  double total = 0;
  for (const Step &step : steps)
    total += network.sizeOf(loopsOf(step));
  return total;
}

static std::string describeCost(const Network &network,
                                llvm::ArrayRef<Step> steps) {
  double multiplyAdds = multiplyAddsOf(network, steps), largest = 0;
  for (const Step &step : steps)
    largest = std::max(largest, network.sizeOf(step.output));
  std::ostringstream text;
  text << std::setprecision(3) << "the order takes " << multiplyAdds << " (2^"
       << std::log2(multiplyAdds) << ") multiply-adds and forms a tensor of "
       << largest << " elements";
  return text.str();
}

Status notation::checkCost(const Network &network, llvm::ArrayRef<Step> steps) {
  if (multiplyAddsOf(network, steps) <= kMaxMultiplyAdds)
    return {};
  return invalidArgument(
      "the einsum is too costly to finish: ", describeCost(network, steps),
      ", but the limit is 2^", std::log2(kMaxMultiplyAdds), " multiply-adds");
}

Status notation::checkIntermediates(const Network &network,
                                    llvm::ArrayRef<Step> steps) {
  for (auto [index, step] : llvm::enumerate(steps)) {
    Status size =
        checkShape(network.shapeOf(step.output),
                   "the intermediate of step " + std::to_string(index));
    if (!size.ok())
      return makeError(size.code(), size.message(), "; ",
                       describeCost(network, steps));
  }
  return {};
}
