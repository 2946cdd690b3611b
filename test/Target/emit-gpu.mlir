// RUN: tensorc-opt %s --emit=llvm | FileCheck %s --check-prefix=LLVM
// RUN: tensorc-opt %s --emit=llvm --target=sim | FileCheck %s --check-prefix=SIM
// RUN: tensorc-opt %s --emit=ptx --arch=sm_80 | FileCheck %s --check-prefixes=PTX,SM80
// RUN: tensorc-opt %s --emit=ptx -o %t.ptx
// RUN: FileCheck %s --check-prefixes=PTX,SM90 < %t.ptx

// The same bytes every time, and from any stage.
// RUN: tensorc-opt %s -tc-convert-to-llvm | tensorc-opt --emit=ptx | diff - %t.ptx

// RUN: tensorc-opt %s --emit=cubin -o %t.cubin
// RUN: llvm-readelf --file-header --symbols %t.cubin | FileCheck %s --check-prefix=CUBIN

// SM80: .version 7.4
// SM80: .target sm_80
// SM90: .version 8.6
// SM90: .target sm_90a
// CUBIN: Machine: NVIDIA CUDA architecture
// CUBIN: GLOBAL {{.*}} accumulate

gpu.module @kernels {
  llvm.mlir.global external @shared() {addr_space = 3 : i32} : !llvm.array<0 x i8>

  // LLVM-LABEL: define ptx_kernel void @accumulate(ptr addrspace(1) noalias readonly
  // SIM-LABEL: define internal void @accumulate(
  // SIM: call void @tensorc.sim.global.read(ptr addrspace(1) %{{.*}}, i32 4, i32 4)
  // SIM-NEXT: load float
  // PTX-LABEL: .entry accumulate(
  // PTX-DAG: .maxntid 128, 1, 1
  // PTX-DAG: .minnctapersm 2
  // PTX-DAG: .maxnreg 64
  // PTX: .pragma "nounroll";
  // PTX: ld.global.nc.b32 {{.*}}+64]
  // PTX: fma.rn.f32
  gpu.func @accumulate(%in: !llvm.ptr<1> {llvm.noalias, llvm.readonly},
                       %out: !llvm.ptr<1>, %count: i32)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>,
                         nvvm.maxnreg = 64 : i32, nvvm.minctasm = 2 : i32} {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %zero = arith.constant 0.0 : f32
    %sum = scf.for %i = %c0 to %count step %c1 iter_args(%partial = %zero) -> f32 : i32 {
      %square = arith.muli %i, %i : i32
      %base = llvm.getelementptr %in[%square] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, f32
      %at = llvm.getelementptr %base[16] : (!llvm.ptr<1>) -> !llvm.ptr<1>, f32
      %x = llvm.load %at : !llvm.ptr<1> -> f32
      %product = arith.mulf %x, %x : f32
      %next = arith.addf %partial, %product : f32
      scf.yield %next : f32
    } {loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}
    llvm.store %sum, %out : f32, !llvm.ptr<1>
    gpu.return
  }

  // Shared addresses take 32 bits, and an i64 is aligned to its size.
  // SIM-LABEL: define internal void @stage(
  // SIM: call void @tensorc.sim.shared.write(ptr addrspace(3) %{{.*}}, i32 8, i32 8)
  // PTX-LABEL: .entry stage(
  // PTX: st.shared.b64 [%r{{[0-9]+}}],
  gpu.func @stage(%index: i32, %x: i64) kernel {
    %shared = llvm.mlir.addressof @shared : !llvm.ptr<3>
    %at = llvm.getelementptr %shared[%index] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i64
    llvm.store %x, %at : i64, !llvm.ptr<3>
    gpu.return
  }

  // LLVM-LABEL: define ptx_kernel void @exponential(
  // LLVM-NOT: @__nv
  // SIM-LABEL: define internal void @exponential(
  // SIM: call float @expf(
  // PTX-LABEL: .entry exponential(
  // PTX-NOT: call
  // PTX: ex2.approx
  gpu.func @exponential(%x: f32, %out: !llvm.ptr<1>) kernel {
    %y = math.exp %x : f32
    llvm.store %y, %out : f32, !llvm.ptr<1>
    gpu.return
  }
}
