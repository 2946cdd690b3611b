//===- NpyFuzzer.cpp - Reads and rewrites .npy files ----------------------===//

#include "test/Fuzz/Fuzzer.h"
#include "tools/tensorc/Npy.h"

using namespace tensorc;
using reference::Array;

void fuzz::tryInput(std::string_view bytes) {
  Result<cli::NpyContents> contents = cli::parseNpy(bytes);
  if (!isTaken(contents.status()))
    return;
  Result<Array> read = cli::readElements(*contents);
  Result<Array> rowMajor =
      Array::allocate({contents->type.dtype, contents->type.shape});
  require(read.ok() && rowMajor.ok(), "an array is no larger than its file");
  reference::copy(read->view(), rowMajor->view());

  std::string written;
  llvm::raw_string_ostream out(written);
  cli::writeNpy(out, rowMajor->view());
  Result<cli::NpyContents> again = cli::parseNpy(written);
  require(again.ok() && again->type.dtype == contents->type.dtype &&
              again->type.shape == contents->type.shape,
          "a written file has the type that was read");
  require(
      reference::sameElements(cli::readElements(*again)->view(), read->view()),
      "a written file has the elements that were read");
}
