//===- EinsumProgram.cpp - From a call of einsum to a program -------------===//

#include "lib/Frontend/EinsumProgram.h"

#include "dialects/Tc/ElementTypes.h"
#include "dialects/Tc/TcOps.h"
#include "lib/Einsum/Steps.h"
#include "lib/Frontend/Accumulation.h"
#include "lib/Frontend/MainFunction.h"
#include "lib/Frontend/Promotion.h"
#include "lib/Transforms/Tc/StepBuilder.h"
#include "runtime/Errors.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace tensorc;
namespace func = mlir::func;
using notation::formatTuple;
using notation::Network;

namespace {
/// An einsum that has been checked and ordered.
struct Analysis {
  Network network;
  /// Row-major, in the type computed in.
  TensorType result;
  ContractionPath path;
  std::vector<notation::Step> steps;
};
} // namespace

static Status checkConversion(DType from, std::string_view source, DType to,
                              std::string_view destination) {
  if (!frontend::isComplex(from) || frontend::isComplex(to))
    return {};
  return makeError(ErrorCode::InvalidType, source, " is ", toString(from),
                   " but ", destination, " is ", toString(to),
                   ", which would lose the imaginary part");
}

/// NumPy's promotion, except that arithmetic whose only floats have eight bits
/// gives f32.
static DType promoteOperands(const Network &network,
                             llvm::ArrayRef<DType> dtypes) {
  bool onlyMoves = dtypes.size() == 1 && notation::toSet(network.inputs[0]) ==
                                             notation::toSet(network.output);
  auto isWiderFloat = [](DType dtype) {
    return frontend::categoryOf(dtype) >= frontend::Category::Real &&
           !frontend::isFp8(dtype);
  };
  llvm::SmallVector<DType> promoted(dtypes);
  if (!onlyMoves && llvm::any_of(dtypes, frontend::isFp8) &&
      llvm::none_of(dtypes, isWiderFloat))
    promoted.push_back(DType::F32);
  return frontend::promoteAsNumPy(promoted);
}

static Result<DType> chooseComputeType(const Network &network,
                                       std::span<const TensorType> operands,
                                       std::optional<DType> requested) {
  llvm::SmallVector<DType> dtypes;
  for (const TensorType &operand : operands)
    dtypes.push_back(operand.dtype);
  if (!requested)
    return promoteOperands(network, dtypes);
  for (auto [index, dtype] : llvm::enumerate(dtypes))
    TC_TRY(checkConversion(dtype, "operand " + std::to_string(index),
                           *requested, "the type to compute in"));
  return *requested;
}

/// The order of the products takes a dynamic extent for 128, or for less where
/// so many would make the einsum look infeasible.
static void assumeTypicalExtents(Network &network) {
  if (int64_t dynamic = llvm::count(network.extents, kDynamic))
    std::ranges::replace(network.extents, kDynamic,
                         1 << std::clamp<int64_t>(35 / dynamic, 1, 7));
}

static Result<Analysis> analyze(const Expression &expression,
                                std::span<const TensorType> operands,
                                const EinsumOptions &options) {
  const auto *optimize = std::get_if<Optimize>(&options.optimize);
  if (optimize && (*optimize < Optimize::Auto || *optimize > Optimize::Search))
    return invalidArgument("there is no way to optimize with the number ",
                           static_cast<int>(*optimize));
  TC_TRY_LET(subscripts, notation::parseSubscripts(expression));
  llvm::SmallVector<notation::Shape> shapes;
  notation::Layouts layouts;
  for (const TensorType &operand : operands) {
    shapes.emplace_back(operand.shape);
    layouts.inputs.emplace_back(operand.strides);
  }
  TC_TRY_LET(network, notation::bindShapes(subscripts, shapes));
  TC_TRY_LET(dtype, chooseComputeType(network, operands, options.dtype));
  TensorType result = {dtype, network.shapeOf(network.output)};
  assumeTypicalExtents(network);
  TC_TRY_LET(tree,
             notation::chooseOrder(network, options.optimize, options.search));
  return Analysis{network, result, notation::toPath(tree),
                  notation::planSteps(tree, layouts)};
}

static Status checkFeasible(const Analysis &analysis) {
  TC_TRY(notation::checkIntermediates(analysis.network, analysis.steps));
  return notation::checkCost(analysis.network, analysis.steps);
}

Result<EinsumSummary> frontend::summarize(const Expression &expression,
                                          std::span<const TensorType> operands,
                                          const EinsumOptions &options) {
  TC_TRY_LET(analysis, analyze(expression, operands, options));
  const Network &network = analysis.network;
  EinsumSummary summary{analysis.result, analysis.path};
  summary.isTooCostly = !checkFeasible(analysis).ok();
  double live = 0;
  for (const notation::Step &step : analysis.steps) {
    double size = network.sizeOf(step.output);
    if (&step != &analysis.steps.back())
      live += size;
    summary.steps.push_back({network.spell(step.inputs, step.output),
                             network.sizeOf(notation::loopsOf(step)),
                             size,
                             {step.operands.begin(), step.operands.end()},
                             live});
    for (unsigned tensor : step.operands)
      if (tensor >= operands.size())
        live = std::max(
            0.0, live - summary.steps[tensor - operands.size()].resultElements);
  }
  return summary;
}

static Status checkOutput(const TensorType &output, const TensorType &result) {
  if (output.shape != result.shape)
    return invalidArgument("the output has the shape ",
                           formatTuple(output.shape), ", but the einsum gives ",
                           formatTuple(result.shape));
  return checkConversion(result.dtype, "the result", output.dtype,
                         "the output");
}

Result<frontend::BoundEinsum>
frontend::bindEinsum(const Expression &expression,
                     std::span<const TensorType> operands,
                     const EinsumOptions &options) {
  TC_TRY_LET(analysis, analyze(expression, operands, options));
  const Network &network = analysis.network;
  TC_TRY(checkFeasible(analysis));
  return BoundEinsum{network.spell(network.inputs, network.output),
                     operands.size() > 2 ? analysis.path : ContractionPath(),
                     analysis.result};
}

Result<mlir::OwningOpRef<mlir::ModuleOp>>
frontend::buildEinsum(mlir::MLIRContext &context, const Expression &expression,
                      std::span<const TensorType> operands,
                      const std::optional<TensorType> &output,
                      const EinsumOptions &options) {
  TC_TRY_LET(bound, bindEinsum(expression, operands, options));
  const TensorType &result = output ? *output : bound.result;
  TC_TRY(checkOutput(result, bound.result));

  MainFunction main(context, operands, /*scalars=*/{}, {&result, 1});
  mlir::Value einsum = tc::EinsumOp::create(
      main.builder, toTensorType(context, result.dtype, result.shape),
      bound.subscripts, main.arguments(),
      tc::toMlirType(bound.result.dtype, &context), bound.path);
  if (const auto *optimize = std::get_if<Optimize>(&options.optimize);
      optimize && *optimize != Optimize::LeftToRight && !bound.path.empty())
    einsum.getDefiningOp()->setAttr(tc::kMayReorderAttr,
                                    main.builder.getUnitAttr());
  auto returnOp = func::ReturnOp::create(main.builder, einsum);
  if (options.accumulate)
    makeAccumulating(returnOp);
  return std::move(main.module);
}
