//===- Program.cpp - One program of a tile kernel -------------------------===//

#include "lib/Codegen/Tile/Program.h"

#include "lib/Codegen/Kit/Pointer.h"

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

bool Program::isElementwise(Operation *op) {
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return isa<IntegerAttr, FloatAttr, SplatElementsAttr>(constant.getValue());
  return isa<arith::ArithDialect, math::MathDialect>(op->getDialect()) ||
         isa<tile::ProgramIdOp, tile::NumProgramsOp, tile::SplatOp,
             tile::HintOp, tile::AddPtrOp, tile::CastPtrOp>(op);
}

static Value castPointer(KernelBuilder &b, Value value, Type type) {
  if (value.getType() == type)
    return value;
  if (isa<IntegerType>(type))
    return LLVM::PtrToIntOp::create(b, type, value);
  return LLVM::IntToPtrOp::create(b, type, value);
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

  Operation *scalar = b.insert(op->cloneWithoutRegions());
  scalar->setOperands(operands);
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

Values Program::load(tile::LoadOp op, Value address, int64_t count,
                     Value condition) const {
  return Pointer(builder, address, lower(op.getType())).load(count, condition);
}

void Program::store(tile::StoreOp, Value address, ValueRange values,
                    Value condition) const {
  builder.ifThen(condition, [&] {
    Pointer(builder, address, values.front().getType()).store(values);
  });
}
