//===- MemoryInstruction.cpp - Accesses that LLVM cannot express ----------===//

#include "lib/Codegen/Kit/MemoryInstruction.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;

Value codegen::toBits(KernelBuilder &b, Value value) {
  Type type = value.getType();
  if (isa<LLVM::LLVMPointerType>(type))
    return b.convert<LLVM::PtrToIntOp>(b.getI64Type(), value);
  return b.convert<arith::BitcastOp>(
      b.getIntegerType(type.getIntOrFloatBitWidth()), value);
}

Value codegen::fromBits(KernelBuilder &b, Value bits, Type type) {
  if (isa<LLVM::LLVMPointerType>(type))
    return b.convert<LLVM::IntToPtrOp>(type, bits);
  return b.convert<arith::BitcastOp>(type, bits);
}

/// As in "$1, $2".
static std::string listRegisters(unsigned first, unsigned count,
                                 bool isVector) {
  SmallVector<std::string> names;
  for (unsigned number : llvm::seq(first, first + count))
    names.push_back("$" + std::to_string(number));
  std::string list = llvm::join(names, ", ");
  return isVector ? "{" + list + "}" : list;
}

/// PTX has no registers of 8 bits.
static Type registerType(Type word) {
  return word.isInteger(8) ? IntegerType::get(word.getContext(), 16) : word;
}

static std::string constraintOf(Type word) {
  return word.isInteger(64) ? "l" : word.isInteger(32) ? "r" : "h";
}

Values codegen::emitMemoryInstruction(KernelBuilder &b, StringRef opcode,
                                      StringRef suffix, Type word,
                                      unsigned results, Value address,
                                      ValueRange operands) {
  bool isShared =
      cast<LLVM::LLVMPointerType>(address.getType()).getAddressSpace() ==
      static_cast<unsigned>(NVVM::NVVMMemorySpace::Shared);
  bool isVector = suffix.contains(".v");
  SmallVector<std::string> lists = {
      listRegisters(0, results, isVector && results > 0),
      "[$" + std::to_string(results) + "]",
      listRegisters(results + 1, operands.size(),
                    isVector && !operands.empty())};
  llvm::erase(lists, "");
  std::string text = llvm::formatv(
      "{0}.{1}.{2}{3} {4};", opcode, isShared ? "shared" : "global", suffix,
      word.getIntOrFloatBitWidth(), llvm::join(lists, ", "));

  SmallVector<std::string> constraints(results, "=" + constraintOf(word));
  constraints.push_back(isShared ? "r" : "l");
  constraints.append(operands.size(), constraintOf(word));
  constraints.push_back("~{memory}");

  Type held = registerType(word);
  Values inputs = {address};
  for (Value operand : operands)
    inputs.push_back(b.convert<arith::ExtUIOp>(held, operand));
  SmallVector<Type> types(results, held);
  if (results > 1)
    types = {LLVM::LLVMStructType::getLiteral(b.getContext(), types)};
  Value all = LLVM::InlineAsmOp::create(
                  b, types, inputs, text, llvm::join(constraints, ","),
                  /*has_side_effects=*/true, /*is_align_stack=*/false,
                  LLVM::tailcallkind::TailCallKind::None, /*asm_dialect=*/{},
                  /*operand_attrs=*/{})
                  .getRes();
  Values words;
  for (int64_t field = 0; field < results; ++field)
    words.push_back(b.convert<arith::TruncIOp>(
        word, results > 1 ? LLVM::ExtractValueOp::create(b, all, field) : all));
  return words;
}

/// The registers that carry a value of `type`.
static VectorType wordsOf(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  int64_t part = getElementTypeOrSelf(type).getIntOrFloatBitWidth();
  int64_t whole = part * (vector ? vector.getNumElements() : 1);
  int64_t word = std::max(part, std::min<int64_t>(whole, 32));
  return VectorType::get(whole / word,
                         IntegerType::get(type.getContext(), word));
}

static std::string suffixOf(StringRef policy, VectorType words) {
  int64_t count = words.getNumElements();
  return (count > 1 ? policy + ".v" + Twine(count) + ".b" : policy + ".b")
      .str();
}

Value codegen::loadWithPolicy(KernelBuilder &b, Value address, Type type,
                              StringRef policy) {
  VectorType packed = wordsOf(type);
  Values words = emitMemoryInstruction(b, "ld", suffixOf(policy, packed),
                                       packed.getElementType(),
                                       packed.getNumElements(), address, {});
  return b.convert<LLVM::BitcastOp>(
      type, words.size() > 1 ? vector::FromElementsOp::create(b, packed, words)
                             : words[0]);
}

void codegen::storeWithPolicy(KernelBuilder &b, Value address, Value value,
                              StringRef policy) {
  VectorType packed = wordsOf(value.getType());
  Type word = packed.getElementType();
  Values words;
  if (packed.getNumElements() > 1)
    words = vector::ToElementsOp::create(
                b, b.convert<LLVM::BitcastOp>(packed, value))
                .getElements();
  else
    words = {b.convert<LLVM::BitcastOp>(word, value)};
  emitMemoryInstruction(b, "st", suffixOf(policy, packed), word, 0, address,
                        words);
}
