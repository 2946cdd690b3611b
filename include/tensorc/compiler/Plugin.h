//===- Plugin.h - New ops for this process's JIT ----------------*- C++ -*-===//

#ifndef TENSORC_COMPILER_PLUGIN_H
#define TENSORC_COMPILER_PLUGIN_H

#include "tensorc/Status.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"

namespace tensorc::compiler {

/// Gives every later compilation the dialects, extensions and schedules that
/// `plugin` registers. Any thread may call this at any time; plans that exist
/// stay valid. Adding a plugin again does nothing, and its code must stay
/// loaded.
///
/// Both caches tell plugins apart by their names, their versions and the build
/// ids of the files that hold their callbacks. If such a file has no build id,
/// the disk cache is not used.
Status addPlugin(const mlir::DialectPluginLibraryInfo &plugin);

} // namespace tensorc::compiler

#endif // TENSORC_COMPILER_PLUGIN_H
