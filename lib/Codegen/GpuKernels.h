//===- GpuKernels.h - Where GPU kernels are declared ------------*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_GPUKERNELS_H
#define TENSORC_LIB_CODEGEN_GPUKERNELS_H

#include "lib/Schedule/Schedule.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace tensorc::codegen {

/// The module of kernels, which the first call creates.
mlir::gpu::GPUModuleOp getGpuKernels(mlir::ModuleOp parent);

/// An empty kernel for blocks of so many `threads`. Its tensor maps follow the
/// other parameters.
mlir::gpu::GPUFuncOp declareKernel(mlir::Location location,
                                   mlir::gpu::GPUModuleOp kernels,
                                   const llvm::Twine &name,
                                   mlir::TypeRange parameters,
                                   size_t tensorMaps, int64_t threads);

/// The same with the parameters of `work`, a nest or a chain.
mlir::gpu::GPUFuncOp declareKernel(mlir::Operation *work,
                                   mlir::gpu::GPUModuleOp kernels,
                                   const llvm::Twine &name,
                                   const schedule::LaunchShape &shape);

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_GPUKERNELS_H
