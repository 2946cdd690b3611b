//===- Operation.cpp - A function on arrays, with its plans ---------------===//

#include "python/src/Operation.h"

#include "python/src/Arrays.h"
#include "python/src/CallKey.h"
#include "python/src/Convert.h"
#include "tensorc/Slices.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cstdlib>

using namespace tensorc;
using namespace tensorc::python;

static constexpr size_t kCachedCalls = 1024;

/// A call's arguments, sorted by what a plan does with them.
struct Operation::Call {
  nb::handle spec;
  nb::tuple operands;
  /// An array or None for each of the first outputs.
  nb::tuple outs;
  std::vector<Scalar> scalars = {};
  /// The place of each scalar among the arguments.
  std::vector<size_t> positions = {};

  /// Moves the numbers from `operands` to `scalars`.
  Status separateScalars() {
    for (size_t i = 0; i < operands.size(); ++i) {
      Result<std::optional<Scalar>> read = toScalar(operands[i]);
      if (!read.ok())
        return read.status();
      if (const std::optional<Scalar> &number = *read) {
        scalars.push_back(*number);
        positions.push_back(i);
      }
    }
    if (scalars.empty())
      return {};
    nb::list arrays;
    for (size_t i = 0; i < operands.size(); ++i)
      if (!std::ranges::binary_search(positions, i))
        arrays.append(operands[i]);
    operands = nb::tuple(arrays);
    return {};
  }

  /// Null unless the caller gives this output.
  nb::handle out(size_t index) const {
    if (index >= outs.size() || outs[index].is_none())
      return {};
    return outs[index];
  }

  /// Views the operands and then the given outputs, whose writable stand-ins
  /// go to `outputs`.
  std::vector<TensorView> view(nb::handle library, Arrays &arrays,
                               std::vector<nb::object> &outputs) const {
    std::vector<TensorView> views;
    views.reserve(operands.size() + 1);
    for (nb::handle operand : operands)
      views.push_back(arrays.view(operand));
    outputs.resize(outs.size());
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (nb::handle given = out(i)) {
        outputs[i] = library.attr("writable")(given);
        views.push_back(arrays.view(outputs[i]));
      }
    }
    return views;
  }
};

static nb::tuple asOuts(nb::handle out) {
  return out.is_none() ? nb::tuple() : nb::make_tuple(out);
}

nb::object Operation::run(nb::handle spec, const nb::tuple &operands,
                          nb::handle out) {
  Call call{spec, operands, asOuts(out)};
  return dispatch(call, operands, out);
}

void Operation::checkNamed(const Status &status) const {
  if (!status.ok())
    check({status.code(), name + ": " + status.message()});
}

Operation::Call Operation::sort(nb::handle spec, const nb::tuple &arguments,
                                nb::handle out) const {
  Call call{spec, arguments,
            nb::isinstance<nb::tuple>(out) ? nb::borrow<nb::tuple>(out)
                                           : asOuts(out)};
  checkNamed(call.separateScalars());
  return call;
}

nb::object Operation::call(nb::handle spec, const nb::tuple &arguments,
                           nb::handle out) {
  Call call = sort(spec, arguments, out);
  return dispatch(call, arguments, out);
}

Plan Operation::plan(nb::handle spec, const nb::tuple &arguments,
                     nb::handle out) {
  Call call = sort(spec, arguments, out);
  nb::handle library = adoptOperands(call);
  Arrays arrays(library, /*canRecord=*/true);
  std::vector<nb::object> outputs;
  return entryFor(library, call, call.view(library, arrays, outputs))->plan;
}

nb::handle Operation::commonLibrary(const Call &call) const {
  auto libraryOf = [&](nb::handle array) -> nb::handle {
    return PyDict_GetItem(libraries.ptr(), array.type().ptr());
  };
  if (call.operands.empty())
    return {};
  nb::handle library = libraryOf(call.operands[0]);
  for (nb::handle operand : call.operands)
    if (!libraryOf(operand).is(library))
      return {};
  for (nb::handle out : call.outs)
    if (!out.is_none() && !libraryOf(out).is(library))
      return {};
  return library;
}

nb::handle Operation::adoptOperands(Call &call) const {
  nb::object unified = unify(call.operands, call.outs);
  call.operands = nb::cast<nb::tuple>(unified[1]);
  return unified[0]; // Libraries are never destroyed.
}

nb::object Operation::dispatch(Call &call, const nb::tuple &arguments,
                               nb::handle out) {
  nb::handle library = commonLibrary(call);
  if (!library) {
    if (nb::object traced = trace(call.spec, arguments, out); !traced.is_none())
      return traced;
    library = adoptOperands(call);
  }
  try {
    if (nb::object results = runIn(library, call))
      return results;
    return record(nb::find(*this), call.spec,
                  call.scalars.empty() ? call.operands : arguments, out);
  } catch (nb::python_error &error) {
    if (library.attr("is_out_of_memory")(error.value()).is(Py_True))
      nb::raise_from(error, PyExc_MemoryError, "%s",
                     nb::str(error.value()).c_str());
    throw;
  }
}

static bool areOnOneDevice(std::span<const TensorView> views) {
  return std::ranges::adjacent_find(views, std::not_equal_to(),
                                    &TensorView::device) == views.end();
}

/// The runtime cannot see that two outputs overlap if it writes to a stand-in.
static bool isOutItself(nb::handle written, nb::handle out) {
  return !written || written.is(out);
}

nb::object Operation::runIn(nb::handle library, const Call &call) {
  Arrays arrays(library, /*canRecord=*/true);
  std::vector<nb::object> outputs;
  std::vector<TensorView> views = call.view(library, arrays, outputs);
  if (outputs.size() > 1 && !std::equal(outputs.begin(), outputs.end(),
                                        call.outs.begin(), isOutItself))
    library.attr("check_apart")(call.outs);
  // This raises the error, naming the operands.
  if (!areOnOneDevice(views))
    unify(call.operands, call.outs);
  if (arrays.needRecording())
    return {};

  auto entry = entryFor(library, call, views);
  outputs.resize(entry->outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (call.out(i))
      continue;
    outputs[i] = entry->outputs[i].allocate();
    auto place = static_cast<ptrdiff_t>(call.operands.size() + i);
    views.insert(views.begin() + place, arrays.viewNew(outputs[i]));
  }
  checkNamed(arrays.run(entry->plan, views, call.scalars, outputs.back()));

  nb::object scratch = arrays.release();
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (nb::handle out = call.out(i)) {
      library.attr("written")(out, outputs[i]);
      outputs[i] = nb::borrow(out);
    } else if (nb::handle finish = entry->outputs[i].finish;
               !finish.is_none()) {
      nb::list others(call.operands);
      if (scratch)
        others.append(scratch);
      outputs[i] = finish(outputs[i], others);
    }
  }
  if (entry->returnsTuple)
    return nb::tuple(nb::cast(outputs));
  return outputs[0];
}

std::shared_ptr<const Operation::Entry>
Operation::entryFor(nb::handle library, const Call &call,
                    std::span<const TensorView> views) {
  std::optional<int> gpu;
  if (!views.empty() && views[0].device.kind == Device::Cuda)
    gpu = views[0].device.ordinal;

  CallKey key;
  key.addAddress(library);
  key.addValue(call.spec);
  for (size_t i = 0; i < call.outs.size(); ++i)
    key.addValue(call.out(i) ? Py_True : Py_False);
  for (size_t i = 0; i < call.scalars.size(); ++i)
    key.addScalar(call.positions[i], kindOf(call.scalars[i]));
  for (const TensorView &view : views)
    key.addLayout(view);
  if (const char *target = gpu ? nullptr : std::getenv("TENSORC_TARGET"))
    key.addText(target);
  if (auto found = byKey.find(key.bytes()); found != byKey.end()) {
    entries.splice(entries.begin(), entries, found->second);
    return entries.front();
  }

  nb::list inputs, outs;
  nb::dict scalars;
  auto view = views.begin();
  for (size_t i = 0; i < call.operands.size(); ++i)
    inputs.append((view++)->type());
  for (size_t i = 0; i < call.outs.size(); ++i)
    outs.append(call.out(i) ? nb::cast((view++)->type()) : nb::none());
  for (size_t i = 0; i < call.scalars.size(); ++i)
    scalars[nb::int_(call.positions[i])] = toString(kindOf(call.scalars[i]));
  nb::object made = prepare(call.spec, library, inputs, scalars, outs, gpu);

  std::vector<Entry::Output> outputs;
  nb::list makers(made[1]);
  outputs.reserve(makers.size());
  for (nb::handle output : makers)
    outputs.push_back({output[0], output[1]});
  auto entry = std::make_shared<const Entry>(
      Entry{key.bytes(), key.referents(),
            unwrap(selectSlices(nb::cast<Plan>(made[0]),
                                {.cancelled = isInterrupted})),
            std::move(outputs), nb::cast<bool>(made[2])});
  // Asking again is how a size that recurs earns its static code.
  if (!entry->plan.isDynamic())
    remember(entry);
  return entry;
}

void Operation::remember(const std::shared_ptr<const Entry> &entry) {
  // Another thread may have prepared the same call meanwhile.
  if (byKey.contains(entry->key))
    return;
  entries.push_front(entry);
  byKey.emplace(entry->key, entries.begin());
  if (entries.size() <= kCachedCalls)
    return;
  // Destroyed last, since that can run Python code and so switch threads.
  std::shared_ptr<const Entry> oldest = std::move(entries.back());
  entries.pop_back();
  byKey.erase(oldest->key);
}
