//===- InputLimits.cpp - How large an input may be ------------------------===//

#include "runtime/InputLimits.h"

#include "runtime/Errors.h"

using namespace tensorc;

Status runtime::checkLimit(std::string_view owner, size_t count,
                           std::string_view things, size_t limit) {
  if (count <= limit)
    return {};
  return invalidArgument(owner, " has ", count, " ", things,
                         ", but the limit is ", limit);
}
