//===- MatrixMarketFuzzer.cpp - Reads and rewrites .mtx files -------------===//

#include "tensorc/Sparse.h"
#include "test/Fuzz/Fuzzer.h"

using namespace tensorc;
using namespace tensorc::sparse;

void fuzz::tryInput(std::string_view bytes) {
  Result<MarketFile> file = readMatrixMarket(bytes);
  if (!isTaken(file.status()))
    return;
  std::string written = *writeMatrixMarket(file->matrix);
  Result<MarketFile> again = readMatrixMarket(written);
  require(again.ok() && *writeMatrixMarket(again->matrix) == written,
          "a written file reads back as it was");
}
