// RUN: tensorc-opt %s -tc-pipeline --split-input-file --verify-diagnostics

func.func @offset_at_run_time(%x: tensor<8xf32>, %at: i64) -> tensor<2xf32> {
  // expected-error @+1 {{'arith.index_cast' op cannot be compiled}}
  %offset = arith.index_cast %at : i64 to index
  %y = tensor.extract_slice %x[%offset] [2] [1] : tensor<8xf32> to tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @size_of_another(%x: tensor<?xf32>, %other: tensor<?xf32>) -> tensor<?xf32> {
  %zero = arith.constant 0 : index
  %size = tensor.dim %other, %zero : tensor<?xf32>
  // expected-error @+1 {{'tensor.extract_slice' op cannot be compiled with dynamic extents}}
  %y = tensor.extract_slice %x[0] [%size] [1] : tensor<?xf32> to tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

func.func @merged_dynamic_axis(%x: tensor<?x4xf32>) -> tensor<?xf32> {
  // expected-error @+1 {{'tensor.collapse_shape' op cannot be compiled with dynamic extents}}
  %y = tensor.collapse_shape %x [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

func.func @inserted(%x: tensor<8xf32>, %part: tensor<2xf32>) -> tensor<8xf32> {
  // expected-error @+1 {{'tensor.insert_slice' op cannot be compiled}}
  %y = tensor.insert_slice %part into %x[1] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %y : tensor<8xf32>
}
