// What only tensorc-opt meets: programs on buffers, and every function of a module.
//
// RUN: tensorc-opt %s --emit=ptx --split-input-file --verify-diagnostics
// RUN: tensorc-opt %s --emit=llvm --target=cpu --split-input-file --verify-diagnostics

// expected-error @+1 {{a region must have one block}}
func.func @f(%a: memref<4xf32>, %b: memref<4xf32>) {
  cf.br ^next
^next:
  plan.nest parallel [4]
      extra %a <f32, [1]> : memref<4xf32>
      output %b <f32, [1]> : memref<4xf32>
    finish (%x: f32) {
      plan.yield %x : f32
    }
  return
}

// -----

func.func @f(%a: memref<4xf32>, %b: memref<4xf32>) {
  // expected-error @+1 {{a function may hold only plan ops}}
  scf.execute_region {
    plan.nest parallel [4]
        extra %a <f32, [1]> : memref<4xf32>
        output %b <f32, [1]> : memref<4xf32>
      finish (%x: f32) {
        plan.yield %x : f32
      }
    scf.yield
  }
  return
}

// -----

func.func @f(%a: memref<4xf32>, %b: memref<4xf32>) {
  // expected-error @+1 {{a function may hold only plan ops}}
  linalg.copy ins(%a : memref<4xf32>) outs(%b : memref<4xf32>)
  return
}

// -----

%a = memref.alloc() : memref<4xf32>
%b = memref.alloc() {plan.offset = 0} : memref<4xf32>
// expected-error @+1 {{must stand directly in a function}}
plan.nest parallel [4]
    extra %a <f32, [1]> : memref<4xf32>
    output %b <f32, [1]> : memref<4xf32>
  finish (%x: f32) {
    plan.yield %x : f32
  }

// -----

// expected-error @+1 {{it stands within the program}}
module @inner {
}
func.func @f() {
  return
}

// -----

// expected-error @+1 {{the name @kernels is reserved}}
func.func @kernels() {
  return
}

// -----

// expected-error @+1 {{must have one block, but has 0}}
func.func private @g(tensor<4xf32>) -> tensor<4xf32>

// -----

// expected-error @+1 {{a module may hold only}}
llvm.func @g()
func.func @f() {
  return
}
