//===- Passes.td - Passes from nests to kernels ------------*- tablegen -*-===//

include "mlir/Pass/PassBase.td"

defvar archOption = Option<"arch", "arch", "std::string", [{"sm_90a"}],
                           "The GPU architecture">;
defvar kernelDialects = ["::mlir::arith::ArithDialect",
                         "::mlir::complex::ComplexDialect",
                         "::mlir::LLVM::LLVMDialect",
                         "::mlir::scf::SCFDialect",
                         "::mlir::vector::VectorDialect"];

def ScheduleNests : Pass<"tc-schedule", "::mlir::ModuleOp"> {
  let summary = "Choose how each nest is mapped onto the GPU";
  let description = [{
    Requires simplified nests. Gives each that has no `schedule` the one that
    the cost models rank first, and changes nothing else.
  }];
  let options = [archOption,
                 Option<"force", "force", "std::string", "",
                        "A kind, kind:rank or schedule to use where it applies">];
}

def EmitGpu : Pass<"tc-emit-gpu", "::mlir::ModuleOp"> {
  let summary = "Turn scheduled nests into GPU kernels and their launches";
  let description = [{
    Each nest becomes a `plan.launch` of a new function in `gpu.module @kernels`.
    A schedule that does not suit its nest is an error.
  }];
  let options = [archOption];
  let dependentDialects = !listconcat(kernelDialects,
                                      ["::mlir::gpu::GPUDialect",
                                       "::mlir::NVVM::NVVMDialect"]);
}

def EmitGeneric : Pass<"tc-emit-generic", "::mlir::ModuleOp"> {
  let summary = "Turn the small steps of a large function into generic GPU kernels";
  let description = [{
    Like `-tc-emit-gpu`, for the nests without a schedule that
    `lib/Transforms/Plan/SmallSteps.h` describes. Their launches pass the extents
    and the strides.
  }];
  let dependentDialects = !listconcat(kernelDialects,
                                      ["::mlir::gpu::GPUDialect",
                                       "::mlir::NVVM::NVVMDialect"]);
}

def EmitRegistered : Pass<"tc-emit-registered", "::mlir::ModuleOp"> {
  let summary = "Turn the nests that a plugin's schedule matches into GPU kernels";
  let description = [{
    Like `-tc-emit-gpu`. Offers each static nest that has no schedule, is not
    rowwise and is in no chain to the schedules that `compiler::addSchedule` added.
  }];
  let options = [archOption];
  let dependentDialects = !listconcat(kernelDialects,
                                      ["::mlir::gpu::GPUDialect",
                                       "::mlir::math::MathDialect",
                                       "::mlir::NVVM::NVVMDialect"]);
}

def MergeKernels : Pass<"tc-merge-kernels", "::mlir::ModuleOp"> {
  let summary = "Let launches share one of several equal kernels";
}

def EmitCpu : Pass<"tc-emit-cpu", "::mlir::ModuleOp"> {
  let summary = "Turn nests into host functions and their launches";
  let description = [{
    Each nest becomes a `plan.launch` of a new function in `module @kernels`,
    whose first parameter is the number of the block to compute. One that
    needs scratch memory takes it last, and its launch gives the size as `shared`.
  }];
  let options = [ListOption<"features", "features", "std::string",
                            "What the processor adds to the baseline, as avx">,
                 Option<"force", "force", "std::string", "",
                        "tile:N keeps tiles to N indices along each mode">];
  let dependentDialects = kernelDialects;
}
