//===- FormNests.cpp - From tensors to nests on buffers -------------------===//
//
// Legality.h says what can be compiled, Grouping.h which ops share a kernel,
// and Fusion.h what that kernel computes. This file gives tensors their memory.
//
//===----------------------------------------------------------------------===//

#include "dialects/Plan/Buffers.h"
#include "dialects/Tc/TcOps.h"
#include "lib/Transforms/Plan/Fusion.h"
#include "lib/Transforms/Plan/Legality.h"
#include "lib/Transforms/Plan/Passes.h"
#include "runtime/LaunchPlan.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace tensorc::plan;
using linalg::LinalgOp;
using tensorc::tc::TcDialect;

namespace tensorc {
#define GEN_PASS_DEF_FORMNESTS
#include "lib/Transforms/Plan/Passes.h.inc"
} // namespace tensorc

static Access accessWhole(Value buffer, unsigned alignment) {
  auto type = cast<MemRefType>(buffer.getType());
  return {.buffer = buffer,
          .element = type.getElementType(),
          .strides = PerMode(getStrides(type)),
          .alignment = alignment};
}

namespace {
/// Builds buffer arguments and nests after the tensor arguments and the ops of
/// a function, and then erases those.
class FunctionRewriter {
public:
  explicit FunctionRewriter(func::FuncOp function)
      : function(function), body(function.front()),
        builder(body.getTerminator()), grouping(body) {}

  void rewrite();

private:
  Access addArgument(Type tensor, DictionaryAttr attributes, Location location,
                     bool isOutput);
  void addInput(BlockArgument input);
  Access getBuffer(Value tensor);
  void copy(Value tensor, const Access &destination, Location location);
  void eraseTensors();

  func::FuncOp function;
  Block &body;
  OpBuilder builder;
  Grouping grouping;
  DenseMap<Value, Access> buffers;
  SmallVector<DictionaryAttr> argumentAttributes;
};

struct FormNests : tensorc::impl::FormNestsBase<FormNests> {
  void runOnOperation() override {
    for (Operation &op : getOperation().getOps()) {
      auto function = dyn_cast<func::FuncOp>(op);
      if (!function)
        op.emitOpError("cannot be compiled: a module may hold only func.func");
      if (function && succeeded(checkLegality(function)))
        FunctionRewriter(function).rewrite();
      else
        signalPassFailure();
    }
  }
};
} // namespace

/// The tc dialect's attributes under their names in a function of nests.
static NamedAttrList translateAttributes(DictionaryAttr attributes) {
  NamedAttrList given(attributes), kept;
  for (auto [from, to] : {std::pair(TcDialect::kUnsigned, kUnsignedAttr),
                          std::pair(TcDialect::kAlignment, kAlignmentAttr),
                          std::pair(TcDialect::kOldResult, kOldOutputAttr)})
    if (Attribute value = given.get(from))
      kept.set(to, value);
  return kept;
}

Access FunctionRewriter::addArgument(Type tensor, DictionaryAttr attributes,
                                     Location location, bool isOutput) {
  NamedAttrList kept = translateAttributes(attributes);
  if (isOutput)
    kept.set(kOutputAttr, builder.getUnitAttr());
  argumentAttributes.push_back(kept.getDictionary(builder.getContext()));
  auto bytes = cast_if_present<IntegerAttr>(kept.get(kAlignmentAttr));
  return accessWhole(
      body.addArgument(getBufferType(tensor, attributes), location),
      bytes ? bytes.getInt() : kDefaultAlignment);
}

void FunctionRewriter::addInput(BlockArgument input) {
  DictionaryAttr attributes = function.getArgAttrDict(input.getArgNumber());
  if (isa<RankedTensorType>(input.getType())) {
    buffers[input] = addArgument(input.getType(), attributes, input.getLoc(),
                                 /*isOutput=*/false);
    return;
  }
  input.replaceAllUsesWith(body.addArgument(input.getType(), input.getLoc()));
  argumentAttributes.push_back(
      translateAttributes(attributes).getDictionary(builder.getContext()));
}

/// A tensor that serves only as the background of another is computed in that
/// one's buffer. Any other without a buffer gets a new one.
Access FunctionRewriter::getBuffer(Value tensor) {
  SmallVector<Value> sharing = {tensor};
  while (!buffers.contains(sharing.back())) {
    Value last = sharing.back();
    ArrayRef<OpOperand *> readers = grouping.getReaders(last);
    if (readers.size() == 1 && isBackground(*readers[0]) &&
        !isLoaded(*readers[0])) {
      sharing.push_back(
          cast<LinalgOp>(readers[0]->getOwner()).getTiedOpResult(readers[0]));
      continue;
    }
    Value alloc = memref::AllocOp::create(builder, last.getLoc(),
                                          getBufferType(last.getType()));
    buffers[last] = accessWhole(alloc, tensorc::runtime::kWorkspaceAlignment);
  }
  Access buffer = buffers.lookup(sharing.back());
  for (Value shared : sharing)
    buffers[shared] = buffer;
  return buffer;
}

/// Does nothing if `tensor` is there already, or has no defined elements.
void FunctionRewriter::copy(Value tensor, const Access &destination,
                            Location location) {
  if (tensor.getDefiningOp<tensor::EmptyOp>())
    return;
  Access source = getBuffer(tensor);
  if (source.buffer == destination.buffer)
    return;
  PerMode shape(cast<ShapedType>(tensor.getType()).getShape());
  Nest{.extents = shape,
       .parallelModes = static_cast<unsigned>(shape.size()),
       .extras = {source},
       .outputs = {destination}}
      .build(builder, location);
}

void FunctionRewriter::eraseTensors() {
  body.getTerminator()->setOperands({});
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (isa<LinalgOp, tensor::EmptyOp>(op) ||
        (op.hasTrait<OpTrait::ConstantLike>() && op.use_empty()))
      op.erase();
  body.eraseArguments(0, function.getNumArguments());
  function.removeResAttrsAttr();
  function.setFunctionType(
      builder.getFunctionType(body.getArgumentTypes(), {}));
  function.setAllArgAttrs(argumentAttributes);
}

void FunctionRewriter::rewrite() {
  for (unsigned index = 0; index < function.getNumArguments(); ++index)
    addInput(body.getArgument(index));
  Operation *returnOp = body.getTerminator();
  SmallVector<Access> outputs;
  for (auto [index, result] : llvm::enumerate(returnOp->getOperands())) {
    outputs.push_back(addArgument(result.getType(),
                                  function.getResultAttrDict(index),
                                  returnOp->getLoc(), /*isOutput=*/true));
    buffers.try_emplace(result, outputs.back());
  }

  for (const Group &group : grouping.getGroups()) {
    LinalgOp last = group.back();
    for (OpOperand &init : last.getDpsInitsMutable())
      if (isBackground(init))
        copy(init.get(), getBuffer(last.getTiedOpResult(&init)), last.getLoc());
    fuseGroup(builder, group, [&](Value tensor) { return getBuffer(tensor); });
  }
  for (auto [result, output] :
       llvm::zip_equal(returnOp->getOperands(), outputs))
    copy(result, output, returnOp->getLoc());
  eraseTensors();
}
