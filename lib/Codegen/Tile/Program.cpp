//===- Program.cpp - One program of a tile kernel -------------------------===//

#include "lib/Codegen/Tile/Program.h"

#include "lib/Codegen/Kit/Atomic.h"
#include "lib/Codegen/Kit/FastMath.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;

static constexpr unsigned kGridAxes = 3;

Type codegen::lowerElementType(Type type, unsigned addressSpace) {
  Type element = getElementTypeOrSelf(type);
  if (isa<tile::PointerType>(element))
    return LLVM::LLVMPointerType::get(type.getContext(), addressSpace);
  return element;
}

SmallVector<Type> codegen::lowerParameterTypes(tile::KernelOp kernel,
                                               unsigned addressSpace) {
  SmallVector<Type> types;
  for (Type type : kernel.getArgumentTypes())
    types.push_back(lowerElementType(type, addressSpace));
  types.append(kGridAxes, IntegerType::get(kernel.getContext(), 32));
  return types;
}

std::string codegen::nameEmittedKernel(tile::KernelOp kernel, size_t number) {
  constexpr size_t kLongest = 64;
  std::string name = kernel.getName().take_front(kLongest).str();
  std::ranges::replace_if(name, std::not_fn(llvm::isAlnum), '_');
  return "tile_" + name + "_" + std::to_string(number);
}

void codegen::reduceToDeclaration(tile::KernelOp kernel, StringRef emitted,
                                  int64_t threads, int64_t sharedBytes) {
  Builder b(kernel);
  kernel.eraseBody();
  kernel->setAttr(kEmittedAttr, b.getStringAttr(emitted));
  kernel->setAttr(kThreadsAttr, b.getI64IntegerAttr(threads));
  kernel->setAttr(kSharedBytesAttr, b.getI64IntegerAttr(sharedBytes));
}

Program::Program(KernelBuilder &builder, tile::KernelOp kernel,
                 ValueRange parameters, Value block, unsigned addressSpace)
    : builder(builder),
      grid(parameters.slice(kernel.getNumArguments(), kGridAxes)), block(block),
      addressSpace(addressSpace) {}

/// Most grids have one axis, and their programs should not wait for a division.
Value Program::programId(unsigned axis) const {
  KernelBuilder &b = builder;
  Value isInFirstRow =
      arith::CmpIOp::create(b, arith::CmpIPredicate::ult, block, grid[0]);
  auto branch = scf::IfOp::create(b, b.getI32Type(), isInFirstRow,
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(b, axis == 0 ? block : b.i32(0));
  b.setInsertionPointToEnd(branch.elseBlock());
  Value above = block;
  for (Value extent : ArrayRef(grid).take_front(axis))
    above = b.binary<arith::DivUIOp>(above, extent);
  scf::YieldOp::create(b, b.binary<arith::RemUIOp>(above, grid[axis]));
  return branch.getResult(0);
}

static Value castPointer(KernelBuilder &b, Value value, Type type) {
  if (value.getType() == type)
    return value;
  if (isa<IntegerType>(type))
    return LLVM::PtrToIntOp::create(b, type, value);
  return LLVM::IntToPtrOp::create(b, type, value);
}

static Value shift(KernelBuilder &b, Operation *op, Value x, Value amount) {
  Type type = x.getType();
  Value last = b.constant(type, type.getIntOrFloatBitWidth() - 1);
  if (isa<arith::ShRSIOp>(op))
    return b.binary<arith::ShRSIOp>(x, b.binary<arith::MinUIOp>(amount, last));
  Value moved = isa<arith::ShLIOp>(op) ? b.binary<arith::ShLIOp>(x, amount)
                                       : b.binary<arith::ShRUIOp>(x, amount);
  return b.select(
      arith::CmpIOp::create(b, arith::CmpIPredicate::ule, amount, last), moved,
      b.zero(type));
}

static Value saturate(KernelBuilder &b, Value real, Type type, bool isSigned) {
  if (!real.getType().isF64())
    real = b.convert<arith::ExtFOp>(b.getF32Type(), real);
  StringAttr name =
      b.getStringAttr(isSigned ? "llvm.fptosi.sat" : "llvm.fptoui.sat");
  return LLVM::CallIntrinsicOp::create(b, type, name, real).getResult(0);
}

static bool mayApproximate(Operation *op) {
  auto math = dyn_cast<arith::ArithFastMathInterface>(op);
  arith::FastMathFlagsAttr flags = math ? math.getFastMathFlagsAttr() : nullptr;
  return flags &&
         bitEnumContainsAll(flags.getValue(), arith::FastMathFlags::afn);
}

Values Program::compute(Operation *op, ValueRange operands) const {
  KernelBuilder &b = builder;
  if (auto id = dyn_cast<tile::ProgramIdOp>(op))
    return {programId(id.getAxis())};
  if (auto count = dyn_cast<tile::NumProgramsOp>(op))
    return {grid[count.getAxis()]};
  if (isa<tile::SplatOp, tile::HintOp>(op))
    return operands;
  if (auto constant = dyn_cast<arith::ConstantOp>(op)) {
    TypedAttr value = constant.getValue();
    if (auto splat = dyn_cast<SplatElementsAttr>(value))
      value = splat.getSplatValue<TypedAttr>();
    return {arith::ConstantOp::create(b, value)};
  }
  if (auto add = dyn_cast<tile::AddPtrOp>(op)) {
    int64_t bytes = tile::getElementBytes(tile::getPointeeType(add.getType()));
    return {LLVM::GEPOp::create(b, operands[0].getType(),
                                LLVM::LLVMArrayType::get(b.getI8Type(), bytes),
                                operands[0], operands.drop_front())};
  }
  if (auto cast = dyn_cast<tile::CastPtrOp>(op))
    return {castPointer(b, operands[0], lower(cast.getType()))};
  if (isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op))
    return {shift(b, op, operands[0], operands[1])};
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
    return {saturate(b, operands[0], lower(op->getResult(0).getType()),
                     isa<arith::FPToSIOp>(op))};
  if (isOnGpu() && mayApproximate(op))
    if (Value fast = approximate(b, op, operands))
      return {fast};

  Operation *scalar = b.insert(op->cloneWithoutRegions());
  scalar->setOperands(operands);
  // libdevice's fast logarithms and sines are much coarser than Triton's.
  if (isa<math::MathDialect>(op->getDialect()) && mayApproximate(op))
    scalar->setAttr("fastmath", b.getAttr<arith::FastMathFlagsAttr>(
                                    arith::FastMathFlags::none));
  for (Value result : scalar->getResults())
    result.setType(lower(result.getType()));
  return ValueRange(scalar->getResults());
}

Values Program::combine(Region &region, ValueRange earlier,
                        ValueRange later) const {
  IRMapping scalars;
  scalars.map(region.getArguments().take_front(earlier.size()), earlier);
  scalars.map(region.getArguments().drop_front(earlier.size()), later);
  auto operandsOf = [&](Operation &op) {
    return llvm::map_to_vector(
        op.getOperands(), [&](Value value) { return scalars.lookup(value); });
  };
  for (Operation &op : region.front().without_terminator())
    scalars.map(op.getResults(), compute(&op, operandsOf(op)));
  return operandsOf(region.front().back());
}

/// PTX takes a cache operator or an eviction priority, but not both.
template <typename Op>
static StringRef namePolicy(Op op) {
  if (op.getCache() != tile::Cache::Default)
    return stringifyEnum(op.getCache());
  if (op.getEviction() == tile::Eviction::Normal)
    return "";
  return op.getEviction() == tile::Eviction::First ? "L1::evict_first"
                                                   : "L1::evict_last";
}

Values Program::load(tile::LoadOp op, Value address, int64_t count,
                     Value condition) const {
  return Pointer(builder, address, lower(op.getType()))
      .load(count, condition,
            {op.getIsVolatile(), isOnGpu() ? namePolicy(op) : ""});
}

void Program::store(tile::StoreOp op, Value address, ValueRange values,
                    Value condition) const {
  builder.ifThen(condition, [&] {
    Pointer(builder, address, values.front().getType())
        .store(values, {.policy = isOnGpu() ? namePolicy(op) : ""});
  });
}

template <typename Op>
static Synchronisation synchronisationOf(Op op) {
  using enum LLVM::AtomicOrdering;
  // In the order of tile::Ordering.
  constexpr std::array kOrderings = {acq_rel, acquire, release, monotonic};
  return {kOrderings[llvm::to_underlying(op.getOrdering())],
          stringifyEnum(op.getScope())};
}

static LLVM::AtomicBinOp kindOf(tile::AtomicRmwOp op) {
  using enum LLVM::AtomicBinOp;
  // In the order of tile::AtomicKind.
  constexpr std::array kKinds = {add,  min, max,  umin, umax,
                                 _and, _or, _xor, xchg};
  LLVM::AtomicBinOp kind = kKinds[llvm::to_underlying(op.getKind())];
  return kind == add && getElementTypeOrSelf(op.getType()).isFloat() ? fadd
                                                                     : kind;
}

Value Program::atomic(Operation *op, Value address, ValueRange operands,
                      Value condition) const {
  KernelBuilder &b = builder;
  Type type = operands.front().getType();
  Pointer target(b, address, type);
  return b.orZero(condition, type, [&] {
    if (auto swap = dyn_cast<tile::AtomicCasOp>(op))
      return compareAndSwap(b, target, operands[0], operands[1],
                            synchronisationOf(swap));
    auto update = cast<tile::AtomicRmwOp>(op);
    Value old = updateAtomically(b, target, kindOf(update), operands[0],
                                 synchronisationOf(update), !op->use_empty());
    return old ? old : b.zero(type);
  });
}

void Program::addVector(tile::AtomicRmwOp op, Value address, ValueRange values,
                        Value condition) const {
  builder.ifThen(condition, [&] {
    addVectorAtomically(builder, {builder, address, values.front().getType()},
                        values, synchronisationOf(op));
  });
}
