//===- Operation.h - A function on arrays, with its plans -------*- C++ -*-===//
//
// A call that has been seen before runs here, from the arrays to the launch.
// For a new one, the Python package checks the arguments and makes the plan;
// see tensorc/_operation.py.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_PYTHON_OPERATION_H
#define TENSORC_PYTHON_OPERATION_H

#include "python/src/Errors.h"
#include "tensorc/Plan.h"

#include <list>
#include <unordered_map>

namespace tensorc::python {

/// The GIL guards all members.
class Operation {
public:
  Operation(nb::object prepare, nb::object unify, nb::dict libraries)
      : prepare(std::move(prepare)), unify(std::move(unify)),
        libraries(std::move(libraries)) {}
  Operation(const Operation &) = delete;

  /// `spec` holds the arguments that are not arrays. `out` may be None.
  nb::object run(nb::handle spec, const nb::tuple &operands, nb::handle out);

private:
  struct Entry {
    std::string key;
    std::vector<nb::object> referents;
    Plan plan;
    /// Both None if the call has an `out`; `finish` may be None anyway.
    nb::object allocate, finish;
  };
  /// Shared, since another thread may evict an entry that is running.
  using Entries = std::list<std::shared_ptr<const Entry>>;

  nb::handle commonLibrary(const nb::tuple &operands, nb::handle out) const;
  nb::object runIn(nb::handle library, nb::handle spec,
                   const nb::tuple &operands, nb::handle out);
  /// `views` are the inputs, and then `out` if there is one.
  std::shared_ptr<const Entry> entryFor(nb::handle library, nb::handle spec,
                                        std::span<const TensorView> views,
                                        bool hasOut);
  void remember(const std::shared_ptr<const Entry> &entry);

  nb::object prepare, unify;
  nb::dict libraries;
  /// The most recently used comes first.
  Entries entries;
  std::unordered_map<std::string_view, Entries::iterator> byKey;
};

} // namespace tensorc::python

#endif // TENSORC_PYTHON_OPERATION_H
