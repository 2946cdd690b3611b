// RUN: tensorc-opt %s --emit=ptx --arch=sm_90a | FileCheck %s
// RUN: tensorc-opt %s --emit=cubin --arch=sm_80 -o %t
// RUN: tensorc-opt %s --emit=cubin --arch=sm_90a -o %t

// CHECK-LABEL: .entry tile_atomics
// CHECK: red.relaxed.gpu.global.add.noftz.f16
// CHECK: red.release.sys.global.add.f32
// CHECK: atom.acq_rel.gpu.global.add.f64
// CHECK: atom.acquire.cta.global.min.u64
// CHECK: atom.relaxed.gpu.global.exch.b64
// CHECK: atom.acq_rel.gpu.global.cas.b16
tile.kernel @atomics(%h: !tile.ptr<f16>, %f: !tile.ptr<f32>, %d: !tile.ptr<f64>,
                     %l: !tile.ptr<i64>, %x: f16, %y: f32, %z: f64, %n: i64) {
  %0 = tile.atomic_rmw add %h, %x ordering relaxed : !tile.ptr<f16>
  %1 = tile.atomic_rmw add %f, %y ordering release scope sys : !tile.ptr<f32>
  %2 = tile.atomic_rmw add %d, %z : !tile.ptr<f64>
  %3 = tile.atomic_rmw umin %l, %n ordering acquire scope cta : !tile.ptr<i64>
  %4 = tile.atomic_rmw xchg %l, %3 ordering relaxed : !tile.ptr<i64>
  %5 = tile.atomic_cas %h, %x, %x : !tile.ptr<f16>
  tile.return
}

// CHECK-LABEL: .entry tile_hints
// CHECK: ld.global.cg.v4.b32
// CHECK: st.global.L1::evict_first.v4.b32
// CHECK: ld.volatile.global.v4.b32
// CHECK: st.global.wt.v4.b32
// CHECK: ld.global.L1::evict_last.b8
// CHECK: st.global.cs.b8
!at = tensor<1024x!tile.ptr<f16>>
tile.kernel @hints(%p: !tile.ptr<f16> {tile.multiple_of = 16}, %q: !tile.ptr<i8>) {
  %range = tile.arange 0 : tensor<1024xi32>
  %ps = tile.splat %p : !at
  %at = tile.add_ptr %ps, %range : !at, tensor<1024xi32>
  %x = tile.load %at cache cg : !at
  tile.store %at, %x evict first : !at
  %y = tile.load %at volatile : !at
  tile.store %at, %y cache wt : !at
  %z = tile.load %q evict last : !tile.ptr<i8>
  tile.store %q, %z cache cs : !tile.ptr<i8>
  tile.return
}

// CHECK-LABEL: .entry tile_math
// CHECK: max.f32
// CHECK-NEXT: ex2.approx.ftz.f32
// CHECK-NEXT: mul.f32
// CHECK-NEXT: ex2.approx.f32
// CHECK-NEXT: sqrt.approx.ftz.f32
// CHECK-NEXT: rsqrt.approx.ftz.f32
// CHECK-NEXT: div.full.f32
tile.kernel @math(%p: !tile.ptr<f32>, %x: f32, %y: f32) {
  %0 = arith.maxnumf %x, %y : f32
  %1 = math.exp2 %0 fastmath<afn> : f32
  %2 = math.exp %1 fastmath<afn> : f32
  %3 = math.sqrt %2 fastmath<afn> : f32
  %4 = math.rsqrt %3 fastmath<afn> : f32
  %5 = arith.divf %4, %0 fastmath<afn> : f32
  tile.store %p, %5 : !tile.ptr<f32>
  tile.return
}
