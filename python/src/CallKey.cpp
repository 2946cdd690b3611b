//===- CallKey.cpp - All that a call's plan depends on --------------------===//

#include "python/src/CallKey.h"

#include <array>
#include <bit>

using namespace tensorc;
using namespace tensorc::python;

/// Stops a list that holds itself.
static constexpr int kMaxDepth = 16;
/// No kernel relies on more.
static constexpr uintptr_t kMaxAlignment = 16;

template <typename T>
void CallKey::add(char tag, T value) {
  text.push_back(tag);
  text.append(reinterpret_cast<const char *>(&value), sizeof value);
}

void CallKey::addText(std::string_view string) {
  add('s', string.size());
  text.append(string);
}

void CallKey::addTraits(uint32_t bits) { add('r', bits); }

void CallKey::addAddress(nb::handle object) {
  add('o', reinterpret_cast<uintptr_t>(object.ptr()));
}

void CallKey::addValue(nb::handle value, int depth) {
  PyObject *object = value.ptr();
  if (value.is_none())
    return text.push_back('n');
  if (PyBool_Check(object))
    return add('b', object == Py_True);
  if (PyUnicode_Check(object)) {
    Py_ssize_t size = 0;
    const char *utf8 = PyUnicode_AsUTF8AndSize(object, &size);
    if (!utf8)
      throw nb::python_error();
    return addText({utf8, static_cast<size_t>(size)});
  }
  if (PyTuple_Check(object) || PyList_Check(object)) {
    if (depth == kMaxDepth)
      throw nb::value_error("an argument's lists are nested too deeply");
    // A copy of a list, which hashing an item could otherwise change.
    nb::tuple items(value);
    add('l', items.size());
    for (nb::handle item : items)
      addValue(item, depth + 1);
    return;
  }
  if (PyFloat_Check(object))
    return add('f', PyFloat_AS_DOUBLE(object));
  if (int64_t number = 0; PyIndex_Check(object) && nb::try_cast(value, number))
    return add('i', number);
  nb::hash(value);
  addAddress(value);
  objects.push_back(nb::borrow(value));
}

void CallKey::addScalar(size_t position, DType kind) {
  add('p', position);
  add('k', kind);
}

void CallKey::addLayout(const TensorView &view) {
  auto address = reinterpret_cast<uintptr_t>(view.data);
  add('t', std::to_array<int>({static_cast<int>(view.dtype), view.device.kind,
                               view.device.ordinal,
                               std::countr_zero(address | kMaxAlignment),
                               static_cast<int>(view.shape.size()),
                               static_cast<int>(view.strides.size())}));
  for (const std::vector<int64_t> *list : {&view.shape, &view.strides})
    text.append(reinterpret_cast<const char *>(list->data()),
                list->size() * sizeof(int64_t));
}
