//===- Plugins.cpp - The plugins that the host has added ------------------===//

#include "lib/Jit/Plugins.h"

#include "lib/Jit/Fingerprint.h"
#include "lib/Pipeline/Pipeline.h"
#include "runtime/Errors.h"
#include "tensorc/compiler/Plugin.h"

#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/MLIRContext.h"
#include "llvm/ADT/StringExtras.h"

#include <atomic>
#include <mutex>

using namespace mlir;
using namespace tensorc;
using namespace tensorc::jit;

/// Never changed or destroyed once it is added, so any thread may read it.
struct jit::AddedPlugin {
  const AddedPlugin *previous = nullptr;
  std::string name, version;
  void (*callback)(DialectRegistry *) = nullptr;

  /// These cover the previous plugins too.
  DialectRegistry registry = DialectRegistry();
  std::string identity;
  bool haveBuildIds = false;
};

static std::atomic<const AddedPlugin *> lastAdded = nullptr;

Plugins Plugins::current() { return {lastAdded}; }

std::string_view Plugins::identity() const {
  return last ? last->identity : std::string_view();
}

bool Plugins::haveBuildIds() const { return !last || last->haveBuildIds; }

void Plugins::appendTo(DialectRegistry &registry) const {
  if (last)
    last->registry.appendTo(registry);
}

static TypeID classOfDialect(const DialectRegistry &registry, StringRef name) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  return registry.getDialectAllocator(name)(&context)->getTypeID();
}

/// MLIR aborts if it is given two dialects of one name.
static Status checkDialects(std::string_view plugin, const DialectRegistry &own,
                            Plugins earlier) {
  DialectRegistry known;
  registerDialects(known);
  earlier.appendTo(known);
  for (StringRef name : own.getDialectNames())
    if (known.getDialectAllocator(name) &&
        classOfDialect(known, name) != classOfDialect(own, name))
      return invalidArgument("plugin '", plugin, "' has a dialect '",
                             name.str(), "', but another has that name");
  return {};
}

Status compiler::addPlugin(const DialectPluginLibraryInfo &plugin) {
  if (plugin.apiVersion != MLIR_PLUGIN_API_VERSION)
    return invalidArgument("a plugin's API version must be ",
                           MLIR_PLUGIN_API_VERSION, ", but is ",
                           plugin.apiVersion);
  auto *callback = plugin.registerDialectRegistryCallbacks;
  if (!plugin.pluginName || !plugin.pluginVersion || !callback)
    return invalidArgument("a plugin needs a name, a version and a callback");
  std::string name = plugin.pluginName, version = plugin.pluginVersion;
  DialectRegistry own;
  callback(&own);

  static std::mutex mutex;
  std::lock_guard lock(mutex);
  Plugins earlier = Plugins::current();
  for (const AddedPlugin *other = earlier.last; other; other = other->previous)
    if (other->name == name)
      return other->version == version && other->callback == callback
                 ? Status()
                 : invalidArgument("another plugin '", name, "', of version ",
                                   other->version, ", has been added");
  TC_TRY(checkDialects(name, own, earlier));

  std::string_view buildId = buildIdOf(reinterpret_cast<void *>(callback));
  auto *added = new AddedPlugin{earlier.last, name, version, callback};
  earlier.appendTo(added->registry);
  own.appendTo(added->registry);
  added->identity = std::string(earlier.identity()) + name + '\0' + version +
                    '\0' + llvm::toHex(StringRef(buildId)) + '\0';
  added->haveBuildIds = earlier.haveBuildIds() && !buildId.empty();
  lastAdded = added;
  return {};
}
