//===- Atomic.cpp - Indivisible updates of memory -------------------------===//

#include "lib/Codegen/Kit/Atomic.h"

#include "lib/Codegen/Kit/MemoryInstruction.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using LLVM::AtomicBinOp;
using LLVM::AtomicOrdering;

static bool isOnHost(const Pointer &target) {
  return cast<LLVM::LLVMPointerType>(target.address().getType())
             .getAddressSpace() == 0;
}

static bool acquires(AtomicOrdering ordering) {
  return ordering == AtomicOrdering::acquire ||
         ordering == AtomicOrdering::acq_rel;
}

/// As in "atom.acq_rel.gpu".
static std::string nameOpcode(StringRef mnemonic, Synchronisation how) {
  StringRef ordering = how.ordering == AtomicOrdering::monotonic
                           ? "relaxed"
                           : stringifyEnum(how.ordering);
  return (mnemonic + "." + ordering + "." + how.scope).str();
}

/// Without the width.
static std::string nameOperation(AtomicBinOp kind, Type type) {
  switch (kind) {
  case AtomicBinOp::fadd:
    return type.isF16() ? "add.noftz.f" : "add.f";
  case AtomicBinOp::add:
    return "add.u";
  case AtomicBinOp::min:
  case AtomicBinOp::max:
    return stringifyEnum(kind).str() + ".s";
  case AtomicBinOp::umin:
  case AtomicBinOp::umax:
    return stringifyEnum(kind).drop_front().str() + ".u";
  case AtomicBinOp::xchg:
    return "exch.b";
  default:
    return stringifyEnum(kind).ltrim('_').str() + ".b";
  }
}

static Values updateOnGpu(KernelBuilder &b, const Pointer &target,
                          AtomicBinOp kind, ValueRange values,
                          Synchronisation synchronisation, bool needsOld) {
  Type type = values.front().getType();
  Values bits =
      llvm::map_to_vector(values, [&](Value each) { return toBits(b, each); });
  std::string operation = nameOperation(kind, type);
  if (values.size() > 1)
    operation.insert(operation.size() - 1,
                     "v" + std::to_string(values.size()) + ".");
  bool reads = needsOld || kind == AtomicBinOp::xchg ||
               acquires(synchronisation.ordering);
  Values old = emitMemoryInstruction(
      b, nameOpcode(reads ? "atom" : "red", synchronisation), operation,
      bits[0].getType(), reads ? bits.size() : 0, target.address(), bits);
  old.resize(bits.size());
  for (Value &each : old)
    each = needsOld ? fromBits(b, each, type) : nullptr;
  return old;
}

Value codegen::updateAtomically(KernelBuilder &b, const Pointer &target,
                                AtomicBinOp kind, Value value,
                                Synchronisation synchronisation,
                                bool needsOld) {
  if (!isOnHost(target))
    return updateOnGpu(b, target, kind, value, synchronisation, needsOld)[0];
  Value old = LLVM::AtomicRMWOp::create(b, kind, target.address(), value,
                                        synchronisation.ordering);
  return needsOld ? old : nullptr;
}

void codegen::addVectorAtomically(KernelBuilder &b, const Pointer &target,
                                  ValueRange values,
                                  Synchronisation synchronisation) {
  updateOnGpu(b, target, AtomicBinOp::fadd, values, synchronisation,
              /*needsOld=*/false);
}

Value codegen::compareAndSwap(KernelBuilder &b, const Pointer &target,
                              Value expected, Value value,
                              Synchronisation synchronisation) {
  Values bits = {toBits(b, expected), toBits(b, value)};
  Value old;
  if (isOnHost(target)) {
    AtomicOrdering ordering = synchronisation.ordering;
    Value pair = LLVM::AtomicCmpXchgOp::create(
        b, target.address(), bits[0], bits[1], ordering,
        acquires(ordering) ? AtomicOrdering::acquire
                           : AtomicOrdering::monotonic);
    old = LLVM::ExtractValueOp::create(b, pair, ArrayRef<int64_t>{0});
  } else {
    old =
        emitMemoryInstruction(b, nameOpcode("atom", synchronisation), "cas.b",
                              bits[0].getType(), 1, target.address(), bits)[0];
  }
  return fromBits(b, old, value.getType());
}

void codegen::addAtomically(KernelBuilder &b, const Pointer &target,
                            Value value) {
  updateAtomically(b, target, AtomicBinOp::add, value, {}, /*needsOld=*/false);
}
