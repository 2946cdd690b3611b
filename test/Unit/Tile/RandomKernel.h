//===- RandomKernel.h - Seeded tile kernels ---------------------*- C++ -*-===//
//
// A kernel grows backwards from what it stores: each op is asked for a shape,
// and asks for those of its operands.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_TEST_UNIT_TILE_RANDOMKERNEL_H
#define TENSORC_TEST_UNIT_TILE_RANDOMKERNEL_H

#include "test/Unit/Tile/Writer.h"

namespace tensorc::test {

struct RandomKernel {
  std::string text;
  std::vector<Argument> arguments;
  Grid grid;
};

/// What an op is asked for. It keeps to the shape, but may give another type.
struct Request {
  Shape shape;
  DType dtype;
  int depth;

  Request of(Shape other) const { return {std::move(other), dtype, depth}; }
};
using Maybe = std::optional<Value>;

class Generator {
public:
  explicit Generator(uint64_t seed) : dice(seed) {}

  /// With `multiplies`, the last thing that it computes is a matrix product.
  RandomKernel generate(bool multiplies);

private:
  using enum DType;

  Value make(Request request);
  Value exactly(const Request &request, int64_t bound = INT64_MAX) {
    return w.convert(make(request), request.dtype, bound);
  }

  /// Each gives nothing if it cannot make that shape.
  Maybe leaf(const Request &request);
  Maybe gather(const Request &request);
  Maybe roundTrip(const Request &request);
  Maybe argmax(const Request &request);
  Maybe reuse(const Request &request);
  Maybe elementwise(const Request &request);
  Maybe reshape(const Request &request);
  Maybe broadcast(const Request &request);
  Maybe permute(const Request &request);
  Maybe pair(const Request &request);
  Maybe split(const Request &request);
  Maybe reduce(const Request &request);
  Maybe scan(const Request &request);
  Maybe histogram(const Request &request);
  Maybe dot(const Request &request);
  Maybe loop(const Request &request);
  Maybe branch(const Request &request);

  Value combine(const std::string &op, const Value &x, size_t axis,
                const Shape &shape);
  Value dotLoop(const Request &lhs, const Request &rhs, const Value &start);
  Value load(const Window &window, const std::vector<Value> &starts,
             const Maybe &pointers = {});
  Window store(const Value &x, bool mayAdd = true);
  /// Offsets that often run in a row, but not always.
  Value index(const Shape &shape, int depth);
  Value compare(const Shape &shape, int depth);
  Value factor(const Request &request);
  /// Makes a value in a region, where `visible` is at hand too.
  Value makeInside(const Request &request, const Maybe &visible, int64_t bound);

  std::vector<Value> origin(size_t rank) { return {rank, w.constant(0)}; }
  /// Of a new axis for a tile of `others` elements.
  int64_t extent(int64_t others, int64_t least = 1);
  Shape shape(size_t rank, int64_t least = 1);
  DType anyType() {
    return dice.pick({I8, I16, I32, I32, I64, F16, F16, BF16, F32, F32, F64});
  }
  /// `dtype`, or a wider one if it is not fit for arithmetic up to `bound`.
  static DType widen(DType dtype, int64_t bound) {
    if (bound <= capacityOf(dtype) && dtype != F8E4M3 && dtype != F8E5M2)
      return dtype;
    return reference::isFloating(dtype) ? F32 : I32;
  }

  /// Sums and products of values up to this stay within every wide type.
  static constexpr int64_t kModest = 2000;

  Dice dice;
  Writer w{dice};
  int warps = dice.pick({1, 2, 4, 4, 8});
  int64_t mostElements = 32 * warps * dice.pick({4, 8, 16, 16, 32, 64});
  int64_t programs = dice.between(1, 2);
  std::vector<Value> pool;
};

} // namespace tensorc::test

#endif // TENSORC_TEST_UNIT_TILE_RANDOMKERNEL_H
