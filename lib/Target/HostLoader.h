//===- HostLoader.h - Loading host objects into the process -----*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_HOSTLOADER_H
#define TENSORC_LIB_TARGET_HOSTLOADER_H

#include "runtime/HostCode.h"

namespace tensorc::target {

/// Links the object file of a Cpu or Sim module into this process. The code
/// stays mapped for as long as the result lives. Safe to call from any thread.
Result<std::unique_ptr<runtime::HostCode>>
loadHostCode(const runtime::CompiledModule &module);

} // namespace tensorc::target

#endif // TENSORC_LIB_TARGET_HOSTLOADER_H
