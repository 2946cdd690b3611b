//===- Definitions.h - What the named ops should give -----------*- C++ -*-===//

#ifndef TENSORC_TEST_UNIT_OPS_DEFINITIONS_H
#define TENSORC_TEST_UNIT_OPS_DEFINITIONS_H

#include "tensorc/Ops.h"
#include "tools/Reference/Element.h"

namespace tensorc::test {

/// The value of `op` on operands of `dtype`, before rounding or wrapping, or
/// nothing if the op is undefined for that dtype. An op uses as many of `x`,
/// `y` and `z` as it takes, and its parameters' defaults. Required parameters
/// are one, and the condition of where and masked_fill is `z != 0`.
std::optional<reference::Number> define(Op op, DType dtype, reference::Number x,
                                        reference::Number y,
                                        reference::Number z);

} // namespace tensorc::test

#endif // TENSORC_TEST_UNIT_OPS_DEFINITIONS_H
