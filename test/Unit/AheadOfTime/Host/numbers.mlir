// Each result is one of the scalars.
func.func @echo(%s0: i1, %s1: i8, %s2: i64, %s3: f16, %s4: f64, %s5: complex<f32>)
    -> (tensor<i1>, tensor<i8>, tensor<i64>, tensor<f16>, tensor<f64>, tensor<complex<f32>>) {
  %e0 = tensor.empty() : tensor<i1>
  %0 = linalg.fill ins(%s0 : i1) outs(%e0 : tensor<i1>) -> tensor<i1>
  %e1 = tensor.empty() : tensor<i8>
  %1 = linalg.fill ins(%s1 : i8) outs(%e1 : tensor<i8>) -> tensor<i8>
  %e2 = tensor.empty() : tensor<i64>
  %2 = linalg.fill ins(%s2 : i64) outs(%e2 : tensor<i64>) -> tensor<i64>
  %e3 = tensor.empty() : tensor<f16>
  %3 = linalg.fill ins(%s3 : f16) outs(%e3 : tensor<f16>) -> tensor<f16>
  %e4 = tensor.empty() : tensor<f64>
  %4 = linalg.fill ins(%s4 : f64) outs(%e4 : tensor<f64>) -> tensor<f64>
  %e5 = tensor.empty() : tensor<complex<f32>>
  %5 = linalg.fill ins(%s5 : complex<f32>) outs(%e5 : tensor<complex<f32>>) -> tensor<complex<f32>>
  return %0, %1, %2, %3, %4, %5
      : tensor<i1>, tensor<i8>, tensor<i64>, tensor<f16>, tensor<f64>, tensor<complex<f32>>
}

func.func @f64_to_f16(%x: tensor<65536xf64>) -> tensor<65536xf16> {
  %0 = tc.einsum "i->i" (%x) compute f64 : (tensor<65536xf64>) -> tensor<65536xf16>
  return %0 : tensor<65536xf16>
}

func.func @f32_to_f16(%x: tensor<65536xf32>) -> tensor<65536xf16> {
  %0 = tc.einsum "i->i" (%x) compute f32 : (tensor<65536xf32>) -> tensor<65536xf16>
  return %0 : tensor<65536xf16>
}

func.func @f64_to_bf16(%x: tensor<65536xf64>) -> tensor<65536xbf16> {
  %0 = tc.einsum "i->i" (%x) compute f64 : (tensor<65536xf64>) -> tensor<65536xbf16>
  return %0 : tensor<65536xbf16>
}

func.func @f32_to_bf16(%x: tensor<65536xf32>) -> tensor<65536xbf16> {
  %0 = tc.einsum "i->i" (%x) compute f32 : (tensor<65536xf32>) -> tensor<65536xbf16>
  return %0 : tensor<65536xbf16>
}

func.func @f16_to_f32(%x: tensor<65536xf16>) -> tensor<65536xf32> {
  %0 = tc.einsum "i->i" (%x) compute f16 : (tensor<65536xf16>) -> tensor<65536xf32>
  return %0 : tensor<65536xf32>
}
