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
  Operation(std::string name, nb::object prepare, nb::object trace,
            nb::object record, nb::object unify, nb::dict libraries)
      : name(std::move(name)), prepare(std::move(prepare)),
        trace(std::move(trace)), record(std::move(record)),
        unify(std::move(unify)), libraries(std::move(libraries)) {}
  Operation(const Operation &) = delete;

  /// `spec` holds the arguments that are not arrays. `out` may be None.
  nb::object run(nb::handle spec, const nb::tuple &operands, nb::handle out);
  /// Like `run`, but Python's numbers become the plan's scalars, and `out` may
  /// be a tuple with an array or None for each output.
  nb::object call(nb::handle spec, const nb::tuple &arguments, nb::handle out);
  /// The plan that `call` would run.
  Plan plan(nb::handle spec, const nb::tuple &arguments, nb::handle out);

private:
  struct Call;
  struct Entry {
    /// Both None for an output that the caller gives; `finish` may be anyway.
    struct Output {
      nb::object allocate, finish;
    };

    std::string key;
    std::vector<nb::object> referents;
    Plan plan;
    std::vector<Output> outputs;
    bool returnsTuple;
  };
  /// Shared, since another thread may evict an entry that is running.
  using Entries = std::list<std::shared_ptr<const Entry>>;

  /// Raises unless `status` is success, with a message that starts with `name`.
  void checkNamed(const Status &status) const;
  Call sort(nb::handle spec, const nb::tuple &arguments, nb::handle out) const;
  nb::handle commonLibrary(const Call &call) const;
  nb::handle adoptOperands(Call &call) const;
  nb::object dispatch(Call &call, const nb::tuple &arguments, nb::handle out);
  /// Null, having run nothing, if autograd must record the call.
  nb::object runIn(nb::handle library, const Call &call);
  /// `views` are the inputs, and then the outputs that the caller gives.
  std::shared_ptr<const Entry> entryFor(nb::handle library, const Call &call,
                                        std::span<const TensorView> views);
  void remember(const std::shared_ptr<const Entry> &entry);

  std::string name;
  nb::object prepare, trace, record, unify;
  nb::dict libraries;
  /// The most recently used comes first.
  Entries entries;
  std::unordered_map<std::string_view, Entries::iterator> byKey;
};

} // namespace tensorc::python

#endif // TENSORC_PYTHON_OPERATION_H
