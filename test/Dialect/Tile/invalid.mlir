// RUN: tensorc-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{a pointer cannot point to 'ui8'}}
tile.kernel @g4(%p: !tile.ptr<ui8>) {
  tile.return
}

// -----

// expected-error @+1 {{takes only numbers and pointers, and has no results, but its type is '(tensor<4xf32>) -> ()'}}
tile.kernel @c1_tile(%x: tensor<4xf32>) {
  tile.return
}

// -----

// expected-error @+1 {{has no results}}
tile.kernel @c1_result() -> f32 {
  tile.return
}

// -----

// expected-error @+1 {{needs num_warps to be a power of two up to 32, but it is 3}}
tile.kernel @c2_warps() attributes {num_warps = 3} {
  tile.return
}

// -----

// expected-error @+1 {{but it is 64}}
tile.kernel @c2_many_warps() attributes {num_warps = 64} {
  tile.return
}

// -----

// expected-error @+1 {{needs num_stages not to be negative, but it is -1}}
tile.kernel @c2_stages() attributes {num_stages = -1} {
  tile.return
}

// -----

// expected-error @+1 {{has tile.multiple_of = 12 : i64 on parameter 0, of type 'i32', but that is a power of two}}
tile.kernel @c3_value(%n: i32 {tile.multiple_of = 12}) {
  tile.return
}

// -----

// expected-error @+1 {{for an integer or a pointer}}
tile.kernel @c3_type(%x: f32 {tile.multiple_of = 16}) {
  tile.return
}

// -----

// expected-error @+1 {{is for i8 to i64 and pointers to them}}
tile.kernel @c4(%p: !tile.ptr<f32> {tile.unsigned}) {
  tile.return
}

// -----

// expected-error @+1 {{there are only tile.multiple_of and tile.unsigned}}
tile.kernel @c5(%n: i32 {tile.aligned}) {
  tile.return
}

// -----

// expected-error @+1 {{must end in tile.return, but ends in llvm.unreachable}}
tile.kernel @c6() {
  llvm.unreachable
}

// -----

tile.kernel @g1_extent() {
  // expected-error @+1 {{has the type 'tensor<3xi32>', but a tile has at least one axis, and extents that are powers of two}}
  %0 = arith.constant dense<0> : tensor<3xi32>
  tile.return
}

// -----

tile.kernel @g1_rank(%x: f32) {
  // expected-error @+1 {{but a tile has at least one axis}}
  %0 = tile.splat %x : tensor<f32>
  tile.return
}

// -----

tile.kernel @g2(%x: f32) {
  // expected-error @+1 {{of 2^21 elements, but a tile has at most 1048576}}
  %0 = tile.splat %x : tensor<2048x1024xf32>
  tile.return
}

// -----

tile.kernel @g3_value(%n: i32) {
  // expected-error @+1 {{has tile.num_stages = -1 : i64, but that is a count, for an scf.for}}
  scf.for %i = %n to %n step %n : i32 {
  } {tile.num_stages = -1}
  tile.return
}

// -----

tile.kernel @g3_op() {
  // expected-error @+1 {{but that is a count, for an scf.for}}
  tile.barrier {tile.num_stages = 2}
  tile.return
}

// -----

tile.kernel @grid_axis() {
  // expected-error @+1 {{whose maximum value is 2}}
  %0 = tile.program_id 3
  tile.return
}

// -----

tile.kernel @arange_c1() {
  // expected-error @+1 {{needs a tile of one axis, but has 'tensor<2x2xi32>'}}
  %0 = tile.arange 0 : tensor<2x2xi32>
  tile.return
}

// -----

tile.kernel @arange_c2() {
  // expected-error @+1 {{counts 4 from 2147483645, which does not fit in i32}}
  %0 = tile.arange 2147483645 : tensor<4xi32>
  tile.return
}

// -----

tile.kernel @splat_of_a_tile() {
  %x = arith.constant dense<0.0> : tensor<4xf32>
  // expected-error @+1 {{must be number or pointer, but got 'tensor<4xf32>'}}
  %0 = "tile.splat"(%x) : (tensor<4xf32>) -> tensor<4x4xf32>
  tile.return
}

// -----

tile.kernel @reshape_c1() {
  %x = arith.constant dense<0.0> : tensor<4x4xf32>
  // expected-error @+1 {{cannot change the number of elements from 16 to 8}}
  %0 = tile.reshape %x : tensor<4x4xf32> -> tensor<8xf32>
  tile.return
}

// -----

tile.kernel @expand_dims_c1() {
  %x = arith.constant dense<0.0> : tensor<4xf32>
  // expected-error @+1 {{cannot give 'tensor<4xf32>' an axis 2}}
  %0 = tile.expand_dims %x axis 2 : tensor<4xf32> -> tensor<4x1xf32>
  tile.return
}

// -----

tile.kernel @expand_dims_c2() {
  %x = arith.constant dense<0.0> : tensor<4xf32>
  // expected-error @+1 {{gives the shape [1, 4], but its result has the type 'tensor<4x1xf32>'}}
  %0 = tile.expand_dims %x axis 0 : tensor<4xf32> -> tensor<4x1xf32>
  tile.return
}

// -----

tile.kernel @broadcast_c1_rank() {
  %x = arith.constant dense<0.0> : tensor<4xf32>
  // expected-error @+1 {{cannot make 'tensor<4x4xf32>' of 'tensor<4xf32>'}}
  %0 = tile.broadcast %x : tensor<4xf32> -> tensor<4x4xf32>
  tile.return
}

// -----

tile.kernel @broadcast_c1_extent() {
  %x = arith.constant dense<0.0> : tensor<4xf32>
  // expected-error @+1 {{repeats only axes of extent one}}
  %0 = tile.broadcast %x : tensor<4xf32> -> tensor<8xf32>
  tile.return
}

// -----

tile.kernel @permute_c1() {
  %x = arith.constant dense<0.0> : tensor<2x4xf32>
  // expected-error @+1 {{needs each axis of 'tensor<2x4xf32>' once, but has [1, 1]}}
  %0 = tile.permute %x [1, 1] : tensor<2x4xf32> -> tensor<4x4xf32>
  tile.return
}

// -----

tile.kernel @permute_c2() {
  %x = arith.constant dense<0.0> : tensor<2x4xf32>
  // expected-error @+1 {{gives the shape [4, 2]}}
  %0 = tile.permute %x [1, 0] : tensor<2x4xf32> -> tensor<2x4xf32>
  tile.return
}

// -----

tile.kernel @cat_c1(%x: f32) {
  // expected-error @+1 {{needs a tile of one axis, but has 'f32'}}
  %0 = tile.cat %x, %x : f32 -> tensor<2xf32>
  tile.return
}

// -----

tile.kernel @cat_c2() {
  %x = arith.constant dense<0.0> : tensor<4xf32>
  // expected-error @+1 {{gives the shape [8]}}
  %0 = tile.cat %x, %x : tensor<4xf32> -> tensor<4xf32>
  tile.return
}

// -----

tile.kernel @join_c1() {
  %x = arith.constant dense<0.0> : tensor<4xf32>
  // expected-error @+1 {{gives the shape [4, 2]}}
  %0 = tile.join %x, %x : tensor<4xf32> -> tensor<2x4xf32>
  tile.return
}

// -----

tile.kernel @split_c1() {
  %x = arith.constant dense<0.0> : tensor<4xf32>
  // expected-error @+1 {{needs a last axis of extent two, but has 'tensor<4xf32>'}}
  %0:2 = tile.split %x : tensor<4xf32> -> f32
  tile.return
}

// -----

tile.kernel @split_c2() {
  %x = arith.constant dense<0.0> : tensor<4x2xf32>
  // expected-error @+1 {{gives the shape [4], but its result has the type 'f32'}}
  %0:2 = tile.split %x : tensor<4x2xf32> -> f32
  tile.return
}

// -----

tile.kernel @hint_c1() {
  %x = arith.constant dense<0> : tensor<4x2xi32>
  // expected-error @+1 {{needs lists of length 2 for 'tensor<4x2xi32>', but has [4]}}
  %0 = tile.hint %x max_constancy [4] : tensor<4x2xi32>
  tile.return
}

// -----

tile.kernel @hint_c2(%x: i32) {
  // expected-error @+1 {{needs positive entries, but has [0]}}
  %0 = tile.hint %x multiple_of [0] : i32
  tile.return
}

// -----

tile.kernel @dot_c1() {
  %x = arith.constant dense<0.0> : tensor<4xf32>
  // expected-error @+1 {{both need two axes, or both three}}
  %0 = tile.dot %x, %x, %x : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
  tile.return
}

// -----

tile.kernel @dot_c2_factors() {
  %x = arith.constant dense<0.0> : tensor<4x8xf32>
  // expected-error @+1 {{cannot multiply 'tensor<4x8xf32>' by 'tensor<4x8xf32>': the extents do not match}}
  %0 = tile.dot %x, %x, %x : tensor<4x8xf32>, tensor<4x8xf32> -> tensor<4x8xf32>
  tile.return
}

// -----

tile.kernel @dot_c2_result() {
  %x = arith.constant dense<0.0> : tensor<4x4xf32>
  %y = arith.constant dense<0.0> : tensor<4x8xf32>
  // expected-error @+1 {{gives the shape [4, 4]}}
  %0 = tile.dot %x, %x, %y : tensor<4x4xf32>, tensor<4x4xf32> -> tensor<4x8xf32>
  tile.return
}

// -----

tile.kernel @dot_c3() {
  %x = arith.constant dense<0.0> : tensor<4x4xf32>
  %y = arith.constant dense<0.0> : tensor<4x4xf16>
  // expected-error @+1 {{only 8-bit floats may differ in type}}
  %0 = tile.dot %x, %y, %x : tensor<4x4xf32>, tensor<4x4xf16> -> tensor<4x4xf32>
  tile.return
}

// -----

tile.kernel @dot_c4() {
  %x = arith.constant dense<0.0> : tensor<4x4xbf16>
  // expected-error @+1 {{cannot sum products of 'bf16' in 'bf16'}}
  %0 = tile.dot %x, %x, %x : tensor<4x4xbf16>, tensor<4x4xbf16> -> tensor<4x4xbf16>
  tile.return
}

// -----

tile.kernel @dot_c5() {
  %x = arith.constant dense<0.0> : tensor<4x4xf32>
  // expected-error @+1 {{needs max_imprecise not to be negative, but it is -1}}
  %0 = tile.dot %x, %x, %x max_imprecise -1 : tensor<4x4xf32>, tensor<4x4xf32> -> tensor<4x4xf32>
  tile.return
}

// -----

tile.kernel @reduce_c1() {
  %x = arith.constant dense<0.0> : tensor<4xf32>
  // expected-error @+1 {{names axis 1, which 'tensor<4xf32>' does not have}}
  %0 = tile.reduce %x axis 1 : tensor<4xf32> -> f32 {
  ^bb0(%a: f32, %b: f32):
    tile.yield %a : f32
  }
  tile.return
}

// -----

tile.kernel @reduce_c2_elements() {
  %x = arith.constant dense<0.0> : tensor<4xf32>
  // expected-error @+1 {{gives elements of ('f32'), but its results are ('f64')}}
  %0 = tile.reduce %x axis 0 : tensor<4xf32> -> f64 {
  ^bb0(%a: f32, %b: f32):
    tile.yield %a : f32
  }
  tile.return
}

// -----

tile.kernel @reduce_c2_shape() {
  %x = arith.constant dense<0.0> : tensor<4x2xf32>
  // expected-error @+1 {{gives the shape [2]}}
  %0 = tile.reduce %x axis 0 : tensor<4x2xf32> -> tensor<4xf32> {
  ^bb0(%a: f32, %b: f32):
    tile.yield %a : f32
  }
  tile.return
}

// -----

tile.kernel @reduce_c3_arguments() {
  %x = arith.constant dense<0.0> : tensor<4xf32>
  // expected-error @+1 {{needs a combiner of ('f32', 'f32'), but it takes ('i32', 'i32')}}
  %0 = tile.reduce %x axis 0 : tensor<4xf32> -> f32 {
  ^bb0(%a: i32, %b: i32):
    tile.yield %a : i32
  }
  tile.return
}

// -----

tile.kernel @reduce_c3_yield() {
  %x = arith.constant dense<0.0> : tensor<4xf32>
  %0 = tile.reduce %x axis 0 : tensor<4xf32> -> f32 {
  ^bb0(%a: f32, %b: f32):
    // expected-error @+1 {{ends a combiner, which needs a tile.yield of ('f32')}}
    tile.yield %a, %b : f32, f32
  }
  tile.return
}

// -----

tile.kernel @reduce_c4_effect(%p: !tile.ptr<f32>) {
  %x = arith.constant dense<0.0> : tensor<4xf32>
  %0 = tile.reduce %x axis 0 : tensor<4xf32> -> f32 {
  ^bb0(%a: f32, %b: f32):
    // expected-error @+1 {{cannot be in a combiner, which has only arithmetic on scalars}}
    tile.store %p, %a : !tile.ptr<f32>
    tile.yield %a : f32
  }
  tile.return
}

// -----

tile.kernel @scan_c2() {
  %x = arith.constant dense<0.0> : tensor<4xf32>
  // expected-error @+1 {{gives the shape [4]}}
  %0 = tile.scan %x axis 0 : tensor<4xf32> -> tensor<2xf32> {
  ^bb0(%a: f32, %b: f32):
    tile.yield %a : f32
  }
  tile.return
}

// -----

tile.kernel @scan_c4_tile() {
  %x = arith.constant dense<0.0> : tensor<4xf32>
  %0 = tile.scan %x axis 0 : tensor<4xf32> -> tensor<4xf32> {
  ^bb0(%a: f32, %b: f32):
    // expected-error @+1 {{cannot be in a combiner}}
    %1 = tile.splat %a : tensor<4xf32>
    tile.yield %a : f32
  }
  tile.return
}

// -----

tile.kernel @histogram_c1() {
  %x = arith.constant dense<0> : tensor<4x4xi32>
  // expected-error @+1 {{needs a tile of one axis, but has 'tensor<4x4xi32>'}}
  %0 = tile.histogram %x : tensor<4x4xi32> -> tensor<4xi32>
  tile.return
}

// -----

tile.kernel @print_c1(%x: f32) {
  // expected-error @+1 {{calls value 0 unsigned, but has no integer there}}
  tile.print "x" {is_unsigned = array<i64: 0>}, %x : f32
  tile.return
}

// -----

tile.kernel @add_ptr_shapes(%p: !tile.ptr<f32>) {
  %x = arith.constant dense<0> : tensor<4xi32>
  // expected-error @+1 {{if an operand is non-scalar, then there must be at least one non-scalar result}}
  %0 = tile.add_ptr %p, %x : !tile.ptr<f32>, tensor<4xi32>
  tile.return
}

// -----

tile.kernel @cast_ptr_c1(%p: !tile.ptr<f32>) {
  // expected-error @+1 {{converts pointers to pointers, or to or from i64, but not '!tile.ptr<f32>' to 'i32'}}
  %0 = tile.cast_ptr %p : !tile.ptr<f32> -> i32
  tile.return
}

// -----

tile.kernel @load_c1(%p: !tile.ptr<f32>) {
  // expected-error @+1 {{cannot take the cache operator wb}}
  %0 = tile.load %p cache wb : !tile.ptr<f32>
  tile.return
}

// -----

tile.kernel @load_c2(%p: !tile.ptr<f32>, %x: f32) {
  // expected-error @+1 {{has other, but no mask}}
  %0 = tile.load %p other %x : !tile.ptr<f32>
  tile.return
}

// -----

tile.kernel @store_c1(%p: !tile.ptr<f32>, %x: f32) {
  // expected-error @+1 {{cannot take the cache operator ca}}
  tile.store %p, %x cache ca : !tile.ptr<f32>
  tile.return
}

// -----

tile.kernel @load_block_c1(%p: !tile.ptr<f32>, %i: i32, %n: i64) {
  // expected-error @+1 {{needs an offset, an extent and a stride for each axis of 'tensor<4x4xf32>', but has 3 in all}}
  %0 = tile.load_block %p[%i] shape [%n] strides [%n] : !tile.ptr<f32> -> tensor<4x4xf32>
  tile.return
}

// -----

tile.kernel @load_block_c2(%p: !tile.ptr<f32>, %i: i32, %n: i64) {
  // expected-error @+1 {{cannot find 'tensor<4xf16>' at '!tile.ptr<f32>'}}
  %0 = tile.load_block %p[%i] shape [%n] strides [%n] : !tile.ptr<f32> -> tensor<4xf16>
  tile.return
}

// -----

tile.kernel @load_block_c3(%p: !tile.ptr<f32>, %i: i32, %n: i64) {
  // expected-error @+1 {{names axis 1}}
  %0 = tile.load_block %p[%i] shape [%n] strides [%n] check [1] : !tile.ptr<f32> -> tensor<4xf32>
  tile.return
}

// -----

tile.kernel @load_block_c4(%p: !tile.ptr<f32>, %i: i32, %n: i64) {
  // expected-error @+1 {{cannot take the cache operator cs}}
  %0 = tile.load_block %p[%i] shape [%n] strides [%n] cache cs : !tile.ptr<f32> -> tensor<4xf32>
  tile.return
}

// -----

tile.kernel @load_block_c5(%p: !tile.ptr<i8>, %i: i32, %n: i64) {
  // expected-error @+1 {{cannot pad 'tensor<4xi8>' with nan}}
  %0 = tile.load_block %p[%i] shape [%n] strides [%n] nan : !tile.ptr<i8> -> tensor<4xi8>
  tile.return
}

// -----

tile.kernel @store_block_c3(%p: !tile.ptr<f32>, %i: i32, %n: i64) {
  %x = arith.constant dense<0.0> : tensor<4xf32>
  // expected-error @+1 {{checks axis 0 twice}}
  tile.store_block %p[%i] shape [%n] strides [%n], %x check [0, 0] : !tile.ptr<f32>, tensor<4xf32>
  tile.return
}

// -----

tile.kernel @store_block_c4(%p: !tile.ptr<f32>, %i: i32, %n: i64) {
  %x = arith.constant dense<0.0> : tensor<4xf32>
  // expected-error @+1 {{cannot take the cache operator ca}}
  tile.store_block %p[%i] shape [%n] strides [%n], %x cache ca : !tile.ptr<f32>, tensor<4xf32>
  tile.return
}

// -----

tile.kernel @atomic_rmw_c1_add(%p: !tile.ptr<bf16>, %x: bf16) {
  // expected-error @+1 {{has no add for 'bf16'}}
  %0 = tile.atomic_rmw add %p, %x : !tile.ptr<bf16>
  tile.return
}

// -----

tile.kernel @atomic_rmw_c1_max(%p: !tile.ptr<f32>, %x: f32) {
  // expected-error @+1 {{has no max for 'f32'}}
  %0 = tile.atomic_rmw max %p, %x : !tile.ptr<f32>
  tile.return
}

// -----

tile.kernel @atomic_rmw_c1_xchg(%p: !tile.ptr<i16>, %x: i16) {
  // expected-error @+1 {{has no xchg for 'i16'}}
  %0 = tile.atomic_rmw xchg %p, %x : !tile.ptr<i16>
  tile.return
}

// -----

tile.kernel @atomic_cas_c1(%p: !tile.ptr<i8>, %x: i8) {
  // expected-error @+1 {{needs elements of 16, 32 or 64 bits, but has 'i8'}}
  %0 = tile.atomic_cas %p, %x, %x : !tile.ptr<i8>
  tile.return
}
