//===- LowerSparse.cpp - Cutting a function at its sparse steps -----------===//
//
// Each dense op goes into the last stage that can hold it, where it has the
// most readers to fuse with. runtime/Sparse/Program.h shows the result.
//
//===----------------------------------------------------------------------===//

#include "dialects/Tc/CallOp.h"
#include "dialects/Tc/ElementTypes.h"

#include "lib/Transforms/Tc/Passes.h"
#include "lib/Transforms/Tc/SparseEinsum.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"

namespace tensorc {
#define GEN_PASS_DEF_LOWERSPARSE
#include "lib/Transforms/Tc/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;
using func::FuncOp;
using runtime::SparseProgram;
using tc::isSparse;

static bool touchesSparse(Operation *op) {
  return llvm::any_of(op->getOperandTypes(), isSparse) ||
         llvm::any_of(op->getResultTypes(), isSparse);
}

static bool hasSparse(FuncOp function) {
  return llvm::any_of(function.getArgumentTypes(), isSparse) ||
         llvm::any_of(function.getOps(),
                      [](Operation &op) { return touchesSparse(&op); });
}

static LogicalResult checkValue(Value value) {
  Type type = value.getType(), element = getElementTypeOrSelf(type);
  auto error = [&] { return emitError(value.getLoc()); };
  auto shaped = dyn_cast<ShapedType>(type);
  if (!tc::toDType(element) ||
      (shaped && !(isa<RankedTensorType>(type) && shaped.hasStaticShape())))
    return error() << "a function with sparse tensors holds only tensors of "
                      "static shape and scalars, not "
                   << type;
  if (isSparse(type) && !tc::formatOf(type))
    return error() << "a sparse tensor must be a CSR, CSC or COO matrix, not "
                   << type;
  if (isSparse(type) && !element.isF32() && !element.isF64() &&
      !isa<ComplexType>(element))
    return error() << "a sparse tensor holds f32, f64 or complex numbers, not "
                   << element;
  return success();
}

/// Stages hold only what the results need, but a call must always run.
static LogicalResult checkCalls(Block &body) {
  DenseSet<Operation *> needed = {body.getTerminator()};
  for (Operation &op : llvm::reverse(body)) {
    if (llvm::any_of(op.getUsers(),
                     [&](Operation *user) { return needed.contains(user); }))
      needed.insert(&op);
    else if (isa<tc::CallOp>(op))
      return op.emitOpError(
          "must contribute to a result, in a function with sparse tensors");
  }
  return success();
}

static LogicalResult checkFunction(FuncOp function) {
  for (BlockArgument argument : function.getArguments()) {
    NamedAttrList attributes(function.getArgAttrDict(argument.getArgNumber()));
    if (attributes.get(tc::TcDialect::kOldResult))
      return emitError(
          argument.getLoc(),
          "a function with sparse tensors cannot read an old result");
    if (isSparse(argument.getType()) && !attributes.empty())
      return emitError(argument.getLoc(), "a sparse tensor takes no layout");
    if (failed(checkValue(argument)))
      return failure();
  }
  for (Operation &op : function.front()) {
    if (touchesSparse(&op) && !isa<tc::EinsumOp, func::ReturnOp>(op))
      return op.emitOpError(
          "cannot be compiled on sparse tensors; only tc.einsum can");
    if (!op.hasTrait<OpTrait::ConstantLike>() &&
        llvm::any_of(op.getResults(),
                     [](Value result) { return failed(checkValue(result)); }))
      return failure();
  }
  return success();
}

namespace {
class Cutter {
public:
  Cutter(FuncOp function,
         const DenseMap<Operation *, SparseProgram::Step> &steps,
         SymbolTable &symbols)
      : function(function), steps(steps), symbols(symbols),
        returnOp(function.front().getTerminator()) {}

  void run();

private:
  /// The ops of a stage, and the values that it reads from earlier ones.
  struct Stage {
    DenseSet<Operation *> ops;
    SetVector<Value> inputs;
  };

  int64_t define(Value value);
  std::vector<int64_t> numbersOf(ValueRange values) const;
  DictionaryAttr layoutOf(Value value);
  Stage collect(ValueRange wanted) const;
  FuncOp outline(const Stage &stage, ValueRange inputs, ValueRange results);
  void computeDense(ValueRange wanted);
  void emptyFunction();

  FuncOp function;
  const DenseMap<Operation *, SparseProgram::Step> &steps;
  SymbolTable &symbols;
  Operation *returnOp;
  SparseProgram program;
  int stages = 0;
  DenseMap<Value, int64_t> numbers;
};
} // namespace

int64_t Cutter::define(Value value) {
  Type type = value.getType();
  SparseProgram::Value entry{SparseProgram::Value::Scalar,
                             {*tc::toDType(getElementTypeOrSelf(type))}};
  if (auto tensor = dyn_cast<RankedTensorType>(type)) {
    entry.kind = tc::formatOf(type).value_or(SparseProgram::Value::Dense);
    entry.type.shape = tensor.getShape();
  }
  program.values.push_back(entry);
  return numbers[value] = std::ssize(program.values) - 1;
}

std::vector<int64_t> Cutter::numbersOf(ValueRange values) const {
  auto found =
      llvm::map_range(values, [&](Value value) { return numbers.at(value); });
  return {found.begin(), found.end()};
}

/// An argument or a result keeps its own, and any other tensor is row-major.
DictionaryAttr Cutter::layoutOf(Value value) {
  DictionaryAttr layout;
  if (auto argument = dyn_cast<BlockArgument>(value))
    layout = function.getArgAttrDict(argument.getArgNumber());
  for (OpOperand &use : value.getUses())
    if (use.getOwner() == returnOp)
      layout = function.getResultAttrDict(use.getOperandNumber());
  return layout ? layout : DictionaryAttr::get(function.getContext());
}

Cutter::Stage Cutter::collect(ValueRange wanted) const {
  Stage stage;
  SmallVector<Value> pending = llvm::filter_to_vector(
      wanted, [&](Value value) { return !numbers.contains(value); });
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    Operation *op = value.getDefiningOp();
    if (numbers.contains(value)) {
      stage.inputs.insert(value);
    } else if (stage.ops.insert(op).second) {
      llvm::append_range(pending, op->getOperands());
      visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand *use) {
        pending.push_back(use->get());
      });
    }
  }
  return stage;
}

FuncOp Cutter::outline(const Stage &stage, ValueRange inputs,
                       ValueRange results) {
  OpBuilder builder(function.getContext());
  auto kernels = FuncOp::create(
      builder, function.getLoc(),
      function.getName().str() + runtime::kStageSeparator +
          std::to_string(stages++),
      builder.getFunctionType(inputs.getTypes(), results.getTypes()));

  auto layouts = [&](ValueRange values) {
    return llvm::map_to_vector(values,
                               [&](Value value) { return layoutOf(value); });
  };
  kernels.setAllArgAttrs(layouts(inputs));
  kernels.setAllResultAttrs(layouts(results));
  symbols.insert(kernels);

  builder.setInsertionPointToStart(kernels.addEntryBlock());
  IRMapping mapping;
  mapping.map(inputs, kernels.getArguments());
  for (Operation &op : function.front())
    if (stage.ops.contains(&op))
      builder.clone(op, mapping);
  func::ReturnOp::create(builder, returnOp->getLoc(),
                         llvm::map_to_vector(results, [&](Value result) {
                           return mapping.lookup(result);
                         }));
  return kernels;
}

/// Adds a stage for those of the values that no step gives yet.
void Cutter::computeDense(ValueRange wanted) {
  Stage stage = collect(wanted);
  if (stage.ops.empty())
    return;
  // Constants, which alone give scalars, are repeated in each stage instead.
  SmallVector<Value> results;
  for (Operation &op : function.front())
    for (Value result : op.getResults())
      if (stage.ops.contains(&op) && isa<RankedTensorType>(result.getType()) &&
          llvm::any_of(result.getUsers(), [&](Operation *user) {
            return !stage.ops.contains(user);
          }))
        results.push_back(result);
  SmallVector<Value> inputs(stage.inputs.getArrayRef());
  std::ranges::stable_partition(inputs, [](Value input) {
    return isa<RankedTensorType>(input.getType());
  });

  SparseProgram::Step step{SparseProgram::Step::Stage, numbersOf(inputs)};
  step.stage = outline(stage, inputs, results).getName();
  for (Value result : results)
    step.results.push_back(define(result));
  program.steps.push_back(std::move(step));
}

/// What is left declares the dense operands, for the later passes to translate.
void Cutter::emptyFunction() {
  BitVector arguments, results;
  for (Type type : function.getArgumentTypes())
    arguments.push_back(isSparse(type));
  for (Type type : function.getResultTypes())
    results.push_back(isSparse(type));
  Block &body = function.front();
  body.dropAllReferences();
  body.clear();
  (void)function.eraseArguments(arguments);
  (void)function.eraseResults(results);

  auto builder = ImplicitLocOpBuilder::atBlockEnd(function.getLoc(), &body);
  SmallVector<Value> empties;
  for (Type type : function.getResultTypes())
    empties.push_back(tensor::EmptyOp::create(builder, type, ValueRange()));
  func::ReturnOp::create(builder, empties);
}

void Cutter::run() {
  for (Value argument : function.getArguments())
    define(argument);
  program.arguments = function.getNumArguments();
  for (Operation &op : function.front()) {
    auto found = steps.find(&op);
    if (found == steps.end())
      continue;
    computeDense(op.getOperands());
    SparseProgram::Step step = found->second;
    step.operands = numbersOf(op.getOperands());
    step.results = {define(op.getResult(0))};
    program.steps.push_back(std::move(step));
  }
  computeDense(returnOp->getOperands());
  program.results = numbersOf(returnOp->getOperands());
  emptyFunction();
  std::vector<std::string> lines = program.print();
  function->setAttr(
      tc::TcDialect::kSteps,
      Builder(function).getStrArrayAttr(llvm::to_vector_of<StringRef>(lines)));
}

static LogicalResult lower(FuncOp function, SymbolTable &symbols) {
  if (failed(checkFunction(function)) || failed(checkCalls(function.front())))
    return failure();
  for (Type type : function.getResultTypes())
    if (!isa<RankedTensorType>(type))
      return function.emitError("a result must be a tensor, not ") << type;
  tc::SparseRewriter rewriter(function);
  for (tc::EinsumOp op : llvm::to_vector(function.getOps<tc::EinsumOp>()))
    if (touchesSparse(op) && failed(rewriter.rewrite(op)))
      return failure();
  rewriter.separateResults();
  Cutter(function, rewriter.steps, symbols).run();
  return success();
}

namespace {
struct LowerSparse : tensorc::impl::LowerSparseBase<LowerSparse> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (FuncOp function : llvm::to_vector(getOperation().getOps<FuncOp>()))
      if (function.getBody().hasOneBlock() && hasSparse(function) &&
          failed(lower(function, symbols)))
        return signalPassFailure();
  }
};
} // namespace
