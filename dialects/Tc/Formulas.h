//===- Formulas.h - The sizes behind a dynamic function's numbe -*- C++ -*-===//
//
// After -tc-bind-extents no type has a `?`. Each dynamic extent has a stand-in:
// a typical number that no other extent of the function has. Passes on tensors
// thus see a static program, in which equal extents are truly equal.
//
//   func.func @f(%x: tensor<4093x64xf32> {tc.formulas = ["s0", "64", ...]})
//       attributes {tc.typical = array<i64: 4093>,
//                   tc.stand_ins = {"4093" = "s0", "261952" = "64*s0"}}
//
// From nests on, numbers are typical values alone. An op that has dynamic ones
// lists the formulas of all its numbers in `tc.formulas`.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_DIALECTS_TC_FORMULAS_H
#define TENSORC_DIALECTS_TC_FORMULAS_H

#include "runtime/LaunchPlan.h"

#include "mlir/IR/Operation.h"

namespace tensorc {

struct SizeList : llvm::SmallVector<Size, 4> {
  // SmallVector has a member of this name.
  using Size = tensorc::Size;
  using SmallVector::SmallVector;
  SizeList(llvm::ArrayRef<int64_t> numbers) {
    append(numbers.begin(), numbers.end());
  }
  SizeList(const llvm::SmallVectorImpl<int64_t> &numbers)
      : SizeList(llvm::ArrayRef(numbers)) {}

  bool isStatic() const;
  llvm::SmallVector<int64_t, 8> typical() const;
  Size product() const;
  /// Those of a tensor with this shape.
  SizeList rowMajorStrides() const;
};

namespace tc {

/// On a dynamic function: the typical value of each symbol.
inline constexpr llvm::StringLiteral kTypicalAttr = "tc.typical";
/// On a dynamic function: the formula of each stand-in.
inline constexpr llvm::StringLiteral kStandInsAttr = "tc.stand_ins";
/// On a dynamic function: what each run must check.
inline constexpr llvm::StringLiteral kRequirementsAttr = "tc.requirements";
/// Lists, for
///   an argument, a result or a memref.alloc: the shape, then the strides;
///   a tc.slice: the offsets;
///   a plan.nest: the extents, then each access's strides and offset;
///   a plan.launch: the blocks, the threads, then the kernel's last arguments.
inline constexpr llvm::StringLiteral kFormulasAttr = "tc.formulas";

/// The typical values for the function that is or holds `op`; none if it is
/// static.
llvm::ArrayRef<int64_t> getTypicalValues(mlir::Operation *op);

/// The sizes that the extents of a tensor in that function stand for.
SizeList resolveExtents(llvm::ArrayRef<int64_t> extents, mlir::Operation *op);

mlir::ArrayAttr toFormulas(mlir::MLIRContext *context,
                           llvm::ArrayRef<Size> sizes);

/// Nothing unless `formulas` is a list of sizes for the function of `op`.
std::optional<SizeList> parseFormulas(mlir::Attribute formulas,
                                      mlir::Operation *op);

/// The sizes of which `op` holds the typical `numbers`.
SizeList getFormulas(mlir::Operation *op, llvm::ArrayRef<int64_t> numbers);

/// Does nothing if all are static.
void setFormulas(mlir::Operation *op, const SizeList &sizes);

void setRequirements(mlir::Operation *function,
                     llvm::ArrayRef<runtime::Requirement> requirements);
std::optional<std::vector<runtime::Requirement>>
parseRequirements(mlir::Operation *function);

} // namespace tc
} // namespace tensorc

#endif // TENSORC_DIALECTS_TC_FORMULAS_H
