//===- EinsumProgram.cpp - From a call of einsum to a program -------------===//

#include "lib/Frontend/EinsumProgram.h"

#include "dialects/Tc/ElementTypes.h"
#include "dialects/Tc/TcOps.h"
#include "lib/Einsum/Steps.h"
#include "lib/Frontend/Accumulation.h"
#include "lib/Frontend/Promotion.h"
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

static Result<DType> chooseComputeType(std::span<const TensorType> operands,
                                       std::optional<DType> requested) {
  llvm::SmallVector<DType> dtypes;
  for (const TensorType &operand : operands)
    dtypes.push_back(operand.dtype);
  if (!requested)
    return frontend::promoteAsNumPy(dtypes);
  for (auto [index, dtype] : llvm::enumerate(dtypes))
    TC_TRY(checkConversion(dtype, "operand " + std::to_string(index),
                           *requested, "the type to compute in"));
  return *requested;
}

static Result<Analysis> analyze(const Expression &expression,
                                std::span<const TensorType> operands,
                                const EinsumOptions &options) {
  TC_TRY_LET(subscripts, notation::parseSubscripts(expression));
  llvm::SmallVector<notation::Shape> shapes;
  notation::Layouts layouts;
  for (const TensorType &operand : operands) {
    shapes.emplace_back(operand.shape);
    layouts.inputs.emplace_back(operand.strides);
  }
  TC_TRY_LET(network, notation::bindShapes(subscripts, shapes));
  TC_TRY_LET(dtype, chooseComputeType(operands, options.dtype));
  TC_TRY_LET(tree, notation::chooseOrder(network, options.optimize));
  return Analysis{network,
                  {dtype, network.shapeOf(network.output)},
                  notation::toPath(tree),
                  notation::planSteps(tree, layouts)};
}

Result<EinsumSummary> frontend::summarize(const Expression &expression,
                                          std::span<const TensorType> operands,
                                          const EinsumOptions &options) {
  TC_TRY_LET(analysis, analyze(expression, operands, options));
  const Network &network = analysis.network;
  EinsumSummary summary{analysis.result, analysis.path};
  for (const notation::Step &step : analysis.steps) {
    notation::Modes loops;
    for (const notation::Modes &input : step.inputs)
      loops.append(input);
    summary.steps.push_back({network.spell(step.inputs, step.output),
                             network.sizeOf(notation::toSet(loops)),
                             network.sizeOf(step.output)});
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

static mlir::RankedTensorType toTensorType(mlir::Builder &builder,
                                           const TensorType &type) {
  return mlir::RankedTensorType::get(
      type.shape, tc::toMlirType(type.dtype, builder.getContext()));
}

/// The attributes for whatever differs from the default layout.
static mlir::DictionaryAttr layoutAttributes(mlir::Builder &builder,
                                             const TensorType &type) {
  mlir::NamedAttrList attributes;
  if (!type.strides.empty())
    attributes.set(tc::TcDialect::kStrides,
                   builder.getDenseI64ArrayAttr(type.strides));
  // An empty tensor may have any address.
  if (type.alignment != TensorType().alignment &&
      !llvm::is_contained(type.shape, 0))
    attributes.set(tc::TcDialect::kAlignment,
                   builder.getI64IntegerAttr(type.alignment));
  return attributes.getDictionary(builder.getContext());
}

/// Declares @main, and moves the builder into its body.
static func::FuncOp createMain(mlir::ImplicitLocOpBuilder &builder,
                               std::span<const TensorType> operands,
                               const TensorType &output) {
  llvm::SmallVector<mlir::Type> types;
  llvm::SmallVector<mlir::DictionaryAttr> layouts;
  for (const TensorType &operand : operands) {
    types.push_back(toTensorType(builder, operand));
    layouts.push_back(layoutAttributes(builder, operand));
  }
  auto function = func::FuncOp::create(
      builder, "main",
      builder.getFunctionType(types, toTensorType(builder, output)));
  function.setAllArgAttrs(layouts);
  function.setResultAttrs(0, layoutAttributes(builder, output));
  builder.setInsertionPointToStart(function.addEntryBlock());
  return function;
}

Result<mlir::OwningOpRef<mlir::ModuleOp>>
frontend::buildEinsum(mlir::MLIRContext &context, const Expression &expression,
                      std::span<const TensorType> operands,
                      const std::optional<TensorType> &output,
                      const EinsumOptions &options) {
  TC_TRY_LET(analysis, analyze(expression, operands, options));
  const Network &network = analysis.network;
  const TensorType &result = output ? *output : analysis.result;
  TC_TRY(checkOutput(result, analysis.result));
  TC_TRY(notation::checkIntermediates(network, analysis.steps));

  context.loadDialect<func::FuncDialect, tc::TcDialect>();
  mlir::ImplicitLocOpBuilder builder(mlir::UnknownLoc::get(&context), &context);
  mlir::OwningOpRef<mlir::ModuleOp> module =
      mlir::ModuleOp::create(builder.getLoc());
  builder.setInsertionPointToStart(module->getBody());
  func::FuncOp function = createMain(builder, operands, result);
  mlir::Value einsum = tc::EinsumOp::create(
      builder, toTensorType(builder, result),
      network.spell(network.inputs, network.output), function.getArguments(),
      tc::toMlirType(analysis.result.dtype, &context),
      operands.size() > 2 ? analysis.path : ContractionPath());
  auto returnOp = func::ReturnOp::create(builder, einsum);
  if (options.accumulate)
    makeAccumulating(returnOp);
  return module;
}
