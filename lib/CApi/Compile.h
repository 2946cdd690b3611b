//===- Compile.h - The compiler's options, from C ---------------*- C++ -*-===//

#ifndef TENSORC_LIB_CAPI_COMPILE_H
#define TENSORC_LIB_CAPI_COMPILE_H

#include "tensorc/Compile.h"
#include "tensorc/tensorc.h"

namespace tensorc::capi {

/// The strings of `result` keep their memory.
Status readCompileOptions(const tensorc_compile_options *options,
                          CompileOptions &result);

} // namespace tensorc::capi

#endif // TENSORC_LIB_CAPI_COMPILE_H
