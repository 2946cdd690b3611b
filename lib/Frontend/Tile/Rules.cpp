//===- Rules.cpp - Promotion and broadcasting, as Triton has them ---------===//

#include "lib/Frontend/Tile/Rules.h"

#include "dialects/Tile/TileOps.h"
#include "lib/Frontend/Promotion.h"

#include <cmath>
#include <limits>

using namespace tensorc;
using namespace tensorc::tl;
using frontend::Category;

std::string tl::toString(const Type &type) {
  std::string element =
      (type.isConst ? "const " : "") + std::string(toString(type.dtype));
  std::string shape = type.shape.empty() ? "" : formatList(type.shape);
  if (isWindow(type))
    return (type.kind == Type::Descriptor ? "descriptor<" : "block_ptr<") +
           element + shape + ">";
  return (type.kind == Type::Pointer ? "ptr<" + element + ">" : element) +
         shape;
}

int tl::bitWidth(DType dtype) {
  return dtype == DType::Bool ? 1 : 8 * byteWidth(dtype);
}

bool tl::isFloat(DType dtype) {
  return frontend::categoryOf(dtype) == Category::Real;
}

bool tl::isSigned(DType dtype) {
  return dtype >= DType::I8 && dtype <= DType::I64;
}

DType tl::integerType(int bits, bool hasSign) {
  if (bits == 1)
    return DType::Bool;
  DType byte = hasSign ? DType::I8 : DType::U8;
  return static_cast<DType>(static_cast<int>(byte) + llvm::Log2_32(bits / 8));
}

bool tl::isNumber(const Value &x) { return x.type().kind == Type::Number; }
bool tl::isFloat(const Value &x) { return isNumber(x) && isFloat(x.dtype()); }
bool tl::isInteger(const Value &x) {
  return isNumber(x) && x.dtype() <= DType::U64;
}
bool tl::isBool(const Value &x) {
  return isNumber(x) && x.dtype() == DType::Bool;
}
bool tl::isPointer(const Value &x) { return x.type().kind == Type::Pointer; }
bool tl::isScalar(const Value &x) { return x.shape().empty(); }
bool tl::isWindow(const Type &type) {
  return type.kind == Type::BlockPointer || type.kind == Type::Descriptor;
}

Type tl::withShape(Type type, Shape shape) {
  type.shape = std::move(shape);
  return type;
}

template <typename Integer>
static DType firstFit(Integer number) {
  if (std::in_range<int32_t>(number))
    return DType::I32;
  if (std::in_range<uint32_t>(number))
    return DType::U32;
  return std::in_range<int64_t>(number) ? DType::I64 : DType::U64;
}

DType tl::typeOfLiteral(const Scalar &number) {
  const Scalar::Value &held = number.value();
  if (const auto *integer = std::get_if<int64_t>(&held))
    return firstFit(*integer);
  if (const auto *integer = std::get_if<uint64_t>(&held))
    return firstFit(*integer);
  if (const auto *real = std::get_if<double>(&held)) {
    using Limits = std::numeric_limits<float>;
    double size = std::abs(*real);
    bool fits = !std::isfinite(size) || size == 0 ||
                (size >= Limits::min() && size <= Limits::max());
    return fits ? DType::F32 : DType::F64;
  }
  return std::holds_alternative<bool>(held) ? DType::Bool : DType::C64;
}

double tl::toDouble(const Scalar &number) {
  return std::visit([](auto held) -> double { return std::real(held); },
                    number.value());
}

DType tl::promoteIntegers(DType x, DType y) {
  if (bitWidth(x) != bitWidth(y))
    return bitWidth(x) > bitWidth(y) ? x : y;
  return isSigned(x) ? y : x;
}

DType tl::promote(std::string_view op, const Value &x, const Value &y,
                  bool divides) {
  auto refuseBoth = [&](std::string_view reason) {
    refuseType(op, " cannot take ", x, " and ", y, ": ", reason);
    return DType::I32;
  };
  if (!isNumber(x) || !isNumber(y))
    return refuseBoth("it needs numbers");
  auto either = [&](DType dtype) {
    return x.dtype() == dtype || y.dtype() == dtype;
  };
  if (either(DType::F64))
    return DType::F64;
  if (either(DType::F32))
    return DType::F32;
  if (either(DType::F16))
    return divides ? DType::F32 : DType::F16;
  if (either(DType::BF16))
    return !divides && x.dtype() == y.dtype() ? DType::BF16 : DType::F32;
  if (!isInteger(x) || !isInteger(y))
    return refuseBoth("cast one to a float of 16 bits or more");
  if (divides && isSigned(x.dtype()) != isSigned(y.dtype()))
    return refuseBoth("only one is signed, so cast the other");
  return promoteIntegers(x.dtype(), y.dtype());
}

DType tl::withoutBFloat(DType dtype) {
  return dtype == DType::BF16 ? DType::F32 : dtype;
}

bool tl::checkShape(const Shape &shape) {
  uint64_t bits = 0;
  for (int64_t extent : shape) {
    if (extent <= 0 || !llvm::isPowerOf2_64(extent))
      return refuse("a tile's extents must be powers of two, but its shape is ",
                    shape)
          .ok();
    bits += llvm::Log2_64(extent);
  }
  if (bits <= llvm::Log2_64(tile::kMaxTileElements))
    return true;
  return refuse("a tile of shape ", shape, " has ",
                bits < 64 ? std::to_string(uint64_t{1} << bits)
                          : "2^" + std::to_string(bits),
                " elements, but the most is ", tile::kMaxTileElements)
      .ok();
}

int64_t tl::countElements(const Shape &shape) {
  return llvm::product_of(shape);
}

std::optional<int64_t> tl::resolveAxis(std::string_view op, const Value &x,
                                       int64_t axis) {
  int64_t rank = std::ssize(x.shape());
  if (axis >= -rank && axis < rank)
    return axis < 0 ? axis + rank : axis;
  refuse(op, " names axis ", axis, ", which ", x, " does not have");
  return std::nullopt;
}

bool tl::isPermutation(const std::vector<int64_t> &order, size_t rank) {
  auto axes = llvm::seq<int64_t>(rank);
  return std::is_permutation(order.begin(), order.end(), axes.begin(),
                             axes.end());
}

Shape tl::broadcastShapes(const Values &values) {
  Shape common;
  for (auto [index, y] : llvm::enumerate(values)) {
    for (const Value &x : llvm::ArrayRef(values).take_front(index))
      for (auto [left, right] :
           llvm::zip(llvm::reverse(x.shape()), llvm::reverse(y.shape())))
        if (left != right && left != 1 && right != 1) {
          refuse("cannot broadcast ", x, " and ", y, " to one shape");
          return {};
        }
    if (y.shape().size() > common.size())
      common.insert(common.begin(), y.shape().size() - common.size(), 1);
    for (auto [extent, own] :
         llvm::zip(llvm::reverse(common), llvm::reverse(y.shape())))
      extent = std::max(extent, own);
  }
  return common;
}
