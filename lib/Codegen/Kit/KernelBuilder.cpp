//===- KernelBuilder.cpp - Integers and control flow of kernels -----------===//

#include "lib/Codegen/Kit/KernelBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;

Index::Index(KernelBuilder &builder, Value value)
    : builder(&builder), type(value.getType()), varying(value) {}

Index::Index(KernelBuilder &builder, Type type, int64_t constant)
    : builder(&builder), type(type), constant(constant) {}

template <typename Op>
Index Index::apply(int64_t operand) const {
  return {*builder,
          builder->binary<Op>(value(), builder->constant(type, operand))};
}

Index Index::operator+(const Index &other) const {
  Index sum = *this + other.constant;
  if (!varying)
    sum.varying = other.varying;
  else if (other.varying)
    sum.varying = builder->binary<arith::AddIOp>(varying, other.varying);
  return sum;
}

Index Index::operator+(int64_t other) const {
  Index sum = *this;
  sum.constant += other;
  return sum;
}

Index Index::operator*(int64_t factor) const {
  if (!varying || factor == 0)
    return {*builder, type, constant * factor};
  if (factor == 1)
    return *this;
  return Index(*builder, varying).apply<arith::MulIOp>(factor) +
         constant * factor;
}

Index Index::operator/(int64_t divisor) const {
  if (!varying)
    return {*builder, type, constant / divisor};
  return divisor == 1 ? *this : apply<arith::DivUIOp>(divisor);
}

Index Index::operator%(int64_t divisor) const {
  if (!varying || divisor == 1)
    return {*builder, type, constant % divisor};
  return apply<arith::RemUIOp>(divisor);
}

Index Index::operator^(const Index &other) const {
  return {*builder, builder->binary<arith::XOrIOp>(value(), other.value())};
}

Index Index::min(int64_t limit) const {
  if (!varying)
    return {*builder, type, std::min(constant, limit)};
  return apply<arith::MinUIOp>(limit);
}

Index Index::widenedTo(Type wider) const {
  if (!varying)
    return {*builder, wider, constant};
  return Index(*builder, builder->convert<arith::ExtSIOp>(wider, varying)) +
         constant;
}

Value Index::operator<(int64_t limit) const {
  if (!varying)
    return constant < limit ? Value() : builder->zero(builder->getI1Type());
  Value bound = builder->constant(type, limit - constant);
  return builder->reuse<arith::CmpIOp>({}, varying, bound, [&] {
    return arith::CmpIOp::create(*builder, arith::CmpIPredicate::slt, varying,
                                 bound);
  });
}

Index Index::operator+(const Size &other) const {
  if (other.isStatic())
    return *this + other.typical();
  return *this + Index(*builder, builder->size(other));
}

Index Index::operator*(const Size &factor) const {
  if (factor.isStatic())
    return *this * factor.typical();
  Index product(*builder, type, 0);
  if (varying)
    product = {*builder,
               builder->binary<arith::MulIOp>(varying, builder->size(factor))};
  if (constant == 0)
    return product;
  return product + Index(*builder, builder->size(factor)) * constant;
}

/// The host works out a reciprocal, since a GPU has no instruction to divide.
Index Index::operator/(const Size &divisor) const {
  if (divisor.isStatic())
    return *this / divisor.typical();
  Value doubled = (*this * 2).value();
  Value reciprocal = builder->size(divisor.reciprocal());
  Value high =
      builder->reuse<arith::MulUIExtendedOp>({}, doubled, reciprocal, [&] {
        return arith::MulUIExtendedOp::create(*builder, doubled, reciprocal)
            .getHigh();
      });
  return {*builder,
          builder->binary<arith::ShRUIOp>(high, builder->size(divisor.log()))};
}

Index Index::operator%(const Size &divisor) const {
  if (divisor.isStatic())
    return *this % divisor.typical();
  return *this + *this / divisor * -divisor;
}

Index Index::min(const Size &limit) const {
  if (limit.isStatic())
    return min(limit.typical());
  return {*builder,
          builder->binary<arith::MinSIOp>(value(), builder->size(limit))};
}

Value Index::operator<(const Size &limit) const {
  if (limit.isStatic())
    return *this < limit.typical();
  Value own = value(), bound = builder->size(limit);
  return builder->reuse<arith::CmpIOp>({}, own, bound, [&] {
    return arith::CmpIOp::create(*builder, arith::CmpIPredicate::slt, own,
                                 bound);
  });
}

Value Index::value() const {
  if (varying && constant == 0)
    return varying;
  Value addend = builder->constant(type, constant);
  return varying ? builder->binary<arith::AddIOp>(varying, addend) : addend;
}

KernelBuilder::KernelBuilder(Location location, Block *body, unsigned trailing)
    : ImplicitLocOpBuilder(location, body, body->end()), entry(body),
      trailing(trailing) {}

Value KernelBuilder::size(const Size &size) {
  if (size.isStatic())
    return constant(getI64Type(), size.typical());
  unsigned end = entry->getNumArguments() - trailing;
  if (const Size *known = llvm::find(sizes, size); known != sizes.end())
    return entry->getArgument(end - (sizes.end() - known));
  sizes.push_back(size);
  (void)cast<FunctionOpInterface>(entry->getParentOp())
      .insertArgument(end, getI64Type(), {}, getLoc());
  return entry->getArgument(end);
}

Value KernelBuilder::constant(Type type, int64_t value) {
  TypedAttr attribute = getIntegerAttr(
      type, APInt(64, value).trunc(type.getIntOrFloatBitWidth()));
  Value &result = constants[attribute];
  if (!result) {
    InsertionGuard guard(*this);
    setInsertionPointToStart(entry);
    result = arith::ConstantOp::create(*this, attribute);
  }
  return result;
}

Value KernelBuilder::zero(Type type) {
  if (isa<IntegerType>(type))
    return constant(type, 0);
  return reuse<arith::ConstantOp>(type, {}, {}, [&]() -> Value {
    if (isa<LLVM::LLVMPointerType>(type))
      return LLVM::ZeroOp::create(*this, type);
    auto complexType = dyn_cast<ComplexType>(type);
    if (!complexType)
      return arith::ConstantOp::create(*this, getZeroAttr(type));
    Attribute part = getZeroAttr(complexType.getElementType());
    return complex::ConstantOp::create(*this, type, getArrayAttr({part, part}));
  });
}

Value KernelBuilder::both(Value a, Value b) {
  if (!a || !b)
    return a ? a : b;
  return binary<arith::AndIOp>(a, b);
}

Value KernelBuilder::select(Value condition, Value ifTrue, Value ifFalse) {
  if (!condition)
    return ifTrue;
  return arith::SelectOp::create(*this, condition, ifTrue, ifFalse);
}

Values KernelBuilder::select(Value condition, const Values &ifTrue,
                             const Values &ifFalse) {
  Values selected;
  for (auto [first, second] : llvm::zip_equal(ifTrue, ifFalse))
    selected.push_back(select(condition, first, second));
  return selected;
}

void KernelBuilder::ifThen(Value condition, function_ref<void()> body) {
  if (!condition)
    return body();
  auto branch = scf::IfOp::create(*this, condition, /*withElseRegion=*/false);
  InsertionGuard guard(*this);
  setInsertionPoint(branch.thenYield());
  body();
}

void KernelBuilder::ifElse(Value condition, function_ref<void()> body,
                           function_ref<void()> otherwise) {
  if (!condition)
    return body();
  auto branch = scf::IfOp::create(*this, condition, /*withElseRegion=*/true);
  InsertionGuard guard(*this);
  setInsertionPoint(branch.thenYield());
  body();
  setInsertionPoint(branch.elseYield());
  otherwise();
}

Value KernelBuilder::orZero(Value condition, Type type,
                            function_ref<Value()> compute) {
  if (!condition)
    return compute();
  Value otherwise = zero(type);
  auto branch =
      scf::IfOp::create(*this, type, condition, /*withElseRegion=*/true);
  InsertionGuard guard(*this);
  setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(*this, compute());
  setInsertionPointToEnd(branch.elseBlock());
  scf::YieldOp::create(*this, otherwise);
  return branch.getResult(0);
}

Values KernelBuilder::loop(Index begin, const Size &end, int64_t step,
                           ValueRange carried,
                           function_ref<Values(Index, Values)> body) {
  if (!begin.varyingPart() && end.isStatic() &&
      begin.constantPart() + step >= end.typical())
    return begin.constantPart() < end.typical() ? body(begin, carried)
                                                : Values(carried);

  Value first = begin.value();
  auto forOp = scf::ForOp::create(
      *this, first,
      end.isStatic() ? constant(first.getType(), end.typical()) : size(end),
      constant(first.getType(), step), carried,
      [](OpBuilder &, Location, Value, ValueRange) {});
  if (!mayUnroll) {
    auto unroll = LLVM::LoopUnrollAttr::get(getContext(), getBoolAttr(true), {},
                                            {}, {}, {}, {}, {});
    forOp->setAttr("loop_annotation",
                   LLVM::LoopAnnotationAttr::get(getContext(), {}, {}, {},
                                                 unroll, {}, {}, {}, {}, {}, {},
                                                 {}, {}, {}, {}, {}));
  }
  InsertionGuard guard(*this);
  setInsertionPointToEnd(forOp.getBody());
  Values next = body(Index(*this, forOp.getInductionVar()),
                     Values(ValueRange(forOp.getRegionIterArgs())));
  scf::YieldOp::create(*this, next);
  return forOp.getResults();
}

void KernelBuilder::loop(Index begin, const Size &end, int64_t step,
                         function_ref<void(Index)> body) {
  loop(begin, end, step, {}, [&](Index index, const Values &) {
    body(index);
    return Values();
  });
}

KernelBuilder::Tuples
KernelBuilder::loopOverTuples(Index begin, const Size &end, int64_t step,
                              const Tuples &carried,
                              function_ref<Tuples(Index, Tuples)> body) {
  auto flatten = [](const Tuples &tuples) {
    Values flat;
    for (const Values &tuple : tuples)
      flat.append(tuple);
    return flat;
  };
  auto regroup = [&](const Values &flat) {
    Tuples tuples = carried;
    const Value *next = flat.begin();
    for (Values &tuple : tuples)
      for (Value &value : tuple)
        value = *next++;
    return tuples;
  };
  return regroup(loop(begin, end, step, flatten(carried),
                      [&](Index index, const Values &flat) {
                        return flatten(body(index, regroup(flat)));
                      }));
}

Index KernelBuilder::hoistTo(Block *block, function_ref<Index()> create) {
  InsertionGuard guard(*this);
  if (getInsertionBlock() != block)
    setInsertionPoint(
        block->findAncestorOpInBlock(*getInsertionBlock()->getParentOp()));
  return create();
}
