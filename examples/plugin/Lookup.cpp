//===- Lookup.cpp - An op that lowers to tile -----------------------------===//
//
// No tc op reads at an address that depends on data, but a kernel can. Each of
// its programs copies one row.
//
//===----------------------------------------------------------------------===//

#include "Demo.h"

#include <tensorc/compiler/Dialects.h>

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>

using namespace mlir;
using namespace demo;
using namespace tensorc;

LogicalResult LookupOp::verify() {
  auto expected = getType().clone(
      {getIds().getType().getDimSize(0), getTable().getType().getDimSize(1)});
  if (getType() != expected)
    return emitOpError("must give ") << expected << ", but gives " << getType();
  return success();
}

/// Fills a kernel that takes the table, the ids and the result.
static void copyRow(ImplicitLocOpBuilder &b, ValueRange parameters,
                    int64_t rows, int64_t width) {
  auto tileOf = [&](Type element) {
    return RankedTensorType::get(llvm::PowerOf2Ceil(width), element);
  };
  auto splat = [&](Value x) -> Value {
    return tile::SplatOp::create(b, tileOf(x.getType()), x);
  };
  auto number = [&](Type type, int64_t value) -> Value {
    return arith::ConstantOp::create(b, b.getIntegerAttr(type, value));
  };
  auto move = [&](Value pointer, Value offset) -> Value {
    return tile::AddPtrOp::create(b, pointer, offset);
  };
  auto isBelow = [&](Value x, Value limit) -> Value {
    return arith::CmpIOp::create(b, arith::CmpIPredicate::ult, x, limit);
  };
  Type i32 = b.getI32Type(), i64 = b.getI64Type();
  Value columns = tile::ArangeOp::create(b, tileOf(i32), 0);
  auto rowOf = [&](Value matrix, Value row) {
    Value start = arith::MulIOp::create(b, row, number(i64, width));
    return move(splat(move(matrix, start)), columns);
  };

  Value own = arith::ExtSIOp::create(b, i64, tile::ProgramIdOp::create(b, 0));
  Value id = arith::ExtSIOp::create(
      b, i64,
      tile::LoadOp::create(b, i32, move(parameters[1], own), Value(), Value()));
  Value inRow = isBelow(columns, splat(number(i32, width)));
  Value inTable =
      arith::AndIOp::create(b, inRow, splat(isBelow(id, number(i64, rows))));
  Value row = tile::LoadOp::create(b, tileOf(b.getF32Type()),
                                   rowOf(parameters[0], id), inTable, Value());
  tile::StoreOp::create(b, rowOf(parameters[2], own), row, inRow);
  tile::ReturnOp::create(b);
}

FailureOr<SmallVector<Value>> LookupOp::lower(ImplicitLocOpBuilder &b) {
  Type floats = tile::PointerType::get(b.getF32Type());
  Type ids = tile::PointerType::get(b.getI32Type());
  ImplicitLocOpBuilder inside(getLoc(), getContext());
  auto kernel =
      tile::KernelOp::create(inside, "lookup", TypeRange{floats, ids, floats});
  kernel.setPrivate();
  // This renames the kernel if its name is taken.
  SymbolTable((*this)->getParentOfType<ModuleOp>()).insert(kernel);
  inside.setInsertionPointToEnd(kernel.addEntryBlock());
  ArrayRef<int64_t> table = getTable().getType().getShape();
  copyRow(inside, kernel.getArguments(), table[0], table[1]);

  Value empty = tensor::EmptyOp::create(b, getType(), ValueRange());
  auto call = tc::CallOp::create(b, TypeRange(getType()), kernel.getName(),
                                 ValueRange{getTable(), getIds(), empty},
                                 /*grid=*/ArrayRef(getType().getDimSize(0)),
                                 /*writes=*/ArrayRef<int64_t>{2});
  return SmallVector<Value>{call.getResult(0)};
}
