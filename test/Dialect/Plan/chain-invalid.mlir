// RUN: tensorc-opt %s -split-input-file -verify-diagnostics

func.func @no_nest() {
  // expected-error @below {{needs a nest}}
  plan.chain "chain tile=1 threads=32 blocks=1" {
    %0 = memref.alloc() : memref<4xf32>
  }
  return
}

// -----

func.func @other_op() {
  // expected-error @below {{may hold only nests and their buffers, but has arith.constant}}
  plan.chain "chain tile=1 threads=32 blocks=1" {
    %0 = arith.constant 0 : i32
  }
  return
}
