//===- ModuleCall.h - What generated objects call ---------------*- C++ -*-===//
//
// Users' object files outlive releases, so nothing here may change.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_RUNTIME_MODULECALL_H
#define TENSORC_RUNTIME_MODULECALL_H

#include "runtime/NarrowFloat.h"
#include "tensorc/tensorc.h"

namespace tensorc::runtime {

/// The type in which a generated function takes a scalar: C has no portable
/// float that is narrower than f32.
inline DType passedAs(DType scalar) {
  return NarrowFloat::of(scalar) ? DType::F32 : scalar;
}

} // namespace tensorc::runtime

/// Runs entry number `entry` of the module in `bytes`.
///
/// `handles` starts as nulls, one for the module and then one for each entry,
/// which are filled in on first use. `arguments` has the address of each input,
/// scalar and output, in that order, and for a dynamic entry then that of an
/// int64_t for each of its symbols. For GPU code, the operands are on the
/// calling thread's current GPU.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" TENSORC_C_API tensorc_status tensorc_call_embedded(
    void **handles, const void *bytes, size_t size, size_t entry,
    void *const *arguments, const tensorc_run_options *options);

#endif // TENSORC_RUNTIME_MODULECALL_H
