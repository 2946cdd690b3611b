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

/// The positions of the outputs that are written where `input` is read.
static SmallVector<int64_t>
findNeighbours(Value input, const DenseMap<Value, int64_t> &positions) {
  SmallVector<int64_t> found;
  for (Operation *reader : input.getUsers())
    for (Value buffer : reader->getOperands())
      if (auto position = positions.find(buffer); position != positions.end())
        found.push_back(position->second);
  llvm::sort(found);
  found.erase(llvm::unique(found), found.end());
  return found;
}

static void markInPlace(func::FuncOp function) {
  // Beyond this, only the likely pairs are tried.
  constexpr size_t kMaxPairs = 1 << 14;
  SmallVector<BlockArgument> inputs, outputs;
  DenseMap<Value, int64_t> positions;
  for (BlockArgument argument : function.getArguments()) {
    bool isOutput =
        function.getArgAttr(argument.getArgNumber(), kOutputAttr) != nullptr;
    if (isOutput)
      positions[argument] = std::ssize(outputs);
    (isOutput ? outputs : inputs).push_back(argument);
  }

  // Setting them one by one would copy all the others each time.
  SmallVector<DictionaryAttr> all;
  function.getAllArgAttrs(all);
  for (BlockArgument input : inputs) {
    SmallVector<int64_t> safe =
        inputs.size() * outputs.size() > kMaxPairs
            ? findNeighbours(input, positions)
            : llvm::to_vector(llvm::seq<int64_t>(outputs.size()));
    llvm::erase_if(safe, [&](int64_t position) {
      return !haveOneLayout(input, outputs[position]) ||
             !isSafeInPlace(input, outputs[position]);
    });
    if (safe.empty())
      continue;
    NamedAttrList attributes = all[input.getArgNumber()];
    attributes.set(kInPlaceAttr,
                   DenseI64ArrayAttr::get(function.getContext(), safe));
    all[input.getArgNumber()] = attributes.getDictionary(function.getContext());
  }
  function.setAllArgAttrs(all);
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
