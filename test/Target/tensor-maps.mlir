// RUN: tensorc-opt %s | tensorc-opt | FileCheck %s --check-prefix=IR
// RUN: tensorc-opt %s --emit=ptx --arch=sm_90a | FileCheck %s --check-prefix=PTX

// RUN: sed 's/swizzle 128>]/swizzle 64>]/' %s > %t.mlir
// RUN: python3 %S/../Tools/tensorc-opt/Inputs/expect_failure.py \
// RUN:   tensorc-opt %t.mlir --emit=module -o %t.tcm | FileCheck %s --check-prefix=BAD
// BAD: error: a tensor map's box row must fit in its swizzle of 64 bytes, but has 128

// IR: #plan.tensor_map<argument 0 offset 16 element 2 tf32 false extents [64, 3] strides [2, 128] box [64, 8] swizzle 128>
func.func @main(%a: memref<4x64xf16>) {
  plan.launch @kernels::@load(%a) blocks 1 threads 32 shared 2048 {
      problem = "", schedule = "",
      tensorMaps = [#plan.tensor_map<argument 0 offset 16 element 2 tf32 false
                     extents [64, 3] strides [2, 128] box [64, 8] swizzle 128>]
  } : memref<4x64xf16>
  return
}

// The map stays in parameter memory. The conversion makes it a grid constant.
// PTX-LABEL: .entry load(
// PTX: .param .align 64 .b8 load_param_1[128]
// PTX-NOT: .local
// PTX: cvta.param
// PTX: cp.async.bulk.tensor.2d.shared::cta.global.tile
gpu.module @kernels {
  llvm.mlir.global external @shared() {addr_space = 3 : i32} : !llvm.array<0 x i8>
  gpu.func @load(%a: !llvm.ptr<1>,
                 %map: !llvm.ptr {llvm.byval = !llvm.array<128 x i8>,
                                  llvm.align = 64}) kernel {
    %zero = arith.constant 0 : i32
    %tile = llvm.mlir.addressof @shared : !llvm.ptr<3>
    %barrier = llvm.getelementptr %tile[1024] : (!llvm.ptr<3>) -> !llvm.ptr<3>, i8
    nvvm.cp.async.bulk.tensor.shared.cluster.global %tile, %map, %barrier,
        box[%zero, %zero] {isCTAOnly = true} : !llvm.ptr<3>, !llvm.ptr
    gpu.return
  }
}
