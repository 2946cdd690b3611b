//===- SharedObject.h - Host code loaded from memory ------------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_SHAREDOBJECT_H
#define TENSORC_RUNTIME_SHAREDOBJECT_H

#include "runtime/HostCode.h"

namespace tensorc::runtime {

/// A module's host code, loaded by the system's dynamic linker.
class SharedObject : public std::enable_shared_from_this<SharedObject> {
public:
  /// Writes no file, but needs /proc.
  static Result<std::shared_ptr<SharedObject>> load(std::string_view bytes);

  SharedObject(const SharedObject &) = delete;
  ~SharedObject();

  /// The kernels that `plan` launches. They keep this object loaded.
  Result<std::unique_ptr<HostCode>> kernelsOf(const LaunchPlan &plan) const;

private:
  SharedObject() = default;

  Status store(std::string_view bytes);
  Status open();

  /// Stays open so that the object's path is its own, and debuggers can read
  /// it.
  int file = -1;
  void *handle = nullptr;
};

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_SHAREDOBJECT_H
