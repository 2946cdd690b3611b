//===- ChainAnalysis.cpp - What the cost model sees of a chain ------------===//

#include "lib/Transforms/Plan/ChainAnalysis.h"

#include "dialects/Plan/Buffers.h"
#include "lib/Transforms/Plan/Nest.h"
#include "lib/Transforms/Plan/NestAnalysis.h"
#include "runtime/Errors.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::plan;

/// The tensor of `chain`, whose steps are `nests`, that `producer` writes.
static Result<unsigned> findOutput(NestOp producer, ArrayRef<NestOp> nests,
                                   const schedule::Chain &chain) {
  Value buffer = producer.getOutputs().back();
  AccessAttr written = producer.getAccess(producer.getBuffers().size() - 1);
  if (!buffer.getDefiningOp<memref::AllocOp>() || !buffer.hasNUses(2))
    return invalidArgument("an intermediate has other uses");
  for (auto [number, step] : llvm::enumerate(chain.steps)) {
    NestOp nest = nests[number];
    for (auto [position, input] :
         llvm::enumerate(nest.getBuffers().drop_back())) {
      AccessAttr read = nest.getAccess(position);
      if (input == buffer && read.getElement() == written.getElement() &&
          read.getOffset() == written.getOffset())
        return step.tensors[position];
    }
  }
  return invalidArgument("no later step reads an intermediate as it is");
}

Result<schedule::Chain> plan::describeChain(ArrayRef<NestOp> nests) {
  for (NestOp nest : nests)
    for (Type type : nest.getBuffers().getTypes())
      if (!isStatic(nest) || !getByteRange(cast<MemRefType>(type)))
        return invalidArgument("a chain needs static shapes and strides");
  TC_TRY_LET(chain, schedule::startChain(describe(nests.back())));
  for (size_t first = nests.size() - 1; first > 0; --first) {
    NestOp producer = nests[first - 1];
    TC_TRY_LET(tensor, findOutput(producer, nests.drop_front(first), chain));
    TC_TRY_LET(longer, prependStep(chain, describe(producer), tensor));
    chain = std::move(longer);
  }
  return std::move(chain);
}

std::string plan::summarizeWork(Operation *work) {
  std::string text;
  work->walk([&](NestOp nest) {
    text += (text.empty() ? "" : ", then ") + toString(describe(nest));
  });
  return text;
}
