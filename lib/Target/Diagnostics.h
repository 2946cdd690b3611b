//===- Diagnostics.h - MLIR's errors as a Status ----------------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_DIAGNOSTICS_H
#define TENSORC_LIB_TARGET_DIAGNOSTICS_H

#include "runtime/Errors.h"

#include "mlir/IR/Diagnostics.h"

namespace tensorc::target {

/// While it lives, keeps a context's diagnostics from being printed.
class DiagnosticCollector : mlir::ScopedDiagnosticHandler {
public:
  explicit DiagnosticCollector(mlir::MLIRContext *context);

  /// The errors so far, a line each, as "file:line:column: message". One may
  /// carry an ErrorCode, as an integer in its metadata.
  Status status() const { return {code, errors}; }

private:
  ErrorCode code = ErrorCode::InvalidArgument;
  std::string errors;
};

} // namespace tensorc::target

#endif // TENSORC_LIB_TARGET_DIAGNOSTICS_H
