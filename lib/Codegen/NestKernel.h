//===- NestKernel.h - A nest as seen from inside its kernel -----*- C++ -*-===//
//
// Emitters decide which thread visits which indices. All that happens at those
// indices, the accesses and the nest's scalar bodies, goes through this class.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_CODEGEN_NESTKERNEL_H
#define TENSORC_LIB_CODEGEN_NESTKERNEL_H

#include "dialects/Plan/PlanOps.h"
#include "lib/Codegen/Kit/Pointer.h"
#include "lib/Schedule/Schedule.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetVector.h"

#include <functional>

namespace tensorc::codegen {

inline constexpr llvm::StringLiteral kKernelModuleName = "kernels";

llvm::SmallVector<plan::NestOp> collectNests(mlir::Operation *root);

/// What the kernel of a nest or a chain is passed: each nest's buffers and then
/// its scalars, each once.
llvm::SetVector<mlir::Value> kernelArguments(mlir::Operation *work);

/// The types of those parameters, with buffers in `addressSpace`.
llvm::SmallVector<mlir::Type> parameterTypes(mlir::Operation *work,
                                             unsigned addressSpace);

/// Tells LLVM which buffers cannot overlap, as the runtime sees to, and which
/// are only read. They start at the parameter `first` of `kernel`.
void annotateBuffers(mlir::Operation *work, mlir::Operation *kernel,
                     unsigned first);

/// Replaces `work` by a launch of `kernel`, a function in a nested module.
void replaceWithLaunch(mlir::Operation *work, mlir::Operation *kernel,
                       const schedule::LaunchShape &shape,
                       llvm::StringRef scheduleText,
                       llvm::ArrayRef<Size> sizeParameters = {});

/// Consecutive indices along one mode.
struct Strip {
  /// The offset of the first under given strides.
  std::function<Index(const schedule::Hinted &)> offset;
  std::optional<unsigned> mode;
  int64_t width = 1;
};

class NestKernel {
public:
  NestKernel(plan::NestOp nest, const schedule::Problem &problem,
             KernelBuilder &builder, mlir::ValueRange parameters);

  const schedule::Problem &problem;
  KernelBuilder &builder;

  /// i32 if that holds every index and offset, even of tiles that overhang the
  /// problem; otherwise, or if anything is dynamic, i64.
  mlir::Type offsetType(llvm::ArrayRef<int64_t> tile = {}) const;

  /// The element of `operand` whose indices are all zero.
  Pointer pointerTo(const schedule::Operand &operand) const;
  Values load(const schedule::Operand &operand, const Strip &strip) const;
  void store(const schedule::Operand &operand, const Strip &strip,
             llvm::ArrayRef<mlir::Value> values) const;

  /// The parameter for one of the launch's tensor maps.
  mlir::Value tensorMap(unsigned position) const {
    return tensorMaps[position];
  }

  /// A reduction may carry several values, such as a maximum and its index.
  Values identities() const;
  Values combine(mlir::ValueRange sums, mlir::ValueRange terms) const;
  /// The terms at each element of a strip, given each factor's elements.
  llvm::SmallVector<Values> terms(llvm::ArrayRef<Values> factors) const;
  /// For a reduction of one value.
  mlir::Value identity() const { return identities()[0]; }
  mlir::Value combine(mlir::Value sum, mlir::Value term) const {
    return combine(mlir::ValueRange(sum), mlir::ValueRange(term))[0];
  }
  /// The outputs at one index, given its sums, if any, and its extras.
  Values finish(mlir::ValueRange inputs) const;
  /// Stores a strip's outputs. `inputs` are its sums, if any, and its extras.
  void finishAndStore(const Strip &strip, llvm::ArrayRef<Values> inputs) const;

  /// For a product: the type of its multiplicands, what one factor's element
  /// gives as such, and the term that two of them give.
  mlir::Type multiplicandType() const;
  mlir::Value multiplicand(unsigned factor, mlir::Value element) const;
  mlir::Value multiply(mlir::Value first, mlir::Value second) const;

  /// For a rowwise nest, whose `finish` is taken op by op.
  mlir::Block &finishBody() const { return nest.getFinish().front(); }
  const mlir::IRMapping &captured() const { return captures; }
  /// Clones the ops that `value` needs, short of those whose results are known.
  mlir::Value evaluate(mlir::Value value, mlir::IRMapping &known) const;
  /// What `region` yields for the arguments `first` and then `second`.
  Values evaluate(mlir::Region &region, mlir::ValueRange first,
                  mlir::ValueRange second, mlir::IRMapping known) const;

private:
  size_t positionOf(const schedule::Operand &operand) const;
  int64_t accessWidth(const schedule::Operand &operand,
                      const Strip &strip) const;

  mutable plan::NestOp nest;
  llvm::SmallVector<Pointer> pointers;
  Values tensorMaps;
  llvm::SmallVector<Size> offsets;
  /// The kernel's own copies of what the nest's regions use from outside.
  mlir::IRMapping captures;
  std::optional<std::array<mlir::Value, 2>> multiplicands;
};

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_NESTKERNEL_H
