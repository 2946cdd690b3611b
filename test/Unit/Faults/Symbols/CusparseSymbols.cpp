//===- CusparseSymbols.cpp - A cuSPARSE of names alone --------------------===//
//
// This lets the runtime open its table, which FakeCusparse.h then fills in.
//
//===----------------------------------------------------------------------===//

#include "runtime/Sparse/Cusparse.h"

#define TC_DEFINE(name) char name##Symbol asm(#name);
#define TC_DEFINE_EACH(name)                                                   \
  TC_DEFINE(cusparseS##name);                                                  \
  TC_DEFINE(cusparseD##name);                                                  \
  TC_DEFINE(cusparseC##name);                                                  \
  TC_DEFINE(cusparseZ##name);

// NOLINTBEGIN(readability-identifier-naming): cusparse.h names these.
TC_CUSPARSE_FUNCTIONS(TC_DEFINE)
TC_CUSPARSE_TYPED_FUNCTIONS(TC_DEFINE_EACH)
// NOLINTEND(readability-identifier-naming)
