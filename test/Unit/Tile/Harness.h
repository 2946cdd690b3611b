//===- Harness.h - Running tile kernels on numbers --------------*- C++ -*-===//

#ifndef TENSORC_TEST_UNIT_TILE_HARNESS_H
#define TENSORC_TEST_UNIT_TILE_HARNESS_H

#include "tensorc/Kernel.h"
#include "test/Unit/Api/EveryTarget.h"
#include "tools/Reference/Array.h"

#include <functional>

namespace tensorc::test {

using reference::Shape;
using Real = long double;

/// A row-major array. Its values are those that `dtype` can hold.
struct Data {
  Data(DType dtype, Shape shape, const std::function<Real(int64_t)> &element);
  Data(DType dtype, const std::vector<Real> &values);
  /// Zeros.
  static Data blank(DType dtype, Shape shape);
  /// Seeded whole numbers from -3 to 3.
  static Data small(DType dtype, Shape shape, uint64_t seed = 0);

  Real operator[](int64_t index) const { return values[index]; }

  DType dtype;
  Shape shape;
  std::vector<Real> values;
};

using Argument = std::variant<Data, int64_t>;

/// Leaves in the arrays what the kernel does.
Status launch(const std::string &text, const CompileOptions &options, Grid grid,
              std::vector<Argument> &arguments);

/// NaN matches NaN. The error that is allowed is relative.
testing::AssertionResult matches(const Data &actual, const Data &expected,
                                 double tolerance = 0);

/// `text` with the first of `parts` for each "$0", and so on.
std::string fill(std::string text, const std::vector<std::string> &parts);
std::string spell(DType dtype);
/// A scalar, if `shape` is empty.
std::string spell(const Shape &shape, const std::string &element);

class TileTest : public EveryTarget {
protected:
  /// Runs `body` and gives the `arrays` as it leaves them. They are named a, b
  /// and so on, and for each the body has:
  ///
  ///   %a, !a       its values as a tile, and their type
  ///   %a.at, !a_at their addresses
  ///   %a.base      the address of the first
  ///
  /// If the body defines %a.new, that is stored there.
  std::vector<Data> run(const std::string &body, std::vector<Data> arrays,
                        Grid grid = {});
  /// Runs it on `inputs` and then on blank arrays, which must end as `outputs`.
  void expect(const std::string &body, std::vector<Data> inputs,
              const std::vector<Data> &outputs, double tolerance = 0);
};

} // namespace tensorc::test

#endif // TENSORC_TEST_UNIT_TILE_HARNESS_H
