//===- CudaReports.h - Launches that print or assert ------------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_CUDAREPORTS_H
#define TENSORC_RUNTIME_CUDAREPORTS_H

#include "runtime/CudaDriver.h"
#include "runtime/Reports.h"

#include <functional>

namespace tensorc::runtime {

/// Puts a buffer for `reports` among the `arguments`, has `launch` queue the
/// kernel on `stream`, waits for it, and delivers what it reported.
Status runReporting(const CudaDriver &cuda, const Reports &reports,
                    void **arguments, CUstream stream,
                    const std::function<Status()> &launch);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_CUDAREPORTS_H
