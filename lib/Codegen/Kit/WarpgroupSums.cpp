//===- WarpgroupSums.cpp - A warpgroup's running matrix product -----------===//

#include "lib/Codegen/Kit/WarpgroupSums.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using namespace tensorc::schedule;

WarpgroupSums::WarpgroupSums(KernelBuilder &builder,
                             const WarpgroupLayout &layout, Type sumType)
    : builder(builder), layout(layout),
      sums(layout.columns / 2, builder.zero(sumType)) {
  pin("");
}

Value WarpgroupSums::at(Slot slot, int64_t firstColumn) const {
  return sums[firstColumn / 2 + slot[2] / 2 * 4 + slot[1] * 2 + slot[2] % 2];
}

Type WarpgroupSums::structureType() const {
  return LLVM::LLVMStructType::getLiteral(
      builder.getContext(), SmallVector<Type>(sums.size(), sums[0].getType()));
}

void WarpgroupSums::unpack(Value structure) {
  for (auto [position, sum] : llvm::enumerate(sums))
    sum = LLVM::ExtractValueOp::create(builder, structure, position);
}

/// Passes the registers through an instruction, so that LLVM moves no write or
/// read of them across it. If it did, ptxas 13.0 would run each wgmma to its
/// end before the next, and say so only in a line of its log.
void WarpgroupSums::pin(StringRef instruction) {
  SmallVector<std::string> constraints(sums.size(),
                                       sums[0].getType().isF32() ? "=f" : "=r");
  for (size_t position = 0; position < sums.size(); ++position)
    constraints.push_back(std::to_string(position));
  unpack(LLVM::InlineAsmOp::create(
             builder, structureType(), sums, instruction,
             llvm::join(constraints, ","), /*has_side_effects=*/true,
             /*is_align_stack=*/false, LLVM::tailcallkind::TailCallKind::None,
             /*asm_dialect=*/{}, /*operand_attrs=*/{})
             .getRes());
}

void WarpgroupSums::await() { pin("wgmma.wait_group.sync.aligned 0;"); }

/// A descriptor counts bytes in these units.
static constexpr int64_t kDescriptorUnit = 16;

Value WarpgroupSums::describe(const PanelledFactor &factor,
                              const Pointer &tile) const {
  int64_t swizzle = llvm::Log2_64(2 * kMaxSwizzleBytes / factor.swizzleBytes());
  int64_t rowGroups = kSwizzleRows * factor.swizzleBytes() / kDescriptorUnit;
  int64_t panels = factor.isKMajor ? 1 : factor.panelBytes / kDescriptorUnit;
  Value address =
      LLVM::PtrToIntOp::create(builder, builder.getI32Type(), tile.address());
  Value start = builder.convert<arith::ExtUIOp>(
      builder.getI64Type(),
      (Index(builder, address) % (1 << 18) / kDescriptorUnit).value());
  return builder.binary<arith::OrIOp>(
      start, builder.constant(builder.getI64Type(), uint64_t(swizzle) << 62 |
                                                        rowGroups << 32 |
                                                        panels << 16));
}

static NVVM::WGMMATypes operandType(DType type) {
  switch (type) {
  case DType::F16:
    return NVVM::WGMMATypes::f16;
  case DType::BF16:
    return NVVM::WGMMATypes::bf16;
  case DType::F8E4M3:
    return NVVM::WGMMATypes::e4m3;
  case DType::F8E5M2:
    return NVVM::WGMMATypes::e5m2;
  case DType::I8:
    return NVVM::WGMMATypes::s8;
  case DType::U8:
    return NVVM::WGMMATypes::u8;
  default:
    return NVVM::WGMMATypes::tf32;
  }
}

void WarpgroupSums::startProduct(const Pointer &a, const Pointer &b,
                                 bool replaces) {
  Index left(builder, describe(layout.a, a));
  Index right(builder, describe(layout.b, b));
  auto shape =
      NVVM::MMAShapeAttr::get(builder.getContext(), kSlabRows, layout.columns,
                              kSliceBytes / byteWidth(layout.a.type));
  Value structure = LLVM::PoisonOp::create(builder, structureType());
  for (auto [position, sum] : llvm::enumerate(sums))
    structure = LLVM::InsertValueOp::create(builder, structure, sum, position);

  using NVVM::MMALayout;
  for (int64_t slice = 0; slice < layout.slices; ++slice) {
    structure = NVVM::WgmmaMmaAsyncOp::create(
        builder, structureType(), structure,
        (left + layout.a.sliceStart(slice) / kDescriptorUnit).value(),
        (right + layout.b.sliceStart(slice) / kDescriptorUnit).value(), shape,
        operandType(layout.a.type), operandType(layout.b.type),
        sums[0].getType().isF32() ? NVVM::WGMMATypes::f32
                                  : NVVM::WGMMATypes::s32,
        replaces && slice == 0 ? NVVM::WGMMAScaleOut::zero
                               : NVVM::WGMMAScaleOut::one,
        NVVM::WGMMAScaleIn::one, NVVM::WGMMAScaleIn::one,
        layout.a.isKMajor ? MMALayout::row : MMALayout::col,
        layout.b.isKMajor ? MMALayout::col : MMALayout::row, /*satfinite=*/{});
  }
  unpack(structure);
}

void codegen::startProducts(KernelBuilder &builder,
                            function_ref<void()> start) {
  NVVM::WgmmaFenceAlignedOp::create(builder);
  start();
  NVVM::WgmmaGroupSyncAlignedOp::create(builder);
}

void codegen::awaitEarlierProducts(KernelBuilder &builder) {
  NVVM::WgmmaWaitGroupSyncOp::create(builder, 1);
}
