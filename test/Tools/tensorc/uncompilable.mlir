// Valid MLIR that cannot be compiled gets an error at the op, ahead of time and
// in the JIT, which does not verify between passes.
//
// RUN: tensorc-opt %s --emit=ptx --split-input-file --verify-diagnostics
// RUN: python3 %S/Inputs/run_each.py %s

// expected-error @+1 {{a region must have one block, but has 3}}
func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  cf.br ^exit
^unreachable:
  %y = tc.detach %y : tensor<4xf32>
  cf.br ^unreachable
^exit:
  return %x : tensor<4xf32>
}

// -----

func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{it stands within the program}}
  builtin.module {
    %y = tc.detach %y : tensor<4xf32>
  }
  return %x : tensor<4xf32>
}

// -----

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
func.func @f(%x: tensor<4x4xf32, #csr>) -> tensor<4xf32> {
  // expected-error @+1 {{a function must end in func.return}}
  ub.unreachable
}

// -----

// expected-error @+1 {{the name @kernels is reserved for generated code}}
memref.global @kernels : memref<4xf32>
func.func @f() {
  return
}

// -----

func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{a function may hold only}}
  %y = func.call @f(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @f(%x: tensor<4xf32>, %c: i1) -> tensor<4xf32> {
  // expected-error @+1 {{a function may hold only}}
  %y = scf.if %c -> tensor<4xf32> {
    scf.yield %x : tensor<4xf32>
  } else {
    scf.yield %x : tensor<4xf32>
  }
  return %y : tensor<4xf32>
}

// -----

func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{a function may hold only}}
  %y = tensor.cast %x : tensor<4xf32> to tensor<*xf32>
  return %x : tensor<4xf32>
}

// -----

func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{a function may hold only}}
  %m = memref.alloc() : memref<4xf32>
  return %x : tensor<4xf32>
}

// -----

func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{a function may hold only}}
  %t = gpu.thread_id x
  return %x : tensor<4xf32>
}

// -----

func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{a function may hold only}}
  %v = vector.step : vector<4xindex>
  return %x : tensor<4xf32>
}

// -----

func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{must compute on scalars}}
  %y = arith.constant dense<1.0> : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @f(%x: tensor<4xf32>, %n: i1) -> tensor<4xf32> {
  %y = tc.pointwise (%x) : (tensor<4xf32>) -> tensor<4xf32> each (%a: f32) {
    // expected-error @+1 {{cannot differentiate 'math.fpowi'}}
    %r = math.fpowi %a, %n : f32, i1
    tc.yield %r : f32
  }
  %g = tc.vjp (%y) wrt (%x) seeds (%x) : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %g : tensor<4xf32>
}

// -----

// expected-error @+1 {{must be a dense tensor}}
func.func @f(%x: tensor<*xf32>) {
  return
}

// -----

// expected-error @+1 {{must be a CSR, CSC or COO matrix}}
func.func @f(%x: tensor<4xf32, "packed">) {
  return
}

// -----

// expected-error @+1 {{must have elements of}}
func.func @f(%x: tensor<4xi7>) {
  return
}

// -----

// expected-error @+1 {{must have elements of}}
func.func @f(%x: tensor<4xcomplex<f16>>) {
  return
}

// -----

// expected-error @+1 {{must have elements of}}
func.func @f(%x: tensor<4xvector<2xf32>>) {
  return
}

// -----

// expected-error @+1 {{must be a tensor or a scalar}}
func.func @f(%x: tuple<f32>) {
  return
}

// -----

// expected-error @+1 {{more elements than fit}}
func.func @f(%x: tensor<4611686018427387904x4xf32>) {
  return
}

// -----

func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{leaves axis 0, of extent 4}}
  %y = tensor.extract_slice %x[1][4][-1] : tensor<4xf32> to tensor<4xf32>
  return %y : tensor<4xf32>
}
