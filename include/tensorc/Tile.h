//===- Tile.h - Kernels written a block at a time ---------------*- C++ -*-===//
//
//   tl::Builder builder("twice");
//   tl::Value x = builder.parameter("x", tl::pointerTo(DType::F32));
//   tl::Value n = builder.parameter("n", {DType::I32});
//   tl::Value at = tl::programId(0) * 256 + tl::arange(0, 256);
//   store(x + at, 2 * load(x + at, {.mask = at < n}), {.mask = at < n});
//   Result<std::string> text = builder.finish(); // For compileKernel.
//
// Types, broadcasting and refusals are Triton's. Each function adds to the
// kernel that its thread is building. After the first error they all do
// nothing, and the Builder has that error, with the caller's file and line.
// Negative axes count from the end.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_INCLUDE_TENSORC_TILE_H
#define TENSORC_INCLUDE_TENSORC_TILE_H

#include "tensorc/Scalar.h"
#include "tensorc/Tensor.h"

#include <functional>
#include <memory>
#include <source_location>

namespace tensorc::tl {

using Shape = std::vector<int64_t>;
using Where = std::source_location;

struct Type {
  enum Kind : uint8_t { Number, Pointer, BlockPointer, Descriptor };

  /// Of the number, or of what is pointed to.
  DType dtype = DType::I32;
  /// Empty for a scalar. Block pointers and descriptors have their block's.
  Shape shape = {};
  Kind kind = Number;
  /// Whether writes through the pointer are refused.
  bool isConst = false;

  bool operator==(const Type &) const = default;
};

inline Type pointerTo(DType dtype, bool isConst = false) {
  return {dtype, {}, Type::Pointer, isConst};
}

/// "u8", "f32[16, 32]", "ptr<const f16>[64]", "block_ptr<f16[64, 64]>".
TENSORC_API std::string toString(const Type &type);

struct Definition;

/// A scalar or a tile of the kernel being built. Cheap to copy.
class TENSORC_API Value {
public:
  /// What a function gives when it fails.
  Value() = default;
  /// A literal: bool; the first of i32, u32, i64 and u64 that holds it; or f32,
  /// unless it is outside that range. Its C++ type does not matter.
  Value(const Scalar &number);
  template <typename Number>
    requires std::is_arithmetic_v<Number>
  Value(Number number) : Value(static_cast<const Scalar &>(Scalar(number))) {}

  bool ok() const { return definition != nullptr; }
  const Type &type() const;
  DType dtype() const { return type().dtype; }
  const Shape &shape() const { return type().shape; }

private:
  friend Definition;
  std::shared_ptr<const Definition> definition;
};

using Values = std::vector<Value>;

/// A value, and the line that passed it to a function or an operator.
struct Operand : Value {
  Operand(const Value &value, Where where = Where::current())
      : Value(value), where(where) {}
  template <typename Number>
    requires std::is_arithmetic_v<Number>
  Operand(Number number, Where where = Where::current())
      : Value(number), where(where) {}

  Where where;
};

//===----------------------------------------------------------------------===//
// Kernels and control flow
//===----------------------------------------------------------------------===//

struct BuilderOptions {
  int64_t numWarps = 4;
  int64_t numStages = 3;
};

/// Python's `range`. The step may be negative, or known only at run time; a
/// step that turns out to be zero runs nothing.
struct Range {
  Value start;
  Value stop;
  Value step = 1;
  /// In place of the kernel's.
  std::optional<int64_t> numStages = {};
};

struct State;

/// Builds one kernel, on the thread that made it, until `finish`. One that is
/// made meanwhile takes over until it is finished in turn.
class TENSORC_API Builder {
public:
  explicit Builder(std::string_view name, const BuilderOptions &options = {},
                   Where where = Where::current());
  Builder(const Builder &) = delete;
  Builder &operator=(const Builder &) = delete;
  ~Builder();

  /// The next parameter: a scalar. The caller promises that the integer, or the
  /// address in bytes, is a multiple of `multipleOf`, a power of two.
  Value parameter(std::string_view name, const Type &type,
                  int64_t multipleOf = 1, Where where = Where::current());

  /// The first error so far: "FILE:LINE:COLUMN: cause".
  const Status &status() const;
  /// The MLIR text of a `tile.kernel`, with locations.
  Result<std::string> finish();

  // The rest is for front ends in other languages.

  /// Stands for the C++ caller's location from now on. The first one is also
  /// the kernel's own.
  void setLocation(std::string_view file, unsigned line, unsigned column);

  // Each `begin` opens a region, which takes the ops that follow, and gives the
  // region's arguments. Its values cannot be used once it has ended.

  /// The index, and then the carried values.
  Values beginFor(const Range &range, const Values &carried);
  /// The carried values, from which to compute the condition.
  Values beginWhile(const Values &carried);
  /// Ends the condition, and gives the carried values as the body sees them.
  Values beginWhileBody(const Value &condition);
  /// One element of each source, twice. No axis means all of them.
  Values beginReduce(const Values &sources, std::optional<int64_t> axis,
                     bool keepDims = false);
  Values beginScan(const Values &sources, int64_t axis, bool reverse = false);
  /// Ends any of the above with the values to carry on, whose types must not
  /// have changed, and gives its results. `names` are for the message.
  Values end(const Values &next, const std::vector<std::string> &names = {});

  void beginIf(const Value &condition);
  void beginElse();
  /// The two lists have equal types. There need not have been a `beginElse`.
  Values endIf(const Values &ifTrue, const Values &ifFalse,
               const std::vector<std::string> &names = {});

  /// Ends the innermost region as if it had never begun, which is how to find
  /// out what a loop carries. An error in it stays.
  void discard();

private:
  std::shared_ptr<State> state;
};

/// The variables that a region assigns, and which are used after it or in its
/// next iteration. They must keep their types.
using Variables = std::vector<Value *>;

TENSORC_API void forRange(const Range &range, const Variables &carried,
                          const std::function<void(const Value &index)> &body,
                          Where where = Where::current());
TENSORC_API void whileLoop(const Variables &carried,
                           const std::function<Value()> &condition,
                           const std::function<void()> &body,
                           Where where = Where::current());
/// The condition is a scalar.
TENSORC_API void ifElse(const Operand &condition, const Variables &assigned,
                        const std::function<void()> &ifTrue,
                        const std::function<void()> &ifFalse = {});

TENSORC_API Value programId(int64_t axis, Where where = Where::current());
TENSORC_API Value numPrograms(int64_t axis, Where where = Where::current());

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

TENSORC_API Value operator+(const Operand &x);
TENSORC_API Value operator-(const Operand &x);
TENSORC_API Value operator~(const Operand &x);
TENSORC_API Value operator+(const Operand &x, const Operand &y);
TENSORC_API Value operator-(const Operand &x, const Operand &y);
TENSORC_API Value operator*(const Operand &x, const Operand &y);
/// Always gives a float.
TENSORC_API Value operator/(const Operand &x, const Operand &y);
/// Triton's `//`: integers only, and rounds towards zero.
TENSORC_API Value intDiv(const Operand &x, const Operand &y);
/// Has the sign of `x` for integers, and of `y` for floats.
TENSORC_API Value operator%(const Operand &x, const Operand &y);
TENSORC_API Value operator&(const Operand &x, const Operand &y);
TENSORC_API Value operator|(const Operand &x, const Operand &y);
TENSORC_API Value operator^(const Operand &x, const Operand &y);
TENSORC_API Value operator<<(const Operand &x, const Operand &y);
/// Shifts in the sign if `x` has one.
TENSORC_API Value operator>>(const Operand &x, const Operand &y);
TENSORC_API Value operator==(const Operand &x, const Operand &y);
TENSORC_API Value operator!=(const Operand &x, const Operand &y);
TENSORC_API Value operator<(const Operand &x, const Operand &y);
TENSORC_API Value operator<=(const Operand &x, const Operand &y);
TENSORC_API Value operator>(const Operand &x, const Operand &y);
TENSORC_API Value operator>=(const Operand &x, const Operand &y);
/// These three take only bools, and compute both sides.
TENSORC_API Value operator!(const Operand &x);
TENSORC_API Value operator&&(const Operand &x, const Operand &y);
TENSORC_API Value operator||(const Operand &x, const Operand &y);

inline Value &operator+=(Value &x, const Operand &y) {
  return x = Operand(x, y.where) + y;
}
inline Value &operator-=(Value &x, const Operand &y) {
  return x = Operand(x, y.where) - y;
}
inline Value &operator*=(Value &x, const Operand &y) {
  return x = Operand(x, y.where) * y;
}

TENSORC_API Value minimum(const Operand &x, const Operand &y,
                          bool propagateNan = false);
TENSORC_API Value maximum(const Operand &x, const Operand &y,
                          bool propagateNan = false);
TENSORC_API Value clamp(const Operand &x, const Operand &low,
                        const Operand &high, bool propagateNan = false);
TENSORC_API Value where(const Operand &condition, const Operand &x,
                        const Operand &y);
/// Floats of one type, which is also the result's.
TENSORC_API Value fdiv(const Operand &x, const Operand &y,
                       bool ieeeRounding = false);
/// The upper half of the product of two integers of 32 or 64 bits, both read as
/// unsigned.
TENSORC_API Value umulhi(const Operand &x, const Operand &y);
TENSORC_API Value abs(const Operand &x);

/// A function of floats by its name in Triton or libdevice, such as "sqrt_rn",
/// "tanh", "pow" or "isnan". In f32, exp, exp2, log, log2, sin, cos, sqrt and
/// rsqrt may be approximate, as `/` may, unless `precise` is set.
TENSORC_API Value math(std::string_view name, const Values &operands,
                       bool precise = false, Where where = Where::current());
TENSORC_API std::vector<std::string_view> listMathFunctions();

#define TENSORC_MATH(name)                                                     \
  inline Value name(const Operand &x) {                                        \
    return math(#name, {x}, false, x.where);                                   \
  }
TENSORC_MATH(exp)
TENSORC_MATH(exp2)
TENSORC_MATH(log)
TENSORC_MATH(log2)
TENSORC_MATH(sin)
TENSORC_MATH(cos)
TENSORC_MATH(sqrt)
TENSORC_MATH(rsqrt)
TENSORC_MATH(erf)
TENSORC_MATH(floor)
TENSORC_MATH(ceil)
#undef TENSORC_MATH

inline Value fma(const Operand &x, const Operand &y, const Operand &z) {
  return math("fma", {x, y, z}, false, x.where);
}

enum class Rounding : uint8_t { NearestEven, TowardZero };

/// To the elements of `type`, whose shape is ignored. Only a cast that narrows
/// a float takes a rounding.
TENSORC_API Value cast(const Operand &x, const Type &type,
                       std::optional<Rounding> rounding = {});
TENSORC_API Value bitcast(const Operand &x, const Type &type);
inline Value cast(const Operand &x, DType dtype,
                  std::optional<Rounding> rounding = {}) {
  return cast(x, Type{.dtype = dtype}, rounding);
}
inline Value bitcast(const Operand &x, DType dtype) {
  return bitcast(x, Type{.dtype = dtype});
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

TENSORC_API Value arange(int64_t start, int64_t end,
                         Where where = Where::current());
/// A literal is converted straight to `dtype`. An empty shape gives a scalar.
TENSORC_API Value full(const Shape &shape, const Operand &value, DType dtype);
TENSORC_API Value reshape(const Operand &x, const Shape &shape,
                          bool canReorder = false);
TENSORC_API Value expandDims(const Operand &x, int64_t axis);
/// From a scalar, or from a tile of that rank.
TENSORC_API Value broadcastTo(const Operand &x, const Shape &shape);
/// Both, in their common shape.
TENSORC_API std::pair<Value, Value> broadcast(const Operand &x,
                                              const Operand &y);
TENSORC_API Value permute(const Operand &x, const std::vector<int64_t> &order);
TENSORC_API Value cat(const Operand &x, const Operand &y,
                      bool canReorder = false);
TENSORC_API Value join(const Operand &x, const Operand &y);
TENSORC_API std::pair<Value, Value> split(const Operand &x);

/// Unchecked promises, with an entry for each axis, or one for a scalar.
TENSORC_API Value multipleOf(const Operand &x,
                             const std::vector<int64_t> &values);
TENSORC_API Value maxContiguous(const Operand &x,
                                const std::vector<int64_t> &values);
TENSORC_API Value maxConstancy(const Operand &x,
                               const std::vector<int64_t> &values);

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

/// Loads take Ca and Cg; stores take all but Ca.
enum class Cache : uint8_t { Default, Ca, Cg, Wb, Cs, Wt };
enum class Eviction : uint8_t { Normal, First, Last };
enum class Padding : uint8_t { Zero, Nan };

/// `mask` and `other` are for plain pointers; `boundaryCheck` and `padding` are
/// for block pointers.
struct LoadOptions {
  std::optional<Value> mask = {};
  std::optional<Value> other = {};
  std::vector<int64_t> boundaryCheck = {};
  std::optional<Padding> padding = {};
  Cache cache = Cache::Default;
  Eviction eviction = Eviction::Normal;
  bool isVolatile = false;
};

struct StoreOptions {
  std::optional<Value> mask = {};
  std::vector<int64_t> boundaryCheck = {};
  Cache cache = Cache::Default;
  Eviction eviction = Eviction::Normal;
};

TENSORC_API Value load(const Operand &pointer, const LoadOptions &options = {});
TENSORC_API void store(const Operand &pointer, const Operand &value,
                       const StoreOptions &options = {});

/// The block at `offsets` of a strided tensor. `order` lists the axes from the
/// fastest on.
TENSORC_API Value makeBlockPtr(const Operand &base, const Values &shape,
                               const Values &strides, const Values &offsets,
                               const Shape &blockShape,
                               const std::vector<int64_t> &order);
TENSORC_API Value advance(const Operand &blockPointer, const Values &offsets);

/// Outside `shape`, a descriptor reads zeros and writes nothing.
TENSORC_API Value makeDescriptor(const Operand &base, const Values &shape,
                                 const Values &strides,
                                 const Shape &blockShape);
TENSORC_API Value loadDescriptor(const Operand &descriptor,
                                 const Values &offsets);
TENSORC_API void storeDescriptor(const Operand &descriptor,
                                 const Values &offsets, const Operand &value);

enum class Atomic : uint8_t { Add, Min, Max, And, Or, Xor, Exchange };
enum class Ordering : uint8_t { AcquireRelease, Acquire, Release, Relaxed };
enum class Scope : uint8_t { Gpu, Cta, System };

struct AtomicOptions {
  std::optional<Value> mask = {};
  Ordering ordering = Ordering::AcquireRelease;
  Scope scope = Scope::Gpu;
};

/// These give the old values.
TENSORC_API Value atomic(Atomic kind, const Operand &pointer,
                         const Operand &value,
                         const AtomicOptions &options = {});
TENSORC_API Value atomicCas(const Operand &pointer, const Operand &expected,
                            const Operand &value,
                            Ordering ordering = Ordering::AcquireRelease,
                            Scope scope = Scope::Gpu);

TENSORC_API void debugBarrier(Where where = Where::current());
TENSORC_API void devicePrint(std::string_view prefix, const Values &values = {},
                             bool hex = false, Where where = Where::current());
TENSORC_API void deviceAssert(const Operand &condition,
                              std::string_view message = "");

//===----------------------------------------------------------------------===//
// Products and reductions
//===----------------------------------------------------------------------===//

enum class InputPrecision : uint8_t { Tf32, Tf32x3, Ieee };

struct DotOptions {
  std::optional<Value> acc = {};
  InputPrecision inputPrecision = InputPrecision::Tf32;
  /// For factors of f16 and of 8-bit floats: f32 or f16.
  DType outDtype = DType::F32;
  /// How many products of 8-bit floats may be summed with fewer bits.
  std::optional<int64_t> maxNumImpreciseAcc = {};
};

TENSORC_API Value dot(const Operand &x, const Operand &y,
                      const DotOptions &options = {});

/// Takes one element of each source twice, and gives one of each.
using Combiner = std::function<Values(const Values &, const Values &)>;

/// No axis means all of them.
TENSORC_API Values reduce(const Values &sources, std::optional<int64_t> axis,
                          const Combiner &combine, bool keepDims = false,
                          Where where = Where::current());
TENSORC_API Values associativeScan(const Values &sources, int64_t axis,
                                   const Combiner &combine,
                                   bool reverse = false,
                                   Where where = Where::current());
TENSORC_API Value histogram(const Operand &x, int64_t bins,
                            const std::optional<Value> &mask = {});

//===----------------------------------------------------------------------===//
// The library: all of it is written with the functions above
//===----------------------------------------------------------------------===//

/// Sums bf16 as f32, and integers in at least 32 bits, or else in `dtype`.
TENSORC_API Value sum(const Operand &x, std::optional<int64_t> axis = {},
                      bool keepDims = false, std::optional<DType> dtype = {});
TENSORC_API Value xorSum(const Operand &x, std::optional<int64_t> axis = {},
                         bool keepDims = false);
/// These skip NaN, and widen narrow types to f32 or i32.
TENSORC_API Value max(const Operand &x, std::optional<int64_t> axis = {},
                      bool keepDims = false);
TENSORC_API Value min(const Operand &x, std::optional<int64_t> axis = {},
                      bool keepDims = false);
/// The extreme and its index: the first of equals.
TENSORC_API std::pair<Value, Value> maxWithIndex(const Operand &x, int64_t axis,
                                                 bool keepDims = false);
TENSORC_API std::pair<Value, Value> minWithIndex(const Operand &x, int64_t axis,
                                                 bool keepDims = false);
TENSORC_API Value argmax(const Operand &x, int64_t axis, bool keepDims = false);
TENSORC_API Value argmin(const Operand &x, int64_t axis, bool keepDims = false);
TENSORC_API Value cumsum(const Operand &x, int64_t axis = 0,
                         bool reverse = false);
TENSORC_API Value cumprod(const Operand &x, int64_t axis = 0,
                          bool reverse = false);

TENSORC_API Value zeros(const Shape &shape, DType dtype,
                        Where where = Where::current());
TENSORC_API Value zerosLike(const Operand &x);
/// Swaps the last two axes.
TENSORC_API Value trans(const Operand &x);
TENSORC_API Value ravel(const Operand &x, bool canReorder = false);
TENSORC_API Value flip(const Operand &x, int64_t axis = -1);
/// Alternates the elements of the two along the last axis.
TENSORC_API Value interleave(const Operand &x, const Operand &y);
TENSORC_API Value cdiv(const Operand &x, const Operand &divisor);
/// Where the row-major point (i, j) of a matrix lands if each `group` rows are
/// walked column by column.
TENSORC_API std::pair<Value, Value>
swizzle2d(const Operand &i, const Operand &j, const Operand &rows,
          const Operand &columns, const Operand &group);
TENSORC_API Value sigmoid(const Operand &x);
TENSORC_API Value softmax(const Operand &x, int64_t axis = 0,
                          bool ieeeRounding = false);

} // namespace tensorc::tl

#endif // TENSORC_INCLUDE_TENSORC_TILE_H
