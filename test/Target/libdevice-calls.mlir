// RUN: tensorc-opt %s --emit=ptx | FileCheck %s

// A large function that is called often is compiled once. One that is called
// once is inlined.

// CHECK-NOT: __nv_powf
// CHECK: .func {{.*}} __nv_sinf
// CHECK-NOT: __nv_powf

gpu.module @kernels {
  gpu.func @sines(%x: f32, %out: !llvm.ptr<1>) kernel {
    %s0 = math.powf %x, %x : f32
    %s1 = math.sin %s0 : f32
    %s2 = math.sin %s1 : f32
    %s3 = math.sin %s2 : f32
    %s4 = math.sin %s3 : f32
    %s5 = math.sin %s4 : f32
    %s6 = math.sin %s5 : f32
    %s7 = math.sin %s6 : f32
    %s8 = math.sin %s7 : f32
    llvm.store %s8, %out : f32, !llvm.ptr<1>
    gpu.return
  }
}
