// RUN: tensorc-opt %s -tc-convert-to-llvm | FileCheck %s
// RUN: tensorc-opt %s -tc-convert-to-llvm -tc-convert-to-llvm | FileCheck %s

// CHECK-LABEL: func.func @outside
// CHECK: arith.addi
func.func @outside(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  return %y : i32
}

gpu.module @kernels {
  // CHECK-LABEL: llvm.func @attributes(
  // CHECK-SAME: {llvm.align = 16 : i64, llvm.noalias, llvm.readonly}
  // CHECK-SAME: nvvm.kernel, nvvm.maxnreg = 64 : i32
  // CHECK-SAME: nvvm.maxntid = array<i32: 128, 1, 1>, nvvm.minctasm = 2 : i32
  gpu.func @attributes(%in: !llvm.ptr<1> {llvm.align = 16 : i64, llvm.noalias, llvm.readonly})
      kernel attributes {known_block_size = array<i32: 128, 1, 1>,
                         nvvm.maxnreg = 64 : i32, nvvm.minctasm = 2 : i32} {
    // CHECK: nvvm.read.ptx.sreg.tid.x range <i32, 0, 128>
    %thread = gpu.thread_id x
    // CHECK: nvvm.barrier
    gpu.barrier
    gpu.return
  }

  // CHECK-LABEL: llvm.func @complex(
  // CHECK-COUNT-4: llvm.fmul
  // CHECK-NOT: llvm.{{fmul|fcmp|select}}
  // CHECK: llvm.return
  gpu.func @complex(%a: complex<f32>, %b: complex<f32>) kernel {
    %conjugate = complex.conj %a : complex<f32>
    %product = complex.mul %conjugate, %b : complex<f32>
    %sum = complex.add %product, %a : complex<f32>
    gpu.return
  }

  // CHECK-LABEL: llvm.func @math(
  // CHECK: llvm.intr.fma
  // CHECK: llvm.intr.maxnum
  // CHECK: llvm.call @__nv_expf
  gpu.func @math(%x: f32, %y: f32) kernel {
    %fused = math.fma %x, %x, %y : f32
    %larger = arith.maxnumf %fused, %y : f32
    %power = math.exp %larger : f32
    gpu.return
  }

  // CHECK-LABEL: llvm.func @vectors(
  // CHECK: llvm.insertelement
  // CHECK: llvm.bitcast {{.*}} vector<2xi32> to vector<4xbf16>
  // CHECK: llvm.extractelement
  // CHECK: llvm.store
  gpu.func @vectors(%x: i32, %y: i32, %out: !llvm.ptr<1>) kernel {
    %pair = vector.from_elements %x, %y : vector<2xi32>
    %halves = vector.bitcast %pair : vector<2xi32> to vector<4xbf16>
    %parts:4 = vector.to_elements %halves : vector<4xbf16>
    %last = vector.extract %halves[3] : bf16 from vector<4xbf16>
    %sum = arith.addf %parts#0, %last : bf16
    llvm.store %sum, %out : bf16, !llvm.ptr<1>
    gpu.return
  }
}
