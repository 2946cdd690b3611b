//===- SparseEinsum.cpp - Preparing and running sparse einsums ------------===//

#include "tensorc/SparseEinsum.h"

#include "dialects/Tc/ElementTypes.h"
#include "dialects/Tc/TcOps.h"
#include "lib/Einsum/SparseOrder.h"
#include "lib/Frontend/MainFunction.h"
#include "lib/Frontend/Promotion.h"
#include "lib/Jit/Caches.h"
#include "lib/Jit/Targets.h"
#include "runtime/Errors.h"

#include "mlir/Dialect/SparseTensor/IR/SparseTensor.h"

using namespace tensorc;
using namespace tensorc::sparse;

static mlir::Type asSparse(mlir::Type tensor) {
  using namespace mlir::sparse_tensor;
  tensor.getContext()->loadDialect<SparseTensorDialect>();
  return mlir::cast<mlir::RankedTensorType>(tensor).cloneWithEncoding(
      SparseTensorEncodingAttr::get(
          tensor.getContext(), {LevelFormat::Dense, LevelFormat::Compressed}));
}

static Result<DType> chooseDType(std::span<const TensorType> types,
                                 const std::optional<TensorType> &output,
                                 const EinsumOptions &options) {
  DType promoted = frontend::promoteAsNumPy(
      llvm::map_to_vector(types, std::mem_fn(&TensorType::dtype)));
  DType dtype = options.dtype.value_or(promoted);
  for (auto [from, to] : {std::pair(promoted, dtype),
                          std::pair(dtype, output ? output->dtype : dtype)})
    if (frontend::isComplex(from) && !frontend::isComplex(to))
      return makeError(ErrorCode::InvalidType, "converting ", toString(from),
                       " to ", toString(to), " would lose the imaginary part");
  if (dtype < DType::F32 || dtype > DType::C128)
    return makeError(ErrorCode::InvalidType,
                     "a sparse einsum computes in f32, f64, c64 or c128, not ",
                     toString(dtype));
  return dtype;
}

static Result<jit::Program>
build(mlir::MLIRContext &context, const Expression &expression,
      std::span<const TensorType> types, llvm::ArrayRef<bool> areSparse,
      const std::optional<TensorType> &output, const EinsumOptions &options) {
  if (options.accumulate ||
      std::holds_alternative<ContractionPath>(options.optimize))
    return invalidArgument(
        "a sparse einsum takes no path, and does not accumulate");
  llvm::SmallVector<notation::Shape> shapes;
  for (auto [index, type] : llvm::enumerate(types)) {
    TC_TRY(runtime::validate(type, "operand " + std::to_string(index)));
    if (areSparse[index] && type.shape.size() != 2)
      return invalidArgument("operand ", index,
                             " is sparse, so it must have 2 axes, not ",
                             type.shape.size());
    shapes.emplace_back(type.shape);
  }
  TC_TRY_LET(subscripts, notation::parseSubscripts(expression));
  TC_TRY_LET(network, notation::bindShapes(subscripts, shapes));
  TC_TRY_LET(order, notation::orderSparse(network, areSparse));
  TC_TRY_LET(dtype, chooseDType(types, output, options));
  std::vector<int64_t> shape = network.shapeOf(network.output);
  TensorType result = output.value_or(TensorType{dtype, shape});
  TC_TRY(runtime::validateOutput(result, "the output"));
  if (result.shape != shape)
    return invalidArgument(
        "the output has the shape ", notation::formatTuple(result.shape),
        ", but the einsum gives ", notation::formatTuple(shape));

  frontend::MainFunction main(context, types, /*scalars=*/{}, {&result, 1});
  for (auto [argument, isSparse] : llvm::zip_equal(main.arguments(), areSparse))
    if (isSparse)
      mlir::Value(argument).setType(asSparse(argument.getType()));
  mlir::Type resultType = frontend::toTensorType(context, result.dtype, shape);
  if (order.isSparse() && !output)
    resultType = asSparse(resultType);
  (*main.module->getOps<mlir::func::FuncOp>().begin())
      .setType(main.builder.getFunctionType(main.arguments().getTypes(),
                                            resultType));
  mlir::Value einsum = tc::EinsumOp::create(
      main.builder, mlir::cast<mlir::RankedTensorType>(resultType),
      network.spell(network.inputs, network.output), main.arguments(),
      tc::toMlirType(dtype, &context));
  mlir::func::ReturnOp::create(main.builder, einsum);
  return std::move(main.module);
}

static Result<Plan> prepareOn(std::optional<Device> device,
                              const Expression &expression,
                              std::span<const OperandType> operands,
                              const std::optional<TensorType> &output,
                              const EinsumOptions &options) {
  std::vector<TensorType> types;
  llvm::SmallVector<bool> areSparse;
  std::string kinds = "sparse einsum of ";
  types.reserve(operands.size());
  for (const auto &[type, isSparse] : operands) {
    types.push_back(isSparse ? TensorType{type.dtype, type.shape} : type);
    areSparse.push_back(isSparse);
    kinds += isSparse ? 's' : 'd';
  }
  TC_TRY_LET(resolved, jit::resolveTarget(options.compile, device));
  resolved.shareAcrossSizes = false;
  // The key of the dense einsum stands for a program's text.
  jit::ProgramKey dense(expression, std::span<const TensorType>(types),
                        output ? &*output : nullptr, options, resolved);
  return jit::findOrCompile({dense.bytes(), kinds, resolved}, resolved,
                            [&](mlir::MLIRContext &context) {
                              return build(context, expression, types,
                                           areSparse, output, options);
                            });
}

Result<Plan> sparse::prepareEinsum(const Expression &expression,
                                   std::span<const OperandType> operands,
                                   const std::optional<TensorType> &output,
                                   const EinsumOptions &options) {
  return prepareOn(std::nullopt, expression, operands, output, options);
}

static Result<std::vector<Matrix>>
runEinsum(const Expression &expression, std::span<const Operand> operands,
          std::span<const TensorView> outputs, const EinsumOptions &options,
          const RunOptions &run) {
  std::vector<OperandType> types;
  std::vector<Matrix> matrices;
  std::vector<TensorView> inputs;
  Device device;
  for (const Operand &operand : operands) {
    if (const auto *matrix = std::get_if<Matrix>(&operand)) {
      const View &a = matrices.emplace_back(*matrix).view();
      types.push_back({{a.dtype, {a.shape[0], a.shape[1]}}, true});
      device = a.device;
    } else {
      types.push_back(
          {inputs.emplace_back(std::get<TensorView>(operand)).type()});
      device = inputs.back().device;
    }
  }
  TC_TRY_LET(plan, prepareOn(device, expression, types,
                             outputs.empty() ? std::nullopt
                                             : std::optional(outputs[0].type()),
                             options));
  if (plan.outputs().size() != outputs.size())
    return invalidArgument("the result is a dense ",
                           toString(plan.outputs()[0]),
                           ", so the einsum needs an output");
  return sparse::run(plan, matrices, inputs, {}, outputs, run);
}

Status sparse::einsum(const Expression &expression,
                      std::span<const Operand> operands,
                      const TensorView &output, const EinsumOptions &options,
                      const RunOptions &run) {
  return runEinsum(expression, operands, {&output, 1}, options, run).status();
}

Result<Matrix> sparse::einsum(const Expression &expression,
                              std::span<const Operand> operands,
                              const EinsumOptions &options,
                              const RunOptions &run) {
  TC_TRY_LET(results, runEinsum(expression, operands, {}, options, run));
  return results.front();
}
