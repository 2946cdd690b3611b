//===- MemoryAssembly.cpp - Inline ld, st, atom and red -------------------===//

#include "lib/Target/Simulator/MemoryAssembly.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace {
/// The assembly's operands are an address and then the values, in order.
class Access {
public:
  Access(CallInst &call, IRBuilder<> &builder, unsigned bits)
      : call(call), builder(builder), word(builder.getIntNTy(bits)) {}

  Instruction *load();
  Instruction *store();
  Instruction *compareAndSwap();
  Instruction *update(StringRef operation, char type);
  Instruction *addVector();

private:
  /// Blocks run one after another, and a block's threads on one of the host's.
  static constexpr AtomicOrdering kOrdering = AtomicOrdering::Monotonic;

  Type *floatType() {
    return word->isIntegerTy(16)   ? builder.getHalfTy()
           : word->isIntegerTy(32) ? builder.getFloatTy()
                                   : builder.getDoubleTy();
  }
  Value *operand(unsigned index) { return call.getArgOperand(index); }
  Align alignmentOf(unsigned words) {
    return Align(words * word->getBitWidth() / 8);
  }

  CallInst &call;
  IRBuilder<> &builder;
  IntegerType *word;
};
} // namespace

Instruction *Access::load() {
  auto *fields = dyn_cast<StructType>(call.getType());
  unsigned count = fields ? fields->getNumElements() : 1;
  LoadInst *load = builder.CreateAlignedLoad(
      fields ? ArrayType::get(word, count) : cast<Type>(word), operand(0),
      alignmentOf(count));
  Value *result = fields ? PoisonValue::get(fields)
                         : builder.CreateZExt(load, call.getType());
  for (unsigned field = 0; fields && field < count; ++field)
    result = builder.CreateInsertValue(
        result, builder.CreateExtractValue(load, field), field);
  call.replaceAllUsesWith(result);
  return load;
}

Instruction *Access::store() {
  unsigned count = call.arg_size() - 1;
  Value *words = PoisonValue::get(ArrayType::get(word, count));
  for (unsigned index = 0; index < count; ++index)
    words = builder.CreateInsertValue(
        words, builder.CreateTrunc(operand(index + 1), word), index);
  return builder.CreateAlignedStore(words, operand(0), alignmentOf(count));
}

Instruction *Access::compareAndSwap() {
  Instruction *swap = builder.CreateAtomicCmpXchg(
      operand(0), operand(1), operand(2), alignmentOf(1), kOrdering, kOrdering);
  call.replaceAllUsesWith(builder.CreateExtractValue(swap, 0));
  return swap;
}

Instruction *Access::update(StringRef operation, char type) {
  using Rmw = AtomicRMWInst;
  Rmw::BinOp kind = StringSwitch<Rmw::BinOp>(operation)
                        .Case("min", type == 's' ? Rmw::Min : Rmw::UMin)
                        .Case("max", type == 's' ? Rmw::Max : Rmw::UMax)
                        .Case("and", Rmw::And)
                        .Case("or", Rmw::Or)
                        .Case("xor", Rmw::Xor)
                        .Case("exch", Rmw::Xchg)
                        .Default(type == 'f' ? Rmw::FAdd : Rmw::Add);
  Value *value = operand(1);
  if (type == 'f')
    value = builder.CreateBitCast(value, floatType());
  Instruction *update = builder.CreateAtomicRMW(kind, operand(0), value,
                                                alignmentOf(1), kOrdering);
  if (!call.use_empty())
    call.replaceAllUsesWith(builder.CreateBitCast(update, word));
  return update;
}

/// With no use of the old values. Gives a load of the whole vector, for the
/// checks, and then adds each element.
Instruction *Access::addVector() {
  unsigned count = call.arg_size() - 1;
  Instruction *whole = builder.CreateAlignedLoad(
      ArrayType::get(word, count), operand(0), alignmentOf(count));
  for (unsigned index = 0; index < count; ++index)
    builder.CreateAtomicRMW(
        AtomicRMWInst::FAdd,
        builder.CreateConstGEP1_32(word, operand(0), index),
        builder.CreateBitCast(operand(index + 1), floatType()), alignmentOf(1),
        kOrdering);
  return whole;
}

Instruction *tensorc::sim::replaceMemoryAssembly(CallInst &assembly,
                                                 IRBuilder<> &builder) {
  static const Regex form(
      R"(^(ld|st|atom|red)\.[a-z_.]*(global|shared)\.)"
      R"((c[ags]|w[bt]|L1::evict_[a-z]+|add|min|max|and|or|xor|exch|cas))"
      R"((\.noftz)?(\.v[248])?\.([bsuf])(8|16|32|64) [^;]*;$)");
  enum Group { Opcode = 1, Operation = 3, Vector = 5, TypeLetter, Bits };
  SmallVector<StringRef> groups;
  unsigned bits = 0;
  if (!form.match(cast<InlineAsm>(assembly.getCalledOperand())->getAsmString(),
                  &groups) ||
      groups[Bits].getAsInteger(10, bits))
    return nullptr;

  Access access(assembly, builder, bits);
  Instruction *replacement =
      groups[Opcode] == "ld"    ? access.load()
      : groups[Opcode] == "st"  ? access.store()
      : !groups[Vector].empty() ? access.addVector()
      : groups[Operation] == "cas"
          ? access.compareAndSwap()
          : access.update(groups[Operation], groups[TypeLetter].front());
  assembly.eraseFromParent();
  return replacement;
}
