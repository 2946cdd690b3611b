//===- HostLoader.cpp - Loading host objects into the process -------------===//

#include "lib/Target/HostLoader.h"

#include "lib/Target/HostConversions.h"
#include "lib/Target/HostSymbols.h"
#include "lib/Target/Machines.h"
#include "lib/Target/Simulator/Simulator.h"
#include "runtime/Errors.h"
#include "runtime/ThreadPool.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"
#include "llvm/Object/ObjectFile.h"

using namespace tensorc;
using namespace tensorc::target;
using runtime::HostEntry;
using runtime::kHostEntryPrefix;
namespace orc = llvm::orc;

namespace {
/// Each object has a session of its own, so loads share no state.
class LoadedObject : public runtime::HostCode {
public:
  LoadedObject(std::unique_ptr<orc::ExecutorProcessControl> process,
               bool simulated)
      : session(std::move(process)), linker(session), simulated(simulated) {
    session.setErrorReporter([this](llvm::Error error) {
      linkErrors += toString(std::move(error)) + "; ";
    });
  }
  ~LoadedObject() override { llvm::consumeError(session.endSession()); }

  Status link(llvm::StringRef code);
  Status launch(const KernelSummary &kernel, void **arguments,
                std::span<const runtime::MemoryRange> memory) const override;

private:
  llvm::Error readSymbols(llvm::MemoryBufferRef code, orc::SymbolMap &imports,
                          orc::SymbolLookupSet &exports);
  llvm::Error addConversions(orc::JITDylib &library);
  llvm::Error linkObject(llvm::StringRef code);

  std::string linkErrors;
  orc::ExecutionSession session;
  orc::ObjectLinkingLayer linker;
  llvm::StringMap<HostEntry> entries;
  bool simulated;
  bool needsConversions = false;
};
} // namespace

llvm::Error LoadedObject::readSymbols(llvm::MemoryBufferRef code,
                                      orc::SymbolMap &imports,
                                      orc::SymbolLookupSet &exports) {
  auto object = llvm::object::ObjectFile::createObjectFile(code);
  if (!object)
    return object.takeError();
  for (const llvm::object::SymbolRef &symbol : (*object)->symbols()) {
    llvm::StringRef name;
    uint32_t flags = 0;
    if (llvm::Error error = symbol.getName().moveInto(name))
      return error;
    if (llvm::Error error = symbol.getFlags().moveInto(flags))
      return error;

    if (name.starts_with(kHostEntryPrefix))
      exports.add(session.intern(name));
    if (!(flags & llvm::object::SymbolRef::SF_Undefined))
      continue;
    if (isHostConversion(name)) {
      needsConversions = true;
      continue;
    }
    void *hook = sim::findHook(name);
    if (void *address = hook ? hook : findHostFunction(name))
      imports[session.intern(name)] = {orc::ExecutorAddr::fromPtr(address),
                                       llvm::JITSymbolFlags::Exported};
  }
  return llvm::Error::success();
}

llvm::Error LoadedObject::addConversions(orc::JITDylib &library) {
  if (!needsConversions)
    return llvm::Error::success();
  const Result<std::string> &object = hostConversions();
  if (!object.ok())
    return llvm::createStringError(object.status().message());
  return linker.add(
      library, llvm::MemoryBuffer::getMemBufferCopy(*object, "conversions"));
}

llvm::Error LoadedObject::linkObject(llvm::StringRef code) {
  auto buffer = llvm::MemoryBuffer::getMemBufferCopy(code, "kernels");
  orc::SymbolMap imports;
  orc::SymbolLookupSet exports;
  if (llvm::Error error = readSymbols(*buffer, imports, exports))
    return error;

  orc::JITDylib &library = session.createBareJITDylib("kernels");
  if (llvm::Error error = library.define(absoluteSymbols(std::move(imports))))
    return error;
  if (llvm::Error error = addConversions(library))
    return error;
  if (llvm::Error error = linker.add(library, std::move(buffer)))
    return error;
  auto found = session.lookup(orc::makeJITDylibSearchOrder(&library), exports);
  if (!found)
    return found.takeError();
  for (const auto &[name, symbol] : *found)
    entries[(*name).drop_front(kHostEntryPrefix.size())] =
        symbol.getAddress().toPtr<HostEntry>();
  return llvm::Error::success();
}

Status LoadedObject::link(llvm::StringRef code) {
  if (llvm::Error error = linkObject(code))
    return invalidArgument("cannot load the kernels: ", linkErrors,
                           toString(std::move(error)));
  return {};
}

Status
LoadedObject::launch(const KernelSummary &kernel, void **arguments,
                     std::span<const runtime::MemoryRange> memory) const {
  HostEntry entry = entries.lookup(kernel.name);
  if (!entry)
    return invalidArgument("the module has no kernel named '", kernel.name,
                           "'");
  if (simulated)
    return sim::simulate(kernel, [&] { entry(arguments, 0, nullptr); }, memory);
  return runtime::runBlocks(entry, kernel, arguments);
}

Result<std::unique_ptr<runtime::HostCode>>
target::loadHostCode(const runtime::CompiledModule &module) {
  auto process = orc::SelfExecutorProcessControl::Create();
  if (!process)
    return makeError(ErrorCode::Unavailable, toString(process.takeError()));
  auto loaded = std::make_unique<LoadedObject>(std::move(*process),
                                               module.target == Target::Sim);
  TC_TRY(loaded->link(module.code));
  return std::unique_ptr<runtime::HostCode>(std::move(loaded));
}
