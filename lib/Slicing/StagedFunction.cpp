//===- StagedFunction.cpp - Moving a function's work into stages ----------===//

#include "lib/Slicing/StagedFunction.h"

#include "dialects/Plan/Buffers.h"
#include "dialects/Tc/CallOp.h"
#include "dialects/Tc/ElementTypes.h"
#include "dialects/Tc/TcOps.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::slicing;
using runtime::KernelArgument;
using tc::TcDialect;

static SmallVector<int64_t> rowMajorStrides(RankedTensorType type) {
  return computeSuffixProduct(type.getShape());
}

static Place placeOfOperand(KernelArgument argument, Type type,
                            const NamedAttrList &attributes) {
  auto tensor = cast<RankedTensorType>(type);
  Place place{
      {argument}, tensor, rowMajorStrides(tensor), plan::kDefaultAlignment};
  if (auto strides = dyn_cast_if_present<DenseI64ArrayAttr>(
          attributes.get(TcDialect::kStrides)))
    place.strides.assign(strides.asArrayRef());
  if (Attribute alignment = attributes.get(TcDialect::kAlignment))
    place.alignment = cast<IntegerAttr>(alignment).getInt();
  return place;
}

StagedFunction::StagedFunction(func::FuncOp function)
    : function(function), symbols(function->getParentOp()) {
  // The hidden inputs are numbered last.
  for (bool hidden : {false, true}) {
    for (BlockArgument argument : function.getArguments()) {
      NamedAttrList attributes =
          function.getArgAttrDict(argument.getArgNumber());
      if (bool(attributes.get(TcDialect::kOldResult)) != hidden)
        continue;
      if (isa<RankedTensorType>(argument.getType()))
        places.try_emplace(
            argument, placeOfOperand({KernelArgument::Input, places.size()},
                                     argument.getType(), attributes));
      else
        scalars.try_emplace(argument, scalars.size());
    }
  }
  for (OpOperand &result : function.front().getTerminator()->getOpOperands())
    places.try_emplace(result.get(), placeOfResult(result.getOperandNumber()));
}

Place StagedFunction::placeOfResult(unsigned position) {
  return placeOfOperand({KernelArgument::Output, position},
                        function.getResultTypes()[position],
                        function.getResultAttrDict(position));
}

Place StagedFunction::reserve(RankedTensorType type) {
  int64_t offset = llvm::alignTo(reservedBytes, runtime::kWorkspaceAlignment);
  int64_t bytes = type.getNumElements() *
                  plan::getElementBytes(tc::toSignless(type.getElementType()));
  reservedBytes = offset + bytes;
  return {{{KernelArgument::Workspace, offset, bytes}},
          type,
          rowMajorStrides(type),
          runtime::kWorkspaceAlignment};
}

Place StagedFunction::placeOf(Value tensor) {
  auto [found, isNew] = places.try_emplace(tensor);
  if (isNew)
    found->second = reserve(cast<RankedTensorType>(tensor.getType()));
  return found->second;
}

void StagedFunction::addSection(runtime::Section loops,
                                std::string description) {
  sections.push_back({std::move(loops), std::move(description)});
}

/// Each stage that needs a scalar or an empty tensor makes its own.
static bool isRemade(Operation *op) {
  if (isa<tc::CallOp>(op))
    return false;
  return isa<tensor::EmptyOp>(op) ||
         llvm::none_of(op->getResultTypes(), llvm::IsaPred<RankedTensorType>);
}

void StagedFunction::addOps(ArrayRef<Operation *> ops) {
  if (llvm::all_of(ops, isRemade))
    return;
  addSection();
  Stage stage(*this);
  DenseSet<Operation *> own(llvm::from_range, ops);
  for (Operation *op : ops) {
    if (isRemade(op))
      continue;
    stage.clone(op);
    for (Value result : op->getResults())
      if (!llvm::all_of(result.getUsers(),
                        [&](Operation *user) { return own.contains(user); }))
        stage.write(stage.known.lookup(result), placeOf(result));
  }
}

void StagedFunction::addCopies() {
  for (OpOperand &result : function.front().getTerminator()->getOpOperands()) {
    Place from = placeOf(result.get());
    const KernelArgument &buffer = from.binding.argument;
    if (buffer.kind == KernelArgument::Output &&
        buffer.index == result.getOperandNumber())
      continue;
    addSection();
    Stage stage(*this);
    stage.write(stage.read(from), placeOfResult(result.getOperandNumber()));
  }
}

int64_t StagedFunction::finish(bool isDivisible) {
  auto b =
      ImplicitLocOpBuilder::atBlockBegin(function.getLoc(), &function.front());
  for (const plan::SectionCalls &section : sections)
    for (const plan::StageCall &call : section.calls)
      call.callee->setAttr(plan::kReservedAttr,
                           b.getI64IntegerAttr(llvm::alignTo(
                               reservedBytes, runtime::kWorkspaceAlignment)));
  plan::setSections(function, sections, isDivisible);

  Block &body = function.front();
  body.dropAllReferences();
  body.clear();
  b.setInsertionPointToEnd(&body);
  SmallVector<Value> nothing;
  for (Type type : function.getResultTypes())
    nothing.push_back(tensor::EmptyOp::create(b, type, ValueRange()));
  func::ReturnOp::create(b, nothing);
  return reservedBytes;
}

Stage::Stage(StagedFunction &whole, runtime::SliceStage::Role role,
             uint64_t shortLoops)
    : builder(whole.function.getLoc(), whole.function.getContext()),
      whole(whole), call{.role = role, .shortLoops = shortLoops} {
  call.callee =
      func::FuncOp::create(builder, (whole.function.getName() + ".stage").str(),
                           builder.getFunctionType({}, {}));
  call.callee.setPrivate();
  whole.symbols.insert(call.callee, Block::iterator(whole.function));
  builder.setInsertionPointToEnd(call.callee.addEntryBlock());
}

Stage::~Stage() {
  func::ReturnOp::create(builder, results);
  func::FuncOp callee = call.callee;
  callee.setFunctionType(builder.getFunctionType(
      callee.front().getArgumentTypes(), ValueRange(results).getTypes()));
  callee.setAllArgAttrs(argumentAttributes);
  callee.setAllResultAttrs(resultAttributes);
  whole.sections.back().calls.push_back(std::move(call));
}

static DictionaryAttr describeLayout(Builder &b, const Place &place) {
  return b.getDictionaryAttr(
      {{TcDialect::kStrides, b.getDenseI64ArrayAttr(place.strides)},
       {TcDialect::kAlignment, b.getI64IntegerAttr(place.alignment)}});
}

Value Stage::addArgument(Type type, DictionaryAttr attributes) {
  argumentAttributes.push_back(attributes);
  return call.callee.front().addArgument(type, builder.getLoc());
}

Value Stage::read(const Place &place) {
  call.inputs.push_back(place.binding);
  return addArgument(place.type, describeLayout(builder, place));
}

void Stage::write(Value tensor, const Place &place) {
  call.outputs.push_back(place.binding);
  results.push_back(tensor);
  resultAttributes.push_back(describeLayout(builder, place));
}

void Stage::import(Value value) {
  if (known.contains(value))
    return;
  if (Operation *op = value.getDefiningOp(); op && isRemade(op)) {
    clone(op);
  } else if (isa<RankedTensorType>(value.getType())) {
    known.map(value, read(whole.placeOf(value)));
  } else {
    call.scalars.push_back(
        {{KernelArgument::Scalar, whole.scalars.lookup(value)}});
    known.map(value,
              addArgument(value.getType(), builder.getDictionaryAttr({})));
  }
}

Operation *Stage::clone(Operation *op) {
  SetVector<Value> needed(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), needed);
  for (Value value : needed)
    import(value);
  return builder.clone(*op, known);
}
