//===- Ptxas.h - Assembling PTX ahead of time -------------------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_PTXAS_H
#define TENSORC_LIB_TARGET_PTXAS_H

#include "tensorc/Status.h"

#include <string_view>

namespace tensorc::target {

/// The cubin that ptxas makes of `ptx`. It is looked for on PATH, then under
/// CUDA_HOME, then where the build found it. A failure carries its log.
Result<std::string> assemblePtx(std::string_view ptx, std::string_view arch);

} // namespace tensorc::target

#endif // TENSORC_LIB_TARGET_PTXAS_H
