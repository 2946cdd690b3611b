//===- Nesting.h - Text that is too deep for a parser -----------*- C++ -*-===//
//
// MLIR's parser and LLVM's JSON parser recurse without a bound, as does all
// that later walks what they built. One pass over the text finds how deep that
// is. A level is a bracket or an operator, and an alias is as deep as its
// value:
//
//   #a = [[1]]                             2
//   #b = [#a, 0]                           3
//   #c = affine_map<(i) -> (i * 2 + 1)>    4
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_RUNTIME_NESTING_H
#define TENSORC_RUNTIME_NESTING_H

#include "tensorc/Status.h"

#include <string_view>

namespace tensorc::runtime {

/// Refuses MLIR or JSON that has more than kMaxNesting levels, or an alias that
/// would take more than kMaxTextBytes to spell out. The message starts with
/// "name:line:column: ". All other mistakes are left to the parser.
Status checkNesting(std::string_view text, std::string_view name);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_NESTING_H
