//===- MarkReadOnly.cpp - The arrays that a kernel only reads -------------===//

#include "dialects/Tile/Writes.h"
#include "lib/Transforms/Launch/KernelRecord.h"
#include "lib/Transforms/Launch/Passes.h"

namespace tensorc {
#define GEN_PASS_DEF_MARKREADONLY
#include "lib/Transforms/Launch/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;

namespace {
struct MarkReadOnly : tensorc::impl::MarkReadOnlyBase<MarkReadOnly> {
  void runOnOperation() override {
    for (auto kernel : getOperation().getOps<tile::KernelOp>()) {
      if (kernel.isExternal() || !kernel.isPublic())
        continue;
      llvm::BitVector others = tile::findWrittenParameters(kernel).flip();
      kernel->setAttr(
          tile::kReadOnlyAttr,
          DenseI64ArrayAttr::get(
              &getContext(), llvm::to_vector_of<int64_t>(others.set_bits())));
    }
  }
};
} // namespace
