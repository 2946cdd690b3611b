//===- WarpgroupSums.cpp - A warpgroup's running matrix product -----------===//

#include "lib/Codegen/Kit/WarpgroupSums.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "llvm/ADT/StringExtras.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using namespace tensorc::schedule;

static Type structureOf(const Values &registers) {
  return LLVM::LLVMStructType::getLiteral(
      registers[0].getContext(),
      llvm::to_vector(ValueRange(registers).getTypes()));
}

static Values unpack(KernelBuilder &b, Value structure, size_t count) {
  Values registers;
  for (size_t position : llvm::seq(count))
    registers.push_back(LLVM::ExtractValueOp::create(b, structure, position));
  return registers;
}

/// Inline assembly that updates `registers`, which are its first operands, and
/// then reads `inputs`. LLVM moves no write or read of them across it. If it
/// did, ptxas 13.0 would run each wgmma to its end before the next, and say so
/// only in a line of its log.
static Values update(KernelBuilder &b, const Values &registers, StringRef code,
                     ValueRange inputs = {}) {
  SmallVector<std::string> constraints(
      registers.size(), registers[0].getType().isF32() ? "=f" : "=r");
  for (size_t position : llvm::seq(registers.size()))
    constraints.push_back(std::to_string(position));
  for (Type type : inputs.getTypes())
    constraints.push_back(type.isInteger(64) ? "l" : "r");
  Values operands = registers;
  llvm::append_range(operands, inputs);
  Value structure =
      LLVM::InlineAsmOp::create(
          b, structureOf(registers), operands, code,
          llvm::join(constraints, ","), /*has_side_effects=*/true,
          /*is_align_stack=*/false, LLVM::tailcallkind::TailCallKind::None,
          /*asm_dialect=*/{}, /*operand_attrs=*/{})
          .getRes();
  return unpack(b, structure, registers.size());
}

Values codegen::pinRegisters(KernelBuilder &builder, const Values &registers) {
  return update(builder, registers, "");
}

WarpgroupSums::WarpgroupSums(KernelBuilder &builder, const SlabProduct &layout,
                             Type sumType)
    : builder(builder), layout(layout),
      sums(pinRegisters(builder,
                        Values(layout.columns / 2, builder.zero(sumType)))) {}

Value WarpgroupSums::at(Slot slot, int64_t firstColumn) const {
  return sums[firstColumn / 2 + slot[2] / 2 * 4 + slot[1] * 2 + slot[2] % 2];
}

Values codegen::awaitProducts(KernelBuilder &builder, const Values &sums) {
  return update(builder, sums, "wgmma.wait_group.sync.aligned 0;");
}

void WarpgroupSums::await() { sums = awaitProducts(builder, sums); }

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
  Value structure = LLVM::PoisonOp::create(builder, structureOf(sums));
  for (auto [position, sum] : llvm::enumerate(sums))
    structure = LLVM::InsertValueOp::create(builder, structure, sum, position);

  using NVVM::MMALayout;
  for (int64_t slice = 0; slice < layout.slices; ++slice) {
    structure = NVVM::WgmmaMmaAsyncOp::create(
        builder, structureOf(sums), structure,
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
  sums = unpack(builder, structure, sums.size());
}

/// MLIR 22 has no op for this form.
void WarpgroupSums::startProduct(ArrayRef<Value> a, const Pointer &b,
                                 bool replaces) {
  constexpr size_t kWords = 4;
  auto operands = [](size_t first, size_t count) {
    return llvm::join(llvm::map_to_vector(llvm::seq(first, first + count),
                                          [](size_t each) {
                                            return "$" + std::to_string(each);
                                          }),
                      ",");
  };
  size_t firstInput = 2 * sums.size();
  Index right(builder, describe(layout.b, b));
  for (int64_t slice = 0; slice < layout.slices; ++slice) {
    Values inputs(a.slice(slice * kWords, kWords));
    inputs.push_back(
        (right + layout.b.sliceStart(slice) / kDescriptorUnit).value());
    std::string code = llvm::formatv(
        "{{ .reg .pred p; setp.ne.b32 p, {0}, 0; "
        "wgmma.mma_async.sync.aligned.m64n{1}k16.f32.{2}.{2} "
        "{{{3}}, {{{4}}, ${5}, p, 1, 1, {6}; }",
        int(!replaces || slice > 0), layout.columns, toString(layout.b.type),
        operands(0, sums.size()), operands(firstInput, kWords),
        firstInput + kWords, int(!layout.b.isKMajor));
    sums = update(builder, sums, code, inputs);
  }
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
