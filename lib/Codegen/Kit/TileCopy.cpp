//===- TileCopy.cpp - Copying tiles into shared memory --------------------===//

#include "lib/Codegen/Kit/TileCopy.h"

#include "lib/Codegen/Kit/BoxCopy.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;

void codegen::startCopy(KernelBuilder &b, Value target, Value source,
                        int64_t bytes, Value condition, bool skipsL1) {
  NVVM::CpAsyncOp::create(
      b, target, source, bytes,
      skipsL1 && bytes == schedule::kVectorBytes
          ? NVVM::LoadCacheModifierKind::CG
          : NVVM::LoadCacheModifierKind::CA,
      condition ? b.select(condition, b.i32(bytes), b.i32(0)) : Value());
}

void TileCopy::start(const TileOrigin &origin, const Pointer &to) {
  KernelBuilder &b = cursor.block.builder;
  cursor.ifTakingPart([&] {
    Index offset = origin.offset(strides);
    // A tile that all blocks fetch must pass through L1: they would queue at
    // the few slices of L2 that hold it.
    bool skipsL1 = offset.varyingPart() != nullptr;
    Pointer from = tensor + offset;
    for (int64_t round = 0; round < cursor.walk.rounds(); ++round) {
      b.ifThen(cursor.isInTile(round), [&] {
        Value inside = cursor.isInProblem(round, origin);
        Value target = (to + cursor.offset(round, shared)).address();
        Value source = (from + cursor.offset(round, strides)).address();
        startCopy(b, target, source, cursor.walk.width * shared.elementBytes,
                  inside, skipsL1);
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

void codegen::awaitCopies(const ThreadBlock &block, int64_t pendingGroups,
                          bool isForWgmma) {
  NVVM::CpAsyncWaitGroupOp::create(block.builder, pendingGroups);
  if (isForWgmma)
    publishToCopyEngine(block.builder);
  block.barrier();
}
