//===- CallKey.h - All that a call's plan depends on ------------*- C++ -*-===//

#ifndef TENSORC_PYTHON_CALLKEY_H
#define TENSORC_PYTHON_CALLKEY_H

#include "python/src/Errors.h"
#include "tensorc/Tensor.h"

namespace tensorc::python {

/// Bytes that two calls share only if one plan serves both.
class CallKey {
public:
  CallKey() { text.reserve(kUsualBytes); }

  /// Numbers, strings, tuples and lists count by value. Anything else, a dtype
  /// for one, must be hashable, and counts by identity.
  void addValue(nb::handle value, int depth = 0);
  /// The caller sees to it that the address is never reused.
  void addAddress(nb::handle object);
  void addLayout(const TensorView &view);
  void addScalar(size_t position, DType kind);
  void addText(std::string_view string);
  /// Bits whose meaning the caller knows.
  void addTraits(uint32_t bits);

  const std::string &bytes() const { return text; }
  /// Must outlive any stored copy of the bytes, or an address could be reused.
  const std::vector<nb::object> &referents() const { return objects; }

private:
  static constexpr size_t kUsualBytes = 512;

  template <typename T>
  void add(char tag, T value);

  std::string text;
  std::vector<nb::object> objects;
};

} // namespace tensorc::python

#endif // TENSORC_PYTHON_CALLKEY_H
