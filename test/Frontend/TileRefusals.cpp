//===- TileRefusals.cpp - What the tile front end refuses -----------------===//
//
// Prints the error of each of many kernels, for FileCheck.
//
//===----------------------------------------------------------------------===//

#include "tensorc/Tile.h"

#include <cstdio>

using namespace tensorc;
using namespace tensorc::tl;
using enum DType;

static Value of(DType dtype, const Shape &shape = {},
                Where where = Where::current()) {
  return zeros(shape, dtype, where);
}
static Value square(DType dtype) { return of(dtype, {4, 4}); }
static Value to(DType dtype, const Shape &shape = {}) {
  return cast(of(I64, shape), pointerTo(dtype));
}
static Value constant() {
  return cast(of(I64), pointerTo(F32, /*isConst=*/true));
}
static Value block(DType dtype) {
  return makeBlockPtr(to(dtype), {8}, {1}, {0}, {4}, {0});
}
static Values first(const Values &x, const Values &) { return x; }

static void report(Builder &builder) {
  Result<std::string> text = builder.finish();
  std::puts(text.ok() ? "accepted" : text.status().message().c_str());
}

#define REFUSE(...)                                                            \
  {                                                                            \
    Builder builder("kernel");                                                 \
    __VA_ARGS__;                                                               \
    report(builder);                                                           \
  }

// clang-format off

static void refusePromotionAndBroadcasting() {
  REFUSE(of(F8E4M3) + of(F8E4M3))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: + cannot take f8e4m3 and f8e4m3: cast one to a float of 16 bits or more
  REFUSE(of(F8E5M2) * 2)
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: * cannot take f8e5m2 and i32
  REFUSE(where(true, of(F8E4M3), of(F8E5M2)))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: where cannot take f8e4m3 and f8e5m2
  REFUSE(minimum(of(F8E5M2), of(F8E5M2)))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: minimum cannot take f8e5m2 and f8e5m2
  REFUSE(clamp(of(F8E4M3), 0, 1.0))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: clamp cannot take f8e4m3 and i32
  REFUSE(of(I32) / of(U32))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: / cannot take i32 and u32: only one is signed
  REFUSE(intDiv(of(U8), 2))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: // cannot take u8 and i32: only one is signed
  REFUSE(of(I64) % of(U8))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: % cannot take i64 and u8: only one is signed
  REFUSE(intDiv(of(F32), 2))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: // needs integers, but got f32 and i32
  REFUSE(fdiv(of(I32), of(I32)))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: fdiv needs floats of one type, but got i32 and i32
  REFUSE(fdiv(of(F16), 2.0))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: fdiv needs floats of one type, but got f16 and f32
  REFUSE(of(F32, {4}) - of(I8, {2, 8}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: cannot broadcast f32[4] and i8[2, 8] to one shape
  REFUSE(where(of(Bool, {2}), of(F32, {4}), 0))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: cannot broadcast bool[2] and f32[4] to one shape
  REFUSE(of(F32, {2048, 1}) * of(F32, {1024}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a tile of shape [2048, 1024] has 2097152 elements, but the most is 1048576
  REFUSE(of(C64))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: kernels have no complex numbers, such as c64
}

static void refusePointersBitsAndChoices() {
  REFUSE(to(F32) + to(F32))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: + cannot move ptr<f32> by ptr<f32>: it needs an integer
  REFUSE(to(F32) - 1.0)
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: - cannot move ptr<f32> by f32
  REFUSE(1.0 + to(F32))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: + cannot move ptr<f32> by f32
  REFUSE(to(F32) - to(F32))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: - cannot move ptr<f32> by ptr<f32>
  REFUSE(to(F32) * 2)
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: * cannot take ptr<f32> and i32: it needs numbers
  REFUSE(1 - to(F32))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: - cannot take i32 and ptr<f32>: it needs numbers
  REFUSE(!(to(F32) < to(F32)))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: < cannot take ptr<f32> and ptr<f32>
  REFUSE(-to(F32))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: cannot negate ptr<f32>
  REFUSE(of(F32) & 1)
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: & needs integers, but got f32 and i32
  REFUSE(of(I8) | 1.0)
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: | needs integers, but got i8 and f32
  REFUSE(of(F16) ^ of(F16))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: ^ needs integers, but got f16 and f16
  REFUSE(of(F64) << 1)
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: << needs integers, but got f64 and i32
  REFUSE(of(F64) >> 1)
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: >> needs integers, but got f64 and i32
  REFUSE(~of(F32))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: ~ needs an integer, but got f32
  REFUSE(!of(I32))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: logical not needs a bool, but got i32
  REFUSE(of(Bool) && 1)
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: logical and needs bools, but got bool and i32
  REFUSE(of(I8) || true)
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: logical or needs bools, but got i8 and bool
  REFUSE(clamp(of(I32), 0, 1))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: clamp needs floats, but got i32, i32 and i32
  REFUSE(where(true, to(F32), 0))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: where cannot choose between ptr<f32> and i32
  REFUSE(where(true, to(F32), to(F16)))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: where cannot choose between ptr<f32> and ptr<f16>
  REFUSE(umulhi(of(U8), of(U8)))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: umulhi needs integers of 32 or 64 bits, but got u8 and u8
  REFUSE(abs(to(I8)))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: abs needs a number, but got ptr<i8>
  REFUSE(exp(of(I32, {4})))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: exp needs floats of 16 bits or more, but got i32[4]
  REFUSE(math("pow", {1.0}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: the number of operands of pow is 2, but it got 1
  REFUSE(math("versine", {1.0}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: there is no math function 'versine'
}

static void refuseShapes() {
  REFUSE(programId(3))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: the grid has the axes 0, 1 and 2, but not 3
  REFUSE(numPrograms(-1))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: the grid has the axes 0, 1 and 2, but not -1
  REFUSE(arange(0, 100))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: the length of arange must be a power of two, but from 0 to 100 is 100
  REFUSE(arange(4, 4))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: the length of arange must be a power of two, but from 4 to 4 is 0
  REFUSE(arange(0, 1LL << 32))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: the bounds of arange must fit in i32, but are 0 and 4294967296
  REFUSE(arange(-(1LL << 32), 0))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: the bounds of arange must fit in i32, but are -4294967296 and 0
  REFUSE(zeros({4, 3}, F32))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a tile's extents must be powers of two, but its shape is [4, 3]
  REFUSE(zeros({1LL << 40, 1LL << 40}, F32))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a tile of shape [1099511627776, 1099511627776] has 2^80 elements
  REFUSE(full({4}, of(F32, {4}), F32))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: full needs one value, but got f32[4]
  REFUSE(reshape(of(F32, {4, 4}), {8}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: cannot reshape f32[4, 4] to [8]: it has 16 elements, not 8
  REFUSE(expandDims(of(F32, {4}), 2))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: expand_dims cannot give f32[4] an axis 2: it takes -2 to 1
  REFUSE(cat(of(F32, {4}), of(F32, {4})))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: cat may reorder the elements of f32[4] and f32[4], so it needs can_reorder
  REFUSE(cat(of(F32, {2, 2}), of(F32, {2, 2}), true))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: cat needs tiles of one axis and one type, but got f32[2, 2] and f32[2, 2]
  REFUSE(cat(of(F32, {4}), of(F16, {4}), true))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: cat needs tiles of one axis and one type, but got f32[4] and f16[4]
  REFUSE(join(of(F32), of(F16)))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: join needs elements of one type, but got f32 and f16
  REFUSE(split(of(F32, {2, 4})))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: split needs a last axis of extent 2, but got f32[2, 4]
  REFUSE(split(of(F32)))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: split needs a last axis of extent 2, but got f32
  REFUSE(permute(of(F32, {2, 4}), {0, 0}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: permute needs each axis of f32[2, 4] once, but got [0, 0]
  REFUSE(permute(of(F32, {2, 4, 8}), {1, 0}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: permute needs each axis of f32[2, 4, 8] once, but got [1, 0]
  REFUSE(trans(of(F32, {4})))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: trans needs at least two axes, but got f32[4]
  REFUSE(broadcastTo(of(F32, {4}), {4, 4}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: broadcast_to needs equal ranks, but got f32[4] and the shape [4, 4]
  REFUSE(broadcastTo(of(F32, {4}), {8}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: cannot broadcast a value, f32[4], to the shape [8]
  REFUSE(multipleOf(of(I32, {4, 4}), {4}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: multiple_of needs 2 positive numbers for i32[4, 4], but got [4]
  REFUSE(maxContiguous(of(I32), {0}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: max_contiguous needs 1 positive number for i32, but got [0]
  REFUSE(maxConstancy(of(I32, {4}), {}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: max_constancy needs 1 positive number for i32[4], but got []
}

static void refuseCasts() {
  REFUSE(cast(of(F16), F32, Rounding::TowardZero))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a rounding mode is for casts that narrow a float, not from f16 to f32
  REFUSE(cast(of(F32), I8, Rounding::NearestEven))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a rounding mode is for casts that narrow a float, not from f32 to i8
  REFUSE(cast(of(I64), F32, Rounding::TowardZero))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a rounding mode is for casts that narrow a float, not from i64 to f32
  REFUSE(cast(of(F16), BF16, Rounding::TowardZero))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a rounding mode is for casts that narrow a float, not from f16 to bf16
  REFUSE(cast(of(I32), F8E4M3))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: cannot cast i32 to f8e4m3: 8-bit floats go only to and from floats
  REFUSE(cast(of(F8E5M2), Bool))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: cannot cast f8e5m2 to bool
  REFUSE(cast(of(F8E4M3), I32))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: cannot cast f8e4m3 to i32: 8-bit floats go only to and from floats
  REFUSE(cast(to(F32), I32))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: cannot cast ptr<f32> to i32: pointers go to 64-bit integers, bool and pointers
  REFUSE(cast(to(F32), F64))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: cannot cast ptr<f32> to f64: pointers go to
  REFUSE(cast(of(F64), pointerTo(F32)))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: cannot cast f64 to ptr<f32>: pointers come from integers
  REFUSE(bitcast(of(F32), I16))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: bitcast needs equal widths, but f32 has 32 bits and i16 has 16
}

static void refuseLoadsAndStores() {
  REFUSE(load(of(I64)))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: load needs a pointer, but got i64
  REFUSE(load(to(F32), {.other = 0}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a load from ptr<f32> has other, but no mask
  REFUSE(load(to(F32), {.mask = 1}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a mask must be of bool, but is i32
  REFUSE(load(to(F32), {.mask = of(Bool, {4})}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: cannot broadcast the mask, bool[4], to the shape []
  REFUSE(load(to(F32, {2}), {true, of(F32, {4})}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: cannot broadcast other, f32[4], to the shape [2]
  REFUSE(load(to(F32), {.cache = Cache::Wb}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a load from ptr<f32> takes the cache modifier .ca or .cg, but got .wb
  REFUSE(load(to(F16, {4}), {.cache = Cache::Cs}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a load from ptr<f16>[4] takes the cache modifier .ca or .cg, but got .cs
  REFUSE(load(block(F32), {.cache = Cache::Wt}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a load from block_ptr<f32[4]> takes the cache modifier .ca or .cg, but got .wt
  REFUSE(load(to(F32), {.boundaryCheck = {0}}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a load from ptr<f32> takes mask and other, not boundary_check or padding
  REFUSE(load(to(F32), {.padding = Padding::Zero}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a load from ptr<f32> takes mask and other
  REFUSE(store(of(I64), 0))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: store needs a pointer, but got i64
  REFUSE(store(to(F32), of(F32, {4})))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: cannot broadcast the value, f32[4], to the shape []
  REFUSE(store(to(F32, {2}), 0, {.mask = of(Bool, {4})}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: cannot broadcast the mask, bool[4], to the shape [2]
  REFUSE(store(to(F8E4M3), of(I32)))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: cannot cast i32 to f8e4m3
  REFUSE(store(constant() + 1, 0))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: store cannot write through ptr<const f32>
  REFUSE(store(where(true, to(F32), constant()), 0))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: store cannot write through ptr<const f32>
  REFUSE(store(to(F32), 0, {.cache = Cache::Ca}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a store to ptr<f32> takes the cache modifier .wb, .cg, .cs or .wt, but got .ca
  REFUSE(store(to(F32), 0, {.boundaryCheck = {0}}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a store to ptr<f32> takes mask, not boundary_check
}

static void refuseBlockPointersAndDescriptors() {
  REFUSE(makeBlockPtr(to(F32, {4}), {8}, {1}, {0}, {4}, {0}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a block's base must be one pointer, but is ptr<f32>[4]
  REFUSE(makeBlockPtr(to(F32), {8, 8}, {1}, {0}, {4}, {0}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a block of shape [4] needs as many extents as axes, but got 2
  REFUSE(makeBlockPtr(to(F32), {8}, {8, 1}, {0}, {4}, {0}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a block of shape [4] needs as many strides as axes, but got 2
  REFUSE(makeBlockPtr(to(F32), {8}, {1}, {2, 2}, {4}, {0}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a block of shape [4] needs as many offsets as axes, but got 2
  REFUSE(makeBlockPtr(to(F32), {8}, {1}, {0}, {4}, {1, 0}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: the order of a block of shape [4] must name each axis once, but is [1, 0]
  REFUSE(makeBlockPtr(to(F32), {8.0}, {1}, {0}, {4}, {0}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a block's extents must be scalar integers of at most 64 bits, but one is f32
  REFUSE(makeBlockPtr(to(F32), {8}, {1.0}, {0}, {4}, {0}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a block's strides must be scalar integers of at most 64 bits, but one is f32
  REFUSE(makeBlockPtr(to(F32), {8}, {1}, {of(I64)}, {4}, {0}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a block's offsets must be scalar integers of at most 32 bits, but one is i64
  REFUSE(makeBlockPtr(to(F32), {8}, {1}, {0}, {4}, {1}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: the order of a block of shape [4] must name each axis once, but is [1]
  REFUSE(makeBlockPtr(to(F32), {8}, {1}, {0}, {6}, {0}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a tile's extents must be powers of two, but its shape is [6]
  REFUSE(makeDescriptor(to(F32), {}, {}, {}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a block needs at least one axis
  REFUSE(advance(to(F32), {1}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: advance needs a block pointer, but got ptr<f32>
  REFUSE(advance(block(F32), {1, 1}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a block of shape [4] needs as many offsets as axes, but got 2
  REFUSE(advance(block(F32), {of(I64)}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a block's offsets must be scalar integers of at most 32 bits, but one is i64
  REFUSE(block(F32) + 1)
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: + cannot take block_ptr<f32[4]> and i32
  REFUSE(reshape(block(F32), {2, 2}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: expected a number or a pointer, but got block_ptr<f32[4]>
  REFUSE(load(block(F32), {.mask = true}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a load from block_ptr<f32[4]> takes boundary_check and padding, not mask or other
  REFUSE(load(block(F32), {.other = 0}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a load from block_ptr<f32[4]> takes boundary_check and padding, not mask or other
  REFUSE(load(block(F32), {.boundaryCheck = {0, 0}}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: boundary_check needs distinct axes of block_ptr<f32[4]>, but got [0, 0]
  REFUSE(load(block(F32), {.boundaryCheck = {1}}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: boundary_check names axis 1, which block_ptr<f32[4]> does not have
  REFUSE(load(block(I32), {.padding = Padding::Nan}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a load from block_ptr<i32[4]> cannot pad with NaN
  REFUSE(store(block(F32), 0.0, {.mask = true}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a store to block_ptr<f32[4]> takes boundary_check, not mask
  REFUSE(store(block(F32), 0.0, {.boundaryCheck = {0, 0}}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: boundary_check needs distinct axes of block_ptr<f32[4]>, but got [0, 0]
  REFUSE(store(makeBlockPtr(constant(), {8}, {1}, {0}, {4}, {0}), 0.0))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: store cannot write through block_ptr<const f32[4]>
  REFUSE(store(block(F32), of(F16, {4})))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a store to block_ptr<f32[4]> needs f32[4], but got f16[4]
  REFUSE(store(block(F32), of(F32, {8})))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a store to block_ptr<f32[4]> needs f32[4], but got f32[8]
  REFUSE(loadDescriptor(block(F32), {0}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a descriptor load needs a descriptor, but got block_ptr<f32[4]>
  REFUSE(loadDescriptor(makeDescriptor(to(F32), {8}, {1}, {4}), {of(I64)}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a block's offsets must be scalar integers of at most 32 bits, but one is i64
  REFUSE(storeDescriptor(block(F32), {0}, of(F32, {4})))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a descriptor store needs a descriptor, but got block_ptr<f32[4]>
  REFUSE(storeDescriptor(makeDescriptor(to(F32), {8}, {1}, {4}), {0}, of(F32, {2})))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a store to descriptor<f32[4]> needs f32[4], but got f32[2]
  REFUSE(storeDescriptor(makeDescriptor(constant(), {8}, {1}, {4}), {0}, of(F32, {4})))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: store cannot write through descriptor<const f32[4]>
}

static void refuseAtomics() {
  REFUSE(atomic(Atomic::Add, to(Bool), 1))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: atomic_add needs elements of 32 or 64 bits, or f16, but got ptr<bool>
  REFUSE(atomic(Atomic::Add, to(BF16), 1))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: atomic_add needs elements of 32 or 64 bits, or f16, but got ptr<bf16>
  REFUSE(atomic(Atomic::Add, to(I8), 1))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: atomic_add needs elements of 32 or 64 bits, or f16, but got ptr<i8>
  REFUSE(atomic(Atomic::Add, to(I16), 1))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: atomic_add needs elements of 32 or 64 bits, or f16, but got ptr<i16>
  REFUSE(atomic(Atomic::And, to(Bool), 1))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: atomic_and needs elements of 32 or 64 bits, but got ptr<bool>
  REFUSE(atomic(Atomic::Xor, to(F16), 1))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: atomic_xor needs elements of 32 or 64 bits, but got ptr<f16>
  REFUSE(atomic(Atomic::Min, to(BF16), 1))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: atomic_min needs elements of 32 or 64 bits, but got ptr<bf16>
  REFUSE(atomic(Atomic::Or, to(I8), 1))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: atomic_or needs elements of 32 or 64 bits, but got ptr<i8>
  REFUSE(atomic(Atomic::Exchange, to(I16), 1))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: atomic_xchg needs elements of 32 or 64 bits, but got ptr<i16>
  REFUSE(atomic(Atomic::Max, to(F16), 1))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: atomic_max needs elements of 32 or 64 bits, but got ptr<f16>
  REFUSE(atomic(Atomic::Add, constant(), 1))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: atomic_add cannot write through ptr<const f32>
  REFUSE(atomic(Atomic::Add, to(I32), 1, {.mask = of(Bool, {4})}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: cannot broadcast the mask, bool[4], to the shape []
  REFUSE(atomic(Atomic::Min, block(I32), 1))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: atomic_min needs a pointer, but got block_ptr<i32[4]>
  REFUSE(atomicCas(to(I8), 0, 1))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: atomic_cas needs elements of 16, 32 or 64 bits, but got ptr<i8>
  REFUSE(atomicCas(constant(), 0, 1))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: atomic_cas cannot write through ptr<const f32>
}

static void refuseProductsAndReductions() {
  REFUSE(dot(of(F32, {4}), of(F32, {4})))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: dot needs two tiles of rank 2, or of rank 3, but got f32[4] and f32[4]
  REFUSE(dot(of(F32, {2, 4, 4}), square(F32)))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: dot needs two tiles of rank 2, or of rank 3, but got f32[2, 4, 4] and f32[4, 4]
  REFUSE(dot(of(F32, {2, 2, 4, 4}), of(F32, {2, 2, 4, 4})))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: dot needs two tiles of rank 2, or of rank 3, but got f32[2, 2, 4, 4] and f32[2, 2, 4, 4]
  REFUSE(dot(of(F32, {2, 4, 4}), of(F32, {1, 4, 4})))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: dot cannot multiply f32[2, 4, 4] by f32[1, 4, 4]: the extents do not match
  REFUSE(dot(of(F32, {4, 8}), square(F32)))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: dot cannot multiply f32[4, 8] by f32[4, 4]: the extents do not match
  REFUSE(dot(square(F16), square(BF16)))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: dot needs numbers of one type, but got f16[4, 4] and bf16[4, 4]
  REFUSE(dot(square(F8E4M3), square(F16)))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: dot needs numbers of one type, but got f8e4m3[4, 4] and f16[4, 4]
  REFUSE(dot(square(U8), square(U8)))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: dot takes floats or i8, but got u8[4, 4] and u8[4, 4]
  REFUSE(dot(square(I32), square(I32)))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: dot takes floats or i8, but got i32[4, 4] and i32[4, 4]
  REFUSE(dot(square(F16), square(F16), {.outDtype = BF16}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: dot cannot give bf16 for f16[4, 4] and f16[4, 4]
  REFUSE(dot(square(F8E4M3), square(F8E5M2), {.outDtype = BF16}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: dot cannot give bf16 for f8e4m3[4, 4] and f8e5m2[4, 4]
  REFUSE(dot(square(I8), square(I8), {square(F32)}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: the product of i8[4, 4] and i8[4, 4] is i32[4, 4], but the accumulator is f32[4, 4]
  REFUSE(dot(square(F16), square(F16), {of(F32, {4})}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: the product of f16[4, 4] and f16[4, 4] is f32[4, 4], but the accumulator is f32[4]
  REFUSE(dot(square(F8E5M2), square(F8E4M3), {.maxNumImpreciseAcc = -1}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: max_num_imprecise_acc cannot be negative, but is -1
  REFUSE(reduce({of(F32, {4}), of(F32, {8})}, 0, first))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: reduce needs sources of one shape, but got f32[4] and f32[8]
  REFUSE(reduce({square(F32), of(F32, {16})}, {}, first))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: reduce needs sources of one shape, but got f32[4, 4] and f32[16]
  REFUSE(reduce({}, 0, first))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: reduce needs at least one source
  REFUSE(associativeScan({of(F32, {4}), of(I32, {8})}, 0, first))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: associative_scan needs sources of one shape, but got f32[4] and i32[8]
  REFUSE(associativeScan({of(I8, {4})}, 0, [](auto &, auto &) { return Values{1}; }))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: value 0 is i8 in the sources, but i32 from the combiner
  REFUSE(sum(of(F32, {4}), 1))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: reduce names axis 1, which f32[4] does not have
  REFUSE(cumsum(of(F32)))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: associative_scan names axis 0, which f32 does not have
  REFUSE(argmax(of(F32, {4}), -2))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: argmax names axis -2, which f32[4] does not have
  REFUSE(max(to(F32, {4})))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: max needs numbers, but got ptr<f32>[4]
  REFUSE(xorSum(of(F32, {4})))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: xor_sum needs integers, but got f32[4]
  REFUSE(reduce({of(I32, {4})}, 0, [](auto &, auto &) { return Values{1.0}; }))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: value 0 is i32 in the sources, but f32 from the combiner
  REFUSE(reduce({of(I32, {4})}, 0, [](auto &, auto &) { return Values{}; }))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: the number of values is 1 in the sources, but 0 from the combiner
  REFUSE(Value x = of(I32); reduce({of(I32, {4})}, 0, [&](auto &, auto &) { return Values{x}; }))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a combiner may use only its arguments and literals, but this i32 is from outside it
  REFUSE(histogram(of(F32, {4}), 4))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: histogram needs integers along one axis, but got f32[4]
  REFUSE(histogram(square(I32), 4))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: histogram needs integers along one axis, but got i32[4, 4]
  REFUSE(histogram(of(I32, {4}), 10))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a tile's extents must be powers of two, but its shape is [10]
}

static void refuseControlFlow() {
  REFUSE(ifElse(of(Bool, {4}), {}, [] {}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a condition must be a scalar, but is bool[4]
  REFUSE(Value x = 0; ifElse(true, {&x}, [&] { x = 1.0; }))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: value 0 is f32 if the condition holds, but i32 if it does not
  REFUSE(Value x = 0; forRange({0, 4}, {&x}, [&](auto &) { x += of(I32, {4}); }))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: value 0 is i32 before the loop, but i32[4] at the end of its body
  REFUSE(Value x = 0; whileLoop({&x}, [] { return true; }, [&] { x = of(U32); }))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: value 0 is i32 before the loop, but u32 at the end of its body
  REFUSE(Value x; forRange({0, 4}, {}, [&](auto &i) { x = i; }); x + 1)
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: this i32 was computed in another kernel, or in a loop or a branch that does not carry it out
  REFUSE(Value x; { Builder inner("inner"); x = programId(0); } x + 1)
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: this i32 was computed in another kernel
  REFUSE(Value() + 1)
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: an operand is empty
  REFUSE(forRange({0, 4.0}, {}, [](auto &) {}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a range takes scalar integers, but got i32, f32 and i32
  REFUSE(forRange({0, 4, 0}, {}, [](auto &) {}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: the step of a range cannot be zero
  REFUSE(forRange({0, 4, 1, -1}, {}, [](auto &) {}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: num_stages cannot be negative, but is -1
}

static void refuseTheBuilderItself() {
  REFUSE(builder.parameter("x", {F32, {4}}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: parameter 'x' must be a scalar, but is f32[4]
  REFUSE(builder.parameter("n", {I32}, 12))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: parameter 'n' can be promised a multiple of a power of two, not of 12
  REFUSE(builder.parameter("x", {F32}, 16))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: parameter 'x' is f32, but only integers and pointers are multiples
  REFUSE(builder.beginIf(true))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: the region that begins here never ends
  REFUSE(builder.beginIf(true); builder.end({}))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: end does not match the latest region to begin
  REFUSE(builder.discard())
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: there is no region to discard
  REFUSE(Builder inner("inner"); builder.beginIf(true))
  // CHECK: TileRefusals.cpp:[[@LINE-1]]:{{[0-9]+}}: a Builder was used on another thread than its own, or while a later one was unfinished

  REFUSE(builder.setLocation("mine.py", 7, 3); Values x = builder.beginWhile({0}); builder.beginWhileBody(x[0] < 4); builder.end({1.0}, {"total"}))
  // CHECK: mine.py:7:3: 'total' is i32 before the loop, but f32 at the end of its body
}
// clang-format on

int main() {
  refusePromotionAndBroadcasting();
  refusePointersBitsAndChoices();
  refuseShapes();
  refuseCasts();
  refuseLoadsAndStores();
  refuseBlockPointersAndDescriptors();
  refuseAtomics();
  refuseProductsAndReductions();
  refuseControlFlow();
  refuseTheBuilderItself();
}
