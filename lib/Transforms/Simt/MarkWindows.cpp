//===- MarkWindows.cpp - Remember descriptor loads for TMA ----------------===//

#include "lib/Transforms/Simt/Passes.h"

namespace tensorc {
#define GEN_PASS_DEF_MARKWINDOWS
#include "lib/Transforms/Simt/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;

/// TMA checks every axis, and pads with zeros.
static void markWindow(tile::LoadBlockOp load) {
  if (!load->hasAttr(tile::kDescriptorAttr) || load.getNan() ||
      load.getBoundaryCheck().size() != load.getShape().size())
    return;
  ImplicitLocOpBuilder b(load.getLoc(), load);
  load.getBaseMutable().assign(
      simt::WindowOp::create(b, load.getBase(), load.getShape(),
                             load.getStrides(), load.getOffsets()));
}

namespace {
struct MarkWindows : tensorc::impl::MarkWindowsBase<MarkWindows> {
  void runOnOperation() override {
    for (auto kernel : getOperation().getOps<tile::KernelOp>())
      kernel.walk(markWindow);
  }
};
} // namespace
