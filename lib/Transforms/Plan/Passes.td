//===- Passes.td - Passes from linalg to planned nests -----*- tablegen -*-===//

include "mlir/Pass/PassBase.td"

defvar memoryLimitOption =
    Option<"memoryLimit", "memory-limit", "int64_t", "-1",
           "Add no buffer that could take the workspace past so many bytes">;

def FormNests : Pass<"tc-form-nests", "::mlir::ModuleOp"> {
  let summary = "Turn linalg on tensors into plan.nest on buffers";
  let description = [{
    Requires functions of static tensors and scalars that hold linalg ops,
    `tc.scan`, `tc.iota`, `tc.reshape`, `tc.slice`, `tensor.empty` and scalar
    constants, and reports anything else as an error.

    Each function becomes one that takes its inputs and then its outputs as
    memrefs; scalars stay as they are. The producer of a result writes straight
    into the output, and ops that no result depends on are dropped.

    * Pointwise ops over one index space share a nest. Small expressions are
      recomputed in each consumer; costly ones not if broadcasting repeats them.
    * A reduction takes its producers into `term` and its consumers into
      `finish`. A contraction takes only cheap functions of one factor into `term`.
    * A scan is a rowwise nest. So is a `tc.combiner` whose result is broadcast
      back over its rows, unless those are empty, or few and long.
    * Views become strides and offsets. A slice or a reshape moves above the
      pointwise ops that give its operand, if it can; otherwise that is stored.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::complex::ComplexDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::tensor::TensorDialect",
                           "::mlir::linalg::LinalgDialect",
                           "::tensorc::plan::PlanDialect"];
}

def SimplifyModes : Pass<"tc-simplify-modes", "::mlir::ModuleOp"> {
  let summary = "Give each nest its fewest modes, in memory order";
  let description = [{
    Afterwards every extent is at least 2, every reduction has a reduced mode,
    modes are sorted with the largest stride first, and no two could be merged.
    A rowwise nest whose rows have one point becomes pointwise.
    Nests with no points, or whose outputs nothing reads, are erased.
  }];
}

def SetPrecision : Pass<"tc-set-precision", "::mlir::ModuleOp"> {
  let summary = "Say how far products of f32 may be rounded on a GPU";
  let description = [{
    Sets `plan.precision` on each function, where the cost models read it.
  }];
  let options = [Option<"precision", "precision", "std::string", [{"ieee"}],
                        "ieee, tf32 or tf32x3">];
}

def LowerComplex : Pass<"tc-lower-complex", "::mlir::ModuleOp"> {
  let summary = "Rewrite complex matrix products as real ones";
  let description = [{
    Requires simplified nests and leaves them so. Matrix-vector products and
    tiny ones stay complex.
  }];
  let options = [memoryLimitOption];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::complex::ComplexDialect",
                           "::mlir::memref::MemRefDialect"];
}

def RepackOperands : Pass<"tc-repack-operands", "::mlir::ModuleOp"> {
  let summary = "Copy a product's operands into layouts that make it fast";
  let description = [{
    Where the cost models expect a gain, a factor is first copied into a buffer
    whose reduced modes form one aligned row, and an output whose fastest mode is
    a batch mode is copied out of one. Requires simplified nests and leaves them
    so.
  }];
  let options = [
    Option<"arch", "arch", "std::string", [{"sm_90a"}], "The GPU architecture">,
    Option<"force", "force", "std::string", "",
           "Repack only as far as this schedule needs it">,
    Option<"rank", "rank", "unsigned", "0",
           "For tuning: take the models' choice of this rank">,
    memoryLimitOption
  ];
  let dependentDialects = ["::mlir::memref::MemRefDialect"];
}

def SplitReductions : Pass<"tc-split-reductions", "::mlir::ModuleOp"> {
  let summary = "Split long reductions with few outputs into partial ones";
  let description = [{
    One nest writes partial results to a new buffer, and another combines them
    in a fixed order and runs `finish`. A long scan becomes scans of pieces,
    each behind the total of those before it. Requires simplified nests and
    leaves them so.
  }];
  let options = [
    Option<"arch", "arch", "std::string", "",
           "The GPU to split for; empty means the host">,
    memoryLimitOption,
    Option<"parts", "parts", "int64_t", "0",
           "Aim for this many parts; zero asks the cost model">,
    Option<"variant", "variant", "unsigned", "0",
           "For tuning: 1 halves the model's parts, 2 doubles them, 3 is none">
  ];
  let dependentDialects = ["::mlir::memref::MemRefDialect"];
}

def FormChains : Pass<"tc-form-chains", "::mlir::ModuleOp"> {
  let summary = "Let small contractions over a long batch share one GPU kernel";
  let description = [{
    Requires simplified nests whose buffers have no place in the workspace yet.
    Moves a nest and some of its producers, with the buffers between them, into
    a scheduled `plan.chain`, where the cost models expect that to be faster.
  }];
  let options = [
    Option<"arch", "arch", "std::string", [{"sm_90a"}], "The GPU architecture">,
    Option<"force", "force", "std::string", "",
           "A chain schedule gives the longest chains, and any other none">
  ];
}

def MarkInPlace : Pass<"tc-mark-in-place", "::mlir::ModuleOp"> {
  let summary = "Find the inputs that an output may overwrite in place";
  let description = [{
    Requires the final nests. Lists in an input's `plan.in_place` the outputs
    that may be the very same view without changing any result.
  }];
}

def PlanBuffers : Pass<"tc-plan-buffers", "::mlir::ModuleOp"> {
  let summary = "Place the intermediates of each function in one workspace";
  let description = [{
    Gives each `memref.alloc` an aligned `plan.offset`. Two buffers share bytes
    only if the last use of one precedes the first use of the other.
  }];
}
