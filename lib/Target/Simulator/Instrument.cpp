//===- Instrument.cpp - Rewriting GPU code for the host -------------------===//

#include "lib/Target/Simulator/Instrument.h"

#include "lib/Target/HostSymbols.h"
#include "lib/Target/Machines.h"
#include "lib/Target/Simulator/Hooks.h"
#include "runtime/Errors.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace tensorc;
using namespace tensorc::sim;

static bool isShared(const Value *pointer) {
  return pointer->getType()->getPointerAddressSpace() ==
         NVPTXAS::ADDRESS_SPACE_SHARED;
}

static Status unmodelled(const Twine &what) {
  return invalidArgument("the simulator does not model ", what.str());
}

namespace {
/// Rewrites one function.
class Instrumenter {
public:
  explicit Instrumenter(Function &function)
      : function(function), module(*function.getParent()),
        builder(function.getContext()) {}

  Status run();

private:
  Value *callHook(StringRef name, Type *result, ArrayRef<Value *> arguments);
  void redirectSharedMemory();
  Status rewrite(Instruction &instruction);
  void checkAccess(Instruction &access);
  Status rewriteCall(CallInst &call);
  Status callLibm(CallInst &call, StringRef name);
  void callModel(CallInst &call, StringRef name);
  Value *loadResults(Type *type);

  Function &function;
  Module &module;
  IRBuilder<> builder;
  /// The thread's Registers, and the address of each slot.
  SmallVector<Value *, Registers::kSlots> slots;
  uint32_t sites = 0;
};
} // namespace

Status Instrumenter::run() {
  auto original = to_vector(make_pointer_range(instructions(function)));
  builder.SetInsertPoint(function.getEntryBlock().begin());
  Type *slot = builder.getInt64Ty();
  Value *registers =
      builder.CreateAlloca(ArrayType::get(slot, Registers::kSlots));
  for (unsigned index = 0; index < Registers::kSlots; ++index)
    slots.push_back(builder.CreateConstGEP1_32(slot, registers, index));
  redirectSharedMemory();

  for (Instruction *instruction : original) {
    builder.SetInsertPoint(instruction);
    TC_TRY(rewrite(*instruction));
  }
  return {};
}

Value *Instrumenter::callHook(StringRef name, Type *result,
                              ArrayRef<Value *> arguments) {
  auto types = to_vector(map_range(arguments, std::mem_fn(&Value::getType)));
  FunctionCallee hook =
      module.getOrInsertFunction((Twine(kHookPrefix) + name).str(),
                                 FunctionType::get(result, types, false));
  return builder.CreateCall(hook, arguments);
}

void Instrumenter::redirectSharedMemory() {
  for (GlobalVariable &global : module.globals()) {
    if (!isShared(&global))
      continue;
    Value *base = callHook(kSharedBaseHook, global.getType(), {});
    global.replaceUsesWithIf(base, [&](Use &use) {
      auto *user = dyn_cast<Instruction>(use.getUser());
      return user && user->getFunction() == &function;
    });
  }
}

Status Instrumenter::rewrite(Instruction &instruction) {
  if (auto *call = dyn_cast<CallInst>(&instruction))
    return rewriteCall(*call);
  if (isa<LoadInst, StoreInst>(instruction))
    checkAccess(instruction);
  else if (instruction.mayReadOrWriteMemory())
    return unmodelled(instruction.getOpcodeName());
  return {};
}

void Instrumenter::checkAccess(Instruction &access) {
  Value *address = getLoadStorePointerOperand(&access);
  // A thread's own variables and constant tables belong to no launch.
  if (isa<AllocaInst, GlobalVariable>(getUnderlyingObject(address)))
    return;
  bool writes = isa<StoreInst>(access);
  std::string_view hook = isShared(address)
                              ? (writes ? kSharedWriteHook : kSharedReadHook)
                              : (writes ? kGlobalWriteHook : kGlobalReadHook);
  uint64_t bytes =
      module.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
  callHook(hook, builder.getVoidTy(),
           {address, builder.getInt32(bytes),
            builder.getInt32(getLoadStoreAlignment(&access).value())});
}

/// Whether the host can run an intrinsic as it is, with nothing to check.
static bool isPortable(const CallInst &call) {
  return !call.getCalledFunction()->isTargetIntrinsic() &&
         (call.doesNotAccessMemory() || call.onlyAccessesInaccessibleMemory() ||
          call.isLifetimeStartOrEnd());
}

Status Instrumenter::rewriteCall(CallInst &call) {
  if (auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
    return unmodelled("the inline assembly '" + assembly->getAsmString() + "'");
  Function *callee = call.getCalledFunction();
  if (!callee)
    return unmodelled("indirect calls");
  if (!callee->isDeclaration() || (callee->isIntrinsic() && isPortable(call)))
    return {};
  if (callee->getName().starts_with(target::kLibdevicePrefix))
    return callLibm(call, callee->getName());

  // An overloaded intrinsic's full name ends in its types.
  StringRef name = callee->getIntrinsicID()
                       ? Intrinsic::getBaseName(callee->getIntrinsicID())
                       : callee->getName();
  if (!findModel(name))
    return unmodelled(name);
  callModel(call, name);
  return {};
}

Status Instrumenter::callLibm(CallInst &call, StringRef name) {
  StringRef hostName = name.drop_front(target::kLibdevicePrefix.size());
  hostName.consume_front("fast_");
  if (!target::findHostFunction(hostName))
    return unmodelled(name);
  call.setCalledFunction(
      module.getOrInsertFunction(hostName, call.getFunctionType()));
  return {};
}

void Instrumenter::callModel(CallInst &call, StringRef name) {
  for (auto [operand, slot] : zip_first(call.args(), slots))
    builder.CreateAlignedStore(operand, slot, Align(8));
  callHook(name, builder.getVoidTy(), {slots[0], builder.getInt32(sites++)});
  if (!call.use_empty())
    call.replaceAllUsesWith(loadResults(call.getType()));
  call.eraseFromParent();
}

Value *Instrumenter::loadResults(Type *type) {
  auto *fields = dyn_cast<StructType>(type);
  if (!fields)
    return builder.CreateLoad(type, slots[0]);
  Value *results = PoisonValue::get(type);
  for (auto [index, field] : enumerate(fields->elements()))
    results = builder.CreateInsertValue(
        results, builder.CreateLoad(field, slots[index]), index);
  return results;
}

Status sim::instrument(Module &module) {
  for (GlobalVariable &global : module.globals()) {
    if (!isShared(&global))
      continue;
    if (!global.isDeclaration())
      return unmodelled("static shared memory, such as @" + global.getName());
    convertUsersOfConstantsToInstructions({&global});
  }
  for (Function &function : module)
    if (!function.isDeclaration())
      TC_TRY(Instrumenter(function).run());
  return {};
}
