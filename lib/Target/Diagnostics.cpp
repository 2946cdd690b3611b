//===- Diagnostics.cpp - MLIR's errors as a Status ------------------------===//

#include "lib/Target/Diagnostics.h"

using namespace mlir;
using namespace tensorc::target;

DiagnosticCollector::DiagnosticCollector(MLIRContext *context)
    : ScopedDiagnosticHandler(context) {
  setHandler([this](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
      return;
    for (const DiagnosticArgument &datum : diagnostic.getMetadata())
      code = static_cast<ErrorCode>(datum.getAsInteger());
    llvm::raw_string_ostream out(errors);
    if (!errors.empty())
      out << '\n';
    if (auto at = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>())
      out << at.getFilename().getValue() << ':' << at.getLine() << ':'
          << at.getColumn() << ": ";
    out << diagnostic;
  });
}
