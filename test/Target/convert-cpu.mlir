// RUN: tensorc-opt %s -tc-convert-to-llvm -split-input-file -verify-diagnostics | FileCheck %s

module {
  module @kernels {
    // CHECK-LABEL: llvm.func @sum(%{{.*}}: i64, %{{.*}}: !llvm.ptr {llvm.noalias})
    // CHECK: llvm.cond_br
    // CHECK: llvm.intr.log
    // CHECK: llvm.fadd
    func.func @sum(%block: i64, %data: !llvm.ptr {llvm.noalias}) {
      %c0 = arith.constant 0 : i64
      %c1 = arith.constant 1 : i64
      %first = llvm.load %data : !llvm.ptr -> f32
      %sum = scf.for %i = %c0 to %block step %c1 iter_args(%partial = %first) -> f32 : i64 {
        %term = math.log %partial : f32
        %next = arith.addf %partial, %term : f32
        scf.yield %next : f32
      }
      llvm.store %sum, %data : f32, !llvm.ptr
      return
    }
  }
}

// -----

// CHECK-LABEL: func.func @launchesNothing
func.func @launchesNothing() {
  return
}

// -----

module {
  module @kernels {
    func.func @holdsATensor(%block: i64) {
      // expected-error @below {{failed to legalize operation 'tensor.empty'}}
      %tensor = tensor.empty() : tensor<4xf32>
      return
    }
  }
}

// -----

module {
  module @kernels {
    // CHECK-LABEL: llvm.func @exponentials(
    // CHECK-NOT: llvm.intr.exp
    // CHECK-NOT: llvm.call
    // CHECK: llvm.return
    func.func @exponentials(%x: bf16) -> bf16 {
      %natural = math.exp %x : bf16
      %binary = math.exp2 %natural : bf16
      return %binary : bf16
    }
  }
}

// -----

module {
  module @kernels {
    func.func @quadruple(%x: f128) -> f128 {
      // expected-error @below {{'math.sin' op expected f16, bf16, f32 or f64, but got 'f128'}}
      %y = math.sin %x : f128
      return %y : f128
    }
  }
}
