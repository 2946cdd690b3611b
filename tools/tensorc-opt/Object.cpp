//===- Object.cpp - An object file that embeds a module -------------------===//

#include "tools/tensorc-opt/Object.h"

#include "lib/Target/Machines.h"
#include "runtime/Errors.h"
#include "runtime/ModuleCall.h"
#include "runtime/ModuleFormat.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace tensorc;
using namespace tensorc::runtime;

namespace {
class ObjectBuilder {
public:
  ObjectBuilder(llvm::Module &module, llvm::StringRef bytes, size_t entries);

  void addFunction(const LaunchPlan &entry, size_t number);

private:
  llvm::SmallVector<llvm::Type *> partsOf(DType scalar);
  llvm::Function *declare(const LaunchPlan &entry);
  llvm::Value *spill(llvm::Type *type, llvm::ArrayRef<llvm::Value *> values);

  llvm::Module &module;
  llvm::IRBuilder<> builder;
  llvm::Type *pointer = builder.getPtrTy();
  llvm::GlobalVariable *handles;
  llvm::GlobalVariable *embedded;
  llvm::Value *size;
};
} // namespace

ObjectBuilder::ObjectBuilder(llvm::Module &module, llvm::StringRef bytes,
                             size_t entries)
    : module(module), builder(module.getContext()),
      size(builder.getInt64(bytes.size())) {
  auto *slots = llvm::ArrayType::get(pointer, 1 + entries);
  handles = new llvm::GlobalVariable(
      module, slots, /*isConstant=*/false, llvm::GlobalValue::InternalLinkage,
      llvm::Constant::getNullValue(slots), "tensorc.handles");
  embedded = builder.CreateGlobalString(bytes, "tensorc.module", 0, &module,
                                        /*AddNull=*/false);
}

/// The parameters that one scalar takes up.
llvm::SmallVector<llvm::Type *> ObjectBuilder::partsOf(DType scalar) {
  switch (passedAs(scalar)) {
  case DType::F32:
    return {builder.getFloatTy()};
  case DType::F64:
    return {builder.getDoubleTy()};
  case DType::C64:
    return {builder.getFloatTy(), builder.getFloatTy()};
  case DType::C128:
    return {builder.getDoubleTy(), builder.getDoubleTy()};
  default:
    return {builder.getIntNTy(8 * byteWidth(scalar))};
  }
}

llvm::Function *ObjectBuilder::declare(const LaunchPlan &entry) {
  llvm::SmallVector<llvm::Type *> parameters(entry.inputs.size(), pointer);
  for (DType scalar : entry.scalars)
    parameters.append(partsOf(scalar));
  parameters.append(entry.outputs.size(), pointer);
  if (entry.formulas)
    parameters.append(entry.formulas->symbols, builder.getInt64Ty());
  parameters.push_back(pointer);
  auto *function = llvm::Function::Create(
      llvm::FunctionType::get(builder.getInt32Ty(), parameters, false),
      llvm::Function::ExternalLinkage, entry.name, module);
  function->setUWTableKind(llvm::UWTableKind::Default);
  return function;
}

/// The address of an array of `values` on the stack.
llvm::Value *ObjectBuilder::spill(llvm::Type *type,
                                  llvm::ArrayRef<llvm::Value *> values) {
  llvm::Value *array =
      builder.CreateAlloca(llvm::ArrayType::get(type, values.size()));
  for (auto [index, value] : llvm::enumerate(values))
    builder.CreateStore(value, builder.CreateConstGEP1_64(type, array, index));
  return array;
}

void ObjectBuilder::addFunction(const LaunchPlan &entry, size_t number) {
  llvm::Function *function = declare(entry);
  builder.SetInsertPoint(
      llvm::BasicBlock::Create(module.getContext(), "", function));
  llvm::SmallVector<llvm::Value *> parameters(
      llvm::make_pointer_range(function->args()));
  llvm::ArrayRef<llvm::Value *> rest = parameters;
  auto take = [&](size_t count) {
    return std::exchange(rest, rest.drop_front(count)).take_front(count);
  };

  llvm::SmallVector<llvm::Value *> addresses(take(entry.inputs.size()));
  for (DType scalar : entry.scalars) {
    llvm::SmallVector<llvm::Type *> parts = partsOf(scalar);
    addresses.push_back(spill(parts.front(), take(parts.size())));
  }
  llvm::append_range(addresses, take(entry.outputs.size()));
  if (entry.formulas)
    addresses.push_back(
        spill(builder.getInt64Ty(), take(entry.formulas->symbols)));

  llvm::FunctionCallee call = module.getOrInsertFunction(
      "tensorc_call_embedded", builder.getInt32Ty(), pointer, pointer,
      builder.getInt64Ty(), builder.getInt64Ty(), pointer, pointer);
  builder.CreateRet(builder.CreateCall(
      call, {handles, embedded, size, builder.getInt64(number),
             spill(pointer, addresses), parameters.back()}));
}

Result<std::string>
aot::generateObject(std::span<const CompiledModule> images) {
  TC_TRY_LET(machine,
             target::createPortableMachine(target::baselineProcessor()));
  llvm::LLVMContext context;
  llvm::Module module("tensorc", context);
  module.setDataLayout(machine->createDataLayout());

  const std::vector<LaunchPlan> &entries = images.front().entries;
  ObjectBuilder builder(module, writeModules(images), entries.size());
  for (auto [number, entry] : llvm::enumerate(entries))
    builder.addFunction(entry, number);
  return target::emitFile(module, *machine, llvm::CodeGenFileType::ObjectFile);
}
