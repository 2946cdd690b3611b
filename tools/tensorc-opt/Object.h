//===- Object.h - An object file that embeds a module -----------*- C++ -*-===//
//
// For an entry number 1 that takes a tensor and an f32, it holds, in effect:
//
//   tensorc_status scale(const float *x, float alpha, float *y,
//                        const tensorc_run_options *options) {
//     void *arguments[] = {x, &alpha, y};
//     return tensorc_call_embedded(handles, module, sizeof(module), 1,
//                                  arguments, options);
//   }
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_TOOLS_TENSORC_OPT_OBJECT_H
#define TENSORC_TOOLS_TENSORC_OPT_OBJECT_H

#include "runtime/LaunchPlan.h"

namespace tensorc::aot {

/// Defines the functions that generateHeader() declares.
Result<std::string>
generateObject(std::span<const runtime::CompiledModule> images);

} // namespace tensorc::aot

#endif // TENSORC_TOOLS_TENSORC_OPT_OBJECT_H
