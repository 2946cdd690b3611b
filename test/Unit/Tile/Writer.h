//===- Writer.h - Kernels on small integers, as text ------------*- C++ -*-===//
//
// Every value is a whole number, with a known bound that its type holds. So
// all arithmetic is exact, and every target must give the same results.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_TEST_UNIT_TILE_WRITER_H
#define TENSORC_TEST_UNIT_TILE_WRITER_H

#include "test/EndToEnd/Dice.h"
#include "test/Unit/Tile/Harness.h"

namespace tensorc::test {

/// A tile, or with no shape a scalar.
struct Value {
  std::string name;
  Shape shape;
  DType dtype = DType::I32;
  /// Of the elements' magnitude.
  int64_t bound = 0;
  bool isPointer = false;

  std::string type() const;
  Value withShape(Shape other) const;
};

/// The greatest bound that a value of `dtype` may have.
int64_t capacityOf(DType dtype);

/// Part of an array with strides, which a tile of `shape` moves through.
struct Window {
  Shape shape;
  Value base;
  std::vector<Value> strides;
  /// Along the axes that have one, the index where the array ends.
  std::vector<std::optional<Value>> limits;
  /// Such an array is the same for all programs, and has every limit.
  bool isDescriptor = false;
};

class Writer {
public:
  explicit Writer(Dice &dice) : dice(dice) {}

  /// The kernel of all that has been written.
  std::string finish(int warps, int stages) const;
  std::vector<Argument> arguments;

  void line(const std::string &text) { body += "  " + text + "\n"; }
  /// `like`, under a new name.
  Value rename(Value like);
  /// The result of `op`, in which "$0" is its type and "$1" and so on are the
  /// `parts`.
  Value emit(const Value &like, const std::string &op,
             std::vector<std::string> parts = {});

  Value constant(int64_t number, Shape shape = {}, DType dtype = DType::I32);
  /// An i32 that may be known only at run time, or only as a multiple of 16.
  Value number(int64_t value);
  Value splat(const Value &scalar, const Shape &shape);
  Value binary(const std::string &op, const Value &x, const Value &y);
  /// For an op that has an integer and a float form, as add has.
  Value arithmetic(const std::string &op, const Value &x, const Value &y);
  Value less(const Value &x, const Value &y);
  Value select(const Value &condition, const Value &x, const Value &y);
  /// As in `tile.permute %x [1, 0] : from -> to`.
  Value rearrange(const std::string &op, const Value &x,
                  const std::string &details, const Shape &shape);
  /// The indices along `axis` of a tile of `shape`, with extents of one along
  /// the others.
  Value indices(const Shape &shape, size_t axis, const Value &start);
  /// Takes remainders if `x` might be beyond `bound` or the type's capacity.
  Value convert(Value x, DType dtype, int64_t bound = INT64_MAX);

  /// A new array of up to `extents` for each of `programs`, in a random layout.
  Window addArray(const Shape &shape, const Shape &extents, DType dtype,
                  int64_t programs, bool isDescriptor = false);
  /// A pointer to `count` new elements.
  Value addPointer(DType dtype, int64_t count, bool isAligned);
  Value pointers(const Window &window, const std::vector<Value> &starts);
  Value advance(const Value &pointers, const Value &offsets);
  /// " mask %m", or nothing.
  std::string mask(const Window &window, const std::vector<Value> &starts);
  /// The operands of a load_block or a store_block, and its check.
  std::pair<std::string, std::string> block(const Window &window,
                                            const std::vector<Value> &starts);

private:
  Value addParameter(Argument argument, Value like, bool isMultipleOf16);
  Value broadcast(const Value &x, const Shape &shape);

  Dice &dice;
  std::string parameters, body;
  int names = 0;
};

/// As in "[1, 0]".
std::string spellList(const Shape &numbers);

} // namespace tensorc::test

#endif // TENSORC_TEST_UNIT_TILE_WRITER_H
