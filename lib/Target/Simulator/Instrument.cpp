//===- Instrument.cpp - Rewriting GPU code for the host -------------------===//

#include "lib/Target/Simulator/Instrument.h"

#include "lib/Target/HostSymbols.h"
#include "lib/Target/Machines.h"
#include "lib/Target/Simulator/Assembly.h"
#include "lib/Target/Simulator/Hooks.h"
#include "lib/Target/Simulator/MemoryAssembly.h"
#include "runtime/Errors.h"

#include "llvm/Analysis/MemoryLocation.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/IR/ValueHandle.h"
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
  void rewriteAddressCast(CastInst &cast);
  Status rewriteCall(CallInst &call);
  Status callLibm(CallInst &call, StringRef name);
  Status rewriteAssembly(CallInst &call, const InlineAsm &assembly);
  void callModel(StringRef name, ArrayRef<Value *> operands);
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
  // Rewriting one instruction may erase others.
  SmallVector<WeakVH> original(make_pointer_range(instructions(function)));
  builder.SetInsertPoint(function.getEntryBlock().begin());
  Type *slot = builder.getInt64Ty();
  Value *registers =
      builder.CreateAlloca(ArrayType::get(slot, Registers::kSlots));
  for (unsigned index = 0; index < Registers::kSlots; ++index)
    slots.push_back(builder.CreateConstGEP1_32(slot, registers, index));
  redirectSharedMemory();

  for (Value *remaining : original) {
    auto *instruction = cast_if_present<Instruction>(remaining);
    if (!instruction)
      continue;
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
  if (isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    checkAccess(instruction);
  else if (isa<PtrToIntInst, IntToPtrInst>(instruction))
    rewriteAddressCast(cast<CastInst>(instruction));
  else if (instruction.mayReadOrWriteMemory())
    return unmodelled(instruction.getOpcodeName());
  return {};
}

static Align alignmentOf(const Instruction &access) {
  if (const auto *update = dyn_cast<AtomicRMWInst>(&access))
    return update->getAlign();
  if (const auto *swap = dyn_cast<AtomicCmpXchgInst>(&access))
    return swap->getAlign();
  return getLoadStoreAlignment(&access);
}

static std::string_view nameHook(const Instruction &access, bool isShared) {
  if (isa<LoadInst>(access))
    return isShared ? kSharedReadHook : kGlobalReadHook;
  if (!isShared)
    return kGlobalWriteHook;
  return isa<StoreInst>(access) ? kSharedWriteHook : kSharedUpdateHook;
}

void Instrumenter::checkAccess(Instruction &access) {
  Value *address = access.getOperand(isa<StoreInst>(access) ? 1 : 0);
  // A thread's own variables and constant tables belong to no launch.
  if (isa<AllocaInst, GlobalVariable>(getUnderlyingObject(address)))
    return;
  builder.SetInsertPoint(&access);
  callHook(nameHook(access, isShared(address)), builder.getVoidTy(),
           {address,
            builder.getInt32(MemoryLocation::get(&access).Size.getValue()),
            builder.getInt32(alignmentOf(access).value())});
}

/// As a number, a shared address is small, and not the host's.
void Instrumenter::rewriteAddressCast(CastInst &cast) {
  Value *source = cast.getOperand(0);
  bool toNumber = isa<PtrToIntInst>(cast);
  Value *pointer = toNumber ? source : &cast;
  if (!isShared(pointer))
    return;
  Value *zero =
      builder.CreatePtrAdd(callHook(kSharedBaseHook, pointer->getType(), {}),
                           builder.getInt64(-uint64_t{kSharedAddress}));
  cast.replaceAllUsesWith(
      toNumber ? builder.CreateZExtOrTrunc(
                     builder.CreatePtrDiff(builder.getInt8Ty(), source, zero),
                     cast.getType())
               : builder.CreatePtrAdd(zero, source));
  cast.eraseFromParent();
}

/// Whether the host can run an intrinsic as it is, with nothing to check.
static bool isPortable(const CallInst &call) {
  return !call.getCalledFunction()->isTargetIntrinsic() &&
         (call.doesNotAccessMemory() || call.onlyAccessesInaccessibleMemory() ||
          call.isLifetimeStartOrEnd());
}

Status Instrumenter::rewriteCall(CallInst &call) {
  if (auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
    return rewriteAssembly(call, *assembly);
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
  callModel(name, SmallVector<Value *>(call.args()));
  if (!call.use_empty())
    call.replaceAllUsesWith(loadResults(call.getType()));
  call.eraseFromParent();
  return {};
}

/// Gives `call` the results that lie at `address`. Its users mostly take them
/// apart, and a field is much cheaper to compile than a large struct.
static void replaceByLoads(CallInst &call, Value *address,
                           IRBuilder<> &builder) {
  for (User *user : make_early_inc_range(call.users())) {
    auto *field = dyn_cast<ExtractValueInst>(user);
    if (!field)
      continue;
    field->replaceAllUsesWith(builder.CreateLoad(
        field->getType(),
        builder.CreateStructGEP(call.getType(), address,
                                field->getIndices().front())));
    field->eraseFromParent();
  }
  if (!call.use_empty())
    call.replaceAllUsesWith(builder.CreateLoad(call.getType(), address));
}

Status Instrumenter::rewriteAssembly(CallInst &call,
                                     const InlineAsm &assembly) {
  if (Instruction *access = replaceMemoryAssembly(call, builder)) {
    checkAccess(*access);
    return {};
  }
  Value *results = nullptr;
  if (!call.getType()->isVoidTy())
    results = IRBuilder<>(&function.getEntryBlock().front())
                  .CreateAlloca(call.getType());
  auto calls = translateAssembly(call, results, builder);
  if (!calls)
    return unmodelled("the inline assembly '" + assembly.getAsmString() + "'");
  for (const ModelCall &model : *calls)
    callModel(model.name, model.operands);
  if (results)
    replaceByLoads(call, results, builder);
  call.eraseFromParent();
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

void Instrumenter::callModel(StringRef name, ArrayRef<Value *> operands) {
  for (auto [operand, slot] : zip(operands, slots))
    builder.CreateAlignedStore(operand, slot, Align(8));
  callHook(name, builder.getVoidTy(), {slots[0], builder.getInt32(sites++)});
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
