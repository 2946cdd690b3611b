//===- Shapes.cpp - Making and rearranging tiles --------------------------===//

#include "lib/Frontend/Promotion.h"
#include "lib/Frontend/Tile/State.h"

using namespace tensorc;
using namespace tensorc::tl;

Value tl::arange(int64_t start, int64_t end, Where where) {
  Call call(where);
  if (!std::in_range<int32_t>(start) || !std::in_range<int32_t>(end))
    return refuse("the bounds of arange must fit in i32, but are ", start,
                  " and ", end);
  if (end <= start || !llvm::isPowerOf2_64(end - start))
    return refuse("the length of arange must be a power of two, but from ",
                  start, " to ", end, " is ", end - start);
  return create<tile::ArangeOp>({DType::I32, {end - start}},
                                static_cast<uint64_t>(start));
}

Value tl::full(const Shape &shape, const Operand &value, DType dtype) {
  Call call(value);
  if (!checkUsable(value))
    return {};
  if (const std::optional<Scalar> &literal = Definition::of(value)->literal)
    return broadcastTo(constant(*literal, dtype), shape);
  if (countElements(value.shape()) != 1)
    return refuse("full needs one value, but got ", value);
  return broadcastTo(cast(reshape(value, {}), dtype), shape);
}

Value tl::reshape(const Operand &x, const Shape &shape, bool canReorder) {
  Call call(x);
  if (!checkType(x.type()) || !checkShape(shape))
    return {};
  if (countElements(shape) != countElements(x.shape()))
    return refuse("cannot reshape ", x, " to ", shape, ": it has ",
                  countElements(x.shape()), " elements, not ",
                  countElements(shape));
  if (isScalar(x) || shape == x.shape())
    return broadcastTo(x, shape);
  if (shape.empty())
    return reduce({x}, std::nullopt,
                  [](const Values &only, const Values &) { return only; })
        .front();
  return create<tile::ReshapeOp>(withShape(x.type(), shape), x, canReorder);
}

Value tl::expandDims(const Operand &x, int64_t axis) {
  Call call(x);
  Shape shape = x.shape();
  int64_t rank = std::ssize(shape) + 1;
  if (axis < -rank || axis >= rank)
    return refuse("expand_dims cannot give ", x, " an axis ", axis,
                  ": it takes ", -rank, " to ", rank - 1);
  if (isScalar(x))
    return broadcastTo(x, {1});
  int64_t position = axis < 0 ? axis + rank : axis;
  shape.insert(shape.begin() + position, 1);
  return create<tile::ExpandDimsOp>(withShape(x.type(), shape), x,
                                    static_cast<uint64_t>(position));
}

Value tl::stretch(const Value &x, const Shape &shape, std::string_view what) {
  if (!checkType(x.type()))
    return {};
  if (x.shape() == shape)
    return x;
  bool fits = x.shape().size() <= shape.size();
  for (auto [from, to] :
       llvm::zip(llvm::reverse(x.shape()), llvm::reverse(shape)))
    fits &= from == to || from == 1;
  if (!fits)
    return refuse("cannot broadcast ", what, ", ", x, ", to the shape ", shape);
  if (isScalar(x))
    return create<tile::SplatOp>(withShape(x.type(), shape), x);
  if (x.shape().size() < shape.size()) {
    Value expanded = expandDims(x, 0);
    return expanded.ok() ? stretch(expanded, shape) : expanded;
  }
  return create<tile::BroadcastOp>(withShape(x.type(), shape), x);
}

std::optional<Value> tl::stretchMask(const std::optional<Value> &mask,
                                     const Shape &shape) {
  if (!mask)
    return std::nullopt;
  if (!isBool(*mask))
    return refuseType("a mask must be of bool, but is ", *mask);
  return stretch(*mask, shape, "the mask");
}

Value tl::broadcastTo(const Operand &x, const Shape &shape) {
  Call call(x);
  if (!isScalar(x) && x.shape().size() != shape.size())
    return refuse("broadcast_to needs equal ranks, but got ", x,
                  " and the shape ", shape);
  return stretch(x, shape);
}

std::pair<Value, Value> tl::broadcast(const Operand &x, const Operand &y) {
  Call call(x);
  Shape shape = broadcastShapes({x, y});
  return {stretch(x, shape), stretch(y, shape)};
}

Value tl::permute(const Operand &x, const std::vector<int64_t> &order) {
  Call call(x);
  if (!isPermutation(order, x.shape().size()))
    return refuse("permute needs each axis of ", x, " once, but got ", order);
  if (isScalar(x))
    return x;
  Shape shape;
  shape.reserve(order.size());
  for (int64_t axis : order)
    shape.push_back(x.shape()[axis]);
  return create<tile::PermuteOp>(withShape(x.type(), shape), x,
                                 llvm::ArrayRef(order));
}

Value tl::cat(const Operand &x, const Operand &y, bool canReorder) {
  Call call(x);
  if (!canReorder)
    return refuse("cat may reorder the elements of ", x, " and ", y,
                  ", so it needs can_reorder");
  if (x.shape().size() != 1 || x.type() != y.type())
    return refuseType("cat needs tiles of one axis and one type, but got ", x,
                      " and ", y);
  return create<tile::CatOp>(withShape(x.type(), {2 * x.shape()[0]}), x, y);
}

Value tl::join(const Operand &x, const Operand &y) {
  Call call(x);
  auto [left, right] = broadcast(x, y);
  Type type = left.type();
  if (type != right.type())
    return refuseType("join needs elements of one type, but got ", x, " and ",
                      y);
  type.shape.push_back(2);
  return create<tile::JoinOp>(type, left, right);
}

std::pair<Value, Value> tl::split(const Operand &x) {
  Call call(x);
  if (isScalar(x) || x.shape().back() != 2)
    refuse("split needs a last axis of extent 2, but got ", x);
  mlir::Value source = use(x);
  if (!source)
    return {};
  Type type = x.type();
  type.shape.pop_back();
  auto op = tile::SplitOp::create(builder(), toMlirType(type), toMlirType(type),
                                  source);
  return {define(type, op.getLhs()), define(type, op.getRhs())};
}

/// Hints on one value go into one op, since each says what the others mean.
static Value addHint(llvm::StringRef name, const Operand &x,
                     std::vector<int64_t> values) {
  Call call(x);
  size_t count = std::max<size_t>(x.shape().size(), 1);
  if (values.size() != count || *llvm::min_element(values) <= 0)
    return refuse(name.str(), " needs ", count, " positive ",
                  count == 1 ? "number" : "numbers", " for ", x, ", but got ",
                  values);
  mlir::Value source = use(x);
  if (!source)
    return {};
  // Only powers of two are of use, and a promise of 96 is also one of 32.
  for (int64_t &value : values)
    value &= -value;
  auto earlier = source.getDefiningOp<tile::HintOp>();
  auto hint = earlier ? llvm::cast<tile::HintOp>(builder().clone(*earlier))
                      : tile::HintOp::create(builder(), source, nullptr,
                                             nullptr, nullptr);
  hint->setAttr(name, builder().getDenseI64ArrayAttr(values));
  return define(x.type(), hint.getResult());
}

Value tl::multipleOf(const Operand &x, const std::vector<int64_t> &values) {
  return addHint("multiple_of", x, values);
}

Value tl::maxContiguous(const Operand &x, const std::vector<int64_t> &values) {
  return addHint("max_contiguous", x, values);
}

Value tl::maxConstancy(const Operand &x, const std::vector<int64_t> &values) {
  return addHint("max_constancy", x, values);
}

//===----------------------------------------------------------------------===//
// Products and histograms
//===----------------------------------------------------------------------===//

static Shape findProductShape(const Value &x, const Value &y) {
  const Shape &left = x.shape();
  const Shape &right = y.shape();
  size_t rank = left.size();
  if (rank != right.size() || rank < 2 || rank > 3)
    refuse("dot needs two tiles of rank 2, or of rank 3, but got ", x, " and ",
           y);
  else if (left.back() != right[rank - 2] || (rank == 3 && left[0] != right[0]))
    refuse("dot cannot multiply ", x, " by ", y, ": the extents do not match");
  if (!isBuilding())
    return {};
  Shape shape = left;
  shape.back() = right.back();
  return shape;
}

static DType findProductType(const Value &x, const Value &y, DType outDtype) {
  DType dtype = x.dtype();
  bool areFp8 = frontend::isFp8(dtype) && frontend::isFp8(y.dtype());
  if (!isNumber(x) || !isNumber(y) || (dtype != y.dtype() && !areFp8))
    refuseType("dot needs numbers of one type, but got ", x, " and ", y);
  if (dtype == DType::I8)
    return DType::I32;
  if (!isFloat(dtype))
    refuseType("dot takes floats or i8, but got ", x, " and ", y);
  bool isChosen = dtype == DType::F16 || areFp8;
  if (outDtype == DType::BF16 ||
      (isChosen && outDtype != DType::F16 && outDtype != DType::F32))
    refuseType("dot cannot give ", outDtype, " for ", x, " and ", y,
               ": take f32 and cast it");
  if (isChosen)
    return outDtype;
  return dtype == DType::F64 ? DType::F64 : DType::F32;
}

Value tl::dot(const Operand &x, const Operand &y, const DotOptions &options) {
  Call call(x);
  Type type{findProductType(x, y, options.outDtype), findProductShape(x, y)};
  if (options.acc && options.acc->type() != type)
    return refuseType("the product of ", x, " and ", y, " is ", type,
                      ", but the accumulator is ", *options.acc);
  mlir::IntegerAttr maxImprecise;
  if (std::optional<int64_t> count = options.maxNumImpreciseAcc) {
    if (*count < 0)
      return refuse("max_num_imprecise_acc cannot be negative, but is ",
                    *count);
    if (frontend::isFp8(x.dtype()))
      maxImprecise = builder().getI64IntegerAttr(*count);
  }
  return create<tile::DotOp>(
      type, x, y, options.acc ? *options.acc : zeros(type.shape, type.dtype),
      static_cast<tile::InputPrecision>(options.inputPrecision), maxImprecise);
}

Value tl::histogram(const Operand &x, int64_t bins,
                    const std::optional<Value> &mask) {
  Call call(x);
  if (!isInteger(x) || x.shape().size() != 1)
    return refuseType("histogram needs integers along one axis, but got ", x);
  // The dialect reads them as unsigned, and an i8 of -1 is not in bin 255.
  return create<tile::HistogramOp>(
      {DType::I32, {bins}}, bitWidth(x.dtype()) < 32 ? cast(x, DType::I32) : +x,
      stretchMask(mask, x.shape()));
}
