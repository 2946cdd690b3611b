//===- MarkInPlace.cpp - Inputs that an output may overwrite --------------===//
//
// In C = A B + C, the input C may be the output itself: the point that writes
// an element is the only one that reads it. A may not, since many points read
// each of its elements; nor may C in C = A B + transpose(C).
//
//===----------------------------------------------------------------------===//

#include "dialects/Plan/Buffers.h"
#include "dialects/Plan/ChainOp.h"
#include "lib/Transforms/Plan/Nest.h"
#include "lib/Transforms/Plan/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace tensorc::plan;

namespace tensorc {
#define GEN_PASS_DEF_MARKINPLACE
#include "lib/Transforms/Plan/Passes.h.inc"
} // namespace tensorc

/// The stride of an axis with one element is never used.
static bool haveOneLayout(Value input, Value output) {
  auto first = dyn_cast<MemRefType>(input.getType());
  auto second = dyn_cast<MemRefType>(output.getType());
  if (!first || !second || !getByteRange(first) || !getByteRange(second) ||
      first.getShape() != second.getShape() ||
      first.getElementType() != second.getElementType())
    return false;
  BufferSizes read = BufferSizes::of(input), written = BufferSizes::of(output);
  for (auto [extent, one, other] :
       llvm::zip_equal(read.shape, read.strides, written.strides))
    if (extent != 0 && extent != 1 && one != other)
      return false;
  return true;
}

/// Whether `read` is an extra that its nest loads just where it writes
/// `output`. A rowwise nest may load an element again after it has stored it.
static bool isReadWhereWritten(OpOperand &read, Value output) {
  auto nest = dyn_cast<NestOp>(read.getOwner());
  if (!nest || nest.isRowwise() ||
      read.getOperandNumber() < nest.getFactors().size())
    return false;
  Nest parts = Nest::read(nest);
  const Access &loaded =
      *std::next(parts.accesses().begin(), read.getOperandNumber());
  return llvm::none_of(parts.accesses(), [&](const Access &stored) {
    return stored.buffer == output &&
           (stored.element != loaded.element ||
            stored.strides != loaded.strides || stored.offset != loaded.offset);
  });
}

static bool isSafeInPlace(Value input, Value output) {
  auto isSafe = [&](OpOperand &read, Operation *writer) {
    Operation *reader = read.getOwner();
    if (reader == writer)
      return isReadWhereWritten(read, output);
    reader = getKernelOp(reader);
    writer = getKernelOp(writer);
    return reader->getBlock() == writer->getBlock() &&
           reader->isBeforeInBlock(writer);
  };
  for (OpOperand &read : input.getUses())
    for (Operation *writer : output.getUsers())
      if (!isSafe(read, writer))
        return false;
  return true;
}

static void markInPlace(func::FuncOp function) {
  SmallVector<BlockArgument> inputs, outputs;
  for (BlockArgument argument : function.getArguments()) {
    bool isOutput =
        function.getArgAttr(argument.getArgNumber(), kOutputAttr) != nullptr;
    (isOutput ? outputs : inputs).push_back(argument);
  }
  for (BlockArgument input : inputs) {
    SmallVector<int64_t> safe;
    for (auto [position, output] : llvm::enumerate(outputs))
      if (haveOneLayout(input, output) && isSafeInPlace(input, output))
        safe.push_back(position);
    if (!safe.empty())
      function.setArgAttr(input.getArgNumber(), kInPlaceAttr,
                          DenseI64ArrayAttr::get(function.getContext(), safe));
  }
}

namespace {
struct MarkInPlace : tensorc::impl::MarkInPlaceBase<MarkInPlace> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (!function.isExternal())
        markInPlace(function);
  }
};
} // namespace
