//===- HostScratch.cpp - The memory that holds a program's tiles ----------===//

#include "lib/Codegen/Tile/HostScratch.h"

#include "lib/Schedule/CpuSchedule.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#include <map>

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;

Pointer HostScratch::allocate(Type element, int64_t count) {
  auto address = LLVM::GEPOp::create(
      builder, base.getType(), builder.getI8Type(), base,
      ValueRange(builder.constant(builder.getI64Type(), 0)));
  buffers.emplace_back(address, llvm::alignTo(count * storageBytes(element),
                                              schedule::kCacheLineBytes));
  return {builder, address, element};
}

/// The last op of `block` that is or holds an access through `address`.
static Operation *findLastUser(Operation *address, Block *block) {
  Operation *last = block->findAncestorOpInBlock(*address);
  for (Operation *user : address->getUsers()) {
    Operation *end = isa<LLVM::GEPOp>(user)
                         ? findLastUser(user, block)
                         : block->findAncestorOpInBlock(*user);
    if (last->isBeforeInBlock(end))
      last = end;
  }
  return last;
}

/// Whether `op` comes after all of `last`, in the order of the text.
static bool follows(Operation *op, Operation *last) {
  Operation *beside = last->getBlock()->findAncestorOpInBlock(*op);
  return !beside || last->isBeforeInBlock(beside);
}

int64_t HostScratch::place() {
  struct Live {
    int64_t end;
    Operation *lastUser;
  };
  std::map<int64_t, Live> live;
  int64_t total = 0;
  for (auto [address, bytes] : buffers) {
    std::erase_if(live, [&](const auto &entry) {
      return follows(address, entry.second.lastUser);
    });
    int64_t offset = 0;
    for (const auto &[begin, other] : live) {
      if (begin - offset >= bytes)
        break;
      offset = other.end;
    }
    live[offset] = {offset + bytes, findLastUser(address, address->getBlock())};
    total = std::max(total, offset + bytes);
    address->setOperand(1, builder.constant(builder.getI64Type(), offset));
  }
  return total;
}
