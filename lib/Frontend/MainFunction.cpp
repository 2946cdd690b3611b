//===- MainFunction.cpp - The module that a front end fills ---------------===//

#include "lib/Frontend/MainFunction.h"

#include "dialects/Tc/ElementTypes.h"
#include "dialects/Tc/TcOps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace tensorc;
using namespace tensorc::frontend;
namespace func = mlir::func;

mlir::RankedTensorType frontend::toTensorType(mlir::MLIRContext &context,
                                              DType dtype,
                                              llvm::ArrayRef<int64_t> shape) {
  return mlir::RankedTensorType::get(shape, tc::toMlirType(dtype, &context));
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

MainFunction::MainFunction(mlir::MLIRContext &context,
                           std::span<const TensorType> inputs,
                           std::span<const DType> scalars,
                           std::span<const TensorType> outputs)
    : builder(mlir::UnknownLoc::get(&context), &context),
      module(mlir::ModuleOp::create(builder.getLoc())) {
  context.loadDialect<func::FuncDialect, tc::TcDialect>();
  llvm::SmallVector<mlir::Type> arguments, results;
  for (const TensorType &type : inputs)
    arguments.push_back(toTensorType(context, type.dtype, type.shape));
  for (DType dtype : scalars)
    arguments.push_back(tc::toMlirType(dtype, &context));
  for (const TensorType &type : outputs)
    results.push_back(toTensorType(context, type.dtype, type.shape));

  builder.setInsertionPointToStart(module->getBody());
  auto function = func::FuncOp::create(
      builder, "main", builder.getFunctionType(arguments, results));
  auto describe = [&](const TensorType &type) {
    return layoutAttributes(builder, type);
  };
  auto layouts = llvm::map_to_vector(inputs, describe);
  layouts.resize(arguments.size());
  function.setAllArgAttrs(layouts);
  function.setAllResultAttrs(llvm::map_to_vector(outputs, describe));
  builder.setInsertionPointToStart(function.addEntryBlock());
}
