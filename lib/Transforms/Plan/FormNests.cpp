//===- FormNests.cpp - From tensors to nests on buffers -------------------===//
//
// Legality.h says what can be compiled, Grouping.h which ops share a kernel,
// and Fusion.h what that kernel computes. This file gives tensors their memory.
//
//===----------------------------------------------------------------------===//

#include "dialects/Plan/Buffers.h"
#include "dialects/Tc/CallOp.h"
#include "dialects/Tile/TileOps.h"
#include "lib/Transforms/Plan/Calls.h"
#include "lib/Transforms/Plan/Fusion.h"
#include "lib/Transforms/Plan/Grouping.h"
#include "lib/Transforms/Plan/HoistViews.h"
#include "lib/Transforms/Plan/Legality.h"
#include "lib/Transforms/Plan/Passes.h"
#include "lib/Transforms/Plan/Views.h"
#include "runtime/LaunchPlan.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace tensorc::plan;
using linalg::LinalgOp;
using tensorc::SizeList;
using tensorc::tc::CallOp;
using tensorc::tc::TcDialect;

namespace tensorc {
#define GEN_PASS_DEF_FORMNESTS
#include "lib/Transforms/Plan/Passes.h.inc"
} // namespace tensorc

static Access accessWhole(Value buffer, const SizeList &strides,
                          unsigned alignment) {
  auto type = cast<MemRefType>(buffer.getType());
  return {.buffer = buffer,
          .element = type.getElementType(),
          .strides = strides,
          .alignment = alignment};
}

namespace {
/// Builds buffer arguments and nests after the tensor arguments and the ops of
/// a function, and then erases those.
class FunctionRewriter {
public:
  explicit FunctionRewriter(func::FuncOp function)
      : function(function), body(function.front()),
        builder(body.getTerminator()) {}

  void rewrite();

private:
  Access addArgument(Type tensor, DictionaryAttr attributes, Location location,
                     bool isOutput);
  void addInput(BlockArgument input);
  Access addOutput(OpOperand &returned);
  Access allocate(Value tensor);
  Access buildIota(tensorc::tc::IotaOp op);
  Access getOwnBuffer(Value tensor);
  Access getBuffer(Value tensor);
  void buildCopy(Value tensor, const Access &source, const Access &destination);
  void copy(Value tensor, Access destination);
  void noteStores(const Group &group);
  void buildCall(CallOp call);
  void eraseTensors();

  func::FuncOp function;
  Block &body;
  OpBuilder builder;
  /// The tensors that the groups write.
  DenseSet<Value> stored;
  /// For a destination that a call may overwrite, the result that it becomes.
  DenseMap<Value, Value> successors;
  DenseMap<Value, Access> buffers;
  SmallVector<DictionaryAttr> argumentAttributes;
};

struct FormNests : tensorc::impl::FormNestsBase<FormNests> {
  void runOnOperation() override {
    for (Operation &op : getOperation().getOps()) {
      if (isa<tensorc::tile::KernelOp>(op))
        continue;
      auto function = dyn_cast<func::FuncOp>(op);
      if (!function)
        op.emitOpError("cannot be compiled: a module may hold only func.func "
                       "and tile.kernel");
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
  for (auto [from, to] :
       {std::pair(TcDialect::kUnsigned, kUnsignedAttr),
        std::pair(TcDialect::kAlignment, kAlignmentAttr),
        std::pair(TcDialect::kOldResult, kOldOutputAttr),
        std::pair(tensorc::tc::kFormulasAttr, tensorc::tc::kFormulasAttr)})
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
  MemRefType type = getBufferType(tensor, attributes);
  auto sizes = BufferSizes::fromFormulas(
      type, kept.get(tensorc::tc::kFormulasAttr), function);
  return accessWhole(body.addArgument(type, location), sizes.strides,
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

Access FunctionRewriter::allocate(Value tensor) {
  SizeList shape = getSizes(tensor);
  Value buffer = allocateBuffer(builder, tensor.getLoc(),
                                getElementTypeOrSelf(tensor), shape);
  return accessWhole(buffer, shape.rowMajorStrides(),
                     tensorc::runtime::kWorkspaceAlignment);
}

Access FunctionRewriter::buildIota(tensorc::tc::IotaOp op) {
  SizeList shape = getSizes(op), strides(shape.size(), 0);
  tensorc::Size count = 1;
  for (int64_t axis : llvm::reverse(op.getAxes())) {
    strides[axis] = count;
    count *= shape[axis];
  }
  auto type = MemRefType::get({count.typical()}, builder.getI64Type());
  return accessWhole(IotaOp::create(builder, op.getLoc(), type), strides,
                     kDefaultAlignment);
}

/// A tensor that serves only as the background of another, or that a call may
/// overwrite, is computed in that one's buffer. Any other without a buffer gets
/// a new one.
Access FunctionRewriter::getOwnBuffer(Value tensor) {
  SmallVector<Value> sharing = {tensor};
  while (!buffers.contains(sharing.back())) {
    Value last = sharing.back();
    OpOperand *use = last.hasOneUse() ? &*last.use_begin() : nullptr;
    if (auto iota = last.getDefiningOp<tensorc::tc::IotaOp>())
      buffers[last] = buildIota(iota);
    else if (Value successor = successors.lookup(last))
      sharing.push_back(successor);
    else if (use && isBackground(*use) && !isLoaded(*use))
      sharing.push_back(cast<LinalgOp>(use->getOwner()).getTiedOpResult(use));
    else
      buffers[last] = allocate(last);
  }
  Access buffer = buffers.lookup(sharing.back());
  for (Value shared : sharing)
    buffers[shared] = buffer;
  return buffer;
}

/// A view that no group stores lies in the buffer of its operand, or else in a
/// row-major copy of that.
Access FunctionRewriter::getBuffer(Value tensor) {
  SmallVector<Operation *> views;
  while (!buffers.contains(tensor) && !stored.contains(tensor) &&
         isView(tensor.getDefiningOp())) {
    views.push_back(tensor.getDefiningOp());
    tensor = views.back()->getOperand(0);
  }
  Access buffer = getOwnBuffer(tensor);
  for (Operation *view : llvm::reverse(views)) {
    std::optional<Access> viewed = applyView(view, buffer);
    if (!viewed) {
      Access dense = allocate(view->getOperand(0));
      buildCopy(view->getOperand(0), buffer, dense);
      viewed = applyView(view, dense);
    }
    buffers[view->getResult(0)] = buffer = *viewed;
  }
  return buffer;
}

void FunctionRewriter::buildCopy(Value tensor, const Access &source,
                                 const Access &destination) {
  SizeList shape = getSizes(tensor);
  Nest{.extents = shape,
       .parallelModes = static_cast<unsigned>(shape.size()),
       .extras = {source},
       .outputs = {destination}}
      .build(builder, tensor.getLoc());
}

/// Moves `tensor` and `destination` back through the reshapes that give the
/// tensor, as far as strides allow, so that no reshape needs a copy of its own.
static void undoReshapes(Value &tensor, Access &destination) {
  while (auto op = tensor.getDefiningOp<tensorc::tc::ReshapeOp>()) {
    std::optional<Access> undone =
        reshape(destination, getSizes(op), getSizes(op.getInput()));
    if (!undone)
      return;
    tensor = op.getInput();
    destination = *undone;
  }
}

/// Does nothing if `tensor` is there already, or has no defined elements.
void FunctionRewriter::copy(Value tensor, Access destination) {
  undoReshapes(tensor, destination);
  if (tensor.getDefiningOp<tensor::EmptyOp>())
    return;
  Access source = getBuffer(tensor);
  if (source.buffer != destination.buffer)
    buildCopy(tensor, source, destination);
}

/// Adds the argument for a result, and has the result computed there if it can.
Access FunctionRewriter::addOutput(OpOperand &returned) {
  Value tensor = returned.get();
  Access output = addArgument(
      tensor.getType(), function.getResultAttrDict(returned.getOperandNumber()),
      returned.getOwner()->getLoc(), /*isOutput=*/true);
  Access destination = output;
  undoReshapes(tensor, destination);
  if (stored.contains(tensor))
    buffers.try_emplace(tensor, destination);
  return output;
}

void FunctionRewriter::noteStores(const Group &group) {
  stored.insert_range(llvm::make_first_range(group.outputs));
  auto call = dyn_cast<CallOp>(group.getRoot());
  if (!call)
    return;
  for (OpResult result : call.getResults())
    if (Value old = call.getDestination(result);
        stored.contains(old) && llvm::is_contained(group.dying, old))
      successors[old] = result;
}

/// A tensor that the kernel cannot take as it lies goes by way of a copy.
void FunctionRewriter::buildCall(CallOp call) {
  SmallVector<Value> arguments(call.getArguments());
  SmallVector<Access> written;
  for (auto [position, argument] : llvm::enumerate(arguments)) {
    if (!isa<RankedTensorType>(argument.getType()))
      continue;
    Value result = call.getResultOf(position);
    Access buffer = getBuffer(result ? result : argument);
    if (!isWholeRowMajorBuffer(buffer, getSizes(argument)))
      buffer = allocate(argument);
    copy(argument, buffer);
    if (result)
      written.push_back(buffer);
    argument = buffer.buffer;
  }
  buildLaunch(builder, call, arguments);
  for (auto [result, buffer] : llvm::zip_equal(call.getResults(), written))
    if (Access home = getBuffer(result); home.buffer != buffer.buffer)
      buildCopy(result, buffer, home);
}

void FunctionRewriter::eraseTensors() {
  body.getTerminator()->setOperands({});
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (llvm::any_of(op.getResultTypes(), llvm::IsaPred<TensorType>) ||
        isa<CallOp>(op) ||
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
  expandUnitReshapes(body);
  hoistViews(body, buffers);
  std::vector<Group> groups = formGroups(body);
  for (const Group &group : groups)
    noteStores(group);
  Operation *returnOp = body.getTerminator();
  SmallVector<Access> outputs;
  for (OpOperand &returned : returnOp->getOpOperands())
    outputs.push_back(addOutput(returned));

  for (const Group &group : groups) {
    if (auto call = dyn_cast<CallOp>(group.getRoot())) {
      buildCall(call);
      continue;
    }
    if (auto root = dyn_cast<LinalgOp>(group.getRoot()))
      for (OpOperand &init : root.getDpsInitsMutable())
        if (isBackground(init))
          copy(init.get(), getBuffer(root.getTiedOpResult(&init)));
    fuseGroup(builder, group, [&](Value tensor) { return getBuffer(tensor); });
  }
  for (auto [result, output] :
       llvm::zip_equal(returnOp->getOperands(), outputs))
    copy(result, output);
  eraseTensors();
}
