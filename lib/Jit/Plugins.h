//===- Plugins.h - The plugins that the host has added ----------*- C++ -*-===//

#ifndef TENSORC_LIB_JIT_PLUGINS_H
#define TENSORC_LIB_JIT_PLUGINS_H

#include <string_view>

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace tensorc::jit {

struct AddedPlugin;

/// The plugins at one moment. Later ones do not change it.
class Plugins {
public:
  /// Takes no lock.
  static Plugins current();

  /// Their names, versions and build ids.
  std::string_view identity() const;
  /// Whether that tells them from any others, in other processes too.
  bool haveBuildIds() const;
  void appendTo(mlir::DialectRegistry &registry) const;

  bool operator==(const Plugins &) const = default;

  /// Null if there are none.
  const AddedPlugin *last = nullptr;
};

} // namespace tensorc::jit

#endif // TENSORC_LIB_JIT_PLUGINS_H
