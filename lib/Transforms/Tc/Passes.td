//===- Passes.td - Passes on the tc dialect ----------------*- tablegen -*-===//

include "mlir/Pass/PassBase.td"

def LowerSparse : Pass<"tc-lower-sparse", "::mlir::ModuleOp"> {
  let summary = "Cuts a function with sparse tensors into sparse steps and stages";
  let description = [{
    Each stage becomes a function of dense tensors. The function itself keeps
    only its dense operands, and lists the steps in `tc.steps`, as
    `runtime/Sparse/Program.h` describes.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::complex::ComplexDialect",
    "::mlir::linalg::LinalgDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def BindExtents : Pass<"tc-bind-extents", "::mlir::ModuleOp"> {
  let summary = "Gives each dynamic extent a formula and a static stand-in";
  let description = [{
    Works out each `?` from the function's operands, and reports those that
    cannot agree or that nothing decides. Afterwards every type is static, and
    there is no `tc.count` and no `tc.order`. `dialects/Tc/Formulas.h` describes
    the attributes that say what the numbers stand for.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def OrderContractions : Pass<"tc-order-contractions", "::mlir::ModuleOp"> {
  let summary = "Splits each einsum into einsums of one or two operands";
  let description = [{
    Sums the labels that only one operand has, and then multiplies pairs in the
    order that the op asks for. Chooses the axis order of each intermediate for
    the kernels that write and read it. An einsum with an empty operand has no
    products to order, and stays as it is.
  }];
}

def TcToLinalg : Pass<"tc-to-linalg", "::mlir::ModuleOp"> {
  let summary = "Lowers the tc ops that linalg can express";
  let description = [{
    Each einsum, `tc.pointwise`, `tc.reduce`, `tc.transpose` and `tc.broadcast`
    becomes one loop nest. That of a `tc.reduce` is marked `tc.combiner`, since
    linalg cannot say that a body is associative and commutative. `tc.scan`,
    `tc.iota`, `tc.reshape` and `tc.slice` stay.

    Leaves no unsigned types. Arguments and results that were unsigned get the
    attribute `tc.unsigned`.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::complex::ComplexDialect",
    "::mlir::linalg::LinalgDialect",
    "::mlir::tensor::TensorDialect"
  ];
}
