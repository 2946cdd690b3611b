//===- Memory.h - Whether work fits the machine's memory --------*- C++ -*-===//

#ifndef TENSORC_TOOLS_TENSORC_MEMORY_H
#define TENSORC_TOOLS_TENSORC_MEMORY_H

#include "tensorc/Plan.h"

namespace tensorc::cli {

/// "512 B", "1.5 GiB" and so on.
std::string formatBytes(double bytes);

/// Linux grants more memory than it has, and kills a process that touches it.
/// So the need is compared with what the machine and the control group have.
Status checkMemory(double bytes, const std::string &purpose);

/// The host memory that a plan's operands, results and workspace take.
double hostBytes(const Plan &plan);

} // namespace tensorc::cli

#endif // TENSORC_TOOLS_TENSORC_MEMORY_H
