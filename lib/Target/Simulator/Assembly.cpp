//===- Assembly.cpp - Inline PTX as calls of models -----------------------===//

#include "lib/Target/Simulator/Assembly.h"

#include "lib/Target/Simulator/Hooks.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace tensorc::sim;

namespace {
class Translator {
public:
  Translator(CallInst &call, Value *results, IRBuilder<> &builder)
      : call(call), results(results), builder(builder) {}

  bool storeTiedOperands(const InlineAsm &assembly);
  bool translate(StringRef text);

  SmallVector<ModelCall, 1> calls;

private:
  bool translateStatement(StringRef opcode, ArrayRef<StringRef> operands);
  bool addWgmma(StringRef opcode, ArrayRef<StringRef> operands);
  bool add(StringRef name, ArrayRef<StringRef> operands);
  /// Null for anything but an input, a number or a predicate that has been set.
  Value *valueOf(StringRef operand);

  CallInst &call;
  Value *results;
  IRBuilder<> &builder;
  unsigned outputs = 0;
  StringMap<Value *> predicates;
};
} // namespace

bool Translator::storeTiedOperands(const InlineAsm &assembly) {
  InlineAsm::ConstraintInfoVector constraints = assembly.ParseConstraints();
  outputs = count_if(constraints, [](const InlineAsm::ConstraintInfo &info) {
    return info.Type == InlineAsm::isOutput;
  });
  for (unsigned output = 0; output < outputs; ++output) {
    if (!constraints[output].hasMatchingInput())
      return false;
    builder.CreateStore(
        call.getArgOperand(constraints[output].MatchingInput - outputs),
        outputs == 1
            ? results
            : builder.CreateStructGEP(call.getType(), results, output));
  }
  return true;
}

Value *Translator::valueOf(StringRef operand) {
  bool isInput = operand.consume_front("$");
  int number = 0;
  if (operand.getAsInteger(10, number))
    return predicates.lookup(operand);
  if (!isInput)
    return ConstantInt::getSigned(builder.getInt32Ty(), number);
  unsigned input = number - outputs;
  return input < call.arg_size() ? call.getArgOperand(input) : nullptr;
}

bool Translator::add(StringRef name, ArrayRef<StringRef> operands) {
  ModelCall &added = calls.emplace_back(("llvm.nvvm." + name).str());
  for (StringRef operand : operands)
    added.operands.push_back(valueOf(operand));
  return findModel(added.name) && !is_contained(added.operands, nullptr);
}

static WgmmaType parseType(StringRef name) {
  return StringSwitch<WgmmaType>(name)
      .Case("f16", WgmmaType::F16)
      .Case("bf16", WgmmaType::Bf16)
      .Case("tf32", WgmmaType::Tf32)
      .Case("e4m3", WgmmaType::E4M3)
      .Case("e5m2", WgmmaType::E5M2)
      .Case("s8", WgmmaType::S8)
      .Default(WgmmaType::U8);
}

/// The operands are the accumulators, and then those of WgmmaSlot in its order.
bool Translator::addWgmma(StringRef opcode, ArrayRef<StringRef> operands) {
  static const Regex form(
      R"(^wgmma\.mma_async\.sync\.aligned\.m64n([0-9]+))"
      R"((k16\.f32\.(f16\.f16|bf16\.bf16)|k8\.f32\.tf32\.tf32|)"
      R"(k32\.f32(\.e4m3|\.e5m2){2}|k32(\.satfinite)?\.s32(\.[su]8){2}))"
      R"((\.satfinite)?$)");
  SmallVector<StringRef> groups;
  unsigned columns = 0;
  if (!form.match(opcode, &groups) || groups[1].getAsInteger(10, columns) ||
      columns % 8 != 0 || columns > kMaxWgmmaColumns ||
      columns != 2 * outputs || outputs == 0)
    return false;
  auto [front, typeB] = groups[2].rsplit('.');
  size_t given = groups[2].contains("s32")      ? kScaleA
                 : groups[2].starts_with("k16") ? kAccumulators
                                                : kTransposesA;
  // Four words of halves may stand in place of A's descriptor and
  // transposition.
  SmallVector<StringRef> rest(
      operands.drop_front(std::min<size_t>(outputs, operands.size())));
  SmallVector<Value *> wordsOfA;
  if (given == kAccumulators && rest.size() == given + 2) {
    for (StringRef word : ArrayRef(rest).take_front(kWgmmaWords))
      wordsOfA.push_back(valueOf(word));
    rest.erase(rest.begin(), rest.begin() + kWgmmaWords - 1);
    rest.insert(rest.begin() + kTransposesA, "0");
  }
  if (rest.size() != given || is_contained(wordsOfA, nullptr))
    return false;
  for (unsigned output = 0; output < outputs; ++output)
    if (operands[output] != "$" + utostr(output))
      return false;
  if (!add("wgmma.mma_async", rest))
    return false;

  SmallVector<Value *> &values = calls.back().operands;
  values[kAccumulates] = builder.CreateIsNotNull(values[kAccumulates]);
  values.resize(std::max<size_t>(given, kTransposesA), builder.getInt32(1));
  values.resize(kAccumulators, builder.getInt32(0));
  values.append(
      {results, builder.getInt32(columns),
       builder.getInt8(to_underlying(parseType(front.rsplit('.').second))),
       builder.getInt8(to_underlying(parseType(typeB))),
       builder.getInt1(opcode.contains("satfinite"))});
  values.append(wordsOfA);
  if (!wordsOfA.empty())
    values[kDescriptorA] = builder.getInt64(kInRegisters);
  return true;
}

bool Translator::translateStatement(StringRef opcode,
                                    ArrayRef<StringRef> operands) {
  if (opcode == ".reg")
    return true;
  if (opcode == "setp.ne.b32" && operands.size() == 3 && operands[2] == "0")
    return (predicates[operands[0]] = valueOf(operands[1])) != nullptr;
  if (opcode.starts_with("wgmma.mma_async"))
    return addWgmma(opcode, operands);
  if (opcode == "bar.arrive")
    return add("barrier.cta.arrive.aligned.count", operands);
  return opcode.starts_with("wgmma.") && add(opcode, operands);
}

bool Translator::translate(StringRef text) {
  // MLIR's loop around a wait, which the model does not need.
  static const Regex waitLoop(
      R"(mbarrier\.try_wait\.parity\.shared\.b64 P1, \[\$0\], \$1.*bra)");
  if (waitLoop.match(text))
    return call.getArgOperand(0)->getType()->isPointerTy() &&
           add("mbarrier.try.wait.parity.scope.cta.space.cta", {"$0", "$1"});

  for (StringRef statement : split(text, ';')) {
    SmallVector<StringRef> words;
    SplitString(statement, words, " \t\n,{}");
    if (!words.empty() &&
        !translateStatement(words.front(), ArrayRef(words).drop_front()))
      return false;
  }
  return true;
}

std::optional<SmallVector<ModelCall, 1>>
tensorc::sim::translateAssembly(CallInst &assembly, Value *results,
                                IRBuilder<> &builder) {
  const auto &code = *cast<InlineAsm>(assembly.getCalledOperand());
  Translator translator(assembly, results, builder);
  if (!translator.storeTiedOperands(code) ||
      !translator.translate(code.getAsmString()))
    return std::nullopt;
  return std::move(translator.calls);
}
