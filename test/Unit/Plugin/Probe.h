//===- Probe.h - A plugin that behaves as it is told ------------*- C++ -*-===//
//
// "probe.scale" multiplies a tensor or a scalar by a factor, in tc or arith.
// "probe.ruled" does too, but its derivative rule claims ten times the factor.
// The attribute `how` asks either for another lowering, or a faulty one.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_TEST_UNIT_PLUGIN_PROBE_H
#define TENSORC_TEST_UNIT_PLUGIN_PROBE_H

#include "tensorc/Compile.h"
#include "tensorc/compiler/Plugin.h"

extern "C" TENSORC_API void registerProbe(mlir::DialectRegistry *registry,
                                          float factor);

namespace tensorc::test {

using Floats = std::vector<float>;

/// Adds the plugin, with the factor 2.
void addProbe();

/// A function of `%x: !v`, a tensor of four floats, whose `body` defines `%y`.
/// The body starts on line 2.
std::string program(std::string_view body);

/// Runs a function of one tensor of floats, for a result of the same shape.
Result<Floats> evaluate(const std::string &text, Floats input = {1, 2, 3, 4},
                        const std::vector<int64_t> &shape = {4},
                        Target target = Target::Cpu);

} // namespace tensorc::test

#endif // TENSORC_TEST_UNIT_PLUGIN_PROBE_H
