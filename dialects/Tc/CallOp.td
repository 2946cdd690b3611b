//===- CallOp.td - Tile kernels in whole programs ----------*- tablegen -*-===//

include "dialects/Tc/TcOps.td"
include "mlir/IR/SymbolInterfaces.td"

def Tc_CallOp : Op<Tc_Dialect, "call",
                   [DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Runs a `tile.kernel` of the same module on a grid";
  let description = [{
    A pointer parameter takes a tensor, and points at its elements in row-major
    order. A number takes a constant or a scalar argument of the function.

    `writes` lists the positions of the *destinations*. Each result is its
    destination as the kernel leaves it; the operand itself keeps its value. That
    costs no copy if the destination is a `tensor.empty`, or is computed in this
    function and not needed afterwards. The call runs even if no result is used.

    Constants are folded into the kernel, and its `tile.multiple_of` attributes
    give way to what is known of the arguments. Extents may be dynamic: `tc.count`
    gives one as a tensor. The op has no derivative.

    ```mlir
    tile.kernel private @put(%to: !tile.ptr<i32>, %step: i32) {
      %id = tile.program_id 0
      %at = arith.muli %id, %step : i32
      %place = tile.add_ptr %to, %at : !tile.ptr<i32>, i32
      tile.store %place, %id : !tile.ptr<i32>
      tile.return
    }

    func.func @number_rows(%x: tensor<8x4xi32>) -> tensor<8x4xi32> {
      %step = arith.constant 4 : i32
      %y = tc.call @put(%x, %step) grid [8] writes [0]
          : (tensor<8x4xi32>, i32) -> tensor<8x4xi32>
      return %y : tensor<8x4xi32>
    }
    ```

    Constraints:

    * (C1) The grid has one to three extents, none negative, and at most
      2^31 - 1 points.
    * (C2) `writes` rises, and names tensors, whose types the results have.
    * (C3) `kernel` names a `tile.kernel`, with a parameter for each argument.
    * (C4) Each number or element has the type of its parameter or pointee, but
      for signedness. Pointers in memory are 64-bit integers.
    * (C5) The kernel writes through no pointer but those of the destinations.
  }];
  let arguments = (ins FlatSymbolRefAttr:$kernel, Variadic<AnyType>:$arguments,
                       DenseI64ArrayAttr:$grid, DenseI64ArrayAttr:$writes);
  let results = (outs Variadic<Tc_Tensor>:$results);
  let assemblyFormat = [{
    $kernel `(` $arguments `)` `grid` $grid `writes` $writes attr-dict `:`
    functional-type($arguments, $results)
  }];
  let extraClassDeclaration = [{
    ::mlir::Value getDestination(::mlir::OpResult result) {
      return getArguments()[getWrites()[result.getResultNumber()]];
    }
    /// Null unless the argument at `position` is a destination.
    ::mlir::Value getResultOf(int64_t position);
    /// With all three axes.
    ::tensorc::Grid getFullGrid();
  }];
  let hasVerifier = 1;
}
