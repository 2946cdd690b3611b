//===- RowProgram.h - Computing one row of a rowwise nest -------*- C++ -*-===//
//
// Each plan.reduce is a pass along the row, and a last pass does the scans and
// the stores. A row that fits its team's registers is loaded once, and the
// passes share what they compute; a longer one is read again in each.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_CODEGEN_ROWPROGRAM_H
#define TENSORC_LIB_CODEGEN_ROWPROGRAM_H

#include "lib/Codegen/Kit/Team.h"
#include "lib/Codegen/NestKernel.h"
#include "lib/Schedule/Digits.h"

namespace tensorc::codegen {

/// How threads go along a row.
struct RowWalk {
  /// The first index of one row or, if its width is over one, of several.
  Strip rows;
  /// Holds unless the rows merely stand in for some past the end.
  mlir::Value rowsExist;
  /// The strips along a row, which are `width` long on `vectorMode`.
  schedule::DigitList strips;
  std::optional<unsigned> vectorMode;
  int64_t width = 1;
  /// The strips that a thread holds at once.
  int64_t unroll = 1;
  /// Null if one thread has the row.
  const Team *team = nullptr;
};

void emitRow(const NestKernel &kernel, const RowWalk &walk);

/// Computes the row at `row` with plain loops.
void emitRowSerially(const NestKernel &kernel, const Strip &row);

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_ROWPROGRAM_H
