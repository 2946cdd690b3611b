//===- TileCopy.cpp - Copying tiles into shared memory --------------------===//

#include "lib/Codegen/Kit/TileCopy.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;

void TileCopy::start(const TileOrigin &origin, const Pointer &to) {
  KernelBuilder &b = cursor.block.builder;
  int64_t bytes = cursor.walk.width * shared.elementBytes;
  cursor.ifTakingPart([&] {
    Index offset = origin.offset(strides);
    // Only whole vectors may bypass the L1 cache. A tile that all blocks fetch
    // must not: they would queue at the few slices of L2 that hold it.
    auto cache = bytes == schedule::kVectorBytes && offset.varyingPart()
                     ? NVVM::LoadCacheModifierKind::CG
                     : NVVM::LoadCacheModifierKind::CA;
    Pointer from = tensor + offset;
    for (int64_t round = 0; round < cursor.walk.rounds(); ++round) {
      b.ifThen(cursor.isInTile(round), [&] {
        Value bytesToRead;
        if (Value inside = cursor.isInProblem(round, origin))
          bytesToRead = b.select(inside, b.i32(bytes), b.i32(0));
        Value target = (to + cursor.offset(round, shared)).address();
        Value source = (from + cursor.offset(round, strides)).address();
        NVVM::CpAsyncOp::create(b, target, source, bytes, cache, bytesToRead);
      });
    }
  });
}

void TileCopy::throughRegisters(const TileOrigin &origin, const Pointer &to,
                                int64_t storeWidth,
                                function_ref<Value(Value)> convert) {
  KernelBuilder &b = cursor.block.builder;
  int64_t width = cursor.walk.width;
  cursor.ifTakingPart([&] {
    // All loads come first, so that they overlap.
    Pointer from = tensor + origin.offset(strides);
    SmallVector<Values> vectors;
    Values masks;
    for (int64_t round = 0; round < cursor.walk.rounds(); ++round) {
      masks.push_back(cursor.isInProblem(round, origin));
      Value exists = b.both(cursor.isInTile(round), masks.back());
      vectors.push_back(
          (from + cursor.offset(round, strides)).load(width, exists));
    }

    for (auto [round, values, mask] : llvm::enumerate(vectors, masks)) {
      // Padding must be zero even if the conversion of a zero is not.
      for (Value &value : values)
        if (Value converted = convert(value); converted != value)
          value = b.select(mask, converted, b.zero(to.elementType()));
      Pointer target = to + cursor.offset(round, shared);
      b.ifThen(cursor.isInTile(round), [&] {
        for (int64_t first = 0; first < width; first += storeWidth)
          (target + first).store(ArrayRef(values).slice(first, storeWidth));
      });
    }
  });
}

void codegen::commitCopies(const ThreadBlock &block) {
  NVVM::CpAsyncCommitGroupOp::create(block.builder);
}

void codegen::awaitCopies(const ThreadBlock &block, int64_t pendingGroups) {
  NVVM::CpAsyncWaitGroupOp::create(block.builder, pendingGroups);
  block.barrier();
}
