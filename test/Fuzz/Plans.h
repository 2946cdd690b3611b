//===- Plans.h - Using a plan without its machine code ----------*- C++ -*-===//

#ifndef TENSORC_TEST_FUZZ_PLANS_H
#define TENSORC_TEST_FUZZ_PLANS_H

#include "tensorc/Plan.h"

namespace tensorc::fuzz {

/// Explains `plan`, and binds it to operands of several sizes. Gives the static
/// plans that it agreed to.
std::vector<Plan> bindInSeveralWays(const Plan &plan);

} // namespace tensorc::fuzz

#endif // TENSORC_TEST_FUZZ_PLANS_H
