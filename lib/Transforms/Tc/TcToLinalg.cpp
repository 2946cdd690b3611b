//===- TcToLinalg.cpp - From the tc dialect to signless linalg ------------===//

#include "dialects/Tc/ElementTypes.h"
#include "dialects/Tc/Formulas.h"
#include "lib/Transforms/Tc/Lowering.h"
#include "lib/Transforms/Tc/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tensorc {
#define GEN_PASS_DEF_TCTOLINALG
#include "lib/Transforms/Tc/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;
using tc::EinsumOp;

/// Keeps the order of the products for whoever explains the plan.
static void recordSteps(func::FuncOp function) {
  Builder builder(function);
  SmallVector<Attribute> steps;
  function.walk([&](EinsumOp op) {
    auto shapes = llvm::map_range(op.getInputs().getTypes(), [&](Type type) {
      SmallVector<int64_t> shape;
      for (const Size &extent :
           tc::resolveExtents(cast<ShapedType>(type).getShape(), op))
        shape.push_back(extent.isStatic() ? extent.typical() : kDynamic);
      return notation::formatTuple(shape);
    });
    steps.push_back(builder.getStringAttr(op.getSubscripts() + " of " +
                                          llvm::join(shapes, " and ")));
  });
  if (!steps.empty())
    function->setAttr(tc::TcDialect::kSteps, builder.getArrayAttr(steps));
}

static void markUnsigned(func::FuncOp function) {
  MLIRContext *context = function.getContext();
  auto mark = [&](TypeRange types, SmallVector<DictionaryAttr> &all) {
    for (auto [type, dictionary] : llvm::zip_equal(types, all)) {
      NamedAttrList attributes = dictionary;
      if (getElementTypeOrSelf(type).isUnsignedInteger())
        attributes.set(tc::TcDialect::kUnsigned, UnitAttr::get(context));
      dictionary = attributes.getDictionary(context);
    }
  };
  SmallVector<DictionaryAttr> arguments, results;
  function.getAllArgAttrs(arguments);
  function.getAllResultAttrs(results);
  mark(function.getArgumentTypes(), arguments);
  mark(function.getResultTypes(), results);
  function.setAllArgAttrs(arguments);
  function.setAllResultAttrs(results);
}

static void makeSignless(ModuleOp module) {
  AttrTypeReplacer replacer;
  replacer.addReplacement(
      [](IntegerType type) { return tc::toSignless(type); });
  module.walk([&](func::FuncOp function) {
    markUnsigned(function);
    function.setType(
        cast<FunctionType>(replacer.replace(function.getFunctionType())));
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/false,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

static void lower(Operation *op,
                  const DenseMap<Operation *, tc::EinsumTypes> &einsumTypes) {
  auto replaceWith = [&](ValueRange results) {
    op->replaceAllUsesWith(results);
    op->erase();
  };
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](EinsumOp einsum) {
        replaceWith(tc::lowerToLinalg(einsum, einsumTypes.at(op)));
      })
      .Case<tc::PointwiseOp, tc::ReduceOp, tc::TransposeOp, tc::BroadcastOp>(
          [&](auto other) { replaceWith(tc::lowerToLinalg(other)); });
}

namespace {
struct TcToLinalg : tensorc::impl::TcToLinalgBase<TcToLinalg> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    DenseMap<Operation *, tc::EinsumTypes> einsumTypes;
    module.walk([&](EinsumOp op) { einsumTypes.try_emplace(op, op); });
    module.walk(recordSteps);
    makeSignless(module);
    module.walk([&](Operation *op) { lower(op, einsumTypes); });
  }
};
} // namespace
