// Every math and complex op that a region may hold reaches machine code. REAL
// stands for each float type in turn.

// DEFINE: %{type} = f32
// DEFINE: %{compile} = sed 's/REAL/%{type}/g' %s > %t.mlir \
// DEFINE:   && tensorc-opt %t.mlir --emit=ptx --arch=sm_80 | FileCheck %s --check-prefix=PTX \
// DEFINE:   && tensorc-opt %t.mlir --emit=llvm --target=sim | FileCheck %s --check-prefix=HOST \
// DEFINE:   && tensorc-opt %t.mlir --emit=llvm --target=cpu | FileCheck %s --check-prefix=HOST \
// DEFINE:   && tensorc-opt %t.mlir --emit=module --target=cpu -o %t.tcm

// RUN: %{compile}
// REDEFINE: %{type} = f64
// RUN: %{compile}
// REDEFINE: %{type} = f16
// RUN: %{compile}
// REDEFINE: %{type} = bf16
// RUN: %{compile}

// PTX-NOT: .extern .func
// PTX: .entry

// These two are not rewritten as exp and log, which would cancel near zero.
// HOST-DAG: call {{.*}} @expm1
// HOST-DAG: call {{.*}} @log1p

func.func @main(%xs: tensor<1xREAL>, %ns: tensor<1xi32>, %zs: tensor<1xcomplex<f32>>)
    -> (tensor<1xREAL>, tensor<1xi32>, tensor<1xcomplex<f32>>) {
  %r:3 = tc.pointwise (%xs, %ns, %zs)
      : (tensor<1xREAL>, tensor<1xi32>, tensor<1xcomplex<f32>>)
      -> (tensor<1xREAL>, tensor<1xi32>, tensor<1xcomplex<f32>>)
  each (%x: REAL, %n: i32, %z: complex<f32>) {
    %absf = math.absf %x : REAL
    %acos = math.acos %absf : REAL
    %acosh = math.acosh %acos : REAL
    %asin = math.asin %acosh : REAL
    %asinh = math.asinh %asin : REAL
    %atan = math.atan %asinh : REAL
    %atanh = math.atanh %atan : REAL
    %cbrt = math.cbrt %atanh : REAL
    %ceil = math.ceil %cbrt : REAL
    %cos = math.cos %ceil : REAL
    %cosh = math.cosh %cos : REAL
    %erf = math.erf %cosh : REAL
    %erfc = math.erfc %erf : REAL
    %exp = math.exp %erfc : REAL
    %exp2 = math.exp2 %exp : REAL
    %expm1 = math.expm1 %exp2 : REAL
    %floor = math.floor %expm1 : REAL
    %log = math.log %floor : REAL
    %log10 = math.log10 %log : REAL
    %log1p = math.log1p %log10 : REAL
    %log2 = math.log2 %log1p : REAL
    %round = math.round %log2 : REAL
    %scaled = math.fma %round, %x, %x : REAL
    %roundeven = math.roundeven %scaled : REAL
    %rsqrt = math.rsqrt %roundeven : REAL
    %sin = math.sin %rsqrt : REAL
    %sinh = math.sinh %sin : REAL
    %sqrt = math.sqrt %sinh : REAL
    %tan = math.tan %sqrt : REAL
    %tanh = math.tanh %tan : REAL
    %trunc = math.trunc %tanh : REAL
    %sine, %cosine = math.sincos %trunc : REAL
    %atan2 = math.atan2 %sine, %cosine : REAL
    %powf = math.powf %atan2, %x : REAL
    %fpowi = math.fpowi %powf, %n : REAL, i32
    %remf = arith.remf %fpowi, %x : REAL
    %copysign = math.copysign %remf, %x : REAL
    %clampf = math.clampf %copysign to [%x, %sine] : REAL
    %isnan = math.isnan %clampf : REAL
    %if_isnan = arith.select %isnan, %clampf, %cos : REAL
    %isinf = math.isinf %if_isnan : REAL
    %if_isinf = arith.select %isinf, %if_isnan, %sin : REAL
    %isfinite = math.isfinite %if_isinf : REAL
    %if_isfinite = arith.select %isfinite, %if_isinf, %tan : REAL
    %isnormal = math.isnormal %if_isfinite : REAL
    %if_isnormal = arith.select %isnormal, %if_isfinite, %exp : REAL

    %absi = math.absi %n : i32
    %ctlz = math.ctlz %absi : i32
    %cttz = math.cttz %ctlz : i32
    %ctpop = math.ctpop %cttz : i32
    %ipowi = math.ipowi %ctpop, %n : i32

    %c_conj = complex.conj %z : complex<f32>
    %c_cos = complex.cos %c_conj : complex<f32>
    %c_exp = complex.exp %c_cos : complex<f32>
    %c_expm1 = complex.expm1 %c_exp : complex<f32>
    %c_log = complex.log %c_expm1 : complex<f32>
    %c_log1p = complex.log1p %c_log : complex<f32>
    %c_neg = complex.neg %c_log1p : complex<f32>
    %c_rsqrt = complex.rsqrt %c_neg : complex<f32>
    %c_sign = complex.sign %c_rsqrt : complex<f32>
    %c_sin = complex.sin %c_sign : complex<f32>
    %c_sqrt = complex.sqrt %c_sin : complex<f32>
    %c_tan = complex.tan %c_sqrt : complex<f32>
    %c_tanh = complex.tanh %c_tan : complex<f32>
    %c_atan2 = complex.atan2 %c_tanh, %z : complex<f32>
    %c_div = complex.div %c_atan2, %z : complex<f32>
    %c_pow = complex.pow %c_div, %z : complex<f32>
    %c_powi = complex.powi %c_pow, %n : complex<f32>, i32
    %c_abs = complex.abs %c_powi : complex<f32>
    %c_angle = complex.angle %c_powi : complex<f32>
    %polar = complex.create %c_abs, %c_angle : complex<f32>
    tc.yield %if_isnormal, %ipowi, %polar : REAL, i32, complex<f32>
  }
  return %r#0, %r#1, %r#2 : tensor<1xREAL>, tensor<1xi32>, tensor<1xcomplex<f32>>
}
