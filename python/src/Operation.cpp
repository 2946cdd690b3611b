//===- Operation.cpp - A function on arrays, with its plans ---------------===//

#include "python/src/Operation.h"

#include "python/src/Arrays.h"
#include "python/src/CallKey.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cstdlib>

using namespace tensorc;
using namespace tensorc::python;

static constexpr size_t kCachedCalls = 1024;

nb::handle Operation::commonLibrary(const nb::tuple &operands,
                                    nb::handle out) const {
  auto libraryOf = [&](nb::handle array) -> nb::handle {
    return PyDict_GetItem(libraries.ptr(), array.type().ptr());
  };
  if (operands.size() == 0)
    return {};
  nb::handle library = libraryOf(out.is_none() ? operands[0] : out);
  for (nb::handle operand : operands)
    if (!libraryOf(operand).is(library))
      return {};
  return library;
}

nb::object Operation::run(nb::handle spec, const nb::tuple &operands,
                          nb::handle out) {
  nb::handle library = commonLibrary(operands, out);
  nb::object unified;
  if (!library) {
    unified = unify(operands, out);
    library = unified[0];
  }
  try {
    return runIn(library, spec,
                 unified ? nb::cast<nb::tuple>(unified[1]) : operands, out);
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

nb::object Operation::runIn(nb::handle library, nb::handle spec,
                            const nb::tuple &operands, nb::handle out) {
  Arrays arrays(library);
  std::vector<TensorView> views;
  views.reserve(operands.size() + 1);
  for (nb::handle operand : operands)
    views.push_back(arrays.view(operand));
  nb::object output;
  if (!out.is_none()) {
    output = library.attr("writable")(out);
    views.push_back(arrays.view(output));
  }
  // This raises the error, naming the operands.
  if (!areOnOneDevice(views))
    unify(operands, out);

  auto entry = entryFor(library, spec, views, !out.is_none());
  if (out.is_none()) {
    output = entry->allocate();
    views.push_back(arrays.viewNew(output));
  }
  arrays.run(entry->plan, std::span(views).first(operands.size()), output,
             views.back());

  if (!out.is_none()) {
    library.attr("written")(out, output);
    return nb::borrow(out);
  }
  if (entry->finish.is_none())
    return output;
  nb::list others(operands);
  if (nb::object scratch = arrays.release())
    others.append(scratch);
  return entry->finish(output, others);
}

std::shared_ptr<const Operation::Entry>
Operation::entryFor(nb::handle library, nb::handle spec,
                    std::span<const TensorView> views, bool hasOut) {
  std::optional<int> gpu;
  if (!views.empty() && views[0].device.kind == Device::Cuda)
    gpu = views[0].device.ordinal;

  CallKey key;
  key.addAddress(library); // Libraries are never destroyed.
  key.addValue(spec);
  key.addValue(hasOut ? Py_True : Py_False);
  for (const TensorView &view : views)
    key.addLayout(view);
  if (const char *target = gpu ? nullptr : std::getenv("TENSORC_TARGET"))
    key.addText(target);
  if (auto found = byKey.find(key.bytes()); found != byKey.end()) {
    entries.splice(entries.begin(), entries, found->second);
    return entries.front();
  }

  std::vector<TensorType> inputs;
  for (const TensorView &view : views.first(views.size() - hasOut))
    inputs.push_back(view.type());
  auto output = hasOut ? std::optional(views.back().type()) : std::nullopt;
  nb::object made =
      prepare(spec, library, std::move(inputs), std::move(output), gpu);
  auto entry = std::make_shared<const Entry>(Entry{
      key.bytes(), key.referents(), nb::cast<Plan>(made[0]), made[1], made[2]});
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
