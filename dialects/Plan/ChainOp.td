//===- ChainOp.td - Nests that share a kernel --------------*- tablegen -*-===//

include "dialects/Plan/PlanOps.td"

def Plan_ChainOp : Plan_Op<"chain", [NoRegionArguments, NoTerminator]> {
  let summary = "Nests that run as one kernel";
  let description = [{
    It computes what its nests would, one after another. The buffers that it
    allocates take no workspace: they exist only a tile at a time, in a block's
    shared memory.

    ```mlir
    plan.chain "chain tile=32 threads=128 blocks=264" {
      %t = memref.alloc() : memref<100000x105xf64>
      plan.nest ... output %t ...
      plan.nest ... factor %t ...
    }
    ```

    Constraints:

    1. The body holds nests, at least one, and `memref.alloc`s.
  }];
  let arguments = (ins StrAttr:$schedule);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "$schedule attr-dict-with-keyword $body";
  let hasVerifier = 1;
}
