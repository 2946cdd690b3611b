//===- Scalar.h - A number given to a plan at run time ----------*- C++ -*-===//

#ifndef TENSORC_SCALAR_H
#define TENSORC_SCALAR_H

#include <complex>
#include <concepts>
#include <cstdint>
#include <variant>

namespace tensorc {

/// A number, which a plan converts to the dtype that it expects. Conversion
/// rounds to the nearest float, but is otherwise exact or refused: 2.0 is a
/// valid i8, while 2.5, 300 and 2+1i are not.
class Scalar {
public:
  using Value =
      std::variant<bool, int64_t, uint64_t, double, std::complex<double>>;

  Scalar() = default;
  template <std::same_as<bool> T>
  Scalar(T number) : held(number) {}
  template <std::signed_integral T>
  Scalar(T number) : held(static_cast<int64_t>(number)) {}
  template <std::unsigned_integral T>
    requires(!std::same_as<T, bool>)
  Scalar(T number) : held(static_cast<uint64_t>(number)) {}
  template <std::floating_point T>
  Scalar(T number) : held(static_cast<double>(number)) {}
  template <std::floating_point T>
  Scalar(std::complex<T> number) : held(std::complex<double>(number)) {}

  const Value &value() const { return held; }

private:
  Value held;
};

} // namespace tensorc

#endif // TENSORC_SCALAR_H
